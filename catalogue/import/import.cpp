#include "catalogue/import/import.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "catalogue/import/source.hpp"
#include "catalogue/loading/domain_file.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/output_guard.hpp"

namespace gpdial::catalogue {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view train_text =
    R"(# Every other setting has a default. `gpdial inspect policy.gpd` lists them all after training.
domain: domain.yaml
dialogues: 4000

# noise: {error_rate: [0, 0.3]}    # The NLU error rate. `gpdial calibrate` measures it from a log.
# reward: {success: 20, turn: -1}  # What a success is worth, and what a turn costs.
)";

// The first heading or cell that depends on the encoding, cut to a length that fits in a message.
std::string find_encoding_sample(const Table& table) {
  constexpr std::size_t context_bytes = 30;
  for (int row = -1; row < table.row_count(); ++row) {
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
      const std::string_view text = row < 0 ? table.columns()[column] : table.cell(row, column);
      const auto first = std::ranges::find_if(text, [](unsigned char byte) { return byte > 127; });
      if (first == text.end()) continue;
      const auto index = static_cast<std::size_t>(first - text.begin());
      std::string_view sample = text.substr(index - std::min(index, context_bytes), 2 * context_bytes);
      while (!is_utf8(sample)) sample.remove_suffix(1);
      return std::string(sample);
    }
  }
  return table.columns().front();
}

}  // namespace

ImportResult import_catalogue(const fs::path& source, const fs::path& output_directory, const ImportOptions& options,
                              bool overwrite) {
  const fs::path catalogue = output_directory / "catalogue.csv";
  const fs::path domain_file = output_directory / "domain.yaml";
  const fs::path train_file = output_directory / "train.yaml";
  std::error_code code;
  const bool is_same_file = fs::equivalent(source, catalogue, code);
  for (const fs::path& path : {domain_file, train_file, catalogue}) {
    if (overwrite || !fs::exists(path, code) || (is_same_file && path == catalogue)) continue;
    fail("{} exists already, and may hold your edits: choose another directory, or replace it with --force",
         path.string());
  }

  std::vector<OutputFile> outputs;
  if (fs::is_directory(output_directory, code)) {
    outputs = {{"--out", domain_file, ContentKind::domain}, {"--out", train_file, ContentKind::config}};
    if (!is_same_file) outputs.push_back({"--out", catalogue, ContentKind::catalogue});
  }
  const OutputGuard guard(outputs);
  OutputGuard::check_input(source);
  if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",")
    fail(R"(--decimal must be "." or ",", got "{}")", options.decimal);

  ImportResult result;
  ShopExport rows;
  if (is_pydial_rules(source)) {
    const std::shared_ptr<const Domain> original = read_pydial(source);
    result.plan = plan_from_domain(*original, options);
    rows.table = original->inventory().table();
  } else {
    auto [table, encoding] = read_source(source, options.table, options.encoding);
    const std::string sample = encoding.empty() ? "" : find_encoding_sample(table);
    rows = read_shop_export(std::move(table));
    result.plan = plan_import(rows, options, encoding);
    result.plan.encoding = options.encoding;
    if (!encoding.empty()) {
      result.plan.assumptions.push_back(fmt::format(
          "The file is read as {}, which gives \"{}\". If that is wrong, use --encoding.", encoding, sample));
    }
  }
  const std::string text = result.plan.to_text(catalogue.filename());
  const std::string copy = is_same_file ? "" : to_csv(rows.table);
  // Nothing is written unless it makes a domain, and `train` can read the copy.
  result.domain = build_domain(parse_yaml(text, domain_file), std::move(rows));
  if (!is_same_file) parse_delimited(copy, source.string() + " (as CSV)");

  make_directories(output_directory);
  for (const fs::path& path : {domain_file, train_file, catalogue}) check_writable(path);
  if (!is_same_file) write_file(catalogue, copy);
  write_file(train_file, train_text);
  write_file(domain_file, text);
  return result;
}

}  // namespace gpdial::catalogue
