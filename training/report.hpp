#pragma once

#include <string>

#include "training/config.hpp"
#include "training/curve.hpp"
#include "training/trainer.hpp"

namespace gpdial::training {

// One self-contained HTML page about a trained policy, whose test score is the curve's last point.
std::string write_report(const Config& config, const policies::Policy& policy, const Curve& curve, int threads);

// Root mean square errors.
struct TransitionErrors {
  std::string_view predictor;
  double features;  // Of the next state, over the turns that have one.
  double reward;
  double end;
};

// The errors, on new dialogues, of the trainer's model, of a linear model per action type fitted to the same turns, and
// of a baseline that predicts an unchanged state and the per-turn reward.
std::vector<TransitionErrors> check_model(const Trainer& trainer, const policies::Policy& policy, int dialogues);

}  // namespace gpdial::training
