// Formats an ImportPlan as a commented domain file.
#include <algorithm>

#include "catalogue/import/plan.hpp"

namespace gpdial::catalogue {
namespace {

std::string format_list(const std::vector<std::string>& texts) {
  return to_text(Yaml::list(texts), YamlStyle::one_line);
}

// Quoted as it must be inside [a, b].
std::string quote_yaml(const std::string& text) {
  const std::string list = format_list({text});
  return list.substr(1, list.size() - 2);
}

std::string annotate(std::string_view line, std::string comment) {
  std::ranges::replace_if(comment, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return fmt::format("{:<30} # {}\n", line, comment);
}

}  // namespace

std::string ImportPlan::to_text(const std::string& catalogue) const {
  std::string text =
      "# Edit this, then train again. Columns can move between `search` and `details`; any in neither stays hidden.\n";
  text += annotate("type: " + quote_yaml(type), "What one row is, as the bot says it.");
  text += annotate("catalogue: " + quote_yaml(catalogue), "Relative to this file.");
  const auto name = std::ranges::find(columns, Role::name, &Column::role);
  text += name == columns.end() ? annotate("name: \"\"", "No column names the rows, so they are numbered.")
                                : annotate("name: " + quote_yaml(name->heading), "The column that names a row.");
  if (!blanks.empty()) text += annotate("blanks: " + format_list(blanks), "Cells that mean \"unknown\".");
  if (!encoding.empty())
    text += annotate("encoding: " + quote_yaml(encoding), "Of catalogue files that are not UTF-8.");
  text += stock.empty() ? annotate("stock: auto", "If a catalogue has a stock column, sold-out rows are not offered.")
                        : annotate("stock: " + quote_yaml(stock), "Rows that it marks as sold out are not offered.");
  if (!sold_out.empty()) text += annotate("sold_out: " + format_list(sold_out), "The cells that do so.");
  if (!published.empty()) text += annotate("published: " + format_list(published), "Drafts are left out.");
  for (const Role role : {Role::search, Role::detail}) {
    const bool is_empty = !std::ranges::contains(columns, role, &Column::role);
    text += '\n' + (role == Role::search
                        ? annotate("search:", "What users search by, and the bot asks about.")
                        : annotate(is_empty ? "details: []" : "details:", "What users may ask about a row."));
    for (const Column& column : columns) {
      if (column.role == role) text += annotate("  - " + quote_yaml(column.heading), column.reason);
    }
  }
  if (!hidden.empty()) text += "\n# Hidden from users. To show one, add it to `details`.\n";
  for (const auto& [heading, reason] : hidden) text += "#   " + annotate(quote_yaml(heading), reason);
  text +=
      "\n# A column's settings, all optional:\n"
      "#   label: screen size              how the bot says its name\n"
      "#   synonyms: {cheap: [bargain]}    other words for its values\n"
      "#   values: [korean]                values that users may ask for though no row has them\n"
      "#   ranges: auto or [500, 1000]     it holds numbers, cut into ranges there\n"
      "#   decimal: \",\"                    so 1.299 is a thousand and more\n"
      "#   separator: \",\"                  its cells are lists\n"
      "#   sale: Offer price               a column whose price counts instead, where it has one\n"
      "slots:\n";
  for (const Column& column : columns) {
    if (!column.settings.children.empty())
      text +=
          fmt::format("  {}: {}\n", quote_yaml(column.heading), gpdial::to_text(column.settings, YamlStyle::one_line));
  }
  return text;
}

}  // namespace gpdial::catalogue
