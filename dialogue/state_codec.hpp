// Serialises a State to a few hundred bytes.
#pragma once

#include "dialogue/state.hpp"
#include "support/binary.hpp"

namespace gpdial::dialogue {

// Version 1 has exactly one system act, and no ranking.
inline constexpr std::uint8_t state_version = 2;

void write_state(Writer& out, const State& state);
// Checks each field's range, but not the ids: nothing may use the state before `is_valid_state` has passed it.
void read_state(Reader& in, const Ontology& ontology, State& state, int version = state_version);
// Whether every id is valid in `domain` and the state's invariants hold.
bool is_valid_state(const Domain& domain, const State& state);

// Equal for two domains in which every id means the same.
std::uint64_t compute_fingerprint(const Domain& domain);

}  // namespace gpdial::dialogue
