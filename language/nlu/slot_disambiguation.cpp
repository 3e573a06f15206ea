// Selects the slot of each value from the words near it and the system's last act.
#include <algorithm>
#include <utility>

#include "language/nlu/passes.hpp"

namespace gpdial::language {
namespace {

constexpr int no_distance = 99;
constexpr double tie_margin = 0.25;
constexpr double inferred_confidence = 0.9;

// The fewest tokens between a mention and a word in its clause that points to the slot.
int compute_slot_distance(const Mentions& mentions, const Mention& mention, SlotId slot) {
  int min_distance = no_distance;
  for (const Mention& other : mentions) {
    if (&other == &mention || other.clause != mention.clause) continue;
    const bool leads_up = other.end == mention.begin && std::ranges::contains(other.hinted, slot);
    if (leads_up || other.names(slot)) min_distance = std::min(min_distance, count_gap(mention, other));
  }
  return min_distance;
}

// "Budget" is a price, but not in "any budget" or "a moderate budget".
bool only_names_slot(const Mentions& mentions, const Mention& mention, SlotId slot) {
  if (!mention.names(slot)) return false;
  return std::ranges::any_of(mentions, [&](const Mention& other) {
    if (&other == &mention || other.clause != mention.clause) return false;
    const bool is_near = count_gap(mention, other) <= 2;
    if (other.cue == Cue::any || other.cue == Cue::indifferent) return is_near;
    // "My budget is 2000"
    const bool precedes_sum = is_near && other.is_amount && !other.is_measure && other.begin > mention.begin;
    if (precedes_sum && (!other.currency.empty() || other.is_labelled_by(mention))) return true;
    return std::ranges::contains(other.candidates, slot, &Candidate::slot);
  });
}

// The mention right after an amount, or else right before it, that names one of the slots that it could be for.
const Mention* find_label(const Mentions& mentions, const Mention& amount) {
  const auto is_label = [&](const Mention& other, int max_distance) {
    return other.clause == amount.clause && count_gap(amount, other) <= max_distance && amount.is_labelled_by(other);
  };
  const std::size_t index = &amount - mentions.data();
  // In "any weight under 800" and "16 GB memory under 800", the name is taken.
  const bool taken = index > 1 && count_gap(mentions[index - 2], mentions[index - 1]) <= 1 &&
                     (mentions[index - 2].cue == Cue::any || mentions[index - 2].is_amount);
  const bool leads = index > 0 && !taken && is_label(mentions[index - 1], 1);
  if (index + 1 < mentions.size() && is_label(mentions[index + 1], amount.before_of ? 1 : 0)) {
    // In "price under 800 weight under 2", the name belongs to the next amount.
    const bool passed_on = index + 2 < mentions.size() && mentions[index + 2].is_amount &&
                           count_gap(mentions[index + 1], mentions[index + 2]) == 0 && leads;
    if (!passed_on) return &mentions[index + 1];
  }
  return leads ? &mentions[index - 1] : nullptr;
}

// An amount is not for one column when the words beside it name another, unless its unit says so.
void filter_by_label(Mention& amount, const Mentions& mentions) {
  const Mention* label = find_label(mentions, amount);
  if (label == nullptr) return;
  const bool unit_matches = std::ranges::any_of(amount.candidates, [&](const Candidate& candidate) {
    return candidate.unit_matches && label->names(candidate.slot);
  });
  std::erase_if(amount.candidates, [&](const Candidate& candidate) {
    return !label->names(candidate.slot) && (unit_matches || !candidate.unit_matches);
  });
}

// A number that counts what another slot names is no bound: "21 gears", where the gears are no numbers. In "under 800
// size L" and "under 100 pets allowed", the name begins another constraint.
void drop_counting_number(Mention& amount, const Mentions& mentions, const Tokens& tokens, const Domain& domain) {
  if (amount.has_unit || &amount == &mentions.back() || find_label(mentions, amount) != nullptr) return;
  const Mention* next = &amount + 1;
  const bool counts = !next->named.empty() && next->candidates.empty() && next->end == amount.end + 1 &&
                      get_word_after(tokens, amount.end).ends_with('s') && domain[next->named[0]].yes == no_value &&
                      !domain[next->named[0]].is_list;
  const bool is_waived = next != &mentions.back() && (next + 1)->cue == Cue::indifferent;
  if (counts && !is_waived) amount.candidates.clear();
}

// Unless `label` names a candidate slot of `value`, makes it name the first that it names weakly: "size 11", where only
// the shoe sizes have an 11. False if it names none either way.
bool bind_label(Mention& label, const Mention& value) {
  if (value.is_labelled_by(label)) return true;
  const auto match = std::ranges::find_first_of(value.candidates, label.weakly_named, {}, &Candidate::slot);
  if (match != value.candidates.end()) label.named = {match->slot};
  return match != value.candidates.end();
}

// A detail's name claims the words right before it: "2 GB graphics", "intel graphics". In "15 inch screen" it is
// only another name for the screen size.
void bind_to_detail(Mention& value, Mention& label, const Domain& domain) {
  const auto is_detail = [&](SlotId slot) { return slot > domain.name_slot(); };
  if (value.candidates.empty() || label.named.empty() || !std::ranges::all_of(label.named, is_detail)) return;
  if (!value.is_measure && !std::ranges::all_of(value.candidates, is_detail, &Candidate::slot)) return;
  if (bind_label(label, value)) return;
  value.candidates = {{label.named[0], {{label.named[0], Op::equal, numeric_literal}}}};
}

// Whether a word for a size is that of something else than a row: "medium priced", "my small flat".
bool describes_other(const Mention& size, SlotId slot, const Mentions& mentions, const Tokens& tokens,
                     const Domain& domain) {
  const std::string_view word = get_word_after(tokens, size.end);
  const std::string_view lead = get_word_before(tokens, size.begin);
  // "5 m", "i m", "it s"
  if (const Token& first = tokens[size.begin]; first.text.size() == 1 && !lead.empty() && lead != "size") {
    return tokens[size.begin - 1].number() || first.is_attached ||
           contains_phrase(get_list<"words_before_non_size_letter">(), lead);
  }
  if (word.empty() || is_stop_word(word) || lead == "size" || tokens[size.end - 1].text.size() <= 3) return false;
  if (word == "budget" || word == "priced") return true;
  const Mention* next = &size + 1;
  if (&size == &mentions.back() || next->begin > size.end) return contains_phrase("my, our", lead);
  // In "medium colour red", the name begins another constraint.
  if (next != &mentions.back() && count_gap(*next, next[1]) == 0 && !next[1].candidates.empty()) return false;
  return !next->named.empty() && !next->names(slot) && next->cue != Cue::type && next->candidates.empty() &&
         domain[next->named[0]].yes == no_value;
}

void score_candidates(Mention& mention, const Mentions& mentions, const Tokens& tokens, const Domain& domain,
                      const Act& system) {
  const bool alone =
      mention.end - mention.begin == std::ssize(tokens) && (mention.cue == Cue::none || mention.cue == Cue::type);
  std::vector<Candidate> kept;
  for (Candidate& candidate : mention.candidates) {
    const int distance = compute_slot_distance(mentions, mention, candidate.slot);
    const bool said = system.find(candidate.banded.empty() ? candidate.slot : candidate.banded[0].slot) != nullptr;
    const bool asked = said && system.type != ActType::inform;
    const auto follows = [&](const Mention& other) {
      return other.begin == mention.end && other.clause == mention.clause && other.names(candidate.slot);
    };
    const bool is_supported = [&] {
      switch (candidate.requirement) {
        case Requirement::context: return alone || distance <= 3 || asked;
        case Requirement::neighbour: return alone || distance == 0 || (mention.ends_clause && (distance == 1 || asked));
        case Requirement::name: return distance <= 1;
        case Requirement::no_noun: return !describes_other(mention, candidate.slot, mentions, tokens, domain);
        case Requirement::next_name: return std::ranges::any_of(mentions, follows);
        default: return true;
      }
    }();
    if (!is_supported || only_names_slot(mentions, mention, candidate.slot)) continue;
    candidate.score += (distance == no_distance ? 0 : std::max(1, 6 - distance)) + (asked ? 3 : 0);
    candidate.is_inferred &= distance > 3 && !asked;
    mention.has_named_slot |= distance <= 1;
    kept.push_back(std::move(candidate));
  }
  mention.candidates = std::move(kept);
}

void keep_best(std::vector<Candidate>& candidates) {
  if (candidates.size() < 2) return;
  const double best = std::ranges::max_element(candidates, {}, &Candidate::score)->score;
  std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.score < best - tie_margin; });
}

}  // namespace

void disambiguate_slots(Mentions& mentions, const Tokens& tokens, const Domain& domain, const Act& system) {
  for (std::size_t index = 1; index < mentions.size(); ++index) {
    Mention& left = mentions[index - 1];
    Mention& right = mentions[index];
    if (count_gap(left, right) > 0 || left.clause != right.clause) continue;
    bind_to_detail(left, right, domain);
    if (!left.named.empty() && left.candidates.empty()) bind_label(left, right);
  }
  for (Mention& mention : mentions) {
    if (!mention.is_amount) continue;
    filter_by_label(mention, mentions);
    drop_counting_number(mention, mentions, tokens, domain);
  }
  for (Mention& mention : mentions) score_candidates(mention, mentions, tokens, domain, system);
  for (Mention& mention : mentions) keep_best(mention.candidates);
  for (Mention& mention : mentions) {
    if (mention.candidates.empty()) continue;
    // In "cambridge to ely", the destination is taken.
    for (Candidate& candidate : mention.candidates) {
      const auto has_same_slot = [&](const Candidate& option) { return option.slot == candidate.slot; };
      candidate.score -= std::ranges::count_if(mentions, [&](const Mention& other) {
        return &other != &mention && !other.candidates.empty() && std::ranges::all_of(other.candidates, has_same_slot);
      });
    }
    keep_best(mention.candidates);
    if (mention.candidates[0].is_inferred) mention.confidence = inferred_confidence;
    mention.literal_cue = std::exchange(mention.cue, Cue::none);
    mention.named.clear();
  }
}

}  // namespace gpdial::language
