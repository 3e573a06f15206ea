#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "catalogue/domain.hpp"
#include "support/table/table.hpp"
#include "support/table/table_file.hpp"

namespace gpdial::catalogue {

// A catalogue in any format that `import` takes: CSV and its kin, JSON, JSON lines or SQLite. `table_name` picks
// among the tables of a database, or the lists of a JSON object. `encoding` is passed to decode_text.
TableFile read_source(const std::filesystem::path& path, const std::string& table_name, const std::string& encoding);

// The table as UTF-8 CSV that read_table gives back cell for cell. Formulas are escaped for spreadsheets.
std::string to_csv(const Table& table);

// One table of an SQLite file, in stored order. An empty name means the file's only table.
Table read_sqlite(const std::filesystem::path& path, std::string table_name = "");

bool is_pydial_rules(const std::filesystem::path& path);

// Reads `<Domain>-rules.json` and the `<Domain>-dbase.db` beside it.
std::shared_ptr<const Domain> read_pydial(const std::filesystem::path& rules);

}  // namespace gpdial::catalogue
