#include "catalogue/import/source.hpp"

#include <fstream>

namespace gpdial::catalogue {

TableFile read_source(const std::filesystem::path& path, const std::string& table_name, const std::string& encoding) {
  constexpr std::string_view sqlite_magic = "SQLite format 3";
  std::string start(sqlite_magic.size(), '\0');
  if (std::filesystem::is_regular_file(path))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == sqlite_magic ? TableFile{read_sqlite(path, table_name)} : read_table_file(path, table_name, encoding);
}

std::string to_csv(const Table& table) {
  std::string csv;
  const int column_count = static_cast<int>(table.columns().size());
  for (int row = -1; row < table.row_count(); ++row) {
    for (int column = 0; column < column_count; ++column) {
      append_csv_cell(csv, escape_formula(row < 0 ? table.columns()[column] : table.cell(row, column)));
      csv += column + 1 == column_count ? '\n' : ',';
    }
  }
  return csv;
}

}  // namespace gpdial::catalogue
