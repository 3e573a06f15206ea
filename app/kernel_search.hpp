// The kernel selection of `gp fit`: fits candidate kernels and ranks them by marginal likelihood.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gp/regression/model.hpp"
#include "support/table/number_column.hpp"

namespace gpdial::app {

// The results of one fit. It omits the model, which holds a matrix of the rows by the rows.
struct KernelCandidate {
  std::string spec;
  Yaml kernel;  // With the learned parameters.
  double noise_variance;
  double jitter;
  double log_likelihood;
  double leave_one_out_error;
  double leave_one_out_log_density;
  int inducing_points;
  gp::FitSummary summary;
  double seconds;
};

struct KernelRanking {
  std::vector<KernelCandidate> candidates;  // By descending log likelihood.
  double seconds = 0;                       // Of all fits, rejected ones included.
  std::string season_note;  // The outcome of the default search for a yearly season. Empty if no input is a date.
};

struct KernelSearchResult {
  gp::Model best_model;
  KernelRanking ranking;
};

// Each of `specs`, which must not be empty, is YAML or the name of a file.
KernelSearchResult search_kernels(const gp::Matrix& points, const gp::Vector& targets, const gp::FitOptions& options,
                                  std::span<const std::string> specs);

// The default kernel's forecast soon reverts to the mean, so if one of `inputs` is a date this also tries kernels with
// a trend and a cycle. Those enter the ranking only if they are significantly likelier.
KernelSearchResult search_default_kernels(const gp::Matrix& points, const gp::Vector& targets,
                                          const gp::FitOptions& options, std::span<const NumberColumn> inputs);

}  // namespace gpdial::app
