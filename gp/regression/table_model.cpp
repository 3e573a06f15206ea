#include "gp/regression/table_model.hpp"

#include <algorithm>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gpdial::gp {
namespace {

constexpr int plotted_points = 2000;
constexpr std::size_t max_model_bytes = 1 << 30;

// A text column is treated as numeric, so that reading it reports the first invalid cell.
NumberColumn infer_column_format(const Table& table, std::string_view name) {
  const int column = get_column_index(table, name);
  return NumberColumn::from_cells(table, column).value_or(NumberColumn{table.columns()[column]});
}

void save_column(Writer& out, const NumberColumn& column) {
  out.put(column.name);
  out.put<std::uint8_t>(column.dates ? 1 : 0);
  out.put(column.order);
  out.put(column.unit);
  out.put<std::uint8_t>(column.decimal);
}

NumberColumn load_column(Reader& in) {
  return {std::string(in.text()), in.get<std::uint8_t>(0, 1) == 1, in.get(DateOrder::unknown, DateOrder::month_first),
          std::string(in.text()), static_cast<char>(in.get<std::uint8_t>(0, '.'))};
}

// Moves row numbers from `inputs` to `row_numbers`. If all inputs count the rows, as in "id, day", one is kept.
void exclude_row_numbers(const Table& table, TableColumns& columns) {
  std::vector<std::string>& names = columns.row_numbers;
  for (const NumberColumn& input : columns.inputs) {
    if (input.dates || !input.unit.empty() || !is_row_number_column(input.name, input.read(table))) continue;
    if (is_identifier_heading(input.name) || !depends_on(columns.target.read(table), input.read(table)))
      names.push_back(input.name);
  }
  if (names.size() == columns.inputs.size()) {
    const auto measurement = std::ranges::find_if_not(names, is_identifier_heading);
    names.erase(measurement == names.end() ? names.begin() : measurement);
  }
  std::erase_if(columns.inputs, [&](const NumberColumn& input) { return std::ranges::contains(names, input.name); });
}

}  // namespace

TableColumns TableColumns::choose(const Table& table, const std::vector<std::string>& x, const std::string& y) {
  TableColumns chosen{.target = infer_column_format(table, y)};
  if (chosen.target.dates) fail("{}: the target \"{}\" holds dates, which can only be inputs", table.source(), y);
  for (const std::string& name : x) {
    const NumberColumn input = infer_column_format(table, trim(name));
    if (input.name == chosen.target.name) fail("\"{}\" is the target, so it cannot be an input too", input.name);
    if (std::ranges::contains(chosen.inputs, input.name, &NumberColumn::name))
      fail("the input \"{}\" is named twice", input.name);
    chosen.inputs.push_back(input);
  }
  for (int column = 0; x.empty() && column < std::ssize(table.columns()); ++column) {
    const std::optional<NumberColumn> input = NumberColumn::from_cells(table, column);
    if (table.columns()[column] == chosen.target.name) continue;
    if (input) {
      chosen.inputs.push_back(*input);
    } else {
      chosen.skipped.push_back(table.columns()[column]);
    }
  }
  if (chosen.inputs.empty())
    fail("{} has no other column of numbers or dates to predict \"{}\" from", table.source(), y);
  if (x.empty()) exclude_row_numbers(table, chosen);
  return chosen;
}

std::vector<std::string> TableColumns::input_names() const {
  std::vector<std::string> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), &NumberColumn::name);
  return names;
}

Matrix TableColumns::points(const Table& table) const {
  Matrix all(inputs.size(), table.row_count());
  for (int input = 0; input < all.rows(); ++input)
    all.row(input) = Vector::Map(inputs[input].read(table).data(), table.row_count());
  return all;
}

Vector TableColumns::targets(const Table& table) const {
  return Vector::Map(target.read(table).data(), table.row_count());
}

TableModel TableModel::from_fit(TableColumns columns, Model model, const MatrixView& points,
                                const VectorView& targets) {
  const std::vector<int> sample = Random().sample(points.cols(), plotted_points);
  return {std::move(columns),
          std::move(model),
          select_columns(points, sample),
          select_entries(targets, sample),
          {points.row(0).minCoeff(), points.row(0).maxCoeff()}};
}

std::string TableModel::encode() const {
  Writer out;
  model.save(out);
  for (const NumberColumn& input : columns.inputs) save_column(out, input);
  save_column(out, columns.target);
  out.put(static_cast<int>(targets.size()));
  write_matrix(out, points);
  write_matrix(out, targets);
  out.put(range.low);
  out.put(range.high);
  return encode_container(model_file_kind, out.bytes());
}

TableModel TableModel::read(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, max_model_bytes);
  Reader in(decode_container(model_file_kind, bytes, path.native()), path.native());
  TableModel loaded{.model = Model::load(in)};
  for (int input = 0; input < loaded.model.inputs(); ++input) loaded.columns.inputs.push_back(load_column(in));
  loaded.columns.target = load_column(in);
  const int sample_size = in.get(1, plotted_points);
  loaded.points = read_matrix(in, loaded.model.inputs(), sample_size);
  loaded.targets = read_matrix(in, sample_size, 1);
  loaded.range = {in.get_finite(), in.get_finite()};
  in.require(in.at_end() && loaded.model.inputs() > 0);
  return loaded;
}

}  // namespace gpdial::gp
