// Token patterns around a mention that negate, reject or waive its value, or imply a bound.
#include <algorithm>

#include "language/nlu/mention.hpp"
#include "language/numeric_expression.hpp"

namespace gpdial::language {
namespace {

constexpr std::string_view minimum_words = "lowest, least, fewest";
constexpr std::string_view maximum_words = "highest, most, greatest";

std::optional<NumericExpression> parse_amount_at(const Tokens& tokens, int index) {
  return get_word_after(tokens, index).empty() ? std::nullopt
                                               : parse_numeric_expression(std::span(tokens).subspan(index));
}

}  // namespace

bool is_complaint_start(const Tokens& tokens, int index) {
  constexpr int max_distance = 5;
  if (std::string_view(tokens[index].text) != "too") return false;
  const std::string_view next = get_word_after(tokens, index + 1);
  if (next.empty() || contains_phrase("bad, thanks, cheers, kind, pls, plz, though", next)) return false;
  if (is_stop_word(next) && !contains_phrase("much, many, little, new", next)) return false;
  for (int before = index; before > index - max_distance && !get_word_before(tokens, before).empty(); --before) {
    const std::string_view word = get_word_before(tokens, before);
    if (contains_phrase("it, that, this, its, thats", word) && before == index &&
        !contains_phrase("want, like", get_word_before(tokens, index - 1)))
      break;
    if (word == "is") break;
    if (contains_phrase("not, nothing, isnt, dont, doesnt, never, without", word)) return false;
  }
  return true;
}

bool is_rejected(const Tokens& tokens, const Mention& value) {
  const std::string_view lead = get_word_before(tokens, value.begin);
  const std::string_view earlier = get_word_before(tokens, value.begin - 1);
  return lead == "too" || (lead == "far" && earlier == "too") || (lead == "enough" && earlier == "had") ||
         (earlier == "different" && contains_phrase("from, to, than", lead));
}

int find_rejection_end(const Tokens& tokens, const Mention& value) {
  constexpr std::string_view serves = "do, work, suit";
  int index = value.end;
  if (contains_phrase("one, ones, food", get_word_after(tokens, index))) ++index;
  const std::string_view verb = get_word_after(tokens, index);
  if (verb.empty()) return 0;
  if (verb == "isnt" || verb == "arent") return find_phrase_end(tokens, index + 1, get_list<"approval_phrases">());
  if (contains_phrase("wont, doesnt, dont, wouldnt", verb)) return find_phrase_end(tokens, index + 1, serves);
  if (!contains_phrase("is, are, looks, look, will, does, would", verb)) return 0;
  if (get_word_after(tokens, index + 1) == "not")
    return std::max(find_phrase_end(tokens, index + 2, get_list<"approval_phrases">()),
                    find_phrase_end(tokens, index + 2, serves));
  // "A bike under 600 is too heavy" is about another slot.
  const auto is_ceiling = [](const Candidate& candidate) {
    return candidate.is_bound && (candidate.items[0].op == Op::less || candidate.items[0].op == Op::at_most);
  };
  if (value.is_amount && std::ranges::none_of(value.candidates, is_ceiling)) {
    const int end = find_phrase_end(tokens, index + 1, "too much, too expensive, too dear, too high, too heavy");
    if (end > 0) return end;
  }
  return find_phrase_end(tokens, index + 1, get_list<"disapproval_phrases">());
}

bool is_supposed(const Tokens& tokens, const Mention& value) {
  const int index = value.begin - (contains_phrase("a, an, the", get_word_before(tokens, value.begin)) ? 1 : 0);
  return get_word_before(tokens, index) == "if";
}

bool is_vacuous_negation(const Tokens& tokens, const Mention& negation, const Mention* next) {
  const std::string_view word = tokens[negation.begin].text;
  const std::string_view lead = get_word_before(tokens, negation.begin);
  const bool before_value = next != nullptr && next->begin == negation.end && !next->candidates.empty();
  if (before_value && word.ends_with('s'))
    return lead == "nobody" || (lead == "one" && get_word_before(tokens, negation.begin - 1) == "no");
  if (!before_value && find_phrase_end(tokens, negation.end, get_list<"malfunction_phrases">()) > 0) return true;
  if (word == "couldnt") return !contains_phrase(get_list<"inability_verbs">(), get_word_after(tokens, negation.end));
  if (contains_phrase("cant, cannot", word))
    return contains_phrase("find, decide, choose, resist, beat", get_word_after(tokens, negation.end));
  const bool is_modal = word == "wont" || word == "wouldnt" || (word == "not" && contains_phrase("will, would", lead));
  if (!is_modal || negation.end > negation.begin + 1) return false;
  int index = negation.end;
  while (contains_phrase("really, ever, even, normally, usually", get_word_after(tokens, index))) ++index;
  if (get_word_after(tokens, index) == "be") {
    // "It won't be expensive"
    ++index;
    const int value = index + (contains_phrase("too, very, so, a, an, in", get_word_after(tokens, index)) ? 1 : 0);
    if (next != nullptr && next->begin <= value && !next->candidates.empty()) return false;
    const std::string_view word_after = get_word_after(tokens, index);
    return !word_after.empty() && !word_after.ends_with("ing") &&
           !contains_phrase("able, happy, keen, interested, made, used", word_after);
  }
  // "Wouldn't italian be nice"
  if (next != nullptr && next->begin <= index + 1 && lead.empty() && get_word_after(tokens, next->end) == "be")
    return true;
  return contains_phrase(get_list<"negation_cancelling_verbs">(), get_word_after(tokens, index));
}

bool ends_list(const Tokens& tokens, const Mention& negated, const Mention& value) {
  const auto between = std::span(tokens).subspan(negated.end, value.begin - negated.end);
  return !contains_any_word(between, "or, nor") &&
         (contains_any_word(between, get_list<"preference_words">()) ||
          contains_any_word(between, "so, try, make, give, get, just, only, maybe, then"));
}

bool cancels_negation(const Tokens& tokens, const Mention& first, const Mention& second) {
  if (first.cue != Cue::negation || first.clause != second.clause) return false;
  const std::string_view word = tokens[second.end - 1].text;
  if (word == "but" || word == "except") return count_gap(first, second) <= 2;
  return count_gap(first, second) == 0 && contains_phrase(get_list<"dislike_words">(), tokens[second.begin].text);
}

bool has_free_suffix(const Tokens& tokens, int end, bool is_ingredient) {
  if (get_word_after(tokens, end) != "free") return false;
  return tokens[end].is_attached ||
         (is_ingredient && !contains_phrase(get_list<"words_after_free_of_charge">(), get_word_after(tokens, end + 1)));
}

bool is_tolerated(const Tokens& tokens, const Mention& feature) {
  int index = feature.end;
  if (contains_phrase("one, ones", get_word_after(tokens, index))) ++index;
  index = find_phrase_end(tokens, index, "is, are, would be, will be");
  if (index == 0) return false;
  const bool also = get_word_after(tokens, index) == "also";
  index = find_phrase_end(tokens, also ? index + 1 : index, "fine, ok, okay, alright, acceptable");
  return index > 0 && (also || find_phrase_end(tokens, index, "too, as well") > 0);
}

bool is_waived(const Tokens& tokens, const Mention& value) {
  int index = value.begin;
  if (contains_phrase("a, an, the, free", get_word_before(tokens, index))) --index;
  if (contains_phrase("in, on, at, from, by", get_word_before(tokens, index))) --index;
  // Steps back over one of the words.
  const auto take = [&](std::string_view words) {
    const bool is_there = contains_phrase(words, get_word_before(tokens, index));
    if (is_there) --index;
    return is_there;
  };
  constexpr std::string_view negations = "not, dont, doesnt, no";
  if (take("necessarily")) return take(negations);
  if (take("for")) return take("need") && take("no");
  if (take("about")) return take("sure, care, fussed, bothered") && take(negations);
  // "I don't need parking" does not rule parking out.
  if (value.candidates.empty() && take("need, require")) {
    take("really");
    return take(negations);
  }
  if (!take("be, have, include")) return false;
  if (take("neednt")) return true;
  if (take("not")) return take("need");
  if (!take("to") || !take("have, need")) return false;
  take("really, necessarily");
  return take(negations);
}

bool is_forgotten(const Tokens& tokens, const Mention& value) {
  int index = value.begin;
  while (contains_phrase("the, about", get_word_before(tokens, index))) --index;
  return contains_phrase("forget, ignore, disregard", get_word_before(tokens, index)) &&
         !contains_phrase("dont, not, never", get_word_before(tokens, index - 1));
}

bool is_feature_question(const Tokens& tokens, const Mention& feature) {
  int index = feature.begin;
  while (contains_phrase(get_list<"feature_question_fillers">(), get_word_before(tokens, index))) --index;
  if (!contains_phrase("is, are, can", get_word_before(tokens, index))) return false;
  // "What I need is wifi"
  const std::string_view subject = get_word_before(tokens, index - 1);
  if (!subject.empty() && !contains_phrase("and, but, so, also, ok, okay, great, thanks", subject)) return false;
  const std::string_view next = get_word_after(tokens, feature.end);
  return next.empty() || contains_phrase(get_list<"feature_question_endings">(), next);
}

bool is_denied(const Tokens& tokens, const Mention& name) {
  const int index = name.end + (contains_phrase("is, are", get_word_after(tokens, name.end)) ? 1 : 0);
  return has_free_suffix(tokens, name.end, false) ||
         (contains_phrase("not, isnt, arent", get_word_after(tokens, index)) &&
          contains_phrase("yes, true, 1, allowed", get_word_after(tokens, index + 1)));
}

int count_limit_tokens(const Tokens& tokens, int index) {
  constexpr int max_name_length = 2;
  const std::string_view word = tokens[index].text;
  if (!word.ends_with("st") || !(contains_phrase(minimum_words, word) || contains_phrase(maximum_words, word)) ||
      get_word_before(tokens, index) == "at")
    return 0;
  const int length = contains_phrase("expensive, costly", get_word_after(tokens, index + 1)) ? 2 : 1;
  for (int next = index + 1; next <= index + 1 + max_name_length && !get_word_after(tokens, next).empty(); ++next) {
    const std::string_view ending = get_word_after(tokens, next);
    if (ending == "is") return parse_amount_at(tokens, next + 1) ? length : 0;
    if (ending == "i" || ending == "we") {
      // "The most memory I can get" is a ranking, and "the most expensive I want" may be one.
      int verb = next + 1;
      while (contains_phrase("would, will, can, could, am, are, really", get_word_after(tokens, verb))) ++verb;
      const bool has_amount = get_word_after(tokens, verb + 1) == "is" && parse_amount_at(tokens, verb + 2);
      const bool continues = contains_phrase("want, like", get_word_after(tokens, verb)) &&
                             contains_phrase(get_list<"limit_verbs">(), get_word_after(tokens, verb + 2));
      if (has_amount || continues) return length;
      return contains_phrase(get_list<"limit_verbs">(), get_word_after(tokens, verb)) ? length : 0;
    }
    if (is_stop_word(ending)) break;
  }
  return 0;
}

Op find_limit_operator(const Tokens& tokens, int index) {
  constexpr int max_distance = 9;
  if (!contains_phrase("is, be", get_word_before(tokens, index))) return Op::equal;
  for (int before = index - 1; before > index - max_distance && !get_word_before(tokens, before).empty(); --before) {
    if (tokens[before].number()) break;
    if (count_limit_tokens(tokens, before - 1) > 0)
      return contains_phrase(minimum_words, tokens[before - 1].text) ? Op::at_least : Op::at_most;
  }
  return Op::equal;
}

bool is_remark(const Tokens& tokens, const Mention& superlative, std::string_view type) {
  int after = superlative.end;
  if (contains_phrase("one, ones", get_word_after(tokens, after)) || get_word_after(tokens, after) == type) ++after;
  const std::string_view verb = get_word_after(tokens, after);
  if (contains_phrase("isnt, arent", verb) ||
      (contains_phrase("is, are", verb) && contains_phrase("not, never", get_word_after(tokens, after + 1))))
    return find_rejection_end(tokens, superlative) == 0;
  int index = superlative.begin;
  if (get_word_before(tokens, index) != "the") return false;
  --index;
  if (contains_phrase("is, was", get_word_before(tokens, index)) &&
      contains_phrase("that, this, it", get_word_before(tokens, index - 1)))
    index -= 2;
  else if (contains_phrase("thats, its", get_word_before(tokens, index)))
    --index;
  else
    return false;
  // Not "one that is the cheapest", or "as long as it's the cheapest".
  const std::string_view lead = get_word_before(tokens, index);
  return lead.empty() || contains_phrase(get_list<"remark_openers">(), lead);
}

Complaint find_complaint(const Tokens& tokens, int begin, int end, std::string_view type) {
  constexpr int max_noun_length = 2;  // "Of memory"
  // "I don't think 200 is too much"
  for (int before = begin; !get_word_before(tokens, before).empty(); --before) {
    if (contains_phrase("but, and, because, as, since, so", get_word_before(tokens, before))) break;
    const auto between = std::span(tokens).subspan(before, begin - before);
    const bool reaches = between.empty() || contains_any_word(between, "think, say, feel, believe, sure");
    const std::string_view word = get_word_before(tokens, before);
    if (contains_phrase("if, whether, doubt", word) || (reaches && contains_phrase("not, dont, wouldnt", word)))
      return {};
  }
  int index = end;
  for (; !contains_phrase(get_list<"complaint_verbs">(), get_word_after(tokens, index)); ++index) {
    if (index == end + max_noun_length) return {};
    // In "the £600 one is too big", the amount only points to a row.
    const std::string_view word = get_word_after(tokens, index);
    if (word.empty() || (is_stop_word(word) && word != "of") || contains_phrase("one, ones, model, version", word) ||
        stem(word) == stem(type))
      return {};
  }
  Complaint complaint{.begin = index};
  bool negated = get_word_after(tokens, index++).ends_with("nt");
  for (; contains_phrase(get_list<"complaint_modifiers">(), get_word_after(tokens, index)); ++index)
    negated ^= get_word_after(tokens, index) == "not";
  if (!negated && get_word_after(tokens, index) == "too") {
    complaint.comparative = find_comparative(fmt::format("too {}", get_word_after(tokens, index + 1)));
    complaint.end = index + 2;
  } else if (negated) {
    if (contains_phrase("big, large, long, high", get_word_after(tokens, index))) ++index;
    if (get_word_after(tokens, index) == "enough") complaint.comparative = find_comparative("more");
    complaint.end = index + 1;
  }
  return complaint;
}

bool has_size_prefix(const Tokens& tokens, int begin, int end) {
  const std::string_view next = get_word_after(tokens, end);
  const std::string_view lead = get_word_before(tokens, begin);
  const std::string_view earlier = get_word_before(tokens, begin - 1);
  if (lead == "or" && begin > 1 && tokens[begin - 2].number()) return has_size_prefix(tokens, begin - 2, begin - 1);
  if (lead == "uk" || lead == "eu" || (lead == "us" && (earlier.empty() || contains_phrase("a, in, size", earlier))))
    return true;
  return contains_phrase("a, an", lead) && contains_phrase("in, take, takes, wear, wears", earlier) &&
         (next.empty() || is_stop_word(next));
}

}  // namespace gpdial::language
