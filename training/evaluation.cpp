#include "training/evaluation.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace gpdial::training {

constexpr double z95 = 1.959964;

double RunningStatistics::standard_error() const {
  return count < 2 ? 0 : std::sqrt(std::max(0.0, squares - sum * mean()) / (count - 1) / count);
}

Range RunningStatistics::interval() const { return {mean() - z95 * standard_error(), mean() + z95 * standard_error()}; }

Range RunningStatistics::student_t_interval() const {
  const double half_width =
      count < 2 ? std::nan("") : quantile(boost::math::students_t(count - 1), 0.975) * standard_error();
  return {mean() - half_width, mean() + half_width};
}

Range RunningStatistics::wilson_interval() const {
  const double weight = count + z95 * z95;
  const double centre = (sum + z95 * z95 / 2) / weight;
  const double half_width = z95 * std::sqrt(sum * (1 - mean()) + z95 * z95 / 4) / weight;
  return {std::max(0.0, centre - half_width), std::min(1.0, centre + half_width)};
}

void Score::add(const Rollout& rollout) {
  const simulator::TerminationReason ending = rollout.environment().get_termination_reason();
  success.add(ending == simulator::TerminationReason::success ? 1 : 0);
  reward.add(rollout.reward());
  turns.add(rollout.environment().turns());
  ++endings[static_cast<int>(ending)];
}

Score& Score::operator+=(const Score& other) {
  success += other.success;
  reward += other.reward;
  turns += other.turns;
  for (std::size_t i = 0; i < endings.size(); ++i) endings[i] += other.endings[i];
  return *this;
}

Score evaluate(const dialogue::Manager& manager, const policies::Policy& policy,
               const simulator::EnvironmentModel& environment_model, int count, const Random& stream, int threads) {
  if (count < 1) fail("there must be at least one dialogue to test on, not {}", count);
  return sum_chunks(count, std::max(100, count / 1000), threads, [&](int first, int end) {
    Rollout rollout(manager, environment_model);
    Score score;
    for (int index = first; index < end; ++index) {
      rollout.play(policy, stream.fork(index));
      score.add(rollout);
    }
    return score;
  });
}

}  // namespace gpdial::training
