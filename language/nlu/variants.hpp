// Rows that are one product in several colours, sizes and the like.
#pragma once

#include "dialogue/state.hpp"
#include "language/nlu/entity_resolver.hpp"
#include "language/nlu/passes.hpp"
#include "language/words.hpp"

namespace gpdial::language {

// Whether the words are like "does it come in", "do you have them in" or "is that available in".
bool asks_for_variant(const Tokens& tokens);

// Adds the offered entity's name to a question, since a row that was requested by name may violate earlier constraints.
void add_subject_name(const Domain& domain, const State& state, Acts& acts);

// "In red" after a request by name, or "does it come in red?" after any offer, requests that product in red. If such a
// row exists, makes the act a request for it and returns true. Variants have the same name except for the words of
// their search values.
bool add_variant_name(const Domain& domain, const State& state, const Tokens& tokens, Acts& acts);

// Sets `annotations.variants` if the named or offered row shares its name with others. Removes from `nbest` a question
// that the summary answers in full.
void summarise_variants(const Utterance& utterance, const Domain& domain, Vocabularies vocabularies,
                        const EntityResolver& entity_resolver, const State& state, NBestList& nbest,
                        ParseAnnotations& annotations);

}  // namespace gpdial::language
