#include "catalogue/row_set.hpp"

#include "dialogue/search/search_summary.hpp"
#include "support/random.hpp"
#include "tests/catch.hpp"

namespace gpdial::dialogue {
namespace {

TEST_CASE("a sample of rows takes every nth member at any density") {
  const double density = GENERATE(0.01, 0.3, 1.0);
  const int limit = GENERATE(1, 48, 300, 5000);
  Random random(1);
  RowSet set(3000);
  std::vector<int> members;
  for (int row = 0; row < 3000; ++row) {
    if (random.sample_bernoulli(density)) set.insert(static_cast<RowId>(members.emplace_back(row)));
  }
  std::vector<int> expected;
  const std::size_t step = (members.size() + limit - 1) / limit;
  for (std::size_t i = 0; i < members.size(); i += step) expected.push_back(members[i]);
  std::vector<int> sample;
  set.sample(set.size(), limit, [&](RowId row) { sample.push_back(row); });
  CHECK(sample == expected);
}

TEST_CASE("a slot's Gini impurity is the fraction of pairs of matches that differ on it") {
  Random random(2);
  Table table("made up", {"few", "many"});
  for (int row = 0; row < 250; ++row) {
    const std::string few = row % 9 == 0 ? "" : fmt::format("f{}", random.sample_index(3));
    const std::string many = fmt::format("m{}", random.sample_index(150));
    table.add_row(std::array<std::string_view, 2>{few, many}, row + 2);
  }
  const Domain domain(parse_yaml("{type: thing, search: [few, many]}", "spec"), table);
  SearchSummary summary{.matches = RowSet(250), .match_count = GENERATE(3, 200)};
  const std::vector<int> rows = random.sample(250, summary.match_count);
  for (const int row : rows) summary.matches.insert(static_cast<RowId>(row));
  std::vector<double> splits;
  compute_gini_impurities(domain, summary, splits);
  for (const int column : {0, 1}) {
    double differing = 0;
    for (const int a : rows) {
      for (const int b : rows) differing += table.cell(a, column) != table.cell(b, column) ? 1 : 0;
    }
    CHECK_THAT(splits[column], WithinAbs(differing / std::pow(rows.size(), 2), 1e-12));
  }
}

}  // namespace
}  // namespace gpdial::dialogue
