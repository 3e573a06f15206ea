// Converts the mentions of an utterance to dialogue acts.
#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "dialogue/search/search_summary.hpp"
#include "language/nlu/entity_resolver.hpp"
#include "language/nlu/passes.hpp"
#include "language/words.hpp"

namespace gpdial::language {
namespace {

// Finds the mentions that a preceding negation or a following rejection covers. Query mentions from left to right: the
// cues that apply to one are consumed.
class NegationScope {
 public:
  NegationScope(const Tokens& tokens, const Mentions& mentions, const Domain& domain, const State& state,
                SemanticFrame& frame)
      : tokens_(tokens), mentions_(mentions), domain_(domain), state_(state), frame_(frame) {}

  // For another pass over the mentions.
  void rewind() { rejection_end_ = 0; }

  // The mention that negates another, or -1. A negation carries on along a list: "not thai or greek".
  int find_negation(int index, const SlotValue& constraint) const {
    constexpr int max_distance = 4;  // In tokens: "don't want to eat any thai".
    const Mention& value = mentions_[index];
    for (int before = index - 1; before >= 0 && mentions_[before].clause == value.clause; --before) {
      const Mention& other = mentions_[before];
      const int distance = count_gap(other, value);
      if (other.begin < rejection_end_) return -1;
      if (before == last_negated_) {
        const bool listed = mentions_[index - 1].cue == Cue::disjunction || negated_slot_ == constraint.slot;
        return listed && distance > 0 && distance <= 2 && !ends_list(tokens_, other, value) ? before : -1;
      }
      if (!other.candidates.empty() || distance > max_distance) return -1;
      if (other.cue == Cue::negation || other.cue == Cue::neither ||
          (other.cue == Cue::no && distance == 0 && !is_correcting(domain_, state_.last_act(), constraint))) {
        return before;
      }
    }
    return -1;
  }

  // Consumes that negation, and returns whether there was one.
  bool consume_negation(int index, const SlotValue& constraint) {
    const int negation = find_negation(index, constraint);
    if (negation >= 0 && negation != last_negated_) frame_.cues[negation] = Cue::none;
    return negation >= 0;
  }

  // Consumes the rejection after a value, so that it does not apply to the next. In "if thai won't do, then greek" it
  // only introduces a fallback, which counts after a no-match.
  bool consume_rejection(int index) {
    const Mention& value = mentions_[index];
    const int end = value.absent ? value.end : find_rejection_end(tokens_, value);
    if (end == 0 || is_inverted(index)) return false;
    rejection_end_ = end;
    const bool supposed = !value.absent && is_supposed(tokens_, value);
    for (int later = index + 1; later < std::ssize(mentions_) && mentions_[later].begin < end; ++later)
      frame_.cues[later] = supposed && !state_.frame().just_declined ? Cue::fallback : Cue::none;
    return !supposed;
  }

  // Consumes both, and also matches the patterns without a cue: "too far north".
  bool consume_any(int index, const SlotValue& constraint) {
    const bool negated = (consume_negation(index, constraint) ||
                          (!mentions_[index].is_amount && is_rejected(tokens_, mentions_[index]))) &&
                         !is_inverted(index);
    if (negated) {
      last_negated_ = index;
      negated_slot_ = constraint.slot;
    }
    const bool refused = consume_rejection(index);
    // "I don't think 200 is too much"
    return refused && negated ? get_word_before(tokens_, mentions_[index].begin) != "think" : refused || negated;
  }

  // "Too heavy" and "spend much" stand for the opposite of what they say: a lighter one, a cheap one.
  bool is_inverted(int index) const {
    return is_complaint_start(tokens_, mentions_[index].begin) ||
           tokens_[mentions_[index].end - 1].text.ends_with("much");
  }

  // "No chicken" also rules out "Chicken & Rice", unless that is named too.
  void add_containing_values(int index, SlotValues& refused) const {
    if (refused[0].op != Op::not_equal || refused[0].value < 0) return;
    for (const SlotValue& containing_value : mentions_[index].containing_values) {
      if (containing_value.slot != refused[0].slot || containing_value.value == refused[0].value) continue;
      const bool is_named = std::ranges::any_of(mentions_, [&](const Mention& other) {
        return &other != &mentions_[index] && other.candidates.size() == 1 &&
               other.candidates[0].items[0] == containing_value;
      });
      if (!is_named && refused.size() < Frame::max_offered_entities)
        refused.push_back({containing_value.slot, Op::not_equal, containing_value.value});
    }
    std::ranges::sort(refused, {}, &SlotValue::value);
  }

 private:
  const Tokens& tokens_;
  const Mentions& mentions_;
  const Domain& domain_;
  const State& state_;
  SemanticFrame& frame_;
  int rejection_end_ = 0;  // In tokens.
  int last_negated_ = -1;
  SlotId negated_slot_ = no_slot;
};

constexpr int max_interpretations = 3;

// Builds one interpretation of an utterance: at each ambiguity it takes option `choice_index`.
class Interpreter {
 public:
  Interpreter(const Utterance& utterance, const Domain& domain, Vocabularies vocabularies, const State& state,
              int choice_index)
      : tokens_(utterance.tokens),
        mentions_(utterance.mentions),
        domain_(domain),
        vocabularies_(vocabularies),
        state_(state),
        choice_index_(choice_index) {
    for (int index = 0; index < get_mention_count(); ++index) frame_.cues.push_back(mentions_[index].cue);
    for (int index = 0; index < get_mention_count(); ++index) read_value(index);
    if (annotations_.ranking.slot != no_slot) open_ranked_slot();
    negations_.rewind();
    for (int index = 0; index < get_mention_count(); ++index) read_slot_name(index);
    for (int index = 0; index < get_mention_count(); ++index) read_bare_answer(index);
    if (frame_.has(Cue::describe)) ask_for_details();
    if (const auto verb = std::ranges::find(mentions_, Cue::transaction, &Mention::cue); verb != mentions_.end())
      annotations_.transaction = tokens_[verb->begin].text;
    annotations_.has_unknown_reference = frame_.has(Cue::previous) && system_.type != ActType::select;
    if (annotations_.has_unknown_reference) frame_.asked.clear();
    // Neither "is it cheap or dear?" nor "is it not cheap?" takes a plain yes.
    for (const Mention& mention : mentions_)
      if (mention.absent || mention.cue == Cue::disjunction || mention.cue == Cue::negation)
        annotations_.checks.clear();
  }

  const SemanticFrame& get_frame() const { return frame_; }
  const ParseAnnotations& get_annotations() const { return annotations_; }
  int get_choice_count() const { return choice_count_; }
  bool has_preferred_choice() const { return has_preferred_choice_; }

 private:
  int get_mention_count() const { return static_cast<int>(mentions_.size()); }
  bool is_same_clause(int a, int b) const {
    return std::min(a, b) >= 0 && std::max(a, b) < get_mention_count() && mentions_[a].clause == mentions_[b].clause;
  }
  int count_gap_between(int a, int b) const { return count_gap(mentions_[a], mentions_[b]); }
  int choose(int option_count) {
    choice_count_ = std::max(choice_count_, option_count);
    return std::min(choice_index_, option_count - 1);
  }

  // The nearest cue among `kinds` before the mention `index` in its clause.
  Cue find_preceding_cue(int index, std::initializer_list<Cue> kinds) const {
    for (int before = index - 1; is_same_clause(before, index); --before)
      if (std::ranges::contains(kinds, mentions_[before].cue)) return mentions_[before].cue;
    return Cue::none;
  }
  bool is_in_query(int index, SlotId slot) const {
    const bool is_feature = vocabularies_[slot].is_boolean || domain_[slot].is_list;
    if (is_feature && state_.frame().get_current_offer() != no_value && get_slot_in_question(domain_, state_) != slot) {
      // "Is there wifi and a pool?"
      const bool continues = !frame_.statements.empty() && frame_.statements.back().query &&
                             is_same_clause(frame_.statements.back().mention, index);
      if (continues || is_feature_question(tokens_, mentions_[index])) return true;
    }
    return find_preceding_cue(index, {Cue::query, Cue::seek}) == Cue::query;
  }

  // Consumes the cues of "it doesn't have to be red or white", and relaxes the slot.
  bool consume_waiver(int index, const SlotValue& constraint) {
    const bool is_list = domain_[constraint.slot].is_list;
    const bool continues =
        (index > 1 && last_waived_ == index - 2 && mentions_[index - 1].cue == Cue::disjunction) ||
        (is_list && index > 0 && last_waived_ == index - 1 && count_gap_between(index - 1, index) <= 2 &&
         get_word_after(tokens_, mentions_[index - 1].end) == "and");
    // Dropping one member of a list does not exclude it.
    const bool is_dropped = is_list && is_forgotten(tokens_, mentions_[index]);
    if (!domain_.is_search(constraint.slot) || !(continues || is_dropped || is_waived(tokens_, mentions_[index])))
      return false;
    last_waived_ = index;
    negations_.consume_negation(index, constraint);
    if (index > 0 && frame_.cues[index - 1] == Cue::indifferent) frame_.cues[index - 1] = Cue::none;
    // Other requested values remain.
    const auto earlier = std::ranges::find(frame_.statements, constraint.slot, &Statement::slot);
    if (earlier != frame_.statements.end() && !continues) return true;
    // The values that this turn, or else earlier turns, requested.
    SlotValues remaining_values;
    const SlotBelief& belief = state_.frame().belief.slots[constraint.slot];
    if (earlier != frame_.statements.end())
      remaining_values = earlier->items;
    else if (belief.probability(0) > 0.5 && !domain_[constraint.slot].numeric() &&
             domain_[constraint.slot].yes == no_value)
      belief.hypotheses[0].append_to(remaining_values, constraint.slot);
    remaining_values.erase(std::ranges::remove(remaining_values, constraint).begin(), remaining_values.end());
    if (remaining_values.empty()) remaining_values = {item(constraint.slot, dontcare)};
    if (earlier == frame_.statements.end())
      frame_.statements.push_back({remaining_values, index});
    else
      earlier->items = remaining_values;
    return true;
  }

  bool is_unsearchable(SlotId slot) const {
    return std::ranges::contains(annotations_.unsearchable, slot, &ParseAnnotations::Unsearchable::slot);
  }
  void record_unsearchable(SlotId slot, int index) {
    if (is_unsearchable(slot)) return;
    const auto words = mentions_[index].get_tokens(tokens_);
    annotations_.unsearchable.push_back(
        {slot, join_tokens(words, words.size() == 2 && words[1].is_attached ? "" : " ")});
  }

  // Only one ranking applies. A further or negated superlative becomes a constraint on the end of its scale.
  bool consume_ranking(int index, const Candidate& chosen) {
    if (chosen.ranking.slot == no_slot || annotations_.ranking.slot != no_slot) return false;
    if (negations_.find_negation(index, chosen.items[0]) >= 0 || is_waived(tokens_, mentions_[index]) ||
        find_rejection_end(tokens_, mentions_[index]) > 0)
      return false;
    annotations_.ranking = chosen.ranking;
    // "The second cheapest" is the next one.
    if (contains_phrase("second, third, fourth, fifth", get_word_before(tokens_, mentions_[index].begin)))
      frame_.cues[index] = Cue::other;
    annotations_.is_rank_question = find_preceding_cue(index, {Cue::query, Cue::seek, Cue::ask}) == Cue::query;
    far_band_ = chosen.far_band;
    ranking_index_ = index;
    return true;
  }

  // Sets the ranked slot to dontcare, so that the system does not request it. Earlier bounds remain.
  void open_ranked_slot() {
    const SlotId slot = annotations_.ranking.search_slot;
    if (frame_.has_statement(slot)) return;
    Statement statement{{}, ranking_index_};
    const SlotBelief& belief = state_.frame().belief.slots[slot];
    const bool believed = belief.probability(0) > 0.5 && belief.top() != dontcare;
    if (believed && !domain_[slot].numeric()) {
      // One band leaves rows to rank, but one size does not.
      const SlotValue believed_goal = item(slot, belief.top());
      if (slot != annotations_.ranking.slot && believed_goal.value != far_band_)
        statement.items.push_back(believed_goal);
      else
        annotations_.released = believed_goal;
    } else if (believed) {
      const ValueHypothesis& believed_goal = belief.hypotheses[0];
      const Interval& span =
          believed_goal.value == numeric_literal ? believed_goal.span : domain_[slot].spans[believed_goal.value];
      // "The dearest" takes back "cheap".
      const bool is_opposite =
          believed_goal.value != numeric_literal && std::isinf(annotations_.ranking.highest ? span.low : span.high);
      if (span.low < span.high && !is_opposite) believed_goal.append_to(statement.items, slot);
    }
    if (statement.items.empty()) statement.items = {item(slot, dontcare)};
    frame_.statements.push_back(std::move(statement));
  }

  void read_value(int index) {
    const std::vector<Candidate>& candidates = mentions_[index].candidates;
    if (!mentions_[index].currency.empty()) annotations_.currency = mentions_[index].currency;
    if (candidates.empty()) return;
    const Candidate& chosen = candidates[choose(candidates.size())];
    if (consume_ranking(index, chosen)) return;
    Statement statement{chosen.items, index, is_in_query(index, chosen.slot)};
    if (chosen.rejects && !statement.query) frame_.cues[index] = Cue::other;
    if (!statement.query && !chosen.banded.empty()) statement.items.assign(chosen.banded.begin(), chosen.banded.end());
    // The value of an untracked detail is only a placeholder.
    if (statement.query && !negations_.is_inverted(index) && statement.slot() != domain_.name_slot() &&
        statement.items[0].value != dontcare &&
        (domain_.is_search(statement.slot()) ||
         (domain_[statement.slot()].numeric() && statement.items[0].op != Op::equal))) {
      annotations_.checks.append_range(statement.items);
    }
    if (statement.slot() > domain_.name_slot() &&
        !(statement.query && statement.is_value() && domain_.is_tracked(statement.slot()))) {
      negations_.consume_negation(index, statement.items[0]);
      if (statement.query) return add_request(statement.slot());
      return record_unsearchable(statement.slot(), index);
    }
    if (!statement.query && consume_waiver(index, statement.items[0])) return;
    if (chosen.is_bound && !statement.query && !domain_[statement.slot()].numeric())
      annotations_.bounded.push_back(statement.slot());
    if (statement.items[0].value != dontcare && negations_.consume_any(index, statement.items[0])) {
      if (statement.items.size() > 1) return;  // No constraint says "outside this range".
      // A sum alone is a budget, and "I won't pay 600" a lower one.
      const bool is_budget = !chosen.is_bound && mentions_[index].is_amount && statement.items[0].op == Op::at_most &&
                             get_word_before(tokens_, mentions_[index].begin) != "not";
      statement.items[0].op = is_budget ? Op::less : negate_operator(statement.items[0].op);
      negations_.add_containing_values(index, statement.items);
    } else if (mentions_[index].is_negation_only) {
      return;
    }
    if (statement.items[0].value == dontcare && frame_.has_statement(statement.slot())) return;
    if (statement.query && statement.items[0].op == Op::not_equal) return add_request(statement.slot());
    const auto earlier = std::ranges::find_if(frame_.statements, [&](const Statement& other) {
      return other.slot() == statement.slot() &&
             (other.items[0].value == dontcare || (other.is_single() && statement.is_single()));
    });
    if (earlier == frame_.statements.end()) return frame_.statements.push_back(std::move(statement));
    // A later value corrects an earlier one, unless it is offered as a second choice.
    const auto is_separated_by = [&](Cue cue) {
      return earlier->is_single() &&
             std::count(frame_.cues.begin() + earlier->mention, frame_.cues.begin() + index, cue) > 0;
    };
    if (is_separated_by(Cue::fallback)) return;
    const bool is_alternative = is_separated_by(Cue::disjunction) && earlier->items != statement.items;
    // A list can hold both "pool and spa".
    const bool adds = domain_[statement.slot()].is_list && earlier->is_value() && earlier->items != statement.items;
    if (adds && !is_alternative && !is_separated_by(Cue::clause) && !is_separated_by(Cue::no))
      return frame_.statements.push_back(std::move(statement));
    has_preferred_choice_ |= is_alternative;
    if (!is_alternative || choose(2) == 1) *earlier = std::move(statement);
  }

  // The index of the cue that governs the slot name at `index`, skipping other names in a list, or -1.
  int find_governor(int index) const {
    const auto passes = [&](int other) {
      static constexpr Cue transparent_cues[] = {Cue::none, Cue::disjunction, Cue::idiom, Cue::type, Cue::help};
      return mentions_[other].candidates.empty() && std::ranges::contains(transparent_cues, mentions_[other].cue);
    };
    int before = index - 1;
    while (before >= 0 && passes(before)) --before;
    // "I don't care what food"
    if (is_same_clause(before - 1, before) && mentions_[before].cue == Cue::ask &&
        mentions_[before - 1].cue == Cue::indifferent) {
      --before;
    }
    const bool reaches = before >= 0 && mentions_[before].sentence == mentions_[index].sentence &&
                         count_gap_between(before, before + 1) <= 3 &&
                         (is_same_clause(before, before + 1) || mentions_[before].cue == Cue::ask);
    const Cue cue = reaches ? mentions_[before].cue : Cue::none;
    if (cue == Cue::indifferent || cue == Cue::any) return before;
    int after = index + 1;
    while (after < get_mention_count() && passes(after)) ++after;
    if (is_same_clause(index, after) && mentions_[after].cue == Cue::indifferent) return after;
    return reaches ? before : -1;
  }

  void add_request(SlotId slot) {
    if (!std::ranges::contains(frame_.asked, slot)) frame_.asked.push_back(slot);
  }

  void read_slot_name(int index) {
    const auto& named = mentions_[index].named;
    if (named.empty()) return;
    if (named[0] == domain_.inventory().stock_slot()) return read_stock(index);
    // "My phone number is" states the user's, and asks for nothing.
    if (named[0] > domain_.name_slot() &&
        contains_phrase("my, our", get_word_before(tokens_, mentions_[index].begin)) &&
        !vocabularies_[named[0]].is_boolean)
      return;
    const int governor = find_governor(index);
    const Cue governor_cue = governor < 0 ? Cue::none : mentions_[governor].cue;
    const Cue cue = governor_cue == Cue::describe ? Cue::ask : governor_cue;
    const bool waived = cue == Cue::indifferent || cue == Cue::any;
    // "I am leaving on Tuesday" asks for no departure time.
    if (!mentions_[index].hinted.empty() && !frame_.statements.empty() && cue != Cue::ask) return;
    if (std::ranges::any_of(named, [&](SlotId slot) { return frame_.has_statement(slot) || is_unsearchable(slot); }))
      return;
    for (const SlotId slot : named) {
      if (domain_.is_search(slot) && (cue == Cue::ask || cue == Cue::other) && mentions_[index].before_stock_question) {
        // "What other colours do you have?" does not reject the offer.
        if (cue == Cue::other) frame_.cues[governor] = Cue::none;
        annotations_.options = slot;
        return;
      }
      const bool is_checked = vocabularies_[slot].is_boolean && is_in_query(index, slot);
      if (is_checked && !waived) {
        add_request(slot);
        annotations_.checks.push_back(item(slot));
      } else if (slot > domain_.name_slot() && vocabularies_[slot].is_boolean && cue != Cue::ask && !is_checked &&
                 (state_.frame().last_offered_entity == no_value || cue == Cue::seek || !frame_.statements.empty()) &&
                 !frame_.has_statement(domain_.name_slot())) {
        record_unsearchable(slot, index);
      } else if (!domain_.is_search(slot)) {
        const bool has_twin = std::ranges::any_of(named, [&](SlotId other) { return domain_.is_search(other); });
        if (slot == domain_.name_slot() ? cue == Cue::ask : !waived && (!has_twin || is_question(index, cue)))
          add_request(slot);
      } else if (waived) {
        frame_.statements.push_back({{item(slot, dontcare)}, index});
        frame_.cues[governor] = Cue::none;
      } else if (domain_[slot].yes != no_value) {
        read_feature(slot, index);
      } else if (cue == Cue::other && state_.frame().last_offered_entity != no_value &&
                 count_gap_between(governor, index) <= 2) {
        rule_out_offered(slot, index);
      } else if (is_question(index, cue)) {
        add_request(slot);
      }
    }
  }

  // The name of a boolean slot requests the value yes.
  void read_feature(SlotId slot, int index) {
    const Slot& definition = domain_[slot];
    if (consume_waiver(index, item(slot, definition.yes))) return;
    const bool negated =
        negations_.consume_negation(index, item(slot, definition.yes)) || is_denied(tokens_, mentions_[index]);
    // "Non-electric won't do"
    const ValueId value = negated != negations_.consume_rejection(index) ? definition.no : definition.yes;
    frame_.statements.push_back({{item(slot, is_tolerated(tokens_, mentions_[index]) ? dontcare : value)}, index});
  }

  // Every offer is in stock, so the stock slot is no constraint. It may be a question about a row.
  void read_stock(int index) {
    const auto is_name = [&](const Statement& statement) { return statement.slot() == domain_.name_slot(); };
    const bool has_subject = state_.frame().last_offered_entity != no_value || !frame_.statements.empty();
    if (!has_subject || !std::ranges::all_of(frame_.statements, is_name) || frame_.has(Cue::other) ||
        !annotations_.empty())
      return;
    // "Is delivery available?"
    const std::string_view lead = get_word_before(tokens_, mentions_[index].begin);
    const bool is_about_row = lead.empty() ||
                              contains_phrase("it, that, this, one, they, still, is, are, many", lead) ||
                              (index > 0 && !frame_.statements.empty() && count_gap_between(index - 1, index) == 0);
    if (is_about_row || tokens_[mentions_[index].begin].text != "available")
      add_request(domain_.inventory().stock_slot());
  }

  // A search slot is also named in passing: "I'm looking for Martian food".
  bool is_question(int index, Cue cue) const {
    if (state_.frame().last_offered_entity == no_value && !frame_.has_statement(domain_.name_slot())) return false;
    if (cue == Cue::ask || cue == Cue::query || !frame_.asked.empty()) return true;
    if (frame_.statements.size() != (frame_.has_statement(domain_.name_slot()) ? 1 : 0)) return false;
    return find_preceding_cue(index, {Cue::seek}) == Cue::none ||
           get_token_text(tokens_, mentions_[index].begin - 1) == "the";
  }

  // "Tell me about it" asks for a few things that the last act left out.
  void ask_for_details() {
    constexpr std::size_t max_details = 4;
    if (!frame_.asked.empty() || !frame_.statements.empty() || state_.frame().last_offered_entity == no_value) return;
    const RowId row = domain_.first_row(state_.frame().last_offered_entity);
    for (const SlotId slot : domain_.slots()) {
      const bool is_unmentioned =
          slot != domain_.name_slot() && !vocabularies_[slot].is_identifier && system_.find(slot) == nullptr;
      const bool is_known = row == no_row || !domain_[slot].values[domain_.column(slot).cell(row)[0]].blank;
      if (is_unmentioned && is_known && frame_.asked.size() < max_details) add_request(slot);
    }
  }

  // "A different area"
  void rule_out_offered(SlotId slot, int index) {
    const RowId row = domain_.first_row(state_.frame().last_offered_entity);
    const auto& bucket = domain_.column(slot).bucket;
    if (row == no_row || bucket[row] == domain_[slot].ontology_value_count) return;
    frame_.statements.push_back({{{slot, Op::not_equal, static_cast<ValueId>(bucket[row])}}, index});
  }

  void read_bare_answer(int index) {
    const Cue cue = frame_.cues[index];
    const bool relaxes = state_.frame().just_declined && (cue == Cue::indifferent || cue == Cue::any) &&
                         (frame_.statements.empty() || system_.items.size() == 2) && annotations_.empty();
    const SlotId slot = relaxes ? find_slot_to_relax(domain_, state_) : get_slot_in_question(domain_, state_);
    if (slot == no_slot || frame_.has_statement(slot)) return;
    const bool selects = system_.type == ActType::select;
    if (selects && (cue == Cue::first || cue == Cue::second)) {
      frame_.statements.push_back({{cue == Cue::first ? system_.items.front() : system_.items.back()}, index});
    } else if (selects && cue == Cue::neither) {
      SlotValues refused = system_.items;
      for (SlotValue& constraint : refused) constraint.op = negate_operator(constraint.op);
      frame_.statements.push_back({refused, index});
    } else if (cue == Cue::indifferent || (cue == Cue::any && !qualifies_value(index) && !frame_.has(Cue::query))) {
      frame_.statements.push_back({{item(slot, dontcare)}, index});
    }
  }

  // "Any cheap ones?"
  bool qualifies_value(int index) const {
    return std::ranges::any_of(frame_.statements, [&](const Statement& other) {
      return other.mention > index && is_same_clause(index, other.mention) && other.items[0].value != dontcare;
    });
  }

  const Tokens& tokens_;
  const Mentions& mentions_;
  const Domain& domain_;
  Vocabularies vocabularies_;
  const State& state_;
  const Act& system_ = state_.last_act();
  int choice_index_;
  int choice_count_ = 1;
  bool has_preferred_choice_ = false;  // The first choice is the user's favourite.
  int ranking_index_ = -1;
  ValueId far_band_ = no_value;
  int last_waived_ = -1;
  SemanticFrame frame_;
  NegationScope negations_{tokens_, mentions_, domain_, state_, frame_};
  ParseAnnotations annotations_;
};

// Adds the hypotheses for one set of mentions, with scores that sum to `score`. Returns the annotations of the first.
ParseAnnotations add_hypotheses(NBestList& nbest, double score, const Utterance& utterance, const Domain& domain,
                                Vocabularies vocabularies, const State& state) {
  constexpr double preferred_weight = 1.5;
  ParseAnnotations annotations;
  SmallVector<Hypothesis, 1> found;
  double total = 0;
  for (int choice_index = 0, choice_count = 1; choice_index < std::min(choice_count, max_interpretations);
       ++choice_index) {
    const Interpreter interpreter(utterance, domain, vocabularies, state, choice_index);
    if (choice_index == 0) annotations = interpreter.get_annotations();
    choice_count = std::max(choice_count, interpreter.get_choice_count());
    Acts acts = build_acts(interpreter.get_frame(), utterance.mentions, domain, state);
    // A greeting is no alternative to a request.
    if (!nbest.empty() && acts == Acts{{ActType::hello}}) continue;
    if (acts.empty() || std::ranges::contains(found, acts, &Hypothesis::acts)) continue;
    found.push_back({std::move(acts), choice_index == 0 && interpreter.has_preferred_choice() ? preferred_weight : 1});
    total += found.back().score;
  }
  for (Hypothesis& hypothesis : found)
    merge_hypothesis(nbest, {std::move(hypothesis.acts), score * hypothesis.score / total});
  return annotations;
}

}  // namespace

NBestList interpret(const Utterance& utterance, const Domain& domain, Vocabularies vocabularies, const State& state,
                    ParseAnnotations& annotations) {
  constexpr double max_doubtful_confidence = 0.8;
  constexpr int max_alternative_count = 3;
  double whole_score = 1;
  for (const Mention& mention : utterance.mentions) whole_score *= mention.candidates.empty() ? 1 : mention.confidence;
  double best_score = whole_score;
  NBestList nbest;
  annotations = add_hypotheses(nbest, whole_score, utterance, domain, vocabularies, state);
  // Each low-confidence mention gives an alternative hypothesis without it.
  int alternative_count = 0;
  for (const auto [index, mention] : std::views::enumerate(utterance.mentions)) {
    if (mention.candidates.empty() || mention.confidence > max_doubtful_confidence ||
        ++alternative_count > max_alternative_count)
      continue;
    Mentions others = utterance.mentions;
    others[index].candidates.clear();
    const double score = whole_score * (1 - mention.confidence) / mention.confidence;
    ParseAnnotations alternative =
        add_hypotheses(nbest, score, {utterance.tokens, others}, domain, vocabularies, state);
    if (score > best_score) std::tie(best_score, annotations) = std::pair(score, std::move(alternative));
  }
  if (alternative_count > 0) std::ranges::stable_sort(nbest, std::greater(), &Hypothesis::score);
  annotations.help =
      nbest.empty() && annotations.empty() && std::ranges::contains(utterance.mentions, Cue::help, &Mention::cue);
  return nbest;
}

}  // namespace gpdial::language
