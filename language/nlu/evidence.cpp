// Assesses how well the mentions explain an utterance: which words are left over, and which mentions they put in doubt.
#include <algorithm>
#include <cctype>
#include <ranges>
#include <utility>

#include "language/nlu/passes.hpp"

namespace gpdial::language {
namespace {

using UnknownPhrase = ParseAnnotations::UnknownPhrase;
using Role = UnknownPhrase::Role;

// Under the default tracker settings, these are acted on, confirmed, and not acted on.
constexpr double likely_confidence = 0.9;
constexpr double doubtful_confidence = 0.53;
constexpr double unlikely_confidence = 0.3;
constexpr std::size_t max_phrase_count = 8;
constexpr int max_phrase_length = 4;  // In tokens.

bool is_value(const Mention& mention) { return !mention.candidates.empty(); }
bool is_slot_name(const Mention& mention) { return !mention.named.empty(); }

struct TokenRange {
  int begin = 0;
  int end = 0;
};

class EvidenceAssessor {
 public:
  EvidenceAssessor(const Tokens& tokens, Mentions& mentions, const Domain& domain, Vocabularies vocabularies,
                   const State& state)
      : tokens_(tokens), mentions_(mentions), domain_(domain), vocabularies_(vocabularies), state_(state) {}

  std::vector<UnknownPhrase> assess(std::string_view text) && {
    for (Mention& mention : mentions_) {
      assess_name(mention, text);
      if (!mention.candidates.empty() && describes_user(mention)) mention.candidates.clear();
    }
    covering_.assign(tokens_.size(), nullptr);
    for (Mention& mention : mentions_)
      std::fill_n(&covering_[mention.begin], mention.has_meaning() ? mention.end - mention.begin : 0, &mention);
    for (Mention& mention : mentions_) mention.confidence = std::min(mention.confidence, assess_clause(mention));
    for (Mention& mention : mentions_)
      if (mention.confidence == 0) mention.candidates.clear();
    for (int index = 0; index < std::ssize(tokens_) && phrases_.size() < max_phrase_count; ++index) {
      if (!is_unexplained(index)) continue;
      TokenRange run{index, index + 1};
      while (is_unexplained(run.end) && tokens_[run.end].pause == Pause::none) ++run.end;
      index = run.end - 1;
      absorb_count(run);
      if (const TokenRange clause = find_clause(run); is_relevant_clause(clause)) assess_run(run, clause);
    }
    return std::move(phrases_);
  }

 private:
  std::string_view get_word(int index) const { return get_token_text(tokens_, index); }
  Mention* get_mention(int index) const { return get_word(index).empty() ? nullptr : covering_[index]; }
  bool is_unexplained(int index) const {
    return !get_word(index).empty() && covering_[index] == nullptr && is_content_word(get_word(index));
  }
  bool contains_word(TokenRange range, std::string_view words) const {
    return contains_any_word(std::span(tokens_).subspan(range.begin, range.end - range.begin), words);
  }
  bool contains_mention(TokenRange range, const auto& predicate) const {
    return std::any_of(covering_.begin() + range.begin, covering_.begin() + range.end,
                       [&](const Mention* mention) { return mention != nullptr && predicate(*mention); });
  }
  bool contains_cue(TokenRange range, Cue cue) const {
    return contains_mention(range, [&](const Mention& mention) { return mention.cue == cue; });
  }
  // The first index at or after `index`, or for step -1 at or before it, that holds none of `words`.
  int skip_words(int index, int step, std::string_view words, TokenRange clause) const {
    while (index >= clause.begin && index < clause.end && contains_phrase(words, get_word(index))) index += step;
    return index >= clause.begin && index < clause.end ? index : -1;
  }

  TokenRange find_clause(TokenRange run) const {
    const auto is_start = [&](int index) {
      return begins_clause(tokens_, index) || contains_cue({index - 1, index}, Cue::clause);
    };
    while (!is_start(run.begin)) --run.begin;
    while (run.end < std::ssize(tokens_) && !is_start(run.end)) ++run.end;
    return run;
  }
  bool is_question(TokenRange clause) const {
    return is_auxiliary(get_word(clause.begin)) || contains_word(clause, get_list<"question_words">());
  }

  bool is_search_clause(TokenRange clause) const {
    return contains_cue(clause, Cue::seek) || contains_word(clause, get_list<"search_words">());
  }

  // A remark about the user ("it's my birthday") and a courtesy ("thanks for the tip") do not.
  bool is_relevant_clause(TokenRange clause) const {
    if (is_search_clause(clause) || is_question(clause) || contains_mention(clause, is_value)) return true;
    if (get_word(clause.begin) != "my" && (contains_mention(clause, is_slot_name) || contains_cue(clause, Cue::type)))
      return true;
    return !contains_cue(clause, Cue::thanks) && !contains_cue(clause, Cue::hello) &&
           !std::ranges::contains(mentions_, Cue::bye, &Mention::cue) &&
           !contains_word(clause, get_list<"personal_remark_words">());
  }

  // Whether a value describes the user, a possession or the past: "Mr Green", "I weigh 90 kg", "I had thai yesterday".
  bool describes_user(const Mention& value) const {
    const bool has_determiner = contains_phrase("a, an, some, the, about", get_word_before(tokens_, value.begin));
    const int index = value.begin - (has_determiner ? 1 : 0);
    const std::string_view previous = get_word_before(tokens_, index);
    const std::string_view earlier = previous.empty() ? "" : get_word_before(tokens_, index - 1);
    if (contains_phrase("mr, mrs, ms, dr", previous) ||
        (previous == "like" && earlier.ends_with("thing") && value.candidates[0].slot == domain_.name_slot()))
      return true;
    if ((previous == "is" ? earlier : previous) == "name") return value.candidates[0].slot != domain_.name_slot();
    if (contains_phrase("had, ate, eaten, tried", previous))
      return !contains_phrase("if, you, it, that", earlier) && get_word_after(tokens_, value.end + 1) != "mind";

    if (value.is_measure && contains_phrase("i, im, am, weigh", previous))
      return !contains_phrase("to, should, must", earlier) && !value.candidates[0].is_bound;
    if (!value.is_noun && (!value.is_amount || value.has_named_slot || value.candidates[0].is_bound)) return false;
    const bool is_owned = contains_phrase("have, has, got, own, bought", previous) &&
                          contains_phrase("i, ive, we, he, she, already", earlier) &&
                          !contains_phrase("can, could, may", get_word_before(tokens_, index - 2));
    const bool is_recipient = previous == "for" && index < value.begin && !earlier.empty() &&
                              !contains_phrase(get_list<"search_verbs_before_for">(), earlier);
    return is_owned || is_recipient || previous == "match" ||
           (contains_phrase("my, our, his, her, their", previous) &&
            get_word_after(tokens_, value.end + 1) != "should");
  }

  // The confidence that the clause of a value asks for it. A comment ("Spain is too hot"), a narrative ("we went to
  // Turkey") and a possession beside the item that is sought ("a lamp for my black table") may not.
  double assess_clause(const Mention& value) const {
    if (!is_value(value) || value.has_named_slot) return 1;
    const TokenRange clause = find_clause({value.begin, value.end});
    const auto is_category = [&](const Mention& mention) {
      return is_value(mention) && vocabularies_[mention.candidates[0].slot].is_category;
    };
    int owner = value.begin - 1;
    while (owner > clause.begin && contains_mention({owner, owner + 1}, is_value)) --owner;
    if (contains_phrase("my, our", get_word(owner)) && contains_mention({0, owner}, is_category) &&
        contains_mention({owner, clause.end}, is_category))
      return 0;
    if (is_search_clause(clause) || is_question(clause) || contains_cue(clause, Cue::negation) ||
        contains_cue(clause, Cue::okay))
      return 1;
    const bool is_comment = !value.is_amount &&
                            contains_phrase("is, are, gives, makes", get_word_after(tokens_, value.end)) &&
                            find_rejection_end(tokens_, value) == 0 && !contains_word(clause, "my, best, enough");
    const bool has_other_verb = std::ranges::any_of(std::views::iota(clause.begin, value.begin), [&](int index) {
      if (is_unexplained(index) && index <= clause.begin + 2) return true;
      return contains_phrase("was, went, saw, loved, liked", get_word(index)) && !get_word(index + 1).ends_with("ing");
    });
    const bool is_narrative = has_other_verb && contains_phrase("i, we, my, our, he, she, it", get_word(clause.begin));
    return is_comment || is_narrative ? doubtful_confidence : 1;
  }

  // A name that is also ordinary words counts only where the utterance marks it as a name.
  void assess_name(Mention& mention, std::string_view text) {
    if (mention.candidates.size() != 1 || mention.candidates[0].slot != domain_.name_slot() ||
        !mention.containing_values.empty())
      return;
    const auto words = mention.get_tokens(tokens_);
    const std::string_view previous = get_word_before(tokens_, mention.begin);
    const Mention* next = &mention == &mentions_.back() ? nullptr : &mention + 1;
    const bool has_brand = std::ranges::contains(vocabularies_, find_slot_type("brand"), &SlotVocabulary::type);
    const bool is_used_as_noun = words.size() == 1 && !has_brand && previous != "the" &&
                                 (contains_phrase("a, an, my, our, some, any, something, with, for", previous) ||
                                  (next != nullptr && next->begin == mention.end && next->cue == Cue::type));
    if (!is_used_as_noun && !std::ranges::all_of(words, is_ordinary_word, &Token::text)) return;
    const ValueId value = mention.candidates[0].items[0].value;
    std::string capitalised = words.back().text;
    capitalised[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(capitalised[0])));
    if (text.find(capitalised, 1) != std::string_view::npos || contains_phrase("called, named, titled", previous))
      return;
    if (mention.literal_cue != Cue::none) {
      mention.candidates.clear();
      mention.cue = mention.literal_cue;
      return;
    }
    const bool is_subject = contains_phrase("is, was, of, about, does", previous) && mention.ends_clause;
    if (is_subject || (words.size() == tokens_.size() && words[0].text != "something") ||
        std::ranges::contains(state_.frame().offered_entities, value))
      return;
    mention.confidence = unlikely_confidence;
    phrases_.push_back({no_slot, join_tokens(words), Role::name, value});
  }

  // A search slot of words, for which the utterance gives no value.
  bool is_open(SlotId slot) const {
    return domain_.is_search(slot) && !domain_[slot].numeric() && !vocabularies_[slot].is_boolean &&
           std::ranges::none_of(mentions_, [&](const Mention& mention) {
             return std::ranges::contains(mention.candidates, slot, &Candidate::slot);
           });
  }
  // The only open slot whose vocabulary satisfies `predicate`, or no_slot.
  SlotId find_open_slot(const auto& predicate) const {
    SlotId found = no_slot;
    for (const SlotId slot : domain_.search_slots()) {
      if (!predicate(vocabularies_[slot]) || !is_open(slot)) continue;
      if (found != no_slot) return no_slot;
      found = slot;
    }
    return found;
  }

  // The slot in whose position the run stands: "martian food", "size 12", "in green", "in paris", "a microwave", or
  // "paris" as an answer.
  SlotId infer_slot(TokenRange run, TokenRange clause, Mention* name_before, Mention* name_after) const {
    const std::string_view head = get_word(run.end - 1);
    const bool is_rare = !is_ordinary_word(head) && !tokens_[run.begin].number();
    for (Mention* name : {name_after, name_before}) {
      if (name == nullptr || !is_open(name->named[0]) || is_stop_word(get_word(name->begin))) continue;
      const bool is_size = vocabularies_[name->named[0]].is_size_scale && tokens_[run.begin].number();
      if (is_size || (is_rare && (name == name_after || !is_question(clause))))
        return std::exchange(name->named, {})[0];
    }
    if (is_colour_word(head))
      return find_open_slot([](const SlotVocabulary& vocabulary) { return is_slot_type(vocabulary.type, "colour"); });
    if (!is_rare) return no_slot;
    const std::string_view previous = get_word_before(tokens_, run.begin);
    const SlotId location = find_open_slot([&](const SlotVocabulary& vocabulary) {
      if (previous == "in") return is_slot_type(vocabulary.type, "city") || is_slot_type(vocabulary.type, "area");
      return vocabulary.type != nullptr && contains_phrase("from, to", previous) &&
             contains_phrase(vocabulary.type->hints, previous);
    });
    if (location != no_slot) return location;
    const int verb = skip_words(run.begin - 1, -1, "a, an, the, any, some", clause);
    const bool is_noun = (contains_phrase("a, an", previous) || head.ends_with('s')) && !qualifies_row(run);
    if (is_noun &&
        (contains_phrase("want, need, like, buy, there, for", get_word(verb)) || get_word(verb - 1) == "you") &&
        !contains_mention({clause.begin, run.begin}, is_value))
      return find_open_slot([&](const SlotVocabulary& vocabulary) { return vocabulary.is_category; });
    const TokenRange all{0, static_cast<int>(tokens_.size())};
    const bool is_alone = skip_words(0, 1, get_list<"answer_fillers">(), all) == run.begin &&
                          skip_words(run.end, 1, get_list<"answer_fillers">(), all) < 0;
    return is_alone && is_open(get_requested_slot(state_.last_act())) ? get_requested_slot(state_.last_act()) : no_slot;
  }

  // "Cordless kettles", "purple ones"
  bool qualifies_row(TokenRange run) const {
    const Mention* next = get_word_after(tokens_, run.end).empty() ? nullptr : get_mention(run.end);
    return contains_phrase("one, ones", get_word_after(tokens_, run.end)) ||
           (next != nullptr && (next->cue == Cue::type || (!next->candidates.empty() && !next->is_amount)));
  }

  // The slot name at a token, if it is no value and no yes/no feature.
  Mention* get_slot_name(int index) const {
    Mention* mention = get_mention(index);
    if (mention == nullptr || mention->named.empty()) return nullptr;
    return vocabularies_[mention->named[0]].is_boolean ? nullptr : mention;
  }

  void clear_mentions(TokenRange range) {
    for (Mention* mention : std::span(covering_.data() + range.begin, range.end - range.begin)) {
      if (mention == nullptr) continue;
      mention->candidates.clear();
      mention->named.clear();
    }
  }

  // The value that stands before the unexplained word at `index` as an adjective stands before its noun, or null.
  Mention* find_modifier(int index) const {
    const std::string_view word = get_word_after(tokens_, index);
    const bool is_participle = word.ends_with("ing") || (word.ends_with("ed") && !word.ends_with("eed"));
    Mention* previous = word.empty() || is_participle || tokens_[index].number() ? nullptr : get_mention(index - 1);
    return previous != nullptr && !previous->candidates.empty() ? previous : nullptr;
  }

  // "2 nights" and "at least 18 speed" count their nouns. "Under 800 brand new" is more likely a sum.
  void absorb_count(TokenRange& run) {
    Mention* amount = find_modifier(run.begin);
    if (amount == nullptr || !amount->is_amount || amount->has_unit || amount->has_named_slot) return;
    const Op bound = amount->candidates[0].items.back().op;
    const bool is_sum = bound == Op::less || (tokens_[run.begin - 1].number() && get_word(run.begin - 1).size() > 2);
    if (is_sum && (!get_word(run.begin).ends_with('s') || qualifies_row(run))) return;
    amount->candidates.clear();
    --run.begin;
  }

  // Lowers the confidence of the values that the run may govern or be described by.
  void lower_adjacent_confidences(TokenRange run, TokenRange clause) {
    const auto lower = [](Mention* mention, double confidence) {
      if (mention != nullptr) mention->confidence = std::min(mention->confidence, confidence);
    };
    // "A gold member" and "large wheels", but not "thai served late" or "thai 4 people".
    Mention* previous = find_modifier(run.begin);
    if (previous != nullptr && !previous->has_named_slot && !qualifies_row(run)) {
      const bool is_size =
          previous->candidates[0].requirement == Requirement::no_noun && get_word(run.begin).ends_with('s');
      // Where all rows are of one kind, the noun after "looking for an italian" is most likely a word for them.
      const bool is_row = !previous->is_amount && !contains_word({clause.begin, previous->begin}, "with, am, im, my") &&
                          std::ranges::none_of(vocabularies_, &SlotVocabulary::is_category);
      lower(previous, is_size ? unlikely_confidence : is_row ? likely_confidence : doubtful_confidence);
    }
    // "Delivery under 5 pounds", but not "a gift under 20".
    Mention* next = get_mention(skip_words(run.end, 1, "is, should, must, be", clause));
    if (next != nullptr && next->is_amount && !next->has_named_slot && !get_word(run.end - 1).ends_with('s') &&
        (run.begin == clause.begin || contains_phrase("with, and, want, need, the, if", get_word(run.begin - 1))))
      lower(next, doubtful_confidence);
    // An unknown verb: "ditch the ham".
    const int object = skip_words(run.end, 1, "off, out", clause);
    if (skip_words(clause.begin, 1, "please, just, now, and, can, could, you, lets", clause) == run.begin &&
        get_word(object) == "the")
      lower(get_mention(object + 1), unlikely_confidence);
  }

  void assess_run(TokenRange run, TokenRange clause) {
    const bool is_number = tokens_[run.begin].number();
    Mention* name_before = get_slot_name(skip_words(
        run.begin - 1, -1, is_number ? get_list<"bound_linking_words">() : get_list<"linking_words">(), clause));
    Mention* name_after = run.end < clause.end ? get_slot_name(run.end) : nullptr;
    Mention* lead = get_mention(skip_words(run.begin - 1, -1, "in, a, an, to, want", clause));
    const Cue lead_cue = lead == nullptr ? Cue::none : lead->cue;
    // "I don't mind the decor", and "any nationality" as the answer to a question.
    if (lead_cue == Cue::indifferent) return;
    // "How long is the warranty?", and the size of a party that is booked for.
    if (get_word(run.begin - 1) == "how" && contains_mention({run.end, clause.end}, is_slot_name)) return;
    if (is_number && std::ranges::contains(mentions_, Cue::transaction, &Mention::cue)) return;
    if (lead_cue == Cue::any && lead->end == run.begin && lead->begin == clause.begin && run.end == clause.end &&
        get_requested_slot(state_.last_act()) != no_slot)
      return;
    if (lead_cue == Cue::any) lead->cue = Cue::none;

    const int length = std::min(run.end - run.begin, max_phrase_length);
    UnknownPhrase phrase{no_slot, join_tokens(std::span(tokens_).subspan(run.begin, length))};
    const bool is_subject = is_auxiliary(get_word(clause.begin)) &&
                            (!qualifies_row(run) || run.end + 1 == clause.end) &&
                            skip_words(clause.begin + 1, 1, "the, your", clause) == run.begin;
    if (!is_subject && lead_cue != Cue::negation) phrase.slot = infer_slot(run, clause, name_before, name_after);
    if (phrase.slot != no_slot) {
      phrase.role = Role::value;
    } else if (name_before != nullptr && is_number && !is_question(clause)) {
      // "Leaving after 11:30", where the time is a detail.
      if (name_before->named[0] > domain_.name_slot()) phrase.slot = std::exchange(name_before->named, {})[0];
      phrase.role = phrase.slot == no_slot ? Role::unclear : Role::detail;
    } else if (is_subject || (name_after != nullptr && !is_number && !is_open(name_after->named[0]))) {
      // "Is shipping under 5 pounds?", "the delivery cost", "a reference number"
      clear_mentions(is_subject ? clause
                                : TokenRange{name_before != nullptr ? name_before->begin : run.end, name_after->end});
      lower_adjacent_confidences({run.begin, is_subject ? run.end : name_after->end}, clause);
      phrase.role = Role::topic;
    } else if (name_before != nullptr && is_question(clause) && name_before->named[0] != domain_.name_slot()) {
      // "How much is shipping?"
      clear_mentions({name_before->begin, run.end});
      phrase.role = Role::topic;
    } else {
      lower_adjacent_confidences(run, clause);
      const bool is_sought = qualifies_row(run) || lead_cue == Cue::negation || lead_cue == Cue::seek ||
                             contains_word({clause.begin, run.begin}, "with, near, for, any, something, sell, stock");
      phrase.role = contains_cue(clause, Cue::query) ? Role::topic : is_sought ? Role::attribute : Role::unclear;
      // "Not martian" is no answer of "no".
      if (lead_cue == Cue::negation && run.end == clause.end) lead->cue = Cue::none;
    }
    phrases_.push_back(std::move(phrase));
  }

  const Tokens& tokens_;
  Mentions& mentions_;
  const Domain& domain_;
  Vocabularies vocabularies_;
  const State& state_;
  SmallVector<Mention*, 32> covering_;  // By token: the mention that explains it, or null.
  std::vector<UnknownPhrase> phrases_;
};

}  // namespace

std::vector<UnknownPhrase> assess_evidence(std::string_view text, const Tokens& tokens, Mentions& mentions,
                                           const Domain& domain, Vocabularies vocabularies, const State& state) {
  return EvidenceAssessor(tokens, mentions, domain, vocabularies, state).assess(text);
}

}  // namespace gpdial::language
