#include "catalogue/loading/domain_defaults.hpp"

#include <algorithm>
#include <optional>
#include <string_view>

#include "support/error.hpp"

namespace gpdial::catalogue {
namespace {

// The texts under `key`, or none if it is absent or empty.
std::vector<std::string> get_setting_texts(const Yaml& node, std::string_view key) {
  const Yaml* entry = node.find(key);
  return entry == nullptr || entry->kind == Yaml::Kind::empty ? std::vector<std::string>() : entry->as_texts();
}

// The indices of the columns that `node` names under any of the `keys`. DomainSpec reports those that do not exist.
std::vector<int> find_named_columns(const Yaml& node, const Table& table,
                                    std::initializer_list<std::string_view> keys) {
  std::vector<int> columns;
  for (const std::string_view key : keys) {
    std::vector<std::string> headings = get_setting_texts(node, key);
    if (key == "name" && node.find(key) == nullptr) headings = {"name"};
    for (const std::string& heading : headings) {
      if (const std::optional<int> column = table.find_column(heading)) columns.push_back(*column);
    }
  }
  return columns;
}

void connect_price(Yaml& spec, const PriceColumns& prices, const std::map<int, std::string>& hidden) {
  const Yaml* slots = spec.find("slots");
  if (slots != nullptr && slots->kind != Yaml::Kind::map && slots->kind != Yaml::Kind::empty) return;
  const Yaml* entry = slots == nullptr ? nullptr : slots->find(prices.price->heading);
  if (entry != nullptr &&
      (entry->kind != Yaml::Kind::map || entry->find("sale") != nullptr || entry->find("former") != nullptr))
    return;
  const ColumnProfile* second_price = prices.sale != nullptr ? prices.sale : prices.former;
  if (second_price == nullptr || !hidden.contains(second_price->column)) return;
  for (const auto& [key, column] : prices.list_settings()) {
    if (column != nullptr) spec["slots"][prices.price->heading].set(key, Yaml::scalar(column->heading));
  }
}

// True for measures, flags and years, which cannot be money, margins or sales figures.
bool has_public_numbers(const ColumnProfile& column) {
  return (column.has_unit && column.unit != "%") || is_measure_heading(column.heading) || column.has_binary_numbers() ||
         column.has_whole_numbers(1900, 2100);
}

std::string explain_private_money(const ColumnProfile& column, bool has_price) {
  if (column.digit_fraction <= 0.5 && column.currency_fraction == 0 && column.kind != ColumnKind::empty) return "";
  const MoneyKind kind = classify_money_heading(column.heading).kind;
  const bool has_other_unit = column.has_unit && column.unit != "%" && !is_currency_unit(column.unit);
  const bool is_measure = has_other_unit || (is_measure_heading(column.heading) && !is_price_heading(column.heading) &&
                                             !column.has_word("cost costs ek margin") && column.currency_fraction == 0);
  if (kind == MoneyKind::trade && !is_measure) return "what the seller pays or earns";
  if (kind == MoneyKind::former) return "a former price";
  if (!has_price) return "";
  if ((kind != MoneyKind::none && !is_measure && (kind != MoneyKind::extra || !column.numbers.empty())) ||
      column.currency_fraction > 0.2 || has_currency_word(column.heading) ||
      (column.has_word("stock inventory") && column.has_word("value worth")))
    return "a further column of money";
  return column.numbers.empty() || has_public_numbers(column)
             ? ""
             : "numbers of unknown meaning, which may be money or sales";
}

std::string explain_private_text(const ColumnProfile& column) {
  // A French "Note" is a rating, and "Comments" may be counted.
  const bool is_rating =
      !column.numbers.empty() && column.has_word("note nota comments") && column.cents_fraction < 0.5;
  if (is_internal_heading(column.heading) && !is_rating) return "the seller's notes, figures, contacts or access codes";
  if (is_public_text_heading(column.heading) || is_measure_heading(column.heading)) return "";
  const bool is_text = column.kind == ColumnKind::category || column.kind == ColumnKind::prose ||
                       (column.kind == ColumnKind::list && column.mean_length > 12);
  const bool may_be_name = column.column == 0 && column.filled_fraction > 0.95 && column.unique_fraction > 0.7;
  if (!is_text || may_be_name) return "";
  const bool is_occasional = column.filled_fraction < 0.6 && column.unique_fraction > 0.6 && column.mean_length >= 10 &&
                             column.word_fraction > 0.8;
  return column.sentence_fraction >= 0.25 || is_occasional ? "free text that may be notes" : "";
}

}  // namespace

PrivateColumns find_private_columns(const ShopExport& source, const std::vector<ColumnProfile>& profiles,
                                    const ProfileList& listed, const ColumnProfile* chosen_price) {
  const auto is_listed = [&](const ColumnProfile* column) {
    return column == chosen_price || std::ranges::contains(listed, column);
  };
  PrivateColumns result;
  ProfileList columns;
  ProfileList price_candidates;
  for (const ColumnProfile& column : profiles) {
    if (!is_listed(&column) && std::ranges::contains(source.internal_columns, column.heading)) continue;
    columns.push_back(&column);
    if (is_listed(&column) || !std::ranges::contains(source.options, column.heading))
      price_candidates.push_back(&column);
  }
  const PriceColumns& prices = result.prices = find_prices(price_candidates, listed, chosen_price);
  const auto explain_column = [&](const ColumnProfile* column) -> std::string {
    if (column == prices.sale) return fmt::format("counts in place of {} where it is filled", prices.price->heading);
    if (column == prices.sale_from || column == prices.sale_to) return "says when a sale price holds";
    if (column == prices.former) return fmt::format("said only as what {} was reduced from", prices.price->heading);
    if (std::ranges::contains(prices.ambiguous, column)) return "money, and it is unclear which price is paid";
    // An option that distinguishes variants is public, even if it is called "Margin".
    if (std::ranges::contains(source.choices, column->heading) && (column->numbers.empty() || source.shop == "Shopify"))
      return "";
    const std::string reason = explain_private_money(*column, prices.price != nullptr || !prices.ambiguous.empty());
    return reason.empty() ? explain_private_text(*column) : reason;
  };
  for (const ColumnProfile* column : columns) {
    if (column == prices.price || std::ranges::contains(prices.bands, column)) continue;
    if (is_listed(column) && (column != chosen_price || column != prices.sale)) continue;
    if (std::string reason = explain_column(column); !reason.empty())
      result.reasons[column->column] = std::move(reason);
  }
  return result;
}

std::vector<bool> resolve_drafts(Yaml& spec, const Table& table) {
  Stock stock{.published = find_named_columns(spec, table, {"published"})};
  std::vector<int> excluded = find_named_columns(spec, table, {"search", "name", "published"});
  const std::vector<int> details = find_named_columns(spec, table, {"details"});
  for (const int column : find_draft_columns(table, excluded)) {
    // A status under `details` stays visible until a cell says "draft".
    if (std::ranges::contains(details, column) && !has_cell(table, column, means_draft)) continue;
    std::vector<std::string> headings = get_setting_texts(spec, "published");
    headings.push_back(table.columns()[column]);
    spec.set("published", Yaml::list(headings));
    stock.published.push_back(column);
  }
  if (const std::vector<int> names = find_named_columns(spec, table, {"name"}); !names.empty())
    stock.name = names.front();
  return stock.find_drafts(table);
}

void resolve_stock(Yaml& spec, const Table& table) {
  const Yaml* given = spec.find("stock");
  if (given == nullptr || given->text != "auto" || table.find_column("auto")) return;
  const Stock stock = find_stock(table, find_named_columns(spec, table, {"search", "name", "published"}));
  if (stock.column < 0) return;
  spec.set("stock", Yaml::scalar(table.columns()[stock.column]));
  if (!stock.sold_out.empty()) spec.set("sold_out", Yaml::list(stock.sold_out));
}

void resolve_details(Yaml& spec, const ShopExport& source) {
  if (spec.find("details") != nullptr) return;
  const Table& table = source.table;
  const std::vector<int> slot_columns = find_named_columns(spec, table, {"search", "name"});
  std::vector<int> listed_columns = slot_columns;
  std::vector<int> control_columns = find_named_columns(spec, table, {"published"});
  if (const Yaml* slots = spec.find("slots")) {
    for (const Yaml& entry : slots->children) {
      if (const std::optional<int> column = table.find_column(entry.key)) listed_columns.push_back(*column);
      control_columns.append_range(find_named_columns(entry, table, {"sale", "sale_from", "sale_to", "former"}));
    }
  }
  const std::vector<ColumnProfile> profiles = profile_columns(source);
  ProfileList listed(listed_columns.size());
  std::ranges::transform(listed_columns, listed.begin(), [&](int column) { return &profiles[column]; });
  const auto [prices, reasons] = find_private_columns(source, profiles, listed, nullptr);
  std::vector<std::string> details;
  for (const ColumnProfile& column : profiles) {
    // An empty column is hidden, since a catalogue update may fill it with private data.
    const bool is_hidden = reasons.contains(column.column) || std::ranges::contains(control_columns, column.column) ||
                           std::ranges::contains(source.internal_columns, column.heading) ||
                           (column.kind == ColumnKind::empty && &column != prices.price);
    if (!std::ranges::contains(slot_columns, column.column) && (!is_hidden || std::ranges::contains(listed, &column)))
      details.push_back(column.heading);
  }
  spec.set("details", Yaml::list(details));
  if (prices.price != nullptr) connect_price(spec, prices, reasons);
}

Table remove_drafts(Table table, const std::vector<bool>& drafts) {
  if (!std::ranges::contains(drafts, true)) return table;
  if (!std::ranges::contains(drafts, false))
    fail(R"(every row of {} is unpublished: publish one, or change "published" in the domain file)", table.source());
  Table published(table.source(), table.columns(), table.separator());
  std::vector<std::string_view> cells(table.columns().size());
  for (int row = 0; row < table.row_count(); ++row) {
    if (drafts[row]) continue;
    for (int column = 0; column < std::ssize(cells); ++column) cells[column] = table.cell(row, column);
    published.add_row(cells, table.line(row));
  }
  return published;
}

}  // namespace gpdial::catalogue
