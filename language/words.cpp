#include "language/words.hpp"

#include <libstemmer.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>
#include <memory>
#include <new>
#include <utility>

#include "language/english.hpp"
#include "support/bytes.hpp"

namespace gpdial::language {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }

// Folded text with ASCII punctuation, letters without accents, and currency signs set apart.
std::string normalise_text(std::string_view text) {
  constexpr std::pair<const char16_t*, const char16_t*> replacements[] = {
      {u"’", u"'"},  {u"‘", u"'"},   {u"“", u"\""},       {u"”", u"\""}, {u"′′", u"\""}, {u"–", u"-"},
      {u"—", u","},  {u"£", u" £ "}, {u"€", u" € "},      {u"¿", u" "},  {u"¥", u" ¥ "}, {u"₹", u" ₹ "},
      {u"≤", u"<="}, {u"≥", u">="},  {u"=\u0338", u"!="}, {u"。", u"."}, {u"ł", u"l"},   {u"đ", u"d"},
      {u"ħ", u"h"},  {u"ı", u"i"},   {u"œ", u"oe"},       {u"æ", u"a"},  {u"ø", u"o"},   {u"ð", u"d"}};
  std::string folded = fold(text);
  if (is_ascii(folded)) return folded;
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString letters =
      icu::Normalizer2::getNFDInstance(status)->normalize(icu::UnicodeString::fromUTF8(folded), status);
  for (const auto& [from, to] : replacements) letters.findAndReplace(from, to);
  icu::UnicodeString plain;
  for (const char16_t unit : std::u16string_view(letters.getBuffer(), letters.length()))
    if (unit < 0x300 || unit > 0x36F) plain.append(unit);  // The combining accents.
  folded.clear();
  return plain.toUTF8String(folded);
}

class Tokeniser {
 public:
  explicit Tokeniser(std::string_view text) : text_(normalise_text(text)) {}

  Tokens run() && {
    while (position_ < text_.size()) {
      is_attached_ = follows_word();
      if (is_digit(peek(0)))
        read_number();
      else if (is_letter(peek(0)))
        read_word();
      else
        read_sign();
    }
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t ahead) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : ' '; }
  void add(std::string word) { tokens_.push_back({std::move(word), std::exchange(pause_, Pause::none), is_attached_}); }
  bool follows_word() const {
    const std::size_t end = position_ > 0 && text_[position_ - 1] == '-' ? position_ - 1 : position_;
    return end > 0 && is_letter(text_[end - 1]);
  }
  // The "5" of "4/5".
  bool is_at_scale_maximum() const {
    const std::string_view rest = std::string_view(text_).substr(position_, 4);
    return contains_phrase("5, 10, 100", rest.substr(0, rest.find_first_not_of("0123456789")));
  }
  std::string read_letters() {
    const std::size_t start = position_;
    while (is_letter(peek(0))) ++position_;
    return text_.substr(start, position_ - start);
  }

  void read_number() {
    const std::size_t start = position_;
    while (is_digit(peek(0)) || ((peek(0) == '.' || peek(0) == ',' || peek(0) == ':') && is_digit(peek(1))))
      ++position_;
    add(text_.substr(start, position_ - start));
    if (peek(0) == '"' && !quoted_) {
      add("inch");
      ++position_;
    }
  }

  // "Don't" is "dont", as many people type it. "I'd" is "i", since "id" is another word.
  void read_word() {
    std::string word = read_letters();
    if (peek(0) == '\'' && is_letter(peek(1))) {
      ++position_;
      if (const std::string rest = read_letters(); !contains_phrase("d, ll, m, re, ve", rest)) word += rest;
    }
    if ((word == "a" || word == "p") && peek(0) == '.' && peek(1) == 'm' && !is_letter(peek(2))) {
      word += 'm';
      position_ += 2;
    }
    add(std::move(word));
  }

  void read_sign() {
    const char sign = text_[position_++];
    switch (sign) {
      case '"': quoted_ = !quoted_; break;
      case '&': return add("and");
      case '<':
      case '>': return add(peek(0) == '=' ? std::string{sign, '='} : std::string{sign});
      case '$':
      case '%':
      case '+': return add({sign});
      case '-':
        if (!tokens_.empty() && tokens_.back().number() && is_digit(peek(peek(0) == ' ' ? 1 : 0))) add("to");
        break;
      case '/':
        if (tokens_.empty() || !tokens_.back().number() || !is_at_scale_maximum()) break;
        add("out");
        return add("of");
      case ',': pause_ = std::max(pause_, Pause::comma); break;
      case '.':
      case ';':
      case '?': pause_ = Pause::stop; break;
      case '!':
        if (peek(0) == '=') return add("not");
        pause_ = Pause::stop;
        break;
      default: break;
    }
  }

  std::string text_;
  std::size_t position_ = 0;
  Pause pause_ = Pause::none;
  bool quoted_ = false;
  bool is_attached_ = false;
  Tokens tokens_;
};

// A Snowball stemmer behind a direct-mapped cache. Not thread-safe.
class Stemmer {
 public:
  const std::string& get_stem(std::string_view word) {
    auto& [cached_word, root] = cache_[std::hash<std::string_view>()(word) % cache_.size()];
    if (cached_word != word) {
      const bool is_plural_of_y = word.size() > 4 && word.ends_with("ies");
      root = is_plural_of_y ? compute_stem(std::string(word.substr(0, word.size() - 3)) + 'y')
                            : compute_stem(remove_plural(word));
      cached_word = word;
    }
    return root;
  }

 private:
  std::string compute_stem(std::string_view word) {
    const auto* bytes = reinterpret_cast<const sb_symbol*>(word.data());
    const sb_symbol* result =
        snowball_ ? sb_stemmer_stem(snowball_.get(), bytes, static_cast<int>(word.size())) : nullptr;
    if (result == nullptr) throw std::bad_alloc();
    std::string root(result, result + sb_stemmer_length(snowball_.get()));
    // Snowball also removes derivational suffixes, which would merge "organic" with "organ" and "business" with
    // "busy". The first letters of such a suffix keep those apart, and still merge "moderate" with "moderately".
    std::string_view suffix(std::ranges::mismatch(word, root).in1, word.end());
    if (suffix.ends_with("ed") || suffix.ends_with("ing")) suffix.remove_suffix(suffix.back() == 'd' ? 2 : 3);
    if (!contains_phrase("d, y, ly, ely", suffix)) root += suffix.substr(0, 3);
    // Snowball leaves these on: "cheapest", "northern", "lighter".
    for (const std::string_view ending : {"est", "ern", "er"})
      if (word.ends_with(ending) && word.size() >= ending.size() + 4)
        root = word.substr(0, word.size() - ending.size());
    // It keeps the "e" of "code" but not of "postcode", and the lexicon compares concatenated stems.
    if (root.size() > 3 && root.ends_with('e')) root.pop_back();
    if (root.size() > 5 && root.ends_with("our")) root.erase(root.size() - 2, 1);  // "Colour" and "color"
    return root;
  }

  std::unique_ptr<sb_stemmer, decltype(&sb_stemmer_delete)> snowball_{sb_stemmer_new("english", "UTF_8"),
                                                                      sb_stemmer_delete};
  std::vector<std::pair<std::string, std::string>> cache_{2048};  // Words and their stems.
};

}  // namespace

Tokens tokenise(std::string_view text) { return Tokeniser(text).run(); }

int find_phrase_end(std::span<const Token> tokens, int index, std::string_view phrases) {
  int end = 0;
  if (index >= std::ssize(tokens) || (index > 0 && tokens[index].pause != Pause::none)) return end;
  for (std::string phrase = tokens[index].text; phrases.contains(phrase); (phrase += ' ') += tokens[index].text) {
    if (contains_phrase(phrases, phrase)) end = index + 1;
    ++index;
    if (index == std::ssize(tokens) || tokens[index].pause != Pause::none) break;
  }
  return end;
}

bool begins_clause(const Tokens& tokens, int index) {
  const std::string_view previous = get_word_before(tokens, index);
  if (previous != "and" && previous != "so" && previous != "since") return previous.empty();
  return contains_phrase(get_list<"clause_openers">(), tokens[index].text) ||
         (previous == "so" && contains_phrase(get_list<"clause_openers_after_so">(), tokens[index].text));
}

std::string join_tokens(std::span<const Token> tokens, std::string_view separator) {
  std::string text;
  for (const Token& token : tokens) (text += text.empty() ? "" : separator) += token.text;
  return text;
}

std::string normalise_phrase(std::string_view text) { return join_tokens(tokenise(text)); }

std::string stem(std::string_view word) {
  thread_local Stemmer stemmer;
  return stemmer.get_stem(word);
}

bool contains_phrase(std::string_view list, std::string_view phrase) {
  if (phrase.empty()) return false;
  for (std::size_t index = list.find(phrase); index != std::string_view::npos; index = list.find(phrase, index + 1)) {
    const std::size_t end = index + phrase.size();
    if ((index == 0 || list.substr(0, index).ends_with(", ")) && (end == list.size() || list[end] == ',')) return true;
  }
  return false;
}

}  // namespace gpdial::language
