#include "gp/structure.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/error.hpp"

namespace gpdial::gp {
namespace {

constexpr int max_blocks = 20'000;
constexpr std::size_t max_parts = 256;
constexpr std::size_t max_part_leaves = 4096;

void scale(Kernel& kernel, double factor) {
  if (kernel.form == Kernel::Form::leaf) kernel.variance *= factor;
  if (kernel.form == Kernel::Form::product) scale(kernel.children.front(), factor);
  if (kernel.form != Kernel::Form::sum) return;
  for (Kernel& child : kernel.children) scale(child, factor);
}

Kernel multiply_kernels(Kernel a, Kernel b) {
  if (a.is("constant")) std::swap(a, b);
  if (!b.is("constant")) return {.form = Kernel::Form::product, .children = {std::move(a), std::move(b)}};
  scale(a, b.variance);
  return a;
}

void merge(std::vector<Part>& parts, Part part) {
  const auto same = std::ranges::find(parts, part.keys, &Part::keys);
  std::size_t leaves = 0;
  if (same == parts.end()) {
    parts.push_back(std::move(part));
  } else {
    same->kernel = {.form = Kernel::Form::sum, .children = {std::move(same->kernel), std::move(part.kernel)}};
    leaves = same->kernel.leaves().size();
  }
  if (parts.size() > max_parts || leaves > max_part_leaves)
    fail("the kernel multiplies out to too many terms: simplify it");
}

Part split_leaf(const Kernel& leaf, const Inputs& inputs) {
  if (!leaf.is("delta")) return {.kernel = leaf};
  Part part{.kernel = {.type = leaf.type, .variance = leaf.variance}};
  for (const int column : leaf.columns) {
    const auto group = std::ranges::find(inputs.groups, column, &InputGroup::first);
    if (group != inputs.groups.end() && group->levels > 0) {
      part.keys.push_back({column, group->levels});
    } else {
      part.kernel.columns.push_back(column);
    }
  }
  std::ranges::sort(part.keys);
  if (part.kernel.columns.empty()) part.kernel.type = find_kernel_type("constant");
  return part;
}

std::vector<Part> split_kernel(const Kernel& kernel, const Inputs& inputs) {
  if (kernel.form == Kernel::Form::leaf) return {split_leaf(kernel, inputs)};
  std::vector<Part> parts = split_kernel(kernel.children.front(), inputs);
  for (const Kernel& child : std::span(kernel.children).subspan(1)) {
    const std::vector<Part> right = split_kernel(child, inputs);
    if (kernel.form == Kernel::Form::sum) {
      for (const Part& part : right) merge(parts, part);
      continue;
    }
    for (const Part& a : std::exchange(parts, {})) {
      for (const Part& b : right) {
        Part product{.kernel = multiply_kernels(a.kernel, b.kernel)};
        std::ranges::set_union(a.keys, b.keys, std::back_inserter(product.keys));
        merge(parts, std::move(product));
      }
    }
  }
  return parts;
}

// The system index of block `index` of `part`: its levels of the `common` keys, as a mixed-radix number.
int compute_system_index(const Part& part, int index, const std::vector<Key>& common) {
  int system = 0;
  int radix = 1;
  for (auto key = part.keys.rbegin(); key != part.keys.rend(); index /= key->levels, ++key) {
    if (!std::ranges::binary_search(common, *key)) continue;
    system += radix * (index % key->levels);
    radix *= key->levels;
  }
  return system;
}

}  // namespace

Structure::Structure(const Kernel& kernel, const Inputs& inputs)
    : full_kernel(kernel), columns(inputs.size()), parts(split_kernel(kernel, inputs)) {
  std::vector<Key> common = parts.front().keys;
  for (const Part& part : parts)
    std::erase_if(common, [&](Key key) { return !std::ranges::binary_search(part.keys, key); });
  for (Part& part : parts) {
    part.first_block = blocks();
    for (const Key& key : part.keys) {
      if (key.levels > (max_blocks - blocks()) / part.blocks) {
        fail("the kernel's deltas make more than {} separate blocks: use fewer of them", max_blocks);
      }
      part.blocks *= key.levels;
      part.last_column = key.column;
    }
    for (const Kernel* leaf : part.kernel.leaves()) {
      for (const int column : leaf->columns) part.last_column = std::max(part.last_column, column);
    }
    for (int index = 0; index < part.blocks; ++index) {
      part_of_block.push_back(static_cast<int>(&part - parts.data()));
      system_of_block.push_back(compute_system_index(part, index, common));
    }
  }
  for (const Key& key : common) systems *= key.levels;
}

}  // namespace gpdial::gp
