// Migrates a dialogue state across a catalogue update, after which the same values and rows have other ids.
#pragma once

#include <mutex>
#include <optional>

#include "dialogue/state.hpp"
#include "support/binary.hpp"

namespace gpdial::dialogue {

// Keys for values that are stable across a catalogue update.
// The key of a number or a range is its bounds, and of another value its text. That of a row is its name or, if this is
// repeated or blank, its cells except stock and numeric search slots. If several rows share a key in either catalogue,
// the numeric cells must be equal too.
class ValueKeys {
 public:
  explicit ValueKeys(const Domain& domain);

  void write(Writer& out, SlotId slot, ValueId value) const;
  // Looks up a key from another domain's `write`. Returns no_value if the value no longer exists, and numeric_literal
  // for an interval that is not an ontology value here.
  GoalValue read(Reader& in, SlotId slot) const;

 private:
  struct Entry {
    std::uint64_t key = 0;
    std::uint32_t cells = 0;  // For a row, a hash of all its cells but the stock.
    ValueId value = no_value;

    auto operator<=>(const Entry&) const = default;
  };
  struct Row {
    std::uint64_t key;
    std::uint32_t cells;
    bool unique;
  };

  void index_rows();
  std::span<const Entry> find_entries(SlotId slot, std::uint64_t key) const;

  const Domain& domain_;
  std::vector<std::vector<Entry>> entries_;  // For each tracked slot, in order.
  std::vector<Row> rows_;                    // For each value of the name slot.
};

// Equal for two domains that differ only in their rows and values.
std::uint64_t compute_schema_hash(const Ontology& ontology);

// Const, and shared between threads. It indexes the domain when it is first used.
class StateMigrator {
 public:
  explicit StateMigrator(const Domain& domain) : domain_(domain) {}

  // Writes a stable key for each id in `state`.
  void write(Writer& out, const State& state) const;
  // Replaces the ids of an unvalidated `state`, from a domain with the same schema hash, by looking up the keys that
  // `write` wrote. Drops values that no longer exist, and throws if the result is invalid.
  OfferInvalidation remap_ids(Reader& in, State& state) const;

 private:
  const ValueKeys& get_keys() const;

  const Domain& domain_;
  mutable std::once_flag indexed_;
  mutable std::optional<ValueKeys> keys_;
};

}  // namespace gpdial::dialogue
