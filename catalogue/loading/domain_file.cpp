#include "catalogue/loading/domain_file.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "catalogue/domain_spec.hpp"
#include "catalogue/loading/domain_defaults.hpp"
#include "catalogue/markup.hpp"
#include "support/table/table_file.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// The date of a stored domain's prices, so that a domain with dated sales always loads as it was saved.
constexpr std::string_view day_key = "priced_on";

std::vector<std::string> find_removed_names(const Table& before, const Table& after, const std::string& heading) {
  // The names are stored in the domain's YAML, whose size is limited.
  constexpr std::size_t max_name_count = 10'000;
  constexpr std::size_t max_name_bytes = 300;
  if (heading.empty()) return {};
  std::unordered_set<std::string_view> seen(after.row_count());
  for (int row = 0, column = *after.find_column(heading); row < after.row_count(); ++row)
    seen.insert(after.cell(row, column));
  std::vector<std::string> removed_names;
  for (int row = 0, column = *before.find_column(heading);
       row < before.row_count() && removed_names.size() < max_name_count; ++row) {
    const std::string_view name = before.cell(row, column);
    if (!name.empty() && name.size() <= max_name_bytes && seen.insert(name).second) removed_names.emplace_back(name);
  }
  return removed_names;
}

using ValueKeys = std::unordered_set<std::string>;

std::string get_value_key(std::string_view value) { return remove_spaces(fold(strip_markup(value))); }

// Adds the values in the column `heading` of the draft rows to `keys`, then removes those of the published rows.
void update_draft_keys(ValueKeys& keys, const Table& table, const std::vector<bool>& drafts, const std::string& heading,
                       std::string_view separator) {
  const auto collect_keys = [&](bool select_drafts) {
    ValueKeys collected;
    std::unordered_set<std::string_view> seen;
    for (int row = 0, column = *table.find_column(heading); row < table.row_count(); ++row) {
      const std::string_view cell = table.cell(row, column);
      if (drafts[row] != select_drafts || !seen.insert(cell).second) continue;
      const auto members = separator.empty() ? std::vector{cell} : split_list(cell, separator);
      for (const std::string_view member : members) collected.insert(get_value_key(member));
    }
    return collected;
  };
  keys.merge(collect_keys(true));
  if (keys.empty()) return;
  for (const std::string& key : collect_keys(false)) keys.erase(key);
}

std::vector<std::string> format_boundaries(const Slot& slot) {
  std::vector<std::string> boundaries;
  for (const Interval& range : std::span(slot.spans).first(slot.ontology_value_count)) {
    if (range.low > -Interval::infinity) boundaries.push_back(fmt::format("{}", range.low));
  }
  return boundaries;
}

}  // namespace

std::shared_ptr<const Domain> read_domain(const Yaml& spec) {
  const Yaml* catalogue = spec.find("catalogue");
  if (catalogue == nullptr) spec.fail("a domain needs a line such as \"catalogue: items.csv\"");
  return build_domain(spec, read_shop_export(read_table_file(catalogue->as_path(), "", get_encoding(spec)).table));
}

std::shared_ptr<const Domain> build_domain(Yaml spec, ShopExport source) {
  const std::vector<bool> drafts = resolve_drafts(spec, source.table);
  source.table = remove_drafts(std::move(source.table), drafts);
  resolve_stock(spec, source.table);
  resolve_details(spec, source);
  return std::make_shared<Domain>(spec, std::move(source.table));
}

std::string get_encoding(const Yaml& spec) {
  const Yaml* encoding = spec.find("encoding");
  return encoding == nullptr ? "" : encoding->as_text();
}

std::shared_ptr<const Domain> replace_catalogue(const Domain& domain, Table catalogue) {
  const Table& previous = domain.inventory().table();
  std::vector<std::string> headings;
  for (const int column : domain.inventory().stored_columns()) headings.push_back(previous.columns()[column]);
  ShopExport update = read_shop_export(std::move(catalogue), headings);
  catalogue = std::move(update.table);
  for (const std::string& name : headings) {
    if (catalogue.find_column(name)) continue;
    // Only a new column can be the missing one, renamed.
    std::vector<std::string> others = catalogue.columns();
    std::erase_if(others, [&](const std::string& heading) { return previous.find_column(heading).has_value(); });
    fail("{} has no column \"{}\", which the domain uses.{}", catalogue.source(), name, suggest(name, others));
  }
  Yaml spec = domain.spec();
  // Older policy files hold their drafts.
  const std::vector<bool> previous_drafts = resolve_drafts(spec, previous);
  const std::vector<bool> drafts = resolve_drafts(spec, catalogue);
  // Omits the `values` that occur only in drafts, in the previous catalogue or in its update.
  const auto remember_values = [&](const std::string& heading, std::vector<std::string> values) {
    const Yaml* settings = spec["slots"].find(heading);
    const auto find_setting = [&](std::string_view key) { return settings == nullptr ? nullptr : settings->find(key); };
    const std::string separator = find_setting("separator") == nullptr ? "" : find_setting("separator")->text;
    ValueKeys drafted;
    update_draft_keys(drafted, previous, previous_drafts, heading, separator);
    update_draft_keys(drafted, catalogue, drafts, heading, separator);
    // The domain file names these itself.
    if (const Yaml* synonyms = find_setting("synonyms")) {
      for (const Yaml& entry : synonyms->children) drafted.erase(get_value_key(entry.key));
    }
    if (!drafted.empty())
      std::erase_if(values, [&](const auto& value) { return drafted.contains(get_value_key(value)); });
    spec["slots"][heading].set("values", Yaml::list(values));
  };
  for (const SlotId id : domain.search_slots()) {
    const Slot& slot = domain[id];
    if (slot.numeric()) {
      // An option that no product has any more keeps its previous ranges.
      const int column = catalogue.find_column(slot.column).value_or(0);
      if (std::ranges::contains(update.options, slot.column) &&
          !has_cell(catalogue, column, std::not_fn(std::ranges::empty)))
        spec["slots"][slot.column].set("ranges", Yaml::list(format_boundaries(slot)));
      continue;
    }
    std::vector<std::string> values(slot.ontology_value_count);
    for (int value = 0; value < slot.ontology_value_count; ++value) values[value] = slot.values[value].text;
    remember_values(slot.column, std::move(values));
  }
  const std::string& names = domain[domain.name_slot()].column;
  std::vector<std::string> removed_names = find_removed_names(previous, catalogue, names);
  const Yaml* name_settings = spec.find("slots") == nullptr ? nullptr : spec.find("slots")->find(names);
  if (removed_names.empty() && name_settings != nullptr && name_settings->find("values") != nullptr)
    removed_names = name_settings->find("values")->as_texts();
  if (!removed_names.empty()) remember_values(names, std::move(removed_names));
  catalogue = remove_drafts(std::move(catalogue), drafts);
  resolve_stock(spec, catalogue);
  return std::make_shared<Domain>(spec, std::move(catalogue));
}

void save_domain(Writer& out, const Domain& domain) {
  const Table& table = domain.inventory().table();
  Yaml spec = domain.spec();
  if (const Interval& days = domain.inventory().validity_interval(); days != Interval())
    spec.set(day_key, Yaml::scalar(fmt::format("{}", std::max(days.low, std::numeric_limits<double>::lowest()))));
  out.put(to_text(spec));
  out.put<std::uint64_t>(domain.inventory().stored_columns().size());
  for (const int column : domain.inventory().stored_columns()) out.put(table.columns()[column]);
  out.put<std::uint64_t>(table.row_count());
  for (int row = 0; row < table.row_count(); ++row) {
    for (const int column : domain.inventory().stored_columns()) out.put(table.cell(row, column));
  }
}

std::shared_ptr<const Domain> load_domain(Reader& in) {
  Yaml spec = parse_yaml(in.text(), "the stored domain");
  const Yaml* stored_day = spec.find(day_key);
  const double day = stored_day == nullptr ? 0 : parse_number(stored_day->as_text()).value_or(0);
  spec.erase(day_key);
  std::vector<std::string> columns(in.count(sizeof(std::uint64_t)));
  in.require(!columns.empty() && std::ssize(columns) <= max_table_columns);
  for (std::string& column : columns) column = in.text();
  std::vector<std::string_view> cells(columns.size());
  Table table("stored in the policy", std::move(columns));
  const std::size_t rows = in.count(cells.size() * sizeof(std::uint64_t));
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::string_view& cell : cells) cell = in.text();
    table.add_row(cells, static_cast<int>(row) + 2);
  }
  // Older policy files hold their drafts. The others keep their spec, and so their fingerprint.
  Yaml published_spec = spec;
  if (const std::vector<bool> drafts = resolve_drafts(published_spec, table); std::ranges::contains(drafts, true))
    return std::make_shared<Domain>(published_spec, remove_drafts(std::move(table), drafts), day);
  return std::make_shared<Domain>(spec, std::move(table), day);
}

}  // namespace gpdial::catalogue
