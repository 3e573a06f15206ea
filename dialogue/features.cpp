#include "dialogue/features.hpp"

#include <cmath>

#include "support/error.hpp"

namespace gpdial::dialogue {

void FeatureGroup::append(const StateView& view, SlotId slot, std::size_t size, std::vector<float>& features) const {
  const std::size_t start = features.size();
  FeatureList out(features);
  extract(view, slot, out);
  const auto written = std::span(features).subspan(start);
  if (written.size() != size) {
    fail(R"(feature group "{}" returned {} features, expected {}; its dimension must be constant)", name,
         written.size(), size);
  }
  // With no early exit, so that it is vectorised.
  int non_finite_count = 0;
  for (const float value : written) non_finite_count += std::isfinite(value) ? 0 : 1;
  if (non_finite_count > 0) {
    fail(R"(feature {} of the group "{}" is not a finite number)",
         std::ranges::find_if(written, [](float value) { return !std::isfinite(value); }) - written.begin() + 1, name);
  }
}

}  // namespace gpdial::dialogue
