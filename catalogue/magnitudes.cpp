#include "catalogue/magnitudes.hpp"

#include <algorithm>

#include "catalogue/word_lists.hpp"
#include "support/table/quantity.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// The folded runs of letters, and of digits with a decimal point.
std::vector<std::string> split_tokens(std::string_view text) {
  std::vector<std::string> tokens;
  const std::string folded = fold(text);
  for (std::size_t begin = 0, end = 0; begin < folded.size(); begin = std::max(end, begin + 1)) {
    const std::string_view characters = is_digit(folded[begin]) ? "0123456789." : "abcdefghijklmnopqrstuvwxyz";
    end = std::min(folded.find_first_not_of(characters, begin), folded.size());
    if (end > begin) tokens.push_back(folded.substr(begin, end - begin));
  }
  return tokens;
}

// Converts to the unit of `magnitudes`, which the first amount sets.
std::optional<double> convert_amount(double number, const std::string& unit, Magnitudes& magnitudes) {
  if (magnitudes.unit.empty()) magnitudes.unit = unit;
  return get_unit_factor(unit, magnitudes.unit).transform([&](double factor) { return convert_unit(number, factor); });
}

// The sum of the amounts in a value such as "128GB SSD + 1TB HDD".
std::optional<double> sum_amounts(std::string_view text, int value, int value_count, Magnitudes& magnitudes) {
  const std::vector<std::string> tokens = split_tokens(text);
  if (tokens.empty() || !is_digit(tokens[0][0])) return std::nullopt;
  double total = 0;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (!is_digit(tokens[index][0])) continue;
    const std::optional<double> number = parse_number(tokens[index]);
    const std::string unit = index + 1 < tokens.size() ? make_unit_key("", tokens[index + 1]) : "";
    const std::optional<double> amount =
        number && is_unit(unit) ? convert_amount(*number, unit, magnitudes) : std::nullopt;
    if (!amount) return std::nullopt;
    total += *amount;
    if (index + 2 >= tokens.size() || is_digit(tokens[index + 2][0]) || tokens[index + 2].size() < 3) continue;
    auto& kinds = magnitudes.kinds;
    auto kind = std::ranges::find_if(kinds, [&](const auto& entry) { return entry.first == tokens[index + 2]; });
    if (kind == kinds.end()) kind = kinds.emplace(kind, tokens[index + 2], std::vector<double>(value_count));
    kind->second[value] += *amount;
  }
  return total;
}

}  // namespace

std::optional<Magnitudes> read_magnitudes(const Slot& slot, int value_count) {
  Magnitudes magnitudes;
  for (int value = 0; value < value_count; ++value) {
    const auto& [text, blank] = slot.values[value];
    std::optional<double> magnitude;
    if (blank) {
      magnitude = 0;
    } else if (const std::optional<Quantity> quantity = parse_quantity(text); !quantity) {
      magnitude = sum_amounts(text, value, value_count, magnitudes);
    } else if (!quantity->clock) {
      magnitude = convert_amount(quantity->number, make_unit_key(quantity->before, quantity->after), magnitudes);
    }
    if (!magnitude) return std::nullopt;
    magnitudes.values.push_back(*magnitude);
  }
  return magnitudes;
}

int find_size_rank(std::string_view text) {
  const auto is_foreign_letter = [](unsigned char byte) { return byte >= 0x80; };
  if (std::ranges::any_of(text, is_foreign_letter)) return -1;
  const std::string phrase = join(split_tokens(text), " ");
  static const WordList& sizes = get_words("garment_size");
  const auto found = std::ranges::find_if(
      sizes, [&](std::string_view spellings) { return std::ranges::contains(split(spellings, ", "), phrase); });
  return found == sizes.end() ? -1 : static_cast<int>(found - sizes.begin());
}

std::string_view get_size_spellings(int rank) { return get_words("garment_size")[rank]; }

}  // namespace gpdial::catalogue
