#include "gp/regression/model.hpp"

#include "gp/regression/exact.hpp"
#include "gp/regression/sparse.hpp"
#include "support/binary.hpp"

namespace gpdial::gp {

int Model::inducing_points() const {
  const auto* sparse = dynamic_cast<const SparseRegression*>(inner_.get());
  return sparse == nullptr ? 0 : sparse->inducing_points();
}

Regression::Moments Model::compute_moments(const MatrixView& points, MomentKind kind) const {
  Moments result = inner_->compute_moments(points.colwise() - scales_.centres, kind);
  result.mean.array() += scales_.offset;
  return result;
}

void Model::observe(const MatrixView& points, const VectorView& targets) {
  inner_->add(points.colwise() - scales_.centres, (targets.array() - scales_.offset).matrix());
}

Regression::Moments Model::compute_left_out(const MatrixView& points, const VectorView& targets) const {
  Moments result =
      inner_->compute_left_out(points.colwise() - scales_.centres, (targets.array() - scales_.offset).matrix());
  result.mean.array() += scales_.offset;
  return result;
}

// An exact fit is stored as its data, which are far smaller than its factor.
void Model::save(Writer& out) const {
  scales_.save(out);
  out.put(to_text(to_yaml(kernel_)));
  out.put(noise_variance());
  const auto* exact = dynamic_cast<const ExactRegression*>(inner_.get());
  out.put(exact == nullptr ? 0 : size());
  if (exact == nullptr) return dynamic_cast<const SparseRegression&>(*inner_).save(out);
  write_matrix(out, exact->points());
  write_matrix(out, exact->targets());
}

Model Model::load(Reader& in) {
  Scales scales = Scales::load(in);
  const int inputs = scales.inputs.size();
  Kernel kernel = parse_kernel(parse_yaml(in.text(), "the stored kernel"), scales.inputs);
  const double noise = in.get_finite(0.0);
  std::unique_ptr<Regression> inner;
  if (const int size = in.get(0, max_exact_points); size == 0) {
    inner = std::make_unique<SparseRegression>(kernel, noise, inputs, in);
  } else {
    const Matrix points = read_matrix(in, inputs, size);
    inner = std::make_unique<ExactRegression>(kernel, noise, points, read_matrix(in, size, 1));
  }
  return {std::move(scales), std::move(kernel), std::move(inner), {}};
}

}  // namespace gpdial::gp
