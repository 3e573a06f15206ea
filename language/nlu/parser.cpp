#include "language/nlu/parser.hpp"

#include <utility>

#include "dialogue/manager.hpp"
#include "language/nlu/entity_resolver.hpp"
#include "language/nlu/lexicon.hpp"
#include "language/nlu/mention.hpp"
#include "language/nlu/passes.hpp"
#include "language/nlu/quantity_matcher.hpp"
#include "language/nlu/variants.hpp"

namespace gpdial::language {
namespace {

// Parsing time is quadratic in the number of mentions, so longer messages are rejected.
constexpr std::size_t max_bytes = 4096;
constexpr std::size_t max_tokens = 120;
constexpr double typo_score = 0.8;

// Whether the words from a token on ask what the catalogue has.
bool asks_for_stock(const Tokens& tokens, std::size_t index) {
  if (index + 1 >= tokens.size() || !contains_phrase("do, are, is, have, can", tokens[index].text)) return false;
  return contains_phrase("you, there, available", tokens[index + 1].text) &&
         (index + 2 == tokens.size() ||
          contains_phrase("have, got, sell, offer, stock, carry, available, to", tokens[index + 2].text));
}

// Sets the clause, sentence and adjacency fields of each mention.
void assign_clauses(Mentions& mentions, const Tokens& tokens) {
  int clause = 0;
  int sentence = 0;
  int index = 0;
  for (Mention& mention : mentions) {
    for (; index <= mention.begin; ++index) {
      clause += begins_clause(tokens, index) ? 1 : 0;
      sentence += tokens[index].pause == Pause::stop ? 1 : 0;
    }
    index = mention.end;
    mention.clause = clause += mention.cue == Cue::clause ? 1 : 0;
    mention.sentence = sentence;
    mention.before_of = index < std::ssize(tokens) && tokens[index].text == "of";
    mention.before_stock_question = !mention.named.empty() && asks_for_stock(tokens, index);
    mention.ends_clause = index == std::ssize(tokens) || tokens[index].pause != Pause::none ||
                          contains_phrase("please, one, is", tokens[index].text);
  }
}

// Whether a refusal has just begun, or goes on: "no", "allergic to", "not beef or".
bool follows_negation(const Mentions& mentions, const Tokens& tokens, int index) {
  if (mentions.empty() || get_word_after(tokens, index).empty()) return false;
  const Mention& last = mentions.back();
  if (last.cue == Cue::negation) return index - last.end <= 1;
  return index == last.end && (last.cue == Cue::no || (last.cue == Cue::disjunction && mentions.size() > 2));
}

// "How much is it?"
bool asks_about_offer(const Tokens& tokens, const Mentions& mentions) {
  return std::ranges::any_of(mentions, [](const Mention& mention) { return !mention.named.empty(); }) &&
         contains_phrase("how, what, whats, where, wheres, which, who", tokens[0].text) &&
         get_token_text(tokens, 1) != "about";
}

// "Is it still available?", with nothing else in the message.
bool asks_whether_in_stock(const Tokens& tokens) {
  std::string words;
  for (const Token& token : tokens)
    if (!contains_phrase(get_list<"stock_question_fillers">(), token.text)) (words += ' ') += token.text;
  for (const std::string_view lead : {" is it ", " is that ", " is this ", " are they ", " do you have it "})
    if (words.starts_with(lead))
      return contains_phrase("available, in stock, sold out, out of stock", words.substr(lead.size()));
  return false;
}

// The score factor for the fraction of content words that a hypothesis explains. Unexplained words can alter a
// constraint, but seldom a question or a courtesy.
double compute_coverage(const Acts& acts, const Mentions& mentions, const ParseAnnotations& annotations) {
  constexpr double min_coverage = 0.75;
  if (annotations.unknown.empty()) return 1;
  const bool constrains =
      std::ranges::any_of(acts, [](const Act& act) { return act.type != ActType::request && !act.items.empty(); });
  const auto is_content = [](const Mention& mention) { return !mention.candidates.empty() || !mention.named.empty(); };
  const double explained_count = std::max(1.0, static_cast<double>(std::ranges::count_if(mentions, is_content)));
  const double unexplained_weight = (constrains ? 0.25 : 0.03) * static_cast<double>(annotations.unknown.size());
  return std::max(min_coverage, explained_count / (explained_count + unexplained_weight));
}

// The tracker takes confirm(slot=value) for a sign that the user wants the value. A typed question only asks for the
// slot, and annotations.checks holds what it asks.
void convert_questions(Acts& acts, const Domain& domain) {
  const auto question = std::ranges::find(acts, ActType::confirm, &Act::type);
  if (question == acts.end()) return;
  SlotValues items = std::move(question->items);
  auto request = acts.erase(question);
  if (request == acts.end()) request = acts.insert(request, {ActType::request});
  for (SlotValue& asked : items) {
    if (asked.slot != domain.name_slot()) asked = item(asked.slot);
    if (!std::ranges::contains(request->items, asked)) request->items.push_back(asked);
  }
}

Act build_ranking_act(const Ranking& ranking) {
  Act act{ranking.highest ? ActType::maximise : ActType::minimise, {item(ranking.slot)}};
  if (ranking.search_slot != ranking.slot) act.items.push_back(item(ranking.search_slot));
  return act;
}

}  // namespace

struct TextParser::Components {
  // The longest mention wins, from left to right. Comparatives are relative to `offered`.
  Mentions find_mentions(const Tokens& tokens, RowId offered, bool with_name_prefixes) const {
    Mentions mentions;
    std::pair<int, int> complaint;
    for (int index = 0; index < std::ssize(tokens);) {
      Mention mention = lexicon.match(tokens, index, with_name_prefixes);
      const int skip_count =
          std::max(count_limit_tokens(tokens, index), index >= complaint.first ? complaint.second - index : 0);
      if (skip_count > 0) {
        mentions.push_back({.begin = index, .end = index + skip_count, .cue = Cue::idiom});
        index += skip_count;
        continue;
      }
      if (mention.end == index &&
          (follows_negation(mentions, tokens, index) || get_word_after(tokens, index + 1) == "free")) {
        mention = lexicon.match_shared(tokens, index);
        mention.is_negation_only = true;
      }
      if (mention.inflected && mention.end == index + 1) restrict_to_measure(mention, tokens[index].text);
      if (mention.end == index + 1 && tokens[index].number() && has_size_prefix(tokens, index, mention.end))
        restrict_to_size(mention);
      Mention quantity = mention.is_unambiguous ? Mention{index, index} : quantity_matcher.match(tokens, index);
      if (quantity.end > mention.end || (quantity.end == mention.end && quantity.is_unambiguous)) {
        complaint = quantity.complaint;
        mention = std::move(quantity);
      } else if (quantity.end == mention.end) {
        merge_candidates(mention.candidates, quantity.candidates);
        mention.is_amount = quantity.is_amount;
        mention.is_measure = quantity.is_measure;
        mention.has_unit = quantity.has_unit;
      }
      if (Mention bound = quantity_matcher.match_comparative(tokens, index, offered);
          bound.end > index && bound.end >= mention.end)
        mention = std::move(bound);
      if (Mention superlative = quantity_matcher.match_superlative(tokens, index);
          superlative.end > index && overrides_phrase(superlative, mention))
        mention = std::move(superlative);
      if (!mention.candidates.empty() && has_free_suffix(tokens, mention.end, is_ingredient(mention))) {
        mention.absent = true;
        ++mention.end;
      }
      index = std::max(index + 1, mention.end);
      if (mention.end > mention.begin) mentions.push_back(std::move(mention));
    }
    assign_clauses(mentions, tokens);
    return mentions;
  }

  // "The highest rating" is more than a form of "high rating".
  static bool overrides_phrase(const Mention& superlative, const Mention& phrase) {
    if (superlative.end >= phrase.end) return true;
    const auto is_ranked = [&](const Candidate& value) {
      return std::ranges::contains(superlative.candidates, value.slot,
                                   [](const Candidate& c) { return c.ranking.slot; });
    };
    return phrase.inflected && phrase.end == superlative.end + 1 && !phrase.candidates.empty() &&
           std::ranges::all_of(phrase.candidates, is_ranked);
  }

  bool is_ingredient(const Mention& value) const {
    return std::ranges::any_of(value.candidates, [&](const Candidate& candidate) {
      const SlotType* type = vocabularies[candidate.slot].type;
      return is_slot_type(type, "flavour") || is_slot_type(type, "material");
    });
  }

  // "In a 10", where the sizes are not all numbers.
  void restrict_to_size(Mention& number) const {
    const auto is_size = [&](const Candidate& candidate) { return vocabularies[candidate.slot].is_size_scale; };
    const auto size = std::ranges::find_if(number.candidates, is_size);
    if (size == number.candidates.end()) return;
    number.candidates = {{size->slot, size->items}};
    number.is_unambiguous = true;
  }

  // Where rows have a weight, "lighter" is no form of "lights".
  void restrict_to_measure(Mention& form, std::string_view word) const {
    if (!word.ends_with("st") && !word.ends_with("er")) return;
    const Comparative* found = word.ends_with("st") ? find_superlative(word) : find_comparative(word);
    if (found == nullptr || !quantity_matcher.has_scale_for(*found)) return;
    std::erase_if(form.candidates,
                  [&](const Candidate& candidate) { return !is_about(*found, vocabularies[candidate.slot].type); });
  }

  // Words may be both a value and an amount: "16 GB". They are the value, unless the amount has a bound.
  static void merge_candidates(std::vector<Candidate>& values, const std::vector<Candidate>& amounts) {
    const auto count = std::ssize(values);
    for (const Candidate& amount : amounts) {
      const auto value = std::ranges::find(values, amount.slot, &Candidate::slot);
      if (value == values.end() || value - values.begin() >= count) {
        values.push_back(amount);
        continue;
      }
      value->score += amount.score;
      if (amount.items[0].op == Op::not_equal) continue;
      if (amount.items[0].op != Op::equal || amount.items[0].value != numeric_literal) value->items = amount.items;
    }
  }

  const Domain& domain;
  std::vector<SlotVocabulary> vocabularies = read_vocabularies(domain);
  Lexicon lexicon{domain, vocabularies};
  QuantityMatcher quantity_matcher{domain, vocabularies};
  EntityResolver entity_resolver{domain};
  RowRanker ranker{domain};
};

TextParser::TextParser(std::shared_ptr<const Domain> domain)
    : domain_(std::move(domain)), components_(std::make_shared<Components>(*domain_)) {}

NBestList TextParser::parse(std::string_view text, const State& state) const {
  ParseAnnotations annotations;
  return parse_text(text, state, annotations);
}

NBestList TextParser::parse(std::string_view text, const State& state, ParseAnnotations& annotations) const {
  NBestList merged = parse_text(text, state, annotations);
  if (merged.empty() && domain_->inventory().has_stock_data() && state.frame().get_current_offer() != no_value &&
      asks_whether_in_stock(tokenise(text.substr(0, max_bytes)))) {
    annotations = {.is_stock_question = true};
  }
  annotations.declines_to_relax =
      state.frame().just_declined && merged.size() == 1 && merged[0].acts == Acts{{ActType::negate}};
  if (annotations.declines_to_relax) return {};
  if (merged.size() != 1 || merged[0].acts != Acts{{ActType::affirm}}) return merged;
  const SlotId slot = get_requested_slot(state.last_act());
  if (domain_->is_search(slot) && (*domain_)[slot].yes == no_value && state.last_act().type == ActType::request)
    annotations.options = slot;
  else if (state.last_act().type == ActType::hello || state.frame().just_declined)
    annotations.help = true;
  else
    return merged;
  return {};
}

NBestList TextParser::parse_scored(std::span<const ScoredText> texts, const State& state,
                                   ParseAnnotations* annotations) const {
  NBestList merged;
  const auto likeliest = std::ranges::max_element(texts, {}, &ScoredText::second);
  for (const ScoredText& text : texts) {
    ParseAnnotations discarded;
    const bool is_annotated = annotations != nullptr && &text == &*likeliest;
    NBestList nbest = is_annotated ? parse(text.first, state, *annotations) : parse_text(text.first, state, discarded);
    const ParseAnnotations& found = is_annotated ? *annotations : discarded;
    // A bound may be heard as a value, "budget" for "under 900", which would cancel the ranking unless it is restated.
    const bool restates = found.ranking.slot == no_slot && !is_new_search(nbest) &&
                          std::ranges::contains(found.bounded, state.frame().ranking.search_slot);
    const Ranking& ranking = restates ? state.frame().ranking : found.ranking;
    for (Hypothesis& hypothesis : nbest) {
      if (ranking.slot != no_slot) hypothesis.acts.push_back(build_ranking_act(ranking));
      merge_hypothesis(merged, {std::move(hypothesis.acts), hypothesis.score * text.second});
    }
  }
  // The turn may then end with another offer.
  if (annotations != nullptr && !merged.empty()) annotations->is_stock_question = false;
  return merged;
}

NBestList TextParser::parse_text(std::string_view text, const State& state, ParseAnnotations& annotations) const {
  const RowId offered = state.frame().just_offered ? find_offered_row(*domain_, state.last_act())
                                                   : domain_->first_row(state.frame().last_offered_entity);
  Tokens tokens = tokenise(text.substr(0, max_bytes));
  annotations.too_long = tokens.size() > max_tokens || text.size() > max_bytes;
  if (annotations.too_long) return {};
  const Vocabularies vocabularies = components_->vocabularies;
  Mentions mentions;
  // Returns nullopt if a name prefix contradicts the other constraints.
  const auto try_parse = [&](bool with_name_prefixes) -> std::optional<NBestList> {
    mentions = components_->find_mentions(tokens, offered, with_name_prefixes);
    resolve_cues(mentions, tokens, *domain_, state);
    disambiguate_slots(mentions, tokens, *domain_, state.last_act());
    auto unknown = assess_evidence(text, tokens, mentions, *domain_, vocabularies, state);
    NBestList nbest = interpret({tokens, mentions}, *domain_, vocabularies, state, annotations);
    annotations.unknown = std::move(unknown);
    annotations.help &= annotations.unknown.empty();
    EntityResolver::RowSelector selector;
    if (annotations.ranking.slot != no_slot)
      selector = [&](const RowSet& rows) { return components_->ranker.find_first(annotations.ranking, rows); };
    bool is_valid = true;
    for (Hypothesis& hypothesis : nbest) {
      is_valid &= components_->entity_resolver.resolve_names(hypothesis.acts, mentions, state, selector);
      if (!selector && add_variant_name(*domain_, state, tokens, hypothesis.acts)) annotations.checks.clear();
      add_subject_name(*domain_, state, hypothesis.acts);
    }
    summarise_variants({tokens, mentions}, *domain_, vocabularies, components_->entity_resolver, state, nbest,
                       annotations);
    for (Hypothesis& hypothesis : nbest) {
      convert_questions(hypothesis.acts, *domain_);
      hypothesis.score *= compute_coverage(hypothesis.acts, mentions, annotations);
    }
    if (state.frame().last_offered_entity == no_value) {
      const bool lacks_subject = !annotations.checks.empty() && !nbest.empty() && nbest[0].acts.size() == 1 &&
                                 nbest[0].acts[0].find(domain_->name_slot()) == nullptr;
      if (lacks_subject) nbest.clear();
      annotations.is_before_offer =
          nbest.empty() && annotations.empty() && (lacks_subject || asks_about_offer(tokens, mentions));
    }
    return is_valid || !with_name_prefixes ? std::optional(std::move(nbest)) : std::nullopt;
  };
  const auto parse_tokens = [&] { return *try_parse(true).or_else([&] { return try_parse(false); }); };
  NBestList merged = parse_tokens();
  if (components_->lexicon.correct_spelling(tokens, mentions)) {
    // The uncorrected text keeps 1 - typo_score of the probability mass.
    NBestList uncorrected = std::exchange(merged, parse_tokens());
    for (Hypothesis& hypothesis : merged) hypothesis.score *= typo_score;
    for (Hypothesis& hypothesis : uncorrected)
      if (merged.empty() || merged[0].acts[0].type == hypothesis.acts[0].type)
        merge_hypothesis(merged, {std::move(hypothesis.acts), hypothesis.score * (1 - typo_score)});
  }
  if (merged.empty() || !begins_new_search(mentions, tokens, merged[0].acts, *domain_, vocabularies, state))
    return merged;
  merged = parse_text(text, State(*domain_), annotations);
  for (Hypothesis& hypothesis : merged) hypothesis.acts.insert(hypothesis.acts.begin(), {ActType::restart});
  return merged;
}

}  // namespace gpdial::language
