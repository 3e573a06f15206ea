// Results as JSON, which `--json` prints and Python gets as dictionaries.
#pragma once

#include "catalogue/import/import.hpp"
#include "support/json.hpp"
#include "training/evaluation.hpp"

namespace gpdial::app {

JsonValue to_json(const training::Score& score);
JsonValue to_json(const Yaml& node);
JsonValue to_json(const catalogue::ImportResult& imported);

// The first of a list of results, which holds them all under "domains" if there are several.
JsonValue merge_domain_results(const JsonValue& results);

// A JSON Schema of a user's turn as `acts` with `items`, for an external NLU to fill in. For any domain it stays within
// the subset and the size limits of OpenAI's strict structured output: a slot whose values do not fit takes any string.
JsonValue build_turn_schema(const catalogue::Domain& domain);

}  // namespace gpdial::app
