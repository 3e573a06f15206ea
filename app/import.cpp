#include "catalogue/import/import.hpp"

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

using namespace dialogue;

struct ImportArguments : CommonArguments {
  std::string file;
  std::string out;
  bool force = false;
  ImportOptions options;
};

std::string format_sample_values(const Slot& slot) {
  const int shown = std::min(slot.ontology_value_count, slot.numeric() ? 12 : 4);
  std::vector<std::string> texts(shown);
  for (int value = 0; value < shown; ++value) texts[value] = slot.values[value].text;
  return join(texts, "; ") + (shown < slot.ontology_value_count ? "; …" : "");
}

int import(const ImportArguments& arguments) {
  const ImportResult imported = import_catalogue(arguments.file, arguments.out, arguments.options, arguments.force);
  if (arguments.json) return print_json(to_json(imported));
  const auto& [plan, domain] = imported;
  const std::filesystem::path output_directory = arguments.out;
  const std::string& name = (*domain)[domain->name_slot()].column;
  std::string text = describe_rows(*domain) + ".\n\n";
  if (name.empty()) text += fmt::format("{:<8}{:<26}no column names the rows, so they are numbered\n", "name", "");
  for (const auto& [role, title] :
       {std::pair(Role::name, "name"), {Role::search, "search"}, {Role::detail, "detail"}}) {
    for (const ImportPlan::Column& column : plan.columns) {
      if (column.role != role) continue;
      text += fmt::format("{:<8}{:<25} {}\n", title, column.heading, column.reason);
      if (role != Role::search) continue;
      const Slot& slot = (*domain)[*domain->find_slot(column.heading)];
      text += fmt::format("{:<36}{}\n", "", format_sample_values(slot));
    }
  }
  for (const auto& [heading, reason] : plan.hidden) text += fmt::format("{:<8}{:<25} {}\n", "hidden", heading, reason);
  if (!plan.internal_columns.empty())
    text += fmt::format("{:<8}the seller's own: {}\n", "hidden", join(plan.internal_columns, ", "));
  if (!plan.hidden.empty() || !plan.internal_columns.empty())
    text += "\nTo show a hidden column to users, add it to `details` in domain.yaml.\n";
  if (!plan.assumptions.empty()) text += '\n';
  for (const std::string& assumption : plan.assumptions) text += fmt::format("{:<8}{}\n", "guessed", assumption);
  if (!plan.shop.empty())
    text +=
        fmt::format("\nThis is an export of {}. Each variant became one row, with its product's cells.\n", plan.shop);
  if (!plan.shop.empty() && plan.stock.empty())
    text += "It does not give the stock, so every row counts as in stock.\n";
  text += fmt::format("\nWrote {}, which you can edit. Next: gpdial train {}\n",
                      (output_directory / "domain.yaml").string(), (output_directory / "train.yaml").string());
  fmt::print("{}", make_printable(text, true));
  return 0;
}

}  // namespace

void add_import(Command& root) {
  Command command = root.add_subcommand("import", "Turn a catalogue into a domain and a config that are ready to train",
                                        "gpdial import shop.csv --out shop");
  ImportArguments& arguments = command.set_action(import);
  ImportOptions& options = arguments.options;
  command.add_text("FILE", "", arguments.file, "CSV, TSV, JSON, SQLite, or a PyDial *-rules.json");
  command.add_text("--out", "DIR", arguments.out,
                   "The directory for domain.yaml, train.yaml and a copy of the catalogue", true);
  command.add_texts("--search", "A,B", options.search, "The columns to search by; by default they are chosen", true);
  command.add_text("--name", "COLUMN", options.name, "The column that names a row; by default it is chosen");
  command.add_text("--price", "COLUMN", options.price,
                   "The price that customers pay, or none; by default it is chosen");
  command.add_text("--type", "WORD", options.type, "What one row is, such as wine; by default from the file's name");
  command.add_text("--table", "NAME", options.table, "The table of a database, or the list in a JSON object");
  command.add_choice("--dates", options.dates, {"day_first", "month_first"},
                     "How to read a sale's 03/04/2027, if no date shows it");
  command.add_choice("--decimal", options.decimal, {".", ","},
                     "The decimal mark in numbers like 1.299, if no cell shows it");
  command.add_text("--encoding", "NAME", options.encoding,
                   "Of a file that is not UTF-8, such as windows-1250; by default it is detected");
  command.add_flag("--force", arguments.force, "Replace the files of an earlier import");
  command.add_json(arguments);
}

}  // namespace gpdial::app
