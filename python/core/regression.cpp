// Arrays with a row for each point, in C's order, are Eigen's matrices with a column for each.
#include <nanobind/eigen/dense.h>

#include "gp/regression/model.hpp"
#include "python/core/module.hpp"
#include "support/binary.hpp"

namespace gpdial::python {
namespace {

using gp::Model;
using Rows = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

constexpr FileKind model_pickle_kind{"GPDPKL\x1a\n", 1, "pickled regressor"};

gp::Matrix::ConstMapType map_points(const Rows& rows) {
  return gp::Matrix::Map(rows.data(), static_cast<Eigen::Index>(rows.shape(1)),
                         static_cast<Eigen::Index>(rows.shape(0)));
}

Model fit(const Rows& x, const gp::Vector& y, const std::vector<std::string>& names, const std::string& spec) {
  return Model::fit(map_points(x), y, gp::FitOptions::read(parse_yaml(spec, "the regressor's settings"), names));
}

}  // namespace

void add_regression(nb::module_& module) {
  const nb::call_guard<ComputeScope> computing;
  nb::class_<Model>(module, "Model")
      .def_static("fit", fit, nb::call_guard<InterruptibleScope>())
      .def(
          "mean", [](const Model& self, const Rows& x) { return self.mean(map_points(x)); }, computing)
      .def(
          "predict",
          [](const Model& self, const Rows& x) {
            gp::Prediction result = self.predict(map_points(x));
            return std::tuple(std::move(result.mean), std::move(result.deviation),
                              std::move(result.observation_deviation));
          },
          computing)
      .def(
          "joint",
          [](const Model& self, const Rows& x) {
            const gp::Gaussian result = self.posterior(map_points(x));
            return std::tuple(gp::Vector(result.mean()), gp::Matrix(result.covariance()));
          },
          computing)
      .def(
          "sample",
          [](const Model& self, const Rows& x, int count, std::uint64_t seed) {
            Random random(seed);
            return self.posterior(map_points(x)).sample(count, random);
          },
          computing)
      .def("kernel", [](const Model& self) { return to_text(to_yaml(self.kernel()), YamlStyle::one_line); })
      .def("noise", [](const Model& self) { return std::sqrt(self.noise_variance()); })
      .def("jitter", &Model::jitter)
      .def("inducing_points", &Model::inducing_points)
      .def("log_marginal_likelihood", &Model::log_marginal_likelihood)
      .def("__getstate__",
           [](const Model& self) {
             Writer out;
             self.save(out);
             const std::string bytes = encode_container(model_pickle_kind, out.bytes());
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](Model* self, const nb::bytes& bytes) {
        Reader in(decode_container(model_pickle_kind, {bytes.c_str(), bytes.size()}, "the pickle"), "the pickle");
        const ComputeScope loading;
        new (self) Model(Model::load(in));
      });
}

}  // namespace gpdial::python
