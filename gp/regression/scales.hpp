// Normalisation. Inputs and targets are centred, and a kernel's defaults follow their spreads. That is the same fit as
// one to standardised data, but every parameter and result stays in the user's units.
#pragma once

#include "gp/kernel.hpp"
#include "gp/linalg.hpp"

namespace gpdial::gp {

struct Scales {
  Inputs inputs;   // A group for each input.
  Vector centres;  // Subtracted from the points.
  double offset;   // Subtracted from the targets.

  // The identity scaling.
  static Scales make_identity(const std::vector<std::string>& names);
  static Scales from_data(const std::vector<std::string>& names, const MatrixView& points, const VectorView& targets);
  // Sets each input's default period to that of the strongest cycle in the targets along it.
  void find_periods(const MatrixView& points, const VectorView& targets);

  void save(Writer& out) const;
  static Scales load(Reader& in);
};

}  // namespace gpdial::gp
