// Decomposes a kernel into independent blocks, which make inference cheaper.
//
// Gathering the deltas over categories writes any kernel as Σ δ(keys of part p) × k_p. A function drawn from it is
// then a sum of independent functions: one for each part and value of its keys. Each of those is a "block", and a
// point lies in one block of each part.
#pragma once

#include <vector>

#include "gp/kernel.hpp"

namespace gpdial::gp {

struct Key {
  int column;
  int levels;
  auto operator<=>(const Key&) const = default;
};

struct Part {
  std::vector<Key> keys;
  Kernel kernel;
  int first_block = 0;
  int blocks = 1;
  int last_column = -1;  // The highest column that the part depends on.

  // The point's block, or −1 if a key holds no known level, so that the part adds nothing there.
  int block(const Queries& queries, int point) const {
    int index = 0;
    for (const Key& key : keys) {
      const double level = queries.at(point, key.column);
      if (!(level >= 0 && level < key.levels)) return -1;
      index = index * key.levels + static_cast<int>(level);
    }
    return first_block + index;
  }
};

struct Structure {
  Structure(const Kernel& kernel, const Inputs& inputs);

  Kernel full_kernel;
  int columns;
  std::vector<Part> parts;
  std::vector<int> part_of_block;
  // Keys that every part has divide the blocks into systems that share no data.
  std::vector<int> system_of_block;
  int systems = 1;

  int blocks() const { return static_cast<int>(part_of_block.size()); }
  const Kernel& get_block_kernel(int block) const { return parts[part_of_block[block]].kernel; }
};

}  // namespace gpdial::gp
