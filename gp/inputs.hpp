// What a kernel reads: named groups of input columns, and points in the two layouts that evaluation uses.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace gpdial::gp {

struct InputGroup {
  std::string name;
  int first = 0;
  int size = 0;  // At least 1.
  // Above 0 for one column that holds a category, 0 … levels − 1. Only a delta over such columns splits a problem.
  int levels = 0;
  // Kernels work in the units of the data. These fields scale their default parameters.
  double scale = 1;   // The standard deviation of the values.
  double origin = 0;  // Where a random walk starts.
  double period = 1;
};

struct Inputs {
  std::vector<InputGroup> groups;
  std::string noun = "feature group";  // What messages call a group.
  double variance = 1;                 // Of a kernel whose spec gives none.

  int size() const { return groups.empty() ? 0 : groups.back().first + groups.back().size; }
  void add(std::string name, int columns, int levels = 0) {
    groups.push_back({std::move(name), size(), columns, levels});
  }
};

// Query points that have their first columns in common, as the actions of one turn share the state, so those columns
// are processed once. `rest` holds the other `width` columns of each point, contiguously.
struct Queries {
  std::span<const double> shared;
  const double* rest = nullptr;
  int width = 0;
  int count = 1;

  int shared_column_count() const { return static_cast<int>(shared.size()); }
  const double* get_unshared(int point) const { return rest + static_cast<std::size_t>(point) * width; }
  double at(int point, int column) const {
    return column < shared_column_count() ? shared[column] : get_unshared(point)[column - shared_column_count()];
  }
  Queries slice(int first, int points = 1) const { return {shared, get_unshared(first), width, points}; }
};

// Vector code works in whole groups of 8 numbers, so lengths are rounded up to this and the excess is ignored.
constexpr int padded(int count) { return (count + 7) / 8 * 8; }

// Points to evaluate against, input by input: column c of point i is data[c × stride + i], and each column can be
// read up to padded(count).
struct Columns {
  const double* data = nullptr;
  std::size_t stride = 0;
  int count = 0;
};

}  // namespace gpdial::gp
