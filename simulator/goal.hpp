// A simulated user's goal, its sampling, and its success test.
#pragma once

#include "catalogue/domain.hpp"
#include "dialogue/act.hpp"
#include "support/random.hpp"
#include "support/settings.hpp"

namespace gpdial::simulator {

using catalogue::Domain;
using catalogue::Ontology;
using catalogue::SlotId;
using catalogue::SlotValue;
using catalogue::ValueId;
using dialogue::Act;

struct GoalRequest {
  SlotId slot;
  bool answered = false;
};

struct Goal {
  catalogue::SmallVector<SlotValue, 8> constraints;  // On search slots, one each.
  catalogue::SmallVector<GoalRequest, 8> requests;   // Besides the name.
  ValueId entity = catalogue::no_value;              // The offered entity that the user holds.
  ValueId pinned = catalogue::no_value;              // An accepted entity, which later offers must equal.
  ValueId banned = catalogue::no_value;              // A refused entity.

  const SlotValue* find_constraint(SlotId slot) const;
  void constrain(SlotId slot, ValueId value);
  GoalRequest* find_request(SlotId slot);
  // Adds the request if it is new.
  void set_request(SlotId slot, bool answered);
  void clear_answers();

  bool all_answered() const;
  // Whether `entity` agrees with `pinned` and `banned`, and has a row that satisfies every constraint.
  bool has_matching_entity(const Domain& domain) const;
};

struct GoalOptions {
  enum class Source {
    rows,    // The values of a real row.
    values,  // Any listed values, redrawn until the right number of rows match, as in the benchmark.
  };

  Source from = Source::rows;
  Range constraints{3, 3};
  double peak = 0;         // The fraction of goals with the middle constraint count. The rest are uniform.
  double unmatched = 0.1;  // From rows: the fraction of goals with one value changed so that no row matches.
  Range matches{2, 3};     // From values.
  Range questions{0, 2};
  std::vector<std::string> slots;  // The search slots that may be constrained. If empty, all.

  void read(Settings& settings);
};

class GoalGenerator {
 public:
  // Throws if no goal can be drawn.
  GoalGenerator(const Domain& domain, GoalOptions options);
  Goal draw(Random& random) const;

 private:
  bool try_sample_values(Goal& goal, int count, Random& random) const;
  bool try_sample_row(Goal& goal, int count, Random& random) const;
  bool try_make_unsatisfiable(Goal& goal, Random& random) const;
  int count_matches(const Goal& goal) const;

  const Domain& domain_;
  GoalOptions options_;
  catalogue::SmallVector<SlotId, 16> slots_;
  std::vector<std::vector<std::uint8_t>> possible_;  // For each: whether dontcare, and each value, leaves enough rows.
};

// Samples an integer in `range`, inclusive.
inline int sample_integer(Range range, Random& random) {
  return static_cast<int>(range.low) + random.sample_index(static_cast<std::size_t>(range.high - range.low) + 1);
}

// Samples one of a slot's ontology values, or dontcare.
inline ValueId sample_value(const catalogue::Slot& slot, Random& random) {
  return static_cast<ValueId>(random.sample_index(slot.ontology_value_count + 1) - 1);
}

}  // namespace gpdial::simulator
