#include "catalogue/loading/column_profile.hpp"

#include <cctype>
#include <map>
#include <numeric>
#include <unordered_map>

#include "catalogue/domain_spec.hpp"
#include "catalogue/word_lists.hpp"
#include "support/table/quantity.hpp"
#include "support/table/yes_no.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

using Counts = std::unordered_map<std::string_view, int>;

constexpr int max_sample_rows = 2000;

bool means_unknown(std::string_view text) {
  static const WordList& words = get_words("unknown");
  return text.size() <= 13 && std::ranges::contains(words, fold(text));
}

// The fraction of the filled cells that pass `test`.
double compute_fraction(const Counts& counts, const auto& test) {
  double passed_count = 0;
  double total = 0;
  for (const auto& [text, count] : counts) {
    total += count;
    passed_count += test(text) ? count : 0;
  }
  return passed_count / total;
}

double compute_impurity(const auto& counts, double total) {
  double same = 0;
  for (const auto& entry : counts) same += entry.second / total * entry.second / total;
  return std::max(0.0, 1 - same);
}

bool has_currency(std::string_view text) {
  const std::optional<Quantity> quantity = parse_quantity(text);
  return quantity && is_currency_unit(make_unit_key(quantity->before, quantity->after));
}

bool has_cents(std::string_view text) {
  return text.size() > 3 && (text[text.size() - 3] == '.' || text[text.size() - 3] == ',') &&
         std::ranges::all_of(text.substr(text.size() - 2), is_digit);
}

// True for four or more words, at least two of them lower-case and without digits, which excludes titles and "Intel
// Core i5 2.3GHz". Also true for ten CJK characters, and for any text with a seller phrase.
bool is_sentence(std::string_view text) {
  const auto is_wide_lead = [](unsigned char byte) { return byte >= 0xe3 && byte <= 0xe9; };
  if (std::ranges::count_if(text, is_wide_lead) >= 10) return true;
  const std::vector<std::string_view> words = split(text.substr(0, 200), " ");
  const auto is_plain_word = [](std::string_view word) {
    const auto first = static_cast<unsigned char>(word.size() > 1 ? word.front() : ' ');
    return (std::islower(first) != 0 || first > 127) && std::ranges::none_of(word, is_digit);
  };
  static const WordList& seller_phrases = get_words("seller_phrase");
  std::string lowered = ' ' + std::string(text.substr(0, 200)) + ' ';
  for (char& letter : lowered) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  if (std::ranges::any_of(seller_phrases, [&](std::string_view phrase) { return lowered.contains(phrase); }))
    return true;
  return words.size() >= 4 && std::ranges::count_if(words, is_plain_word) >= 2;
}

// Numbers in one unit, or in units that convert. Other texts must be few, and are then taken as unknown.
bool read_as_numbers(ColumnProfile& profile, const Counts& counts) {
  constexpr std::size_t max_non_numbers = 8;
  std::vector<std::string> non_numbers;
  std::vector<std::string_view> texts;
  std::string unit;
  int time_count = 0;
  for (const auto& [text, count] : counts) {
    const std::optional<Quantity> quantity = parse_quantity(text);
    if (!quantity) {
      if (non_numbers.emplace_back(text); non_numbers.size() > max_non_numbers) return false;
      continue;
    }
    texts.push_back(text);
    profile.shown_decimal = std::max(profile.shown_decimal, quantity->decimal);
    profile.ambiguous_mark = std::max(profile.ambiguous_mark, quantity->ambiguous_mark);
    time_count += quantity->clock ? 1 : 0;
    if (quantity->before.empty() && quantity->after.empty()) continue;
    const std::string key = make_unit_key(quantity->before, quantity->after);
    if (unit.empty()) unit = key;
    if (!get_unit_factor(key, unit)) return false;
  }
  const double non_number_fraction =
      compute_fraction(counts, [&](std::string_view text) { return std::ranges::contains(non_numbers, text); });
  if ((non_number_fraction > 0.1 && (non_numbers.size() > 1 || non_number_fraction > 0.25)) ||
      (time_count > 0 && time_count < std::ssize(texts)) || (!non_numbers.empty() && texts.size() < 4))
    return false;
  std::ranges::sort(texts);
  std::ranges::sort(non_numbers);
  profile.blanks.append_range(non_numbers);
  profile.non_numbers = std::move(non_numbers);
  profile.has_unit = !unit.empty() || time_count > 0;
  profile.unit = unit;
  profile.has_ambiguous_decimal = !detect_decimal_mark(texts);
  return true;
}

// Cells are lists if many hold a separator and their members recur in other combinations.
bool read_as_lists(ColumnProfile& profile, const Counts& counts, double filled_count) {
  if (is_address_heading(profile.heading)) return false;
  // These headings imply a list, even if each cell currently has one member.
  const std::string heading = normalise_heading(profile.heading);
  const bool is_plural = heading == " categories " || heading == " tags ";
  const bool is_colour = heading == " color " || heading == " colour ";
  for (const std::string_view separator : {"|", ";", ",", "/"}) {
    if (profile.separator.empty() ? separator == "/" && !is_colour : separator != profile.separator) continue;
    const auto has_several = [&](std::string_view text) {
      return text.contains(separator) && split_list(text, separator).size() > 1;
    };
    const double list_fraction = compute_fraction(counts, has_several);
    // "spa, gym" is a list, however rare, where "spa" also stands alone.
    const double recurring_fraction = compute_fraction(counts, [&](std::string_view text) {
      const auto stands_alone = [&](std::string_view member) { return counts.contains(member); };
      return has_several(text) && std::ranges::any_of(split_list(text, separator), stands_alone);
    });
    const bool is_certain_list =
        !profile.separator.empty() || (recurring_fraction > 0.6 * list_fraction && profile.unique_fraction < 0.5) ||
        (is_plural && (list_fraction > 0 || separator == ",")) || (separator == "/" && list_fraction > 0);
    if (list_fraction < 0.1 && !is_certain_list) continue;
    Counts members;
    // Each member's position from the start and from the end, or 0 if that position varies.
    std::unordered_map<std::string_view, std::pair<std::size_t, std::size_t>> positions;
    double total = 0;
    double length = 0;
    for (const auto& [text, count] : counts) {
      const std::vector<std::string_view> parts = split_list(text, separator);
      for (std::size_t index = 0; index < parts.size(); ++index) {
        members[parts[index]] += count;
        total += count;
        length += static_cast<double>(count * parts[index].size());
        auto& [from_start, from_end] =
            positions.try_emplace(parts[index], index + 1, parts.size() - index).first->second;
        if (from_start != index + 1) from_start = 0;
        if (from_end != parts.size() - index) from_end = 0;
      }
    }
    // In "Paris, France" each part keeps its position from the start, and in "2, Elm Street, Eston" from the end.
    const auto varying_count =
        std::min(std::ranges::count_if(positions, [](const auto& entry) { return entry.second.first == 0; }),
                 std::ranges::count_if(positions, [](const auto& entry) { return entry.second.second == 0; }));
    const bool bracketed = compute_fraction(counts, [](std::string_view text) { return text.starts_with('['); }) > 0.9;
    if (!bracketed && !is_certain_list &&
        (10 * varying_count < std::ssize(members) || total < 2 * static_cast<double>(members.size()) ||
         length > 30 * total))
      continue;
    profile.separator = separator;
    profile.distinct_count = static_cast<int>(members.size());
    profile.mean_length = length / total;
    profile.word_fraction = compute_fraction(members, [](std::string_view text) { return !parse_number(text); });
    // Asking for one of many members narrows the rows less.
    profile.impurity = 1 - std::min(1.0, (1 - compute_impurity(members, total)) * total / filled_count);
    return true;
  }
  return false;
}

ColumnKind classify_column(ColumnProfile& profile, const Counts& counts, double filled_count) {
  if (counts.empty()) return ColumnKind::empty;
  const auto is_link = [](std::string_view text) {
    return text.contains("://") || text.starts_with("www.") || text.ends_with(".jpg") || text.ends_with(".png") ||
           (text.contains('@') && !text.contains(' '));
  };
  if (compute_fraction(counts, is_link) > 0.5) return ColumnKind::link;
  if (profile.has_word(get_words("identifier"))) return ColumnKind::identifier;
  const auto is_code = [](std::string_view text) {
    return text.find_first_not_of("0123456789") == std::string_view::npos &&
           (text.size() > 7 || (text.size() > 2 && text[0] == '0'));
  };
  const auto is_position = [](std::string_view text) {
    const std::vector<std::string_view> parts = split_list(text, ",");
    return parts.size() == 2 &&
           std::ranges::all_of(parts, [](std::string_view part) { return part.size() > 5 && parse_number(part); });
  };
  if (compute_fraction(counts, is_position) > 0.5 || compute_fraction(counts, is_code) > 0.5)
    return ColumnKind::identifier;
  if (profile.separator.empty() && read_as_numbers(profile, counts)) return ColumnKind::number;
  if (read_as_lists(profile, counts, filled_count)) return ColumnKind::list;
  return profile.mean_length > 45 ? ColumnKind::prose : ColumnKind::category;
}

std::vector<double> compute_centred_ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((equal.begin() - sorted.begin()) + (equal.end() - sorted.end())));
  }
  return ranks;
}

}  // namespace

double compute_rank_correlation(const std::vector<double>& first, const std::vector<double>& second) {
  const std::vector<double> a = compute_centred_ranks(first);
  const std::vector<double> b = compute_centred_ranks(second);
  const auto dot = [](const auto& x, const auto& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); };
  return dot(a, b) / std::sqrt(std::max(1e-300, dot(a, a) * dot(b, b)));
}

ColumnProfile::ColumnProfile(const Table& table, int column_index, std::string_view known_separator)
    : column(column_index), heading(table.columns()[column]) {
  Counts counts;
  for (int row = 0; row < table.row_count(); ++row) ++counts[table.cell(row, column)];
  std::erase_if(counts, [&](const auto& entry) {
    if (means_unknown(entry.first)) blanks.emplace_back(entry.first);
    return entry.first.empty() || means_unknown(entry.first);
  });
  double cells = 0;
  for (const auto& [text, count] : counts) {
    cells += count;
    mean_length += static_cast<double>(count * text.size());
  }
  distinct_count = static_cast<int>(counts.size());
  if (cells > 0) {
    std::unordered_map<std::string, int> folded;
    if (distinct_count <= Ontology::max_search_values) {
      const bool is_boolean = std::ranges::all_of(
          counts, [](const auto& entry) { return entry.first.size() < 8 && parse_yes_no(entry.first).has_value(); });
      for (const auto& [text, count] : counts)
        folded[is_boolean ? normalise_yes_no(fold(text)) : remove_spaces(fold(text))] += count;
      distinct_count = static_cast<int>(folded.size());
    }
    filled_fraction = cells / table.row_count();
    unique_fraction = distinct_count / cells;
    mean_length /= cells;
    impurity = folded.empty() ? compute_impurity(counts, cells) : compute_impurity(folded, cells);
    digit_fraction =
        compute_fraction(counts, [](std::string_view text) { return std::ranges::any_of(text, is_digit); });
    currency_fraction = compute_fraction(counts, has_currency);
    cents_fraction = compute_fraction(counts, has_cents);
    sentence_fraction = compute_fraction(counts, is_sentence);
    const auto is_letter = [](unsigned char byte) { return byte > 127 || std::isalpha(byte) != 0; };
    word_fraction = compute_fraction(counts, [&](auto text) { return std::ranges::count_if(text, is_letter) > 2; });
  }
  const auto has_separator = [&](const auto& entry) { return entry.first.contains(known_separator); };
  if (!known_separator.empty() && std::ranges::any_of(counts, has_separator)) separator = known_separator;
  kind = classify_column(*this, counts, cells);
  std::ranges::sort(blanks);

  std::unordered_map<std::string, int> codes;
  char decimal = shown_decimal == ',' ? ',' : '.';
  if (kind == ColumnKind::number && shown_decimal == 0 && ambiguous_mark != 0)
    decimal = detect_decimal_mark(counts | std::views::keys | std::ranges::to<std::vector>()).value_or('.');
  const int step = table.row_count() / max_sample_rows + 1;
  for (int row = 0; row < table.row_count(); row += step) {
    const std::string_view text = table.cell(row, column);
    sample.push_back(counts.contains(text) ? codes.try_emplace(fold(text), codes.size()).first->second : -1);
    if (kind == ColumnKind::number) numbers.push_back(parse_quantity(text, decimal).value_or(Quantity()).number);
  }
  // Distinct ascending integers are row numbers, unless the heading names a measure.
  const bool is_row_number = kind == ColumnKind::number && unique_fraction == 1 && !has_unit && table.row_count() > 9 &&
                             std::ranges::is_sorted(numbers) &&
                             std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
  if (is_row_number && !has_word("price cost year size weight")) kind = ColumnKind::identifier;
}

std::vector<ColumnProfile> profile_columns(const ShopExport& source) {
  std::vector<ColumnProfile> profiles;
  for (int column = 0; const std::string& heading : source.table.columns()) {
    std::string_view separator = std::ranges::contains(source.options, heading) ? source.separator : "";
    if (!source.shop.empty() && fold(heading) == "product category") separator = ",";
    profiles.emplace_back(source.table, column++, separator);
  }
  return profiles;
}

double compute_dependence(const ColumnProfile& a, const ColumnProfile& b) {
  constexpr int max_level_count = 8;
  const auto is_continuous = [](const ColumnProfile& column) {
    return column.kind == ColumnKind::number && column.distinct_count > max_level_count;
  };
  if (a.kind == ColumnKind::number && b.kind == ColumnKind::number)
    return std::abs(compute_rank_correlation(a.numbers, b.numbers));
  if (is_continuous(a) || is_continuous(b)) return 0;
  // How much likelier two rows are to agree on b if they agree on a.
  std::map<std::pair<int, int>, double> both;
  std::map<int, double> firsts;
  std::map<int, double> seconds;
  double pairs_both = 0;
  double pairs_first = 0;
  double pairs_second = 0;
  for (std::size_t i = 0; i < a.sample.size(); ++i) {
    pairs_both += both[{a.sample[i], b.sample[i]}]++;
    pairs_first += firsts[a.sample[i]]++;
    pairs_second += seconds[b.sample[i]]++;
  }
  const auto rows = static_cast<double>(a.sample.size());
  const double base_rate = pairs_second / std::max(1.0, rows * (rows - 1) / 2);
  if (pairs_first < 5 || base_rate >= 1) return 0;
  return std::max(0.0, (pairs_both / pairs_first - base_rate) / (1 - base_rate));
}

}  // namespace gpdial::catalogue
