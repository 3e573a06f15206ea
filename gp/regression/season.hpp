// A test for a yearly season in a time series, whose cost does not grow with the length of the series.
#pragma once

#include "gp/linalg.hpp"

namespace gpdial::gp {

inline constexpr double days_per_year = 365.25;
// In a shorter series too little of the year repeats to tell a season from a trend.
inline constexpr double min_seasonal_span_days = 1.5 * days_per_year;

// A likelihood-ratio test on the means of whole weeks: whether a periodic term of one year improves on a linear trend
// plus an Ornstein-Uhlenbeck process. That null model also fits a random walk, which therefore is not seasonal.
// `days` holds the date of each target, in any order.
bool has_yearly_season(const Vector& days, const Vector& targets);

}  // namespace gpdial::gp
