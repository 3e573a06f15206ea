#include "catalogue/loading/headings.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// The word lists that give a heading its kind, if it has a price word and if it has none.
struct Marker {
  MoneyKind kind;
  std::string_view list_with_price;
  std::string_view list_without_price;
};
constexpr Marker markers[] = {
    {MoneyKind::former, "former_price", "former_price_alone"},
    {MoneyKind::list, "list_price", "list_price_alone"},
    {MoneyKind::sale, "sale_price", ""},
    {MoneyKind::paid, "paid_price", "paid_price_alone"},
    {MoneyKind::plain, "retail_price", "retail_price"},
};

// The head noun of `heading`: "fee" in "Storage fee (12 months)", and "paid" in "Paid per pack".
std::string get_head_word(std::string_view heading) {
  std::string words = normalise_heading(heading.substr(0, heading.find_first_of("([", 1)));
  words.resize(std::min({words.size(), words.find(" per "), words.find(" for "), words.find(" last ")}));
  const std::string_view phrase = trim(words);
  return std::string(phrase.substr(phrase.rfind(' ') + 1));
}

}  // namespace

std::string normalise_heading(std::string_view heading) {
  std::string words = " ";
  unsigned char last = ' ';
  for (const unsigned char letter : heading) {
    if (std::isupper(letter) != 0 && std::islower(last) != 0) words += ' ';
    words += letter < 128 && std::isalnum(letter) == 0 ? ' ' : static_cast<char>(letter);
    last = letter;
  }
  return ' ' + fold(words) + ' ';
}

bool has_heading_word(std::string_view heading, std::string_view words) {
  return has_heading_word(heading, split(words, " "));
}

bool has_heading_word(std::string_view heading, const WordList& words) {
  const std::string spaced = normalise_heading(heading);
  return std::ranges::any_of(words, [&](std::string_view word) {
    return spaced.contains(word.size() >= 5 && word != "phone" ? std::string(word) : ' ' + std::string(word) + ' ');
  });
}

MoneyHeading classify_money_heading(std::string_view heading) {
  const bool is_price = is_price_heading(heading);
  const bool is_cost = has_heading_word(heading, get_words("cost"));
  if (has_heading_word(heading, get_words("margin")) || has_heading_word(heading, get_words("trade")) ||
      ((is_price || is_cost) && has_heading_word(heading, get_words("trade_qualifier"))) ||
      (is_cost && (is_price || has_heading_word(heading, get_words("trade_cost")))))
    return {MoneyKind::trade};
  if (has_heading_word(heading, get_words("extra_charge"))) return {MoneyKind::extra};
  if (is_cost) return {MoneyKind::cost};

  const std::string spaced = normalise_heading(heading);
  // "Discount price" is a price, but "Price discount" is the amount taken off.
  if (spaced.contains(" price discount ")) return {MoneyKind::extra};
  std::vector<std::string> words;
  for (const std::string_view word : split(trim(spaced), " ")) {
    if (!is_in_list(word, "price") && !is_in_list(word, "price_neutral")) words.emplace_back(word);
  }
  const auto is_qualified = [&] { return !std::ranges::all_of(words, has_currency_word); };
  for (const Marker& marker : markers) {
    const std::string_view list_name = is_price ? marker.list_with_price : marker.list_without_price;
    const auto is_marker = [&](const std::string& word) { return has_heading_word(word, get_words(list_name)); };
    if (list_name.empty() || std::erase_if(words, is_marker) == 0) continue;
    std::erase(words, "at");
    if (!is_price && is_qualified()) return {};
    const bool is_demoted = is_qualified() && (marker.kind == MoneyKind::paid || marker.kind == MoneyKind::plain);
    return {is_demoted ? MoneyKind::qualified : marker.kind, join(words, " ")};
  }
  if (!is_price) return {};
  return {is_qualified() ? MoneyKind::qualified : MoneyKind::plain, join(words, " ")};
}

bool is_price_heading(std::string_view heading) {
  return has_heading_word(heading, get_words("price")) ||
         (has_heading_word(heading, "rate") && has_heading_word(heading, get_words("rate_period")));
}

bool has_currency_word(std::string_view heading) {
  return heading.contains('$') || has_heading_word(heading, get_words("currency"));
}

bool is_currency_unit(std::string_view unit) {
  static const WordList& codes = get_words("currency");
  static const WordList& signs = get_words("currency_unit");
  return unit.ends_with('$') || std::ranges::contains(codes, unit) || std::ranges::contains(signs, unit);
}

bool is_address_heading(std::string_view heading) { return has_heading_word(heading, get_words("address")); }

bool is_internal_heading(std::string_view heading) {
  const bool is_note =
      has_heading_word(heading, "note notes nota notas") && !has_heading_word(heading, get_words("public_note"));
  const bool is_exempt = has_heading_word(heading, get_words("internal_exception"));
  const auto has_both = [&](const auto& first, const auto& second) {
    return has_heading_word(heading, first) && has_heading_word(heading, second);
  };
  const bool is_private_phrase =
      has_both("bought sourced purchased ordered", "from") || has_both("not never", "show publish share tell") ||
      has_both(get_words("private_person"), get_words("contact")) ||
      has_both(get_words("lock"), "code pin combination") || is_in_list(get_head_word(heading), "internal_head_word") ||
      is_in_list(trim(normalise_heading(heading)), "internal_heading");
  return is_note || is_private_phrase || has_heading_word(heading, get_words("margin")) ||
         (!is_exempt && has_heading_word(heading, get_words("internal")));
}

bool is_measure_heading(std::string_view heading) {
  if (has_heading_word(heading, get_words("measure_exception"))) return false;
  // A one-word unit in brackets decides too, as in "Endurance (hours)".
  const std::string suffix(
      trim(normalise_heading(heading.substr(std::min(heading.size(), heading.find_first_of("(["))))));
  return has_heading_word(get_head_word(heading) + ' ' + (suffix.contains(' ') ? "" : suffix), get_words("measure"));
}

bool is_public_text_heading(std::string_view heading) {
  const bool is_item_name = is_in_list(trim(normalise_heading(heading)), "item_name");
  return is_item_name || is_address_heading(heading) || has_heading_word(heading, get_words("public_text")) ||
         has_heading_word(get_head_word(heading), get_words("public_text_head_word"));
}

}  // namespace gpdial::catalogue
