#include "catalogue/loading/price_columns.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <string>

#include "catalogue/loading/headings.hpp"
#include "catalogue/word_lists.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

const ColumnProfile* get_only(const ProfileList& columns) { return columns.size() == 1 ? columns.front() : nullptr; }

// The only column whose heading names a sale and has a word of the list `marker_list`, as in "Date sale price ends".
const ColumnProfile* find_sale_date(ProfileList columns, std::string_view marker_list) {
  std::erase_if(columns, [&](const ColumnProfile* column) {
    const std::string heading = normalise_heading(column->heading.substr(0, column->heading.find('(')));
    std::vector<std::string_view> words = split(trim(heading), " ");
    const auto erase_listed = [&](std::string_view list_name) {
      return std::erase_if(words, [&](std::string_view word) { return is_in_list(word, list_name); });
    };
    erase_listed("sale_date_neutral");
    return erase_listed("sale_date") == 0 || erase_listed(marker_list) == 0 || !words.empty();
  });
  return get_only(columns);
}

bool is_ordinal(const ColumnProfile& column) {
  return !column.numbers.empty() && !column.has_unit && column.cents_fraction == 0 && column.has_whole_numbers(1, 5);
}

// Whether the cells or the heading of `column` have a currency.
bool has_money_format(const ColumnProfile& column) {
  if (column.currency_fraction > 0.5) return true;
  return !column.numbers.empty() && !column.has_unit && has_currency_word(column.heading);
}

// Whether `column` has enough numbers to compare, and they are not levels, years or row numbers.
bool may_be_amounts(const ColumnProfile& column) {
  if (column.numbers.empty() || column.distinct_count < 5 || is_ordinal(column)) return false;
  const auto [min, max] = std::ranges::minmax(column.numbers);
  return (min < 1700 || max > 2100) && (column.kind != ColumnKind::identifier || max - min >= column.distinct_count);
}

// Whether `lower` is at most `higher` in nearly all rows that have both.
bool is_mostly_lower(const ColumnProfile& lower, const ColumnProfile& higher) {
  int filled_count = 0;
  int above_count = 0;
  for (const auto [low, high] : std::views::zip(lower.numbers, higher.numbers)) {
    if (low <= 0 || high <= 0) continue;
    ++filled_count;
    above_count += low > high ? 1 : 0;
  }
  return 20 * above_count <= filled_count;
}

// Whether `amounts` rises with `prices`, or keeps near one ratio to it, as a cost or a profit does.
bool is_proportional(const ColumnProfile& amounts, const ColumnProfile& prices) {
  std::vector<double> paired_amounts;
  std::vector<double> paired_prices;
  std::vector<double> ratios;
  for (const auto [amount, price] : std::views::zip(amounts.numbers, prices.numbers)) {
    if (amount <= 0 || price <= 0) continue;
    paired_amounts.push_back(amount);
    paired_prices.push_back(price);
    ratios.push_back(amount / price);
  }
  if (ratios.empty()) return false;
  std::ranges::sort(ratios);
  const std::size_t tail_count = ratios.size() / 20;
  const double median = ratios[ratios.size() / 2];
  const bool is_steady = ratios[ratios.size() - 1 - tail_count] <= 2.5 * ratios[tail_count];
  const double correlation = compute_rank_correlation(paired_amounts, paired_prices);
  // The last case is an amount in another currency.
  return (correlation >= 0.6 && median >= 0.02 && median <= 5) || (is_steady && median >= 0.1 && median <= 3) ||
         (is_steady && correlation >= 0.9);
}

class PriceFinder {
 public:
  explicit PriceFinder(const ProfileList& columns) : columns_(columns) {
    for (const ColumnProfile* column : columns) {
      const MoneyHeading heading = classify_money_heading(column->heading);
      const bool is_numeric = column->kind == ColumnKind::empty || !column->numbers.empty() ||
                              has_money_format(*column) ||
                              (heading.kind == MoneyKind::plain && column->digit_fraction > 0.5);
      if (is_band(*column, heading.kind)) {
        result_.bands.push_back(column);
      } else if (is_numeric) {
        headings_[column] = heading;
      }
    }
  }

  PriceColumns find(const ProfileList& listed, const ColumnProfile* chosen) && {
    ProfileList candidates = chosen != nullptr ? ProfileList{chosen} : rank_candidates();
    // A trade or former price is never taken for the price unless the owner names it.
    const bool needs_confirmation = candidates.empty();
    if (needs_confirmation) {
      candidates = select_filled({MoneyKind::trade, MoneyKind::former});
      std::erase_if(candidates, [](const ColumnProfile* column) {
        return !is_price_heading(column->heading) && !column->has_word("cost");
      });
    }
    ProfileList listed_prices = listed;
    std::erase_if(listed_prices, [&](const ColumnProfile* column) {
      return !std::ranges::contains(candidates, column) &&
             !has_kind(column, {MoneyKind::paid, MoneyKind::plain, MoneyKind::sale, MoneyKind::list});
    });
    const bool is_explicit = chosen != nullptr || !listed_prices.empty();
    if (chosen == nullptr && is_explicit && !std::ranges::contains(listed_prices, get_only(candidates)))
      candidates = {listed_prices.front()};
    if (candidates.size() != 1 || (needs_confirmation && !is_explicit))
      return {.bands = result_.bands, .ambiguous = candidates};
    result_.price = candidates.front();
    std::erase(result_.bands, result_.price);
    if (!std::ranges::contains(listed, result_.price)) use_regular_price_for_gaps();
    if (const ProfileList sales = attach_sale(); !sales.empty() && !is_explicit)
      return {.bands = result_.bands, .ambiguous = sales};
    if (result_.sale == nullptr) attach_former();
    return std::move(result_);
  }

 private:
  bool is_band(const ColumnProfile& column, MoneyKind kind) const {
    if (kind != MoneyKind::plain && kind != MoneyKind::qualified && kind != MoneyKind::cost) return false;
    if (column.kind == ColumnKind::empty) return false;
    const bool is_named = column.has_word(get_words("price_band"));
    if (column.numbers.empty()) return is_named || (kind == MoneyKind::plain && column.digit_fraction <= 0.5);
    const auto holds_amounts = [&](const ColumnProfile* other) {
      const MoneyKind other_kind = classify_money_heading(other->heading).kind;
      return (other_kind == MoneyKind::cost || other_kind == MoneyKind::qualified) &&
             std::ranges::any_of(other->numbers, [](double number) { return number > 15; });
    };
    return is_ordinal(column) &&
           (is_named || (kind == MoneyKind::plain && std::ranges::any_of(columns_, holds_amounts)));
  }

  bool has_kind(const ColumnProfile* column, std::initializer_list<MoneyKind> kinds) const {
    return headings_.contains(column) && std::ranges::contains(kinds, headings_.at(column).kind);
  }

  // In the table's order. Empty columns count only if no other has one of the `kinds`.
  ProfileList select(std::initializer_list<MoneyKind> kinds) const {
    ProfileList selected = columns_;
    std::erase_if(selected, [&](const ColumnProfile* column) { return !has_kind(column, kinds); });
    if (!std::ranges::all_of(selected, is_empty)) std::erase_if(selected, is_empty);
    return selected;
  }

  ProfileList select_filled(std::initializer_list<MoneyKind> kinds) const {
    ProfileList selected = select(kinds);
    std::erase_if(selected, is_empty);
    return selected;
  }

  static bool is_empty(const ColumnProfile* column) { return column->kind == ColumnKind::empty; }

  // The most likely price columns.
  ProfileList rank_candidates() const {
    if (ProfileList paid = select_filled({MoneyKind::paid}); !paid.empty()) return paid;
    if (ProfileList plain = select({MoneyKind::plain}); !plain.empty()) return plain;
    ProfileList sales = select_filled({MoneyKind::sale});
    if (sales.size() == 1 && select_filled({MoneyKind::list}).empty() && !select_filled({MoneyKind::former}).empty())
      return sales;
    if (ProfileList others = select_filled({MoneyKind::list, MoneyKind::qualified}); !others.empty()) {
      // "Regular price" is what is paid, unless a sale says otherwise.
      const auto regular =
          std::ranges::find_if(others, [](const ColumnProfile* column) { return column->has_word("regular"); });
      return regular == others.end() ? others : ProfileList{*regular};
    }
    return sales.empty() ? rank_unlabelled_candidates() : sales;
  }

  // For a table without a price heading. "Cost" is the price, unless another column has higher amounts.
  ProfileList rank_unlabelled_candidates() const {
    ProfileList unlabelled = select_filled({MoneyKind::none});
    std::erase_if(unlabelled, [](const ColumnProfile* column) {
      return column->has_word(get_words("not_price")) ||
             (!has_money_format(*column) && (column->has_unit || is_measure_heading(column->heading)));
    });
    ProfileList amounts = select_filled({MoneyKind::cost});
    const bool has_cost = !amounts.empty();
    for (const ColumnProfile* column : unlabelled) {
      if (!has_cost && has_money_format(*column)) amounts.push_back(column);
    }
    ProfileList candidates = amounts;
    for (const ColumnProfile* column : unlabelled) {
      const auto is_below = [&](const ColumnProfile* amount) {
        return is_mostly_lower(*amount, *column) && (has_money_format(*column) || is_proportional(*amount, *column));
      };
      const auto is_correlated = [&](const ColumnProfile* other) {
        if (other == column || !is_proportional(*other, *column)) return false;
        return std::min(column->cents_fraction, other->cents_fraction) > 0.5 ||
               (may_be_amounts(*column) && may_be_amounts(*other) &&
                compute_rank_correlation(column->numbers, other->numbers) >= 0.9 &&
                (is_mostly_lower(*column, *other) || is_mostly_lower(*other, *column)));
      };
      if (!std::ranges::contains(amounts, column) &&
          (amounts.empty() ? std::ranges::any_of(unlabelled, is_correlated) : std::ranges::any_of(amounts, is_below)))
        candidates.push_back(column);
    }
    return candidates;
  }

  // Whether both columns hold amounts of the same kind. "2 for 1" and "20%" are not prices.
  bool is_comparable(const ColumnProfile& reduced, const ColumnProfile& regular) const {
    if (!headings_.contains(&reduced) || !headings_.contains(&regular)) return false;
    const auto has_digit = [](const std::string& text) { return std::ranges::any_of(text, is_digit); };
    return headings_.at(&reduced).qualifier == headings_.at(&regular).qualifier && !regular.numbers.empty() &&
           (is_empty(&reduced) || !reduced.numbers.empty()) && std::ranges::none_of(reduced.non_numbers, has_digit) &&
           reduced.unit != "%" && (!reduced.has_unit || regular.has_unit);
  }

  // Tries `kinds` in order for a unique column that is comparable to the price and not lower.
  const ColumnProfile* find_higher_price(std::initializer_list<MoneyKind> kinds) const {
    for (const MoneyKind kind : kinds) {
      const ColumnProfile* higher = get_only(select_filled({kind}));
      if (higher != nullptr && higher != result_.price && is_comparable(*result_.price, *higher) &&
          is_mostly_lower(*result_.price, *higher))
        return higher;
    }
    return nullptr;
  }

  // A reduced price that some rows lack is a sale on the regular one.
  void use_regular_price_for_gaps() {
    if (!has_kind(result_.price, {MoneyKind::paid, MoneyKind::sale})) return;
    const ColumnProfile* regular = find_higher_price({MoneyKind::plain, MoneyKind::list, MoneyKind::former});
    for (std::size_t row = 0; regular != nullptr && row < result_.price->numbers.size(); ++row) {
      if (result_.price->numbers[row] > 0 || regular->numbers[row] <= 0) continue;
      result_.sale = std::exchange(result_.price, regular);
      return;
    }
  }

  // Returns the candidates if a sale column exists but may not be the price: a house may sell above its list price.
  ProfileList attach_sale() {
    if (result_.sale == nullptr) {
      ProfileList sales = select({MoneyKind::sale});
      std::erase_if(sales, [&](const ColumnProfile* sale) {
        return sale == result_.price || !is_comparable(*sale, *result_.price);
      });
      if (sales.empty() || (sales.size() > 1 && is_empty(sales.front()))) return {};
      if (sales.size() > 1 || !is_mostly_lower(*sales.front(), *result_.price)) {
        sales.insert(sales.begin(), result_.price);
        return sales;
      }
      result_.sale = sales.front();
    }
    const ColumnProfile* period = find_sale_date(columns_, "sale_period");
    result_.sale_from = period != nullptr ? period : find_sale_date(columns_, "sale_start");
    result_.sale_to = period != nullptr ? period : find_sale_date(columns_, "sale_end");
    return {};
  }

  // A recommended price may never have been charged, so it is no former price.
  void attach_former() {
    result_.former = find_higher_price({MoneyKind::former});
    if (result_.former != nullptr || !has_kind(result_.price, {MoneyKind::paid, MoneyKind::sale})) return;
    const ColumnProfile* regular = find_higher_price({MoneyKind::plain, MoneyKind::list});
    if (regular != nullptr && !regular->has_word(get_words("recommended_price"))) result_.former = regular;
  }

  const ProfileList& columns_;
  std::map<const ColumnProfile*, MoneyHeading> headings_;  // Of the columns that may hold amounts.
  PriceColumns result_;
};

}  // namespace

PriceColumns find_prices(const ProfileList& columns, const ProfileList& listed, const ColumnProfile* chosen) {
  return PriceFinder(columns).find(listed, chosen);
}

}  // namespace gpdial::catalogue
