// Finds the columns of a catalogue that tell which rows are sold out, and which are drafts.
#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "catalogue/loading/domain_defaults.hpp"
#include "catalogue/loading/headings.hpp"
#include "catalogue/word_lists.hpp"
#include "support/table/yes_no.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// In ascending order of reliability. A status is best, since it accounts for backorders.
enum class StockColumnKind { none, quantity, stock_count, status };

// Whether each word of `heading` is in one of the word lists called `list_names`.
bool has_only_words(std::string_view heading, std::initializer_list<std::string_view> list_names) {
  std::string words = normalise_heading(heading);
  for (const auto& [phrase, replacement] :
       {std::pair(" in stock ", " stock "), {" on hand ", " left "}, {" for sale ", " "}}) {
    if (const std::size_t offset = words.find(phrase); offset != std::string::npos)
      words.replace(offset, std::string_view(phrase).size(), replacement);
  }
  return std::ranges::all_of(split(words, " "), [&](std::string_view word) {
    return word.empty() ||
           std::ranges::any_of(list_names, [&](std::string_view name) { return is_in_list(word, name); });
  });
}

bool has_matching_cell(const Table& table, const ColumnProfile& column, const auto& test) {
  return has_cell(table, column.column, [&](std::string_view cell) { return test(fold(cell)); });
}

// Whether `column` marks any row as for sale regardless of its count, as in shop exports.
bool overrides_counts(const Table& table, const ColumnProfile& column) {
  const bool has_stock_word = column.has_word(get_words("stock_heading"));
  const bool is_tracking_column = column.has_word("track") && has_stock_word;
  const bool is_backorder_column = column.has_word("backorder") || (column.has_word("policy") && has_stock_word);
  if (!is_tracking_column && !is_backorder_column) return false;
  return has_matching_cell(table, column, [&](const std::string& cell) {
    return is_tracking_column ? cell.empty() || cell == "none" || parse_yes_no(cell) == false
                              : cell == "continue" || cell == "notify" || parse_yes_no(cell) == true;
  });
}

// "Sold" may also be a count of sales, where 1 does not mean yes.
bool is_sold_flag(const ColumnProfile& column) {
  return column.has_word("sold soldout of") && has_only_words(column.heading, {"sold_heading"}) &&
         (column.numbers.empty() || column.distinct_count <= 2);
}

StockColumnKind classify_stock_column(const Table& table, const ColumnProfile& column) {
  if (column.kind == ColumnKind::empty) return StockColumnKind::none;
  if (is_sold_flag(column)) return StockColumnKind::status;
  if (!has_only_words(column.heading, {"stock_heading", "count_heading", "stock_heading_neutral"}))
    return StockColumnKind::none;
  const bool has_stock_word = column.has_word(get_words("stock_heading"));
  if (!column.numbers.empty()) {
    if (has_stock_word)
      return column.has_binary_numbers() && column.has_word("in is available") ? StockColumnKind::status
                                                                               : StockColumnKind::stock_count;
    // "Quantity" may be that in a pack, which is never 0 and so marks no row.
    const bool counts = column.has_word(get_words("count_heading")) || column.has_word("hand");
    return counts && !column.has_unit ? StockColumnKind::quantity : StockColumnKind::none;
  }
  // "Availability" may be "weekends", and "Status" anything.
  const bool has_stock_status = has_matching_cell(table, column, [&](const std::string& cell) {
    // "F" may be Friday.
    if (cell == "none" || (cell.size() == 1 && !is_digit(cell[0]) && column.distinct_count > 2)) return false;
    if (parse_yes_no(cell).has_value()) return has_stock_word;
    return means_sold_out(cell) || cell.contains("stock") || cell == "available" || cell == "for sale";
  });
  return has_stock_status && (has_stock_word || column.has_word("status")) ? StockColumnKind::status
                                                                           : StockColumnKind::none;
}

// The distinct cells of `column`, folded. Empty if there are too many for a status.
std::vector<std::string> collect_statuses(const Table& table, int column) {
  constexpr std::size_t max_status_count = 20;
  std::unordered_set<std::string_view> cells;
  for (int row = 0; row < table.row_count(); ++row) {
    if (!table.cell(row, column).empty()) cells.insert(table.cell(row, column));
    if (cells.size() > max_status_count) return {};
  }
  return cells | std::views::transform(fold) | std::ranges::to<std::vector>();
}

bool is_draft_column(const Table& table, int column, bool has_prices) {
  const std::vector<std::string> statuses = collect_statuses(table, column);
  const std::string& heading = table.columns()[column];
  const auto is_live = [](const std::string& cell) {
    return is_in_list(cell, "published") || cell == "online" || cell == "public";
  };
  const auto is_yes = [](const std::string& cell) { return parse_yes_no(cell) == true || parse_number(cell) == 1; };
  const bool has_status_words_only = has_only_words(heading, {"status_heading", "published", "status_heading_neutral"});
  // A bare "Online" may describe a course.
  const bool is_flag = (has_status_words_only && has_heading_word(heading, get_words("published"))) ||
                       normalise_heading(heading) == " product online ";
  const bool is_status = is_flag || (has_status_words_only && has_heading_word(heading, get_words("status_heading")));
  // A beer may be "draft" too, but not beside "published" or under such a heading.
  if (std::ranges::any_of(statuses, means_draft) && (is_status || std::ranges::any_of(statuses, is_live))) return true;
  if (statuses.empty()) return false;
  if (is_draft_flag(heading)) {
    const auto is_mark = [](const std::string& cell) { return cell == "x" || parse_yes_no(cell).has_value(); };
    return has_prices && std::ranges::all_of(statuses, is_mark);
  }
  // Papers and people are published or active too, and users may well ask for those that are not.
  if (!is_status || !has_prices) return false;
  const auto is_withheld = [](const std::string& cell) {
    return means_unpublished(cell) && !parse_yes_no(cell).has_value() && !parse_number(cell);
  };
  if (std::ranges::any_of(statuses, is_live) && std::ranges::any_of(statuses, is_withheld)) return true;
  // "Published" may also be a year, and a status anything.
  const auto is_published = [&](const std::string& cell) { return is_live(cell) || (is_flag && is_yes(cell)); };
  return std::ranges::any_of(statuses, is_published) && std::ranges::all_of(statuses, [&](const std::string& cell) {
           return is_published(cell) || means_unpublished(cell) || means_sold_out(cell);
         });
}

}  // namespace

std::vector<int> find_draft_columns(const Table& table, const std::vector<int>& excluded) {
  const auto is_money = [](std::string_view text) { return classify_money_heading(text).kind != MoneyKind::none; };
  const bool has_prices = std::ranges::any_of(table.columns(), is_money);
  std::vector<int> columns;
  for (int column = 0; column < std::ssize(table.columns()); ++column) {
    if (!std::ranges::contains(excluded, column) && is_draft_column(table, column, has_prices))
      columns.push_back(column);
  }
  return columns;
}

Stock find_stock(const Table& table, const std::vector<int>& excluded) {
  // Profiling a column is slow, and its heading rules most out.
  WordList words = split("status sold soldout hand backorder", " ");
  words.append_range(get_words("stock_heading"));
  words.append_range(get_words("count_heading"));
  std::vector<ColumnProfile> columns;
  for (int column = 0; column < std::ssize(table.columns()); ++column) {
    if (!std::ranges::contains(excluded, column) && has_heading_word(table.columns()[column], words))
      columns.emplace_back(table, column);
  }
  const bool are_counts_binding =
      std::ranges::none_of(columns, [&](const ColumnProfile& column) { return overrides_counts(table, column); });
  Stock best;
  std::pair<StockColumnKind, int> best_score{StockColumnKind::none, 0};
  for (const ColumnProfile& column : columns) {
    const StockColumnKind kind = classify_stock_column(table, column);
    if (kind == StockColumnKind::none || (kind != StockColumnKind::status && !are_counts_binding)) continue;
    Stock stock{column.column};
    if (is_sold_flag(column)) stock.sold_out = {"yes", "x", "sold", "sold out", "out of stock"};
    const int sold_out_count = table.row_count() - static_cast<int>(stock.find_available_rows(table).size());
    if ((sold_out_count == table.row_count() && kind != StockColumnKind::status) ||
        std::pair(kind, sold_out_count) <= best_score)
      continue;
    best = std::move(stock);
    best_score = {kind, sold_out_count};
  }
  return best;
}

}  // namespace gpdial::catalogue
