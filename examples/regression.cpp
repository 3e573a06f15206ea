#include <gp/regression/model.hpp>
#include <iostream>

using gpdial::gp::Matrix;
using gpdial::gp::Vector;

int main() try {
  const Matrix x{{0, 1, 2, 3, 4, 5, 6, 7}};  // A row for each input, and a column for each point.
  const Vector y{{0.0, 0.8, 0.9, 0.1, -0.8, -1.0, -0.3, 0.7}};
  const auto model = gpdial::gp::Model::fit(x, y);
  const auto prediction = model.predict(Matrix{{2.5}});
  std::cout << prediction.mean << " ± " << prediction.deviation << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
