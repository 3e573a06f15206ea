#pragma once

#include <map>
#include <memory>

#include "dialogue/manager_options.hpp"
#include "dialogue/state.hpp"

namespace gpdial::dialogue {

class Tracker {
 public:
  virtual ~Tracker() = default;
  // Updates the belief of the frame in focus with the user's reply to state.last_act().
  virtual void update(const Domain& domain, State& state, const NBestList& nbest) const = 0;
};

using TrackerFactory = std::shared_ptr<const Tracker> (*)(const ManagerOptions& options);
// By the name that a config gives under `tracker.kind`.
const std::map<std::string, TrackerFactory>& get_tracker_factories();

}  // namespace gpdial::dialogue
