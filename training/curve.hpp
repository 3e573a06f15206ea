// A learning curve: the policy's score at points along a run, each with the same test users.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "training/evaluation.hpp"

namespace gpdial::training {

struct Curve {
  struct Point {
    int dialogues;
    Score score;
  };
  std::vector<Point> points;
  // The first point is then the policy that the run began with, and the plot's axis of dialogues is linear.
  bool resumed = false;

  // Whether a point is due after `done` of a run's `total` dialogues: after 10, 20, 50, 100 and so on, or in a resumed
  // run after each tenth. It is false at `total`, where the final score is the point.
  bool is_checkpoint(int done, int total) const {
    if (done >= total) return false;
    if (resumed) return std::int64_t{10} * done / total > std::int64_t{10} * (done - 1) / total;
    if (done < 10) return false;
    while (done % 10 == 0) done /= 10;
    return done == 1 || done == 2 || done == 5;
  }

  std::string to_csv() const {
    std::string csv = "dialogues,success,success_low,success_high,reward,reward_low,reward_high,turns\n";
    for (const auto& [dialogues, score] : points) {
      const Range success = score.success.wilson_interval();
      const Range reward = score.reward.interval();
      csv += fmt::format("{},{:.4f},{:.4f},{:.4f},{:.4f},{:.4f},{:.4f},{:.4f}\n", dialogues, score.success.mean(),
                         success.low, success.high, score.reward.mean(), reward.low, reward.high, score.turns.mean());
    }
    return csv;
  }
};

}  // namespace gpdial::training
