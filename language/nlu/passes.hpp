// The passes over the mentions of an utterance, which end in an N-best list. Each has its own source file.
#pragma once

#include "dialogue/state.hpp"
#include "language/nlu/mention.hpp"
#include "language/parse_annotations.hpp"
#include "language/slot_vocabulary.hpp"

namespace gpdial::language {

// Replaces each context-dependent cue by its sense, marks the start of each yes/no question about a row with
// Cue::query, and turns a reference to an earlier offer ("the first one") into a mention of its name.
void resolve_cues(Mentions& mentions, const Tokens& tokens, const Domain& domain, const State& state);

// Whether `acts` ask for another kind of item after a finished search: "now I need a blender", but not "a blender
// instead".
bool begins_new_search(const Mentions& mentions, const Tokens& tokens, const Acts& acts, const Domain& domain,
                       Vocabularies vocabularies, const State& state);

// Leaves each mention only its likeliest candidates: none if it is no value here, and several if it stays ambiguous.
// A mention that keeps a candidate loses its other senses.
void disambiguate_slots(Mentions& mentions, const Tokens& tokens, const Domain& domain, const Act& system);

// Returns the runs of content words that bear on the request and that no mention explains. Lowers the `confidence` of
// each mention that may belong to such a run ("a gold member"), and clears one that does ("how much is shipping").
// The slots of `mentions` must be settled. `text` is the utterance as typed, for its capitals.
std::vector<ParseAnnotations::UnknownPhrase> assess_evidence(std::string_view text, const Tokens& tokens,
                                                             Mentions& mentions, const Domain& domain,
                                                             Vocabularies vocabularies, const State& state);

struct Utterance {
  const Tokens& tokens;
  const Mentions& mentions;
};

// The N-best list for an utterance whose slots are disambiguated. It has several hypotheses if a value fits several
// slots, the user gives a choice ("thai or greek") or a mention has low confidence. The scores sum to 1 if every
// mention has confidence 1. `annotations` receives those of the best hypothesis.
NBestList interpret(const Utterance& utterance, const Domain& domain, Vocabularies vocabularies, const State& state,
                    ParseAnnotations& annotations);

// What the user says of one slot.
struct Statement {
  SlotValues items;
  int mention;
  bool query = false;

  SlotId slot() const { return items[0].slot; }
  bool is_value() const { return items[0].op == Op::equal && items[0].value >= 0; }
  // That, or one number.
  bool is_single() const { return is_value() || (items[0].op == Op::equal && items[0].value == numeric_literal); }
};

struct SemanticFrame {
  std::vector<Statement> statements;
  SmallVector<SlotId, 4> asked;
  SmallVector<Cue, 16> cues;  // The mentions' cues, without those that are consumed.

  bool has(Cue cue) const { return std::ranges::contains(cues, cue); }
  bool has_statement(SlotId slot) const { return std::ranges::contains(statements, slot, &Statement::slot); }
};

// The search slot that the system has just asked about, or no_slot.
SlotId get_slot_in_question(const Domain& domain, const State& state);

// Whether the system has just said another value. Speech has no commas, so "no thai" is then a correction.
bool is_correcting(const Domain& domain, const Act& system, const SlotValue& constraint);

// Empty if `frame` has no content.
Acts build_acts(const SemanticFrame& frame, const Mentions& mentions, const Domain& domain, const State& state);

}  // namespace gpdial::language
