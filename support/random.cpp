#include "support/random.hpp"

#include <boost/random/normal_distribution.hpp>
#include <numeric>

namespace gpdial {

double Random::normal() { return boost::random::normal_distribution<double>()(*this); }

void Random::fill_normal(std::span<double> out) {
  for (double& value : out) value = normal();
}

std::vector<int> Random::sample(std::size_t total, std::size_t count) {
  std::vector<int> all(total);
  std::ranges::iota(all, 0);
  subsample(all, count);
  return all;
}

}  // namespace gpdial
