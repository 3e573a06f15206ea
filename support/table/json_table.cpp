#include <algorithm>
#include <unordered_map>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/table/table_file.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

JsonValue parse_document(std::string_view text, const std::string& source) {
  if (trim(text).empty()) fail("{}:1: the file is empty", source);
  const std::string_view first_line = trim(text).substr(0, trim(text).find('\n'));
  const bool is_json_lines = first_line.size() < trim(text).size() && first_line.starts_with('{') &&
                             try_parse_json(first_line, JsonMode::ordered).has_value();
  if (!is_json_lines) return parse_json(text, source, JsonMode::ordered);
  JsonValue rows;
  for (int line_number = 0; const std::string_view line : split(text, "\n")) {
    ++line_number;
    if (!trim(line).empty())
      rows.push_back(parse_json(line, fmt::format("{}:{}", source, line_number), JsonMode::ordered));
  }
  return rows;
}

bool holds_objects(const JsonValue& json) {
  return json.size() > 0 && std::ranges::all_of(json, &JsonValue::is_object, &JsonMember::value);
}

// The rows: the document, or a list that it wraps.
const JsonValue* find_rows(const JsonValue& document, const std::string& list_name, const std::string& source) {
  if (list_name.empty() && holds_objects(document) && (document.is_array() || document.size() > 1)) return &document;
  if (document.is_array()) fail("{} must be a list of objects, one for each row", source);
  std::vector<std::string> names;
  for (const auto& [name, value] : document) {
    if (value.is_array() && holds_objects(value) && (list_name.empty() || list_name == name)) names.push_back(name);
  }
  if (names.size() > 1) fail("{} holds several lists ({}): name one with --table", source, join(names, ", "));
  if (names.size() == 1) return &document[names.front()];
  if (document.size() == 1 && document.get_element(0).is_object())
    return find_rows(document.get_element(0), list_name, source);
  fail("{} holds no list of objects{}", source, list_name.empty() ? "" : " called " + list_name);
}

std::string format_cell(const JsonValue& value) {
  if (value.is_null()) return "";
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (value.is_string()) return std::string(trim(value.get_string()));
  if (!value.is_array() || std::ranges::any_of(value, &JsonValue::is_container, &JsonMember::value))
    return value.dump();
  std::vector<std::string> parts;
  for (const JsonMember& element : value) parts.push_back(format_cell(element.value));
  return join(parts, ", ");
}

template <class Visit>
void for_each_cell(const JsonValue& object, const std::string& prefix, const Visit& visit) {
  for (const auto& [key, value] : object) {
    if (value.is_object()) {
      for_each_cell(value, prefix + key + ' ', visit);
    } else {
      visit(prefix + key, value);
    }
  }
}

Table parse_json_table(std::string_view text, const std::string& source, const std::string& list_name) {
  const JsonValue document = parse_document(text, source);
  const JsonValue& rows = *find_rows(document, list_name, source);
  // In an object of objects the keys may be all that names the rows.
  std::vector<std::string> columns(rows.is_object() ? 1 : 0, "key");
  std::unordered_map<std::string, std::size_t> column_indices;
  if (rows.is_object()) column_indices["key"] = 0;
  for (const auto& [row_key, row] : rows) {
    for_each_cell(row, "", [&](const std::string& key, const JsonValue& /*value*/) {
      if (column_indices.try_emplace(fold(key), columns.size()).second) columns.emplace_back(trim(key));
      if (std::ssize(columns) > max_table_columns)
        fail("{} has more than {} different keys", source, max_table_columns);
    });
  }
  if (columns.empty()) fail("the objects in {} are empty", source);
  std::vector<std::string> cells(columns.size());
  Table table(source, std::move(columns));
  for (const auto& [row_key, row] : rows) {
    std::ranges::fill(cells, "");
    if (rows.is_object()) cells[0] = row_key;
    for_each_cell(row, "", [&](const std::string& key, const JsonValue& value) {
      cells[column_indices[fold(key)]] = format_cell(value);
    });
    table.add_row(std::vector<std::string_view>(cells.begin(), cells.end()), table.row_count() + 1);
  }
  return table;
}

}  // namespace

TableFile read_table_file(const std::filesystem::path& path, const std::string& list_name,
                          const std::string& encoding) {
  const std::string source = path.string();
  const std::string extension = fold(path.extension().string());
  if (extension == ".xlsx" || extension == ".xls" || extension == ".ods")
    fail("{} is a spreadsheet: save it as CSV first", source);
  DecodedText decoded = decode_text(read_file(path, max_table_bytes), source, encoding);
  const bool is_json = extension == ".json" || extension == ".jsonl" || extension == ".ndjson";
  return {is_json ? parse_json_table(decoded.text, source, list_name) : parse_delimited(decoded.text, source),
          std::move(decoded.encoding)};
}

Table read_any_table(const std::filesystem::path& path, const std::string& list_name) {
  return read_table_file(path, list_name, "").table;
}

}  // namespace gpdial
