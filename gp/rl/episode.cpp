#include "gp/rl/episode.hpp"

#include <algorithm>
#include <cmath>

namespace gpdial::rl {

gp::Queries Decision::build_queries(QueryBuffer& buffer) const {
  buffer.resize(state_features.size() + action_features.size(), boost::container::default_init);
  double* rows = std::ranges::copy(state_features, buffer.data()).out;
  const auto size = std::ssize(action_features);
  Eigen::ArrayXd::Map(rows, size) = Eigen::ArrayXf::Map(action_features.data(), size).cast<double>();
  return {{buffer.data(), rows}, rows, get_action_width(), action_count};
}

void Decision::write_point(int action_index, double* point) const {
  const std::size_t width = get_action_width();
  std::ranges::copy(action_features.subspan(action_index * width, width), std::ranges::copy(state_features, point).out);
}

Decision Episode::get_decision(int step) const {
  const int first = step == 0 ? 0 : action_ends[step - 1];
  const int count = action_ends[step] - first;
  const auto rest =
      std::span(features).subspan(std::ptrdiff_t{step} * state_width + std::ptrdiff_t{first} * action_width);
  return {rest.first(state_width), rest.subspan(state_width, std::ptrdiff_t{count} * action_width), count,
          baseline_indices[step] < 0 ? std::nullopt : std::optional(baseline_indices[step])};
}

void Episode::write_taken_points(double* points) const {
  for (int step = 0; step < step_count(); ++step, points += state_width + action_width)
    get_decision(step).write_point(action_indices[step], points);
}

void Episode::add_step(const Decision& decision, int action_index, double reward) {
  state_width = static_cast<int>(decision.state_features.size());
  action_width = decision.get_action_width();
  features.append_range(decision.state_features);
  features.append_range(decision.action_features);
  action_ends.push_back((action_ends.empty() ? 0 : action_ends.back()) + decision.action_count);
  baseline_indices.push_back(decision.baseline_index.value_or(-1));
  action_indices.push_back(action_index);
  rewards.push_back(reward);
}

void Episode::clear() {
  features.clear();
  action_ends.clear();
  baseline_indices.clear();
  action_indices.clear();
  rewards.clear();
}

void Episode::save(Writer& out) const {
  out.list(features);
  out.list(action_ends);
  out.list(baseline_indices);
  out.list(action_indices);
  out.list(rewards);
}

Episode Episode::load(Reader& in, const InputLayout& layout) {
  Episode episode{layout.state_width, layout.inputs.size() - layout.state_width,
                  in.list<float>(),   in.list<int>(),
                  in.list<int>(),     in.list<int>(),
                  in.list<double>()};
  const std::size_t steps = episode.rewards.size();
  in.require(steps > 0 && episode.action_ends.size() == steps && episode.baseline_indices.size() == steps &&
             episode.action_indices.size() == steps);
  std::ptrdiff_t first = 0;
  for (std::size_t step = 0; step < steps; first = episode.action_ends[step++]) {
    const std::ptrdiff_t count = episode.action_ends[step] - first;
    in.require(episode.action_indices[step] >= 0 &&
               std::max(episode.action_indices[step], episode.baseline_indices[step]) < count &&
               std::isfinite(episode.rewards[step]));
  }
  in.require(episode.features.size() == steps * episode.state_width + first * episode.action_width);
  in.require(std::ranges::all_of(episode.features, [](float value) { return std::isfinite(value); }));
  return episode;
}

int count_steps(Episodes episodes) {
  int count = 0;
  for (const auto& episode : episodes) count += episode->step_count();
  return count;
}

gp::Matrix collect_taken_points(const InputLayout& layout, Episodes episodes) {
  gp::Matrix points(layout.inputs.size(), count_steps(episodes));
  for (Eigen::Index column = 0; const auto& episode : episodes) {
    episode->write_taken_points(points.data() + column * points.rows());
    column += episode->step_count();
  }
  return points;
}

}  // namespace gpdial::rl
