// Random streams that give the same numbers with every standard library.
#pragma once

#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

namespace gpdial {

// SplitMix64. Its whole state is one word, so a stream for each dialogue and purpose costs nothing to start.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  // Returns an independent stream identified by `label`, without advancing this one.
  Random fork(std::uint64_t label) const { return Random(mix(mix(state_ + step) + label * step)); }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return mix(state_ += step); }

  // In [0, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>((*this)() >> 11)) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  bool sample_bernoulli(double probability) { return uniform() < probability; }
  // One of 0 … count − 1, for a count below 2³¹.
  int sample_index(std::size_t count) { return static_cast<int>((((*this)() >> 32) * count) >> 32); }
  double normal();
  void fill_normal(std::span<double> out);

  // An index, with probability proportional to its weight.
  int sample_weighted(std::span<const double> weights) {
    double total = 0;
    for (const double weight : weights) total += weight;
    double left = uniform() * total;
    int last = 0;
    for (int i = 0; i < std::ssize(weights); ++i) {
      if (weights[i] <= 0) continue;
      last = i;
      left -= weights[i];
      if (left < 0) break;
    }
    return last;
  }

  template <class List>
  auto sample_element(const List& list) {
    return list[sample_index(list.size())];
  }

  // Reduces `list` to a uniform sample of at most `count` elements, in random order.
  template <class List>
  void subsample(List& list, std::size_t count) {
    for (std::size_t i = 0; i < count && i + 1 < list.size(); ++i)
      std::swap(list[i], list[i + sample_index(list.size() - i)]);
    if (list.size() > count) list.resize(count);
  }

  // A uniform sample without replacement of at most `count` indices below `total`, in random order.
  std::vector<int> sample(std::size_t total, std::size_t count);

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t word) {
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
  }

  std::uint64_t state_;
};

}  // namespace gpdial
