// Results on standard output.
#pragma once

#include "app/jobs/json.hpp"
#include "training/config.hpp"

namespace gpdial::app {

// Returns the exit code 0.
int print_json(const JsonValue& object);

// The row count, the type and the sold-out count, as a phrase.
std::string describe_rows(const catalogue::Domain& domain);

// Prints nothing if `config` has only one domain.
void print_domain_title(const training::Config& config, std::size_t domain);
void print_score_header();
void print_score(std::string_view name, const training::Score& score);
void print_failures(const training::Score& score);

}  // namespace gpdial::app
