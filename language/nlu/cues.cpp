// Resolves the cues whose sense depends on the words around them or on the dialogue state.
#include <algorithm>

#include "language/nlu/passes.hpp"

namespace gpdial::language {
namespace {

// Whether one of the `distance` words before a token, in its clause, is among `words`.
bool follows_word(const Tokens& tokens, int index, int distance, std::string_view words) {
  for (; distance > 0 && !get_word_before(tokens, index).empty(); --index, --distance)
    if (contains_phrase(words, get_word_before(tokens, index))) return true;
  return false;
}

// "Forget the brand" and "forget thai", but not "don't forget the address" or "I forget the name".
Cue resolve_forget(const Tokens& tokens, const Mention& forget, const Mention* next) {
  if (next == nullptr || next->clause != forget.clause || count_gap(forget, *next) > 1 ||
      follows_word(tokens, forget.begin, 1, "dont, not, never, i, we, always"))
    return Cue::idiom;
  return !next->named.empty() ? Cue::indifferent : next->candidates.empty() ? Cue::idiom : Cue::negation;
}

// "Book it" and "a reservation", but not "based on a book" or "I want to buy a kettle". In "book it for the west
// wing", the words after the pronoun are details of the booking, so the mention takes the rest of its sentence.
void resolve_transaction(Mentions& mentions, std::size_t index, const Tokens& tokens, const State& state) {
  Mention& verb = mentions[index];
  const std::string_view word = tokens[verb.begin].text;
  const bool is_about_offer = contains_phrase("it, that, this, them, those, these", get_word_after(tokens, verb.end));
  if (!verb.candidates.empty() || !verb.named.empty() ||
      (word == "book" && follows_word(tokens, verb.begin, 1, "a, the, on, good"))) {
    verb.cue = Cue::none;
  } else if (follows_word(tokens, verb.begin, 4, "dont, not, no") ||
             (contains_phrase("buy, order, purchase", word) && !is_about_offer && !verb.ends_clause)) {
    verb.cue = Cue::idiom;
  } else if (is_about_offer || (state.frame().get_current_offer() != no_value &&
                                !contains_phrase("a, an", get_word_after(tokens, verb.end)))) {
    while (verb.end < std::ssize(tokens) && tokens[verb.end].pause != Pause::stop &&
           !contains_phrase("and, but", tokens[verb.end].text))
      ++verb.end;

    std::erase_if(mentions, [begin = verb.begin, end = verb.end](const Mention& later) {
      return later.begin > begin && later.begin < end;
    });
  }
}

// "The first one" and "the previous one" name an earlier offer. Cue::none leaves the words unexplained.
void resolve_reference(Mention& mention, const Tokens& tokens, const Domain& domain, const State& state) {
  if (state.last_act().type == ActType::select) return;
  const bool is_relative = mention.cue == Cue::previous || tokens[mention.begin].text == "last";
  if (!is_relative && get_word_before(tokens, mention.begin) != "the") return;
  const auto& offers = state.frame().offered_entities;
  const auto current = std::ranges::find(offers, state.frame().last_offered_entity) - offers.begin();
  const auto index = is_relative ? std::max<std::ptrdiff_t>(current - 1, 0) : mention.cue == Cue::first ? 0 : 1;
  if (index < std::ssize(state.frame().offered_entities)) {
    mention.candidates = {{domain.name_slot(), {item(domain.name_slot(), state.frame().offered_entities[index])}}};
    mention.cue = Cue::none;
  } else if (state.frame().last_offered_entity != no_value) {
    mention.cue = Cue::previous;
  }
}

// "Is the kettle steel?", "does Baan Dao have a terrace?", "it is steel, right?". "Is it" is a cue already.
void mark_questions(Mentions& mentions, const Tokens& tokens, const Domain& domain) {
  for (int index = 0; index + 1 < std::ssize(tokens); ++index) {
    const std::string_view previous = get_word_before(tokens, index);
    if (!previous.empty() && !contains_phrase("and, but, so, also, ok, okay, thanks", previous)) continue;
    const bool has_tag =
        contains_phrase("it, that", tokens[index].text) && contains_phrase("right, correct", tokens.back().text);
    if (!has_tag && !is_auxiliary(tokens[index].text)) continue;
    const auto next = std::ranges::upper_bound(mentions, index, {}, &Mention::end);
    if (next == mentions.end() || next->begin <= index) continue;
    const bool is_name =
        next->begin == index + 1 &&
        (!next->named.empty() || std::ranges::contains(next->candidates, domain.name_slot(), &Candidate::slot));
    if (has_tag || is_name || contains_phrase(get_list<"question_subjects">(), get_word_after(tokens, index + 1)))
      mentions.insert(next, {index, index + 1, next->clause, next->sentence})->cue = Cue::query;
  }
}

}  // namespace

void resolve_cues(Mentions& mentions, const Tokens& tokens, const Domain& domain, const State& state) {
  for (std::size_t index = 0; index < mentions.size(); ++index) {
    Mention& mention = mentions[index];
    Mention* next = index + 1 == mentions.size() ? nullptr : &mention + 1;
    switch (mention.cue) {
      case Cue::unsure: {
        const bool stands = mention.ends_clause ||
                            contains_phrase("about, really, yet, sorry, but, honestly", tokens[mention.end].text);
        mention.cue = stands ? Cue::indifferent : Cue::idiom;
        break;
      }
      case Cue::preference:
        mention.cue = follows_word(tokens, mention.begin, 5, "dont, no, not, havent") ? Cue::indifferent : Cue::idiom;
        break;
      case Cue::forget: mention.cue = resolve_forget(tokens, mention, next); break;
      case Cue::transaction: resolve_transaction(mentions, index, tokens, state); break;
      case Cue::first:
      case Cue::second:
      case Cue::previous: resolve_reference(mention, tokens, domain, state); break;
      case Cue::bye:
      case Cue::restart: {
        // "A reset button", "the bus stop", "cancel my subscription"
        const bool is_ambiguous = contains_phrase("cancel, stop, abort, reset, quit, exit", tokens[mention.begin].text);
        const bool is_alone = std::ranges::all_of(tokens, [&](const Token& token) {
          return &token == &tokens[mention.begin] || contains_phrase(get_list<"command_fillers">(), token.text);
        });
        if (is_ambiguous && !is_alone) mention.cue = Cue::none;
        break;
      }
      case Cue::negation:
        if (next == nullptr) break;
        if (is_vacuous_negation(tokens, mention, next) ||
            (next->cue == Cue::forget && count_gap(mention, *next) == 0)) {
          mention.cue = Cue::idiom;
          break;
        }
        // "I don't want anything but thai"
        if (next->cue == Cue::seek && next != &mentions.back()) ++next;
        if (next->cue == Cue::negation && cancels_negation(tokens, mention, *next))
          mention.cue = next->cue = Cue::idiom;
        break;
      default: break;
    }
  }
  mark_questions(mentions, tokens, domain);
}

bool begins_new_search(const Mentions& mentions, const Tokens& tokens, const Acts& acts, const Domain& domain,
                       Vocabularies vocabularies, const State& state) {
  const RowId offered = domain.first_row(state.frame().last_offered_entity);
  const auto stated = std::ranges::find_if(acts, [](const Act& act) { return !act.items.empty(); });
  if (offered == no_row || stated == acts.end() || acts[0].type == ActType::restart) return false;
  const auto says = [&](std::string_view words) { return contains_any_word(tokens, words); };
  const bool is_accepted =
      state.frame().belief.discourse[Discourse::thankyou] + state.frame().belief.discourse[Discourse::ack] > 0.5 ||
      std::ranges::contains(mentions, Cue::thanks, &Mention::cue);
  const bool is_finished =
      is_accepted || state.last_action.type == ActionType::reqmore || state.last_action.type == ActionType::answer;
  return std::ranges::any_of(stated->items, [&](const SlotValue& constraint) {
    if (!domain.is_search(constraint.slot) || constraint.op != Op::equal || constraint.value < 0 ||
        domain.row_satisfies(offered, constraint) || says("instead, same, similar, match, matching"))
      return false;
    if (vocabularies[constraint.slot].is_category ||
        contains_phrase("categories, subcategory, department", vocabularies[constraint.slot].label()))
      return is_finished || says("now, also, next, need");
    // With no column of kinds, a change of any value counts if the user announces it: "thanks, now a horror film".
    return is_accepted && says("now, next") && state.frame().belief.slots[constraint.slot].top() >= 0;
  });
}

}  // namespace gpdial::language
