#include "catalogue/stock.hpp"

#include <algorithm>
#include <unordered_map>

#include "catalogue/word_lists.hpp"
#include "support/table/quantity.hpp"
#include "support/table/yes_no.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// One key for "Out of stock", "out_of_stock" and schema.org's "…/OutOfStock", and one each for yes and no.
std::string normalise_status(std::string_view cell) {
  const std::string folded = fold(cell.starts_with("http") ? cell.substr(cell.rfind('/') + 1) : trim(cell));
  std::string key = folded;
  std::erase_if(key, [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  return key.empty() ? folded : normalise_yes_no(std::move(key));
}

// "Draft" from "Draft - do not publish" or "Draft (new)".
std::string_view strip_remark(std::string_view cell) {
  return trim(cell.substr(0, std::min({cell.find(" - "), cell.find(" – "), cell.find_first_of("(:")})));
}

// Evaluates `predicate` once for each distinct cell.
auto memoise(auto predicate) {
  return [predicate, results = std::unordered_map<std::string_view, bool>()](std::string_view cell) mutable {
    const auto [result, is_new] = results.try_emplace(cell);
    if (is_new) result->second = predicate(cell);
    return result->second;
  };
}

}  // namespace

bool means_sold_out(std::string_view cell) {
  const std::size_t space = std::min(cell.find(' '), cell.size());
  if (const std::optional<Quantity> count = parse_quantity(cell.substr(0, space)); count && !count->clock) {
    const std::string rest = normalise_status(cell.substr(space));
    return count->number <= 0 && (rest.empty() || is_in_list(rest, "count_suffix"));
  }
  std::string key = normalise_status(cell);
  for (const std::string_view word : {"currently", "temporarily"}) {
    if (const std::size_t offset = key.find(word); offset != std::string::npos) key.erase(offset, word.size());
  }
  return is_in_list(key, "sold_out") || std::ranges::any_of(get_words("sold_out_prefix"), [&](std::string_view start) {
           return key.starts_with(start);
         });
}

bool is_draft_flag(std::string_view heading) {
  std::string key = normalise_status(heading);
  if (key.starts_with("is")) key.erase(0, 2);
  return means_draft(key) || is_in_list(key, "draft_flag");
}

bool means_draft(std::string_view cell) { return is_in_list(normalise_status(strip_remark(cell)), "draft"); }

bool means_unpublished(std::string_view cell) {
  const std::string folded = fold(strip_remark(cell));
  if (is_in_list(folded, "unpublished") || parse_yes_no(folded) == false || means_draft(cell)) return true;
  // Magento's 2 is "disabled". Older policy files store WooCommerce's -1 with an apostrophe.
  const std::optional<Quantity> mark = parse_quantity(cell.substr(cell.starts_with('\'') ? 1 : 0));
  return mark && (mark->number <= 0 || mark->number == 2);
}

std::vector<bool> Stock::find_drafts(const Table& catalogue) const {
  std::vector<bool> drafts(catalogue.row_count());
  for (const int status_column : published) {
    const bool is_inverted = is_draft_flag(catalogue.columns()[status_column]);
    auto is_draft = memoise([&](std::string_view cell) {
      return is_inverted ? !cell.empty() && normalise_status(cell) != "no" : means_unpublished(cell);
    });
    for (int row = 0; row < catalogue.row_count(); ++row) {
      if (is_draft(catalogue.cell(row, status_column))) drafts[row] = true;
    }
  }
  // Some shops mark only the first of a product's rows.
  for (int row = 1; row < catalogue.row_count() && name >= 0; ++row) {
    const auto is_blank = [&](int index) { return catalogue.cell(row, index).empty(); };
    if (drafts[row - 1] && std::ranges::all_of(published, is_blank) &&
        (is_blank(name) || catalogue.cell(row, name) == catalogue.cell(row - 1, name)))
      drafts[row] = true;
  }
  return drafts;
}

std::vector<int> Stock::find_available_rows(const Table& catalogue) const {
  auto is_sold_out = memoise([&](std::string_view cell) {
    return sold_out.empty() ? means_sold_out(cell)
                            : std::ranges::contains(sold_out, normalise_status(cell), normalise_status);
  });
  auto is_sold_out_status =
      memoise([](std::string_view cell) { return means_sold_out(cell) && !means_unpublished(cell); });
  std::vector<int> rows;
  rows.reserve(catalogue.row_count());
  const std::vector<bool> drafts = find_drafts(catalogue);
  for (int row = 0; row < catalogue.row_count(); ++row) {
    const auto has_sold_out_status = [&](int index) { return is_sold_out_status(catalogue.cell(row, index)); };
    if (drafts[row] || std::ranges::any_of(published, has_sold_out_status)) continue;
    if (column < 0 || !is_sold_out(catalogue.cell(row, column))) rows.push_back(row);
  }
  return rows;
}

}  // namespace gpdial::catalogue
