#include "dialogue/features.hpp"

#include <cmath>

#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

TEST_CASE("a feature group that breaks its contract is named") {
  const State state(*testing::town());
  const SummaryState summary;
  const auto append = [&](FeatureExtractor* write) {
    std::vector<float> features{7};
    FeatureGroup{"mine", false, true, write}.append({*testing::town(), state, summary}, no_slot, 2, features);
    return features;
  };
  CHECK(append([](const StateView&, SlotId, FeatureList& out) { out << 0 << 1; }) == std::vector<float>{7, 0, 1});
  CHECK_THROWS_WITH(append([](const StateView&, SlotId, FeatureList& out) { out << 0; }),
                    mentions(R"("mine" returned 1 features, expected 2)"));
  CHECK_THROWS_WITH(append([](const StateView&, SlotId, FeatureList& out) { out << 0 << NAN; }),
                    mentions(R"(feature 2 of the group "mine" is not a finite number)"));
  CHECK_THROWS_WITH(append([](const StateView&, SlotId, FeatureList& out) { out << -INFINITY << 0; }),
                    mentions("feature 1"));
}

}  // namespace
}  // namespace gpdial::dialogue
