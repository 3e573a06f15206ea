// To add a tracker, define its factory in a file of its own, and declare and list it here.
#include "dialogue/trackers/tracker.hpp"

namespace gpdial::dialogue {

std::shared_ptr<const Tracker> make_bayes_tracker(const ManagerOptions& options);
std::shared_ptr<const Tracker> make_focus_tracker(const ManagerOptions& options);

const std::map<std::string, TrackerFactory>& get_tracker_factories() {
  static const std::map<std::string, TrackerFactory> factories = {
      {"bayes", make_bayes_tracker},
      {"focus", make_focus_tracker},
  };
  return factories;
}

}  // namespace gpdial::dialogue
