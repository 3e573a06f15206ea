#include "training/report.hpp"

#include "gp/rl/planning.hpp"
#include "training/rollout.hpp"

namespace gpdial::training {
namespace {

using namespace rl;

TransitionErrors compute_errors(std::string_view name, const Transitions& prediction, const Transitions& truth) {
  const gp::Vector continues = 1 - truth.ends.array();
  const double features =
      (prediction.next - truth.next).colwise().squaredNorm().dot(continues) / std::max(1.0, continues.sum());
  return {name, std::sqrt(features / static_cast<double>(truth.next.rows())),
          std::sqrt((prediction.rewards - truth.rewards).array().square().mean()),
          std::sqrt((prediction.ends - truth.ends).array().square().mean())};
}

}  // namespace

std::vector<TransitionErrors> check_model(const Trainer& trainer, const policies::Policy& policy, int dialogues) {
  const Config& config = trainer.config();
  const policies::Encoder& encoder = trainer.encoder();
  const InputLayout& layout = encoder.layout();
  const simulator::EnvironmentModel environment_model = config.make_training_environment();
  Rollout rollout(trainer.manager(), environment_model);
  std::vector<std::shared_ptr<const Episode>> test_episodes(dialogues);
  for (int index = 0; index < dialogues; ++index)
    test_episodes[index] =
        std::make_shared<Episode>(record_episode(rollout, make_test_stream(config.seed).fork(index), policy, encoder));
  const gp::Matrix points = collect_taken_points(layout, test_episodes);
  const Transitions truth = Transitions::from_episodes(layout, test_episodes);

  const LearnerOptions::Model& options = config.bot.learner.model;
  LearnerOptions::Model linear = options;
  const bool reads_type = std::ranges::contains(encoder.inputs().groups, "action.type", &gp::InputGroup::name);
  linear.kernel =
      parse_yaml(reads_type ? "product: [{delta: {over: action.type}}, {sum: [constant, {linear: {variance: 0.1}}]}]"
                            : "sum: [constant, linear]",
                 "the linear model");
  const auto predict = [&](const LearnerOptions::Model& model_options) {
    return TransitionModel(layout, model_options, trainer.learner().episodes(), make_learner_stream(config.seed))
        .predict(points);
  };
  const Transitions unchanged{gp::Vector::Constant(points.cols(), config.reward.turn), gp::Vector::Zero(points.cols()),
                              points.topRows(layout.state_width)};
  return {compute_errors("model", predict(options), truth), compute_errors("linear", predict(linear), truth),
          compute_errors("nothing_changes", unchanged, truth)};
}

}  // namespace gpdial::training
