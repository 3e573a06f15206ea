// The turn of every interface: N-best list → State → SummaryState → (a policy's SummaryAction) → system acts.
#pragma once

#include <memory>

#include "dialogue/manager_options.hpp"
#include "dialogue/task.hpp"

namespace gpdial::dialogue {

// Whether restart() comes with further acts in hypotheses whose scores sum to over 0.5. The state is then reset before
// those acts are tracked.
bool is_new_search(const NBestList& nbest);

// Const, and shared between threads. A conversation's data is in its State. make_manager builds one from a config.
class Manager {
 public:
  Manager(std::shared_ptr<const Domain> domain, ManagerOptions options, std::shared_ptr<const Task> task)
      : domain_(std::move(domain)), options_(std::move(options)), task_(std::move(task)) {}

  const Domain& domain() const { return *domain_; }
  const std::shared_ptr<const Domain>& shared_domain() const { return domain_; }
  const ManagerOptions& options() const { return options_; }
  const Task& task() const { return *task_; }

  // Updates `state` with the user's turn, and overwrites `summary`.
  void process_user_turn(State& state, const NBestList& nbest, SummaryState& summary) const;
  // The same without the summary.
  void update_belief(State& state, const NBestList& nbest) const;
  // Takes the system's turn, and returns state.system_acts.
  const Acts& apply_action(State& state, const SummaryState& summary, SummaryAction action) const;

 private:
  std::shared_ptr<const Domain> domain_;
  ManagerOptions options_;
  std::shared_ptr<const Task> task_;
};

}  // namespace gpdial::dialogue
