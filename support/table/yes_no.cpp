#include "support/table/yes_no.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpdial {

std::optional<bool> parse_yes_no(std::string_view text) {
  static constexpr std::string_view yes[] = {"yes", "y", "true", "t", "1", "ja", "oui", "sí", "kyllä"};
  static constexpr std::string_view no[] = {"no", "n", "false", "f", "0", "nein", "non", "ei"};
  const std::string folded = fold(text);
  if (std::ranges::contains(yes, folded)) return true;
  if (std::ranges::contains(no, folded)) return false;
  return std::nullopt;
}

std::string normalise_yes_no(std::string text) {
  if (const std::optional<bool> answer = parse_yes_no(text); answer.has_value()) return *answer ? "yes" : "no";
  return text;
}

}  // namespace gpdial
