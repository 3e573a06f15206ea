#include "gp/regression/season.hpp"

#include <cmath>
#include <numbers>

#include "support/random.hpp"
#include "tests/catch.hpp"

namespace gpdial::gp {
namespace {

Vector make_days(int row_count, double step_days) {
  return Vector::LinSpaced(row_count, 0, (row_count - 1) * step_days);
}

Vector make_wave(const Vector& days, double period_days) {
  return (2 * std::numbers::pi / period_days * days.array()).sin();
}

Vector sample_noise(Eigen::Index row_count, Random random) {
  Vector noise(row_count);
  for (double& value : noise) value = random.normal();
  return noise;
}

TEST_CASE("a yearly season no larger than the noise is detected in a long daily series with a trend") {
  const Vector days = make_days(GENERATE(2500, 40'000), 1);
  CHECK(has_yearly_season(days, make_wave(days, days_per_year) + days / 500 + sample_noise(days.size(), Random(1))));
}

TEST_CASE("a random walk has no yearly season") {
  const Vector days = make_days(72, days_per_year / 12);
  Vector walk = sample_noise(days.size(), Random(GENERATE(1, 2, 3, 4, 5, 6, 7, 8)));
  for (Eigen::Index row = 1; row < walk.size(); ++row) walk[row] += walk[row - 1];
  CHECK_FALSE(has_yearly_season(days, walk));
}

TEST_CASE("a weekly cycle is not a yearly season") {
  const Vector days = make_days(800, 1);
  CHECK_FALSE(has_yearly_season(days, 10 * make_wave(days, 7) + sample_noise(days.size(), Random(1))));
}

}  // namespace
}  // namespace gpdial::gp
