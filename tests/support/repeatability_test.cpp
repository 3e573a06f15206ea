// Random streams and parallel loops, on which equal results at any thread count rest.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>
#include <thread>

#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"
#include "support/stopwatch.hpp"
#include "tests/catch.hpp"

namespace gpdial {
namespace {

// Each outcome's frequency must lie within four standard errors of its probability.
void check_frequencies(const std::vector<double>& probabilities, const std::function<int()>& draw) {
  constexpr int draws = 20'000;
  std::vector<double> counts(probabilities.size());
  for (int i = 0; i < draws; ++i) ++counts.at(draw());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double p = probabilities[i];
    CHECK_THAT(counts[i] / draws, WithinAbs(p, 4 * std::sqrt(p * (1 - p) / draws)));
  }
}

// Times out after 10 s, so that a loop that is not parallel fails instead of hanging.
bool wait_until_count(const std::atomic<int>& counter, int value) {
  for (const Stopwatch watch; counter < value && watch.seconds() < 10;) std::this_thread::yield();
  return counter >= value;
}

TEST_CASE("a stream is SplitMix64") {
  Random random(0);
  CHECK(random() == 0xe220a8397b1dcdaf);
  CHECK(random() == 0x6e789e6aa1b965f4);
  CHECK(random() == 0x06c45d188009454f);
}

TEST_CASE("forks of nearby seeds and labels share no numbers with each other or their parents") {
  std::set<std::uint64_t> seen;
  for (int seed = 0; seed < 10; ++seed) {
    std::vector<Random> streams = {Random(seed)};
    for (int label = 0; label < 10; ++label) {
      streams.push_back(Random(seed).fork(label));
      streams.push_back(Random(seed).fork(label).fork(seed));
    }
    for (Random& stream : streams) {
      for (int i = 0; i < 20; ++i) seen.insert(stream());
    }
  }
  CHECK(seen.size() == 10 * 21 * 20);
}

TEST_CASE("draws follow their distributions") {
  Random random(1);
  check_frequencies({0.7, 0.3}, [&] { return random.sample_bernoulli(0.3); });
  check_frequencies({0, 0.5, 0.5, 0}, [&] { return static_cast<int>(random.uniform(1, 3)); });
  check_frequencies({0.2, 0.2, 0.2, 0.2, 0.2}, [&] { return random.sample_index(5); });
  check_frequencies({0, 0.25, 0, 0.75, 0}, [&] { return random.sample_weighted(std::vector<double>{0, 1, 0, 3, 0}); });
  check_frequencies({0.02275, 0.13591, 0.34134, 0.34134, 0.13591, 0.02275},
                    [&] { return std::clamp(static_cast<int>(std::floor(random.normal())) + 3, 0, 5); });
  int label = 0;
  check_frequencies({0.25, 0.25, 0.25, 0.25}, [&] {
    Random dialogue = random.fork(label++);
    return 2 * dialogue.fork(0).sample_index(2) + dialogue.fork(1).sample_index(2);
  });
}

TEST_CASE("keeping two of three gives each ordered pair equally often") {
  Random random(1);
  constexpr double sixth = 1.0 / 6;
  check_frequencies({0, sixth, sixth, sixth, 0, sixth, sixth, sixth, 0}, [&] {
    std::vector list = {0, 1, 2};
    random.subsample(list, 2);
    return 3 * list.front() + list.back();
  });
}

TEST_CASE("a parallel loop runs each task once") {
  const int count = GENERATE(0, 1, 3, 500);
  std::vector<std::atomic<int>> runs(count);
  parallel_for(count, GENERATE(0, 1, 4), [&](int index) { ++runs.at(index); });
  CHECK(std::count(runs.begin(), runs.end(), 1) == count);
}

TEST_CASE("tasks run at once, the lowest failure is rethrown, and no task starts after it") {
  std::atomic<int> started = 0;
  const auto task = [&](int index) {
    ++started;
    fail("task {} {}", index, wait_until_count(started, 3) ? "met the others" : "ran alone");
  };
  CHECK_THROWS_WITH(parallel_for(100, 3, task), "task 0 met the others");
  CHECK(started == 3);
}

}  // namespace
}  // namespace gpdial
