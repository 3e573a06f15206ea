// A token range of an utterance, with its possible interpretations, and the token patterns around it.
#pragma once

#include <vector>

#include "language/english.hpp"
#include "language/parse_annotations.hpp"
#include "language/words.hpp"

namespace gpdial::language {

// The context that a candidate needs in order to count.
enum class Requirement : std::uint8_t {
  nothing,
  context,    // The slot must be named nearby, or have been asked for: "2".
  neighbour,  // The same, and more closely, for a word that is common in other senses: "good".
  name,       // The slot must be named right beside it: "more memory".
  no_noun,    // It must describe no other noun: "small", but not "small budget".
  next_name,  // Its name must come next: "most memory".
};

// A possible interpretation of a mention as constraints on one slot.
struct Candidate {
  SlotId slot = no_slot;
  SlotValues items;
  double score = 0;  // Higher is more likely among the mention's candidates.
  Requirement requirement = Requirement::nothing;
  bool unit_matches = false;      // It is an amount, in a unit of the slot's.
  bool rejects = false;           // The items may not rule out the offered row, though the user wants another.
  std::vector<SlotValue> banded;  // A bound on a detail, as constraints on the search slot that bands it.
  Ranking ranking;              // For a superlative. The items then give the end of the scale, for "not the cheapest".
  ValueId far_band = no_value;  // The band at the other end from where the ranking begins.
  bool is_bound = false;        // It is a bound, even if the items name values.
  bool is_inferred = false;     // Only a part of the value was said, or only its size points an amount to the slot.
};

struct Mention {
  int begin = 0;  // In tokens.
  int end = 0;
  int clause = 0;
  int sentence = 0;
  bool ends_clause = false;
  bool before_stock_question = false;  // "Brands do you have"
  bool before_of = false;              // "16 GB of"
  bool is_amount = false;
  bool is_measure = false;  // An amount with a unit that is no currency, or a word such as "bigger".
  bool has_unit = false;
  bool is_unambiguous = false;    // The context determines the sense of the amount.
  std::pair<int, int> complaint;  // The later tokens that gave it its bound: "is too heavy".
  bool inflected = false;         // It matches only as another form of a phrase.
  bool absent = false;            // "Chicken free"
  bool is_noun = false;           // It is the head noun of its `containing_values`: "backpack".
  bool is_negation_only = false;  // It is too vague to count unless negated.
  std::string_view currency;      // The catalogue's, if the amount is in another.

  bool has_named_slot = false;  // A word beside it names its slot.
  double confidence = 1;        // The probability that it is meant as one of its candidates.

  Cue cue = Cue::none;
  Cue literal_cue = Cue::none;          // The cue that it had before it was taken for a value.
  SmallVector<SlotId, 2> named;         // The slots that it may be a name for.
  SmallVector<SlotId, 2> weakly_named;  // Those that it names with a lower priority.
  SmallVector<SlotId, 2> hinted;        // The slots whose values it may lead up to.
  std::vector<Candidate> candidates;
  std::vector<SlotValue> containing_values;  // Values that contain its words: "Chicken & Rice" for "chicken".

  bool has_meaning() const {
    return cue != Cue::none || !candidates.empty() || !named.empty() || !hinted.empty() || !currency.empty();
  }
  std::span<const Token> get_tokens(std::span<const Token> all) const { return all.subspan(begin, end - begin); }
  bool names(SlotId slot) const { return std::ranges::contains(named, slot); }
  // Whether `label` names the slot of one of the candidates.
  bool is_labelled_by(const Mention& label) const {
    return std::ranges::any_of(candidates, [&](const Candidate& candidate) { return label.names(candidate.slot); });
  }
};

using Mentions = std::vector<Mention>;

// The number of tokens between two mentions.
inline int count_gap(const Mention& a, const Mention& b) { return std::max(a.begin - b.end, b.begin - a.end); }

// Whether a token is the "too" of "too noisy", and not that of "not too noisy" or "the address too, please".
bool is_complaint_start(const Tokens& tokens, int index);

// Whether a value is named only as one that will not do: "too far north", "different from Trek".
bool is_rejected(const Tokens& tokens, const Mention& value);

// The end of the tokens after `value` that reject it ("red is not what I want", "white won't do"), or 0.
int find_rejection_end(const Tokens& tokens, const Mention& value);

// Whether a value opens a condition: "if thai won't do".
bool is_supposed(const Tokens& tokens, const Mention& value);

// Whether `negation` excludes no value: "I wouldn't object to thai", "one that won't struggle with games". `next` is
// the mention after it, or null.
bool is_vacuous_negation(const Tokens& tokens, const Mention& negation, const Mention* next);

// Whether a new request starts between `negated` and `value`: "forget thai I want greek".
bool ends_list(const Tokens& tokens, const Mention& negated, const Mention& value);

// Whether a mention undoes the negation after it: "doesn't hate", "won't eat anything but".
bool cancels_negation(const Tokens& tokens, const Mention& first, const Mention& second);

// Whether a "free" follows a value that ends here, and means without it. Only an ingredient needs no hyphen, since
// "london free wifi" is common.
bool has_free_suffix(const Tokens& tokens, int end, bool is_ingredient);

// Whether the words after a feature allow it beside its opposite: "non-electric is fine too".
bool is_tolerated(const Tokens& tokens, const Mention& feature);

// Whether a value is named only to say that it is no condition: "it doesn't have to be red".
bool is_waived(const Tokens& tokens, const Mention& value);

// "Forget about the spa"
bool is_forgotten(const Tokens& tokens, const Mention& value);

// Whether `feature` is in a question without a subject: "is there wifi", "are pets allowed?".
bool is_feature_question(const Tokens& tokens, const Mention& feature);

// Whether the words after a yes/no slot's name say no: "pets != yes", "pets are not allowed", "pet-free".
bool is_denied(const Tokens& tokens, const Mention& name);

// The token count of a superlative at `index` that introduces a limit ("the lowest rating I would accept"), or 0.
int count_limit_tokens(const Tokens& tokens, int index);
// The operator that such a limit gives the amount at `index` ("... is 3"), or Op::equal.
Op find_limit_operator(const Tokens& tokens, int index);

// The token range of a complaint after an amount: "14 kg is too heavy", "26 inch wheels aren't big enough".
struct Complaint {
  int begin = 0;
  int end = 0;
  const Comparative* comparative = nullptr;  // The requested direction. Null if there is no complaint.
};
Complaint find_complaint(const Tokens& tokens, int begin, int end, std::string_view type);

// Whether the words before a bare number make it a size of clothes or shoes: "in a 10", "I take a 42", "UK 9".
bool has_size_prefix(const Tokens& tokens, int begin, int end);

// Whether a superlative asks for nothing: "that's the best one", "the cheapest isn't always best".
bool is_remark(const Tokens& tokens, const Mention& superlative, std::string_view type);

}  // namespace gpdial::language
