#include "catalogue/import/source.hpp"

#include <sqlite3.h>

#include <memory>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

constexpr int busy_timeout_ms = 30'000;

void check_status(sqlite3* database, const std::string& source, bool is_ok) {
  if (!is_ok) fail("cannot read {}: {}", source, sqlite3_errmsg(database));
}

Table run_query(sqlite3* database, const std::string& source, const char* sql) {
  sqlite3_stmt* raw = nullptr;
  check_status(database, source, sqlite3_prepare_v2(database, sql, -1, &raw, nullptr) == SQLITE_OK);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(raw, sqlite3_finalize);
  std::vector<std::string> columns(sqlite3_column_count(raw));
  for (int i = 0; i < std::ssize(columns); ++i) columns[i] = sqlite3_column_name(raw, i);
  std::vector<std::string_view> cells(columns.size());
  Table table(source, std::move(columns));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(raw)) == SQLITE_ROW) {
    for (int i = 0; i < std::ssize(cells); ++i) {
      const bool readable = sqlite3_column_type(raw, i) != SQLITE_NULL && sqlite3_column_type(raw, i) != SQLITE_BLOB;
      cells[i] = readable ? trim(reinterpret_cast<const char*>(sqlite3_column_text(raw, i))) : "";
      if (!is_utf8(cells[i]))
        fail("{}: row {} of column \"{}\" is not valid UTF-8", source, table.row_count() + 1, table.columns()[i]);
    }
    table.add_row(cells, table.row_count() + 1);
  }
  check_status(database, source, code == SQLITE_DONE);
  return table;
}

}  // namespace

Table read_sqlite(const std::filesystem::path& path, std::string table_name) {
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(nullptr, sqlite3_close);
  const int code = sqlite3_open_v2(path.c_str(), std::out_ptr(database), SQLITE_OPEN_READONLY, nullptr);
  check_status(database.get(), path, code == SQLITE_OK);
  sqlite3_busy_timeout(database.get(), busy_timeout_ms);
  if (table_name.empty()) {
    constexpr const char* list_tables =
        "select name from pragma_table_list where type in ('table', 'virtual') and name not glob 'sqlite_*' order by "
        "name";
    const Table tables = run_query(database.get(), path, list_tables);
    std::vector<std::string> names(tables.row_count());
    for (int row = 0; row < tables.row_count(); ++row) names[row] = tables.cell(row, 0);
    if (names.empty()) fail("{} holds no table", path.string());
    if (names.size() > 1) fail("{} holds several tables ({}): name one with --table", path.string(), join(names, ", "));
    table_name = names.front();
  }
  const std::unique_ptr<char, decltype(&sqlite3_free)> sql(sqlite3_mprintf("select * from \"%w\"", table_name.c_str()),
                                                           sqlite3_free);
  return run_query(database.get(), path, sql.get());
}

}  // namespace gpdial::catalogue
