// The data of reinforcement learning. A state and its legal actions are described by features alone.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "gp/inputs.hpp"
#include "gp/linalg.hpp"
#include "support/binary.hpp"

namespace gpdial::rl {

// The columns of a kernel's input point: `state_width` state features, then the features of one action.
struct InputLayout {
  gp::Inputs inputs;
  int state_width = 0;
};

using QueryBuffer = boost::container::small_vector<double, 1024>;
using ActionValues = boost::container::small_vector<double, 64>;  // One number for each legal action.

// One choice among `action_count` legal actions, which are identified by their index. A view: it owns no features.
struct Decision {
  std::span<const float> state_features;
  std::span<const float> action_features;  // `action_count` rows of equal width, one after another.
  int action_count = 1;
  std::optional<int> baseline_index;  // The baseline policy's choice, if there is one and it is legal.

  int get_action_width() const { return static_cast<int>(action_features.size()) / action_count; }
  // The input points of all legal actions. The result points into `buffer`.
  gp::Queries build_queries(QueryBuffer& buffer) const;
  void write_point(int action_index, double* point) const;
};

// The steps from an initial to a terminal state: for each, a Decision, the action taken and the reward.
struct Episode {
  int state_width = 0;
  int action_width = 0;
  std::vector<float> features;        // For each step, the state features and then the action features.
  std::vector<int> action_ends;       // For each step, the total number of legal actions up to and including it.
  std::vector<int> baseline_indices;  // -1 where a Decision has none.
  std::vector<int> action_indices;
  std::vector<double> rewards;

  int step_count() const { return static_cast<int>(rewards.size()); }
  Decision get_decision(int step) const;
  // Writes the input point of the action taken at each step, one after another.
  void write_taken_points(double* points) const;
  void add_step(const Decision& decision, int action_index, double reward);
  // Keeps the allocated memory.
  void clear();

  void save(Writer& out) const;
  static Episode load(Reader& in, const InputLayout& layout);
};

using Episodes = std::span<const std::shared_ptr<const Episode>>;

int count_steps(Episodes episodes);
// The input point of the action taken at each step, one per column.
gp::Matrix collect_taken_points(const InputLayout& layout, Episodes episodes);

}  // namespace gpdial::rl
