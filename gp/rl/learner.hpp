// GP-SARSA (Engel, Mannor and Meir, 2005): a GP posterior over Q, learned from finished episodes of any policy.
#pragma once

#include <memory>
#include <optional>

#include "gp/rl/exploration.hpp"

namespace gpdial::rl {

// The arguments of Learner's constructor.
struct LearningProblem {
  InputLayout layout;
  gp::Kernel kernel;
  LearnerOptions options;
  double max_return;
  Random random;
  int threads;
};

// When a Learner updates its posterior: after each episode, or by refitting to the replay memory.
// Learner documents these functions.
class Schedule {
 public:
  virtual ~Schedule() = default;

  virtual bool learn(const Episode& episode) = 0;
  virtual int estimate_episodes_until_update() const { return 1; }
  virtual void begin_transfer() {}
  virtual Episodes episodes() const { return {}; }
  // The posterior to explore with, or null before the first fit.
  virtual const gp::Posterior* get_posterior() const = 0;
  virtual std::shared_ptr<const gp::Posterior> fit_final_posterior() const = 0;
  virtual void save(Writer& /*out*/) const {}
  virtual void resume(const gp::Posterior& final_posterior, Reader& in) = 0;
};

std::unique_ptr<Schedule> make_refit_schedule(LearningProblem problem);

// Writes the kernel, whose parameters may have been tuned, and then the posterior.
void save_posterior(Writer& out, const gp::Posterior& posterior);
// Reads that kernel. The posterior's constructor reads the rest.
gp::Structure load_structure(Reader& in, const gp::Inputs& inputs);

// The exploring policy of one episode.
struct BehaviourPolicy {
  std::optional<ThompsonSampler> sampler;  // Without one, actions are uniformly random.
  bool is_guided = false;                  // Whether most actions are the baseline's.

  int choose_action(const Decision& decision, Random& random) const;
};

class Learner {
 public:
  // `kernel` was parsed against `layout.inputs`. `max_return` is an upper bound on the return from any state.
  Learner(InputLayout layout, gp::Kernel kernel, const LearnerOptions& options, double max_return, Random random,
          int threads = 1);

  // `episode_index` counts from the start of learning. The result is valid, on any thread, until `learn` returns true.
  BehaviourPolicy make_behaviour_policy(int episode_index, Random& random) const;
  // Returns whether the posterior that behaviour policies sample from has changed.
  bool learn(const Episode& episode) {
    ++episode_count_;
    return schedule_->learn(episode);
  }
  int estimate_episodes_until_update() const { return schedule_->estimate_episodes_until_update(); }
  // Makes the current posterior the prior for episodes of a different task.
  void begin_transfer() { schedule_->begin_transfer(); }
  // The posterior given all episodes so far. It does not affect further learning.
  std::shared_ptr<const gp::Posterior> fit_final_posterior() const { return schedule_->fit_final_posterior(); }

  // Writes the state that `resume` needs besides the final posterior and the episode count.
  void save_checkpoint(Writer& out) const { schedule_->save(out); }
  // Continues bit for bit from a learner with the same layout, kernel and schedule method.
  void resume(const gp::Posterior& final_posterior, int episode_count, Reader& checkpoint) {
    schedule_->resume(final_posterior, checkpoint);
    episode_count_ = episode_count;
  }

  // The replay memory. It is empty under the incremental schedule.
  Episodes episodes() const { return schedule_->episodes(); }
  int episode_count() const { return episode_count_; }

 private:
  LearnerOptions::Exploration exploration_;
  std::unique_ptr<Schedule> schedule_;
  int episode_count_ = 0;
};

// GPTD (Engel, Mannor and Meir, 2005): a posterior over V, a policy's expected return from a state. As for Q, the
// temporal-difference model of finished episodes is equivalent to regression on their returns.
// Fits undiscounted returns. The episodes have no action features. `noise` is a standard deviation.
std::shared_ptr<const gp::Posterior> fit_gptd(gp::Structure structure, std::span<const Episode> episodes, double noise,
                                              int dictionary_size, Random random, int threads = 1);

}  // namespace gpdial::rl
