#include "training/calibration.hpp"

#include "gp/linalg.hpp"
#include "support/parallel.hpp"
#include "training/rollout.hpp"

namespace gpdial::training {
namespace {

constexpr int trial_dialogues = 300;
constexpr int rate_steps = 12;

struct Moments {
  Eigen::ArrayXd mean;
  Eigen::ArrayXd variance;
};

Moments compute_moments(std::span<const rl::Episode> episodes, int width) {
  Moments sums{Eigen::ArrayXd::Zero(width), Eigen::ArrayXd::Zero(width)};
  double count = 0;
  for (const rl::Episode& episode : episodes) {
    for (int turn = 0; turn < episode.step_count(); ++turn, ++count) {
      const auto features = Eigen::ArrayXf::Map(episode.get_decision(turn).state_features.data(), width).cast<double>();
      sums.mean += features;
      sums.variance += features.square();
    }
  }
  return {sums.mean / count, sums.variance / count - (sums.mean / count).square()};
}

void apply_noise(const MatchedNoise& noise, simulator::UserPopulationOptions& options) {
  const Yaml change = parse_yaml(noise.text(), "the matched noise");
  Settings::read(change, [&](Settings& settings) { options.noise.read(settings); });
  for (simulator::UserPopulationOptions& group : options.groups) apply_noise(noise, group);
}

}  // namespace

MatchedNoise match_noise(const Config& config, const policies::GpPolicy& policy, std::span<const rl::Episode> episodes,
                         int threads) {
  std::vector<MatchedNoise> trials = {{0, "A"}};
  for (int step = 1; step <= rate_steps; ++step) {
    for (const char* set : {"A", "B", "single"}) trials.push_back({step / 20.0, set});
  }
  const policies::Encoder& encoder = policy.encoder();
  const dialogue::Manager manager = config.manager();
  const Moments logged = compute_moments(episodes, encoder.layout().state_width);
  std::vector<double> distances(trials.size());
  parallel_for(static_cast<int>(trials.size()), threads, [&](int trial) {
    simulator::UserPopulationOptions options = config.training;
    apply_noise(trials[trial], options);
    const simulator::EnvironmentModel environment_model(config.domain, options, config.reward);
    Rollout rollout(manager, environment_model);
    std::vector<rl::Episode> simulated(trial_dialogues);
    for (int index = 0; index < trial_dialogues; ++index)
      simulated[index] = record_episode(rollout, make_value_function_stream(config.seed).fork(index), policy, encoder);
    const Moments moments = compute_moments(simulated, encoder.layout().state_width);
    distances[trial] = ((moments.mean - logged.mean).square() / (moments.variance + logged.variance + 1e-6)).sum();
  });
  return trials[std::ranges::min_element(distances) - distances.begin()];
}

}  // namespace gpdial::training
