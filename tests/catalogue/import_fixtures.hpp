// Imports catalogues that are given as text, and shows what a domain exposes.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalogue/import/import.hpp"
#include "catalogue/loading/domain_file.hpp"
#include "support/text.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::testing {

using DomainPointer = std::shared_ptr<const catalogue::Domain>;

// The domain that `train` reads after `import`.
inline DomainPointer import_domain(std::string_view csv, const catalogue::ImportOptions& options = {}) {
  const TemporaryDirectory directory;
  catalogue::import_catalogue(directory.write("items.csv", csv), directory / "out", options, false);
  return catalogue::read_domain(read_yaml(directory / "out/domain.yaml"));
}

// The domain of a hand-written domain file. `spec` has no `catalogue`.
inline DomainPointer read_written_domain(const std::string& spec, std::string_view csv) {
  const TemporaryDirectory directory;
  directory.write("items.csv", csv);
  return catalogue::read_domain(read_yaml(directory.write("domain.yaml", "catalogue: items.csv\n" + spec)));
}

inline DomainPointer update_catalogue(const DomainPointer& domain, std::string_view csv) {
  return catalogue::replace_catalogue(*domain, read_table(TemporaryDirectory().write("update.csv", csv)));
}

// The headings that users can see, in the catalogue's order.
inline std::string list_shown_columns(const DomainPointer& domain) {
  std::vector<std::string> headings;
  for (const int column : domain->inventory().public_columns())
    headings.push_back(domain->inventory().table().columns()[column]);
  return join(headings, ",");
}

// One column's cells in the rows that can be offered.
inline std::string list_offered_cells(const DomainPointer& domain, std::string_view heading) {
  std::vector<std::string> cells;
  const int column = domain->inventory().table().find_column(heading).value();
  domain->all_rows().for_each(
      [&](catalogue::RowId row) { cells.emplace_back(domain->inventory().get_cell_text(row, column)); });
  return join(cells, "|");
}

inline const catalogue::Slot& get_slot(const DomainPointer& domain, std::string_view heading) {
  return (*domain)[domain->find_slot(heading).value()];
}

// The bytes that a policy file holds of the domain.
inline std::string serialise_domain(const DomainPointer& domain) {
  Writer writer;
  catalogue::save_domain(writer, *domain);
  return std::string(writer.bytes());
}

}  // namespace gpdial::testing
