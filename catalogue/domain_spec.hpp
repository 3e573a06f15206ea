// A domain file, checked against the columns of its catalogue.
#pragma once

#include <string>
#include <vector>

#include "catalogue/row_index.hpp"
#include "catalogue/sale.hpp"
#include "catalogue/stock.hpp"
#include "support/yaml.hpp"

namespace gpdial::catalogue {

enum class Role { search, name, detail };

struct SlotSpec {
  Role role;
  int column;                       // −1 for generated names.
  std::vector<std::string> values;  // In the ontology even if no row has them.
  std::string separator;            // Set if a cell holds a list.
  std::vector<std::string> blanks;  // Folded cell texts that mean "unknown".
  bool numeric = false;
  std::vector<std::string> boundaries;  // Boundaries of a numeric slot's ranges. If empty, they are computed.
  char decimal = 0;                     // The decimal mark, if the domain file gives it.
  Sale sale;
  int former_column = -1;  // The column of the price before a reduction.
};

struct DomainSpec {
  DomainSpec(const Yaml& node, const Table& catalogue, double now);

  std::string type = "item";
  std::vector<SlotSpec> slots;  // In the order of their ids.
  bool shared_names = false;
  Stock stock;
  Yaml resolved;
};

// Normalises "mac os" and "mac os." to "macos". A space between digits stays, since it changes the number.
std::string remove_spaces(std::string_view folded);

// The members of a cell such as `a; b` or `['a', 'b']`.
std::vector<std::string_view> split_list(std::string_view cell, std::string_view separator);

// A slot with its cells, but without the indexes of a search slot.
struct ParsedColumn : Slot, SlotColumn {};
ParsedColumn read_column(const DomainSpec& domain, const SlotSpec& spec, const Table& catalogue);

}  // namespace gpdial::catalogue
