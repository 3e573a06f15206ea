// A model of one column of a table from others, and its file.
#pragma once

#include <string_view>
#include <vector>

#include "gp/regression/model.hpp"
#include "support/binary.hpp"
#include "support/table/number_column.hpp"

namespace gpdial::gp {

inline constexpr FileKind model_file_kind{"GPDREG\x1a\n", 1, "GP model"};

struct TableColumns {
  // Without `x`, the inputs are all other columns of numbers or dates, except row numbers beside another input.
  static TableColumns choose(const Table& table, const std::vector<std::string>& x, const std::string& y);

  std::vector<NumberColumn> inputs;
  NumberColumn target;
  std::vector<std::string> skipped;      // Columns that hold neither numbers nor dates. Not stored.
  std::vector<std::string> row_numbers;  // Those that `choose` left out as row numbers. Not stored either.

  std::vector<std::string> input_names() const;
  // One to a column.
  Matrix points(const Table& table) const;
  Vector targets(const Table& table) const;
};

struct TableModel {
  // `points` and `targets` are the data that the model was fitted to.
  static TableModel from_fit(TableColumns columns, Model model, const MatrixView& points, const VectorView& targets);
  static TableModel read(const std::filesystem::path& path);
  std::string encode() const;

  TableColumns columns;
  Model model;
  // For plots: the data or a sample of them, and the range of the first input in all of them.
  Matrix points;
  Vector targets;
  Range range;
};

// Whether `heading` names an identifier, as "index", "order_id" and "CustomerID" do.
bool is_identifier_heading(std::string_view heading);

// Whether `values`, in row order, are distinct integers that count the rows. Under any heading they may count up or
// down from any start, and in a longer table be shuffled or have some gaps; calendar years are excepted. Under an
// identifier's heading any distinct integers qualify.
bool is_row_number_column(std::string_view heading, std::vector<double> values);

// Whether `target`, sorted by `input`, has a significant trend or lag-1 autocorrelation.
bool depends_on(const std::vector<double>& target, const std::vector<double>& input);

// Evenly spaced points along the first input, with the other inputs at their means.
Matrix make_line_points(const TableModel& fit, Range range, int count);

// An SVG file with the data, and along the first input the mean, the 95% band of the function and some draws.
std::string plot_fit(const TableModel& fit, Range range, Random random);
// The same for given draws, one to a column, from a distribution at points along the first input.
std::string plot_draws(const TableColumns& columns, const MatrixView& points, const Gaussian& joint,
                       const MatrixView& draws, const TableModel* data);

}  // namespace gpdial::gp
