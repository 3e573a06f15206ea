#pragma once

#include <array>
#include <vector>

#include "support/parallel.hpp"
#include "training/rollout.hpp"

namespace gpdial::training {

// The mean of a sample, with its uncertainty.
struct RunningStatistics {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) { *this += {1, value, value * value}; }
  RunningStatistics& operator+=(const RunningStatistics& other) {
    return *this = {count + other.count, sum + other.sum, squares + other.squares};
  }
  double mean() const { return count == 0 ? 0 : sum / count; }
  double standard_error() const;
  // 95% intervals: the normal one for a mean, and Wilson's for a proportion, which is valid near 0 and 1.
  Range interval() const;
  Range wilson_interval() const;
  // Student's, for the mean of a few values. With only one, both ends are NaN.
  Range student_t_interval() const;
};

struct Score {
  RunningStatistics success;
  RunningStatistics reward;
  RunningStatistics turns;
  std::array<int, std::size(simulator::termination_reason_names)> endings{};

  void add(const Rollout& rollout);
  Score& operator+=(const Score& other);
};

// Sums compute(first, end) over chunks of `size` indices in order, so that the result does not depend on `threads`.
template <class Compute>
auto sum_chunks(int count, int size, int threads, const Compute& compute) {
  decltype(compute(0, 0)) total;
  std::vector<decltype(total)> chunks((count + size - 1) / size);
  parallel_for_chunks(count, size, threads, [&](int first, int end) { chunks[first / size] = compute(first, end); });
  for (const auto& chunk : chunks) total += chunk;
  return total;
}

// Runs dialogues 0 … count − 1 of the stream. The result is the same at any thread count.
Score evaluate(const dialogue::Manager& manager, const policies::Policy& policy,
               const simulator::EnvironmentModel& environment_model, int count, const Random& stream, int threads);

}  // namespace gpdial::training
