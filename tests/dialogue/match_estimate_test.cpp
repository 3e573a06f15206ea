// The match estimate against an enumeration of all goals.
#include <array>
#include <ranges>

#include "dialogue/search/search_summary.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::dialogue {
namespace {

// A row or a goal: one letter for each of three slots. In a goal, '*' is dontcare and '?' is unmentioned.
using Letters = std::string;
// Each slot's letters with their probabilities: the most probable hypothesis first, and '?' last.
using LetterBelief = std::array<std::vector<std::pair<char, double>>, 3>;

struct ExactEstimate {
  double no_match = 0;
  std::array<double, 3> top_value_posteriors{};
  std::vector<double> row_probabilities;
  double tolerance = 0;
};

bool satisfies_letters(const Letters& row, const Letters& goal) {
  return std::ranges::equal(row, goal,
                            [](char cell, char value) { return value == cell || value == '*' || value == '?'; });
}

// An unsatisfiable goal has 0.25 times the prior. The estimate may prune goals below 0.004 and hypotheses below 0.02.
// With m the mass of those goals, a ratio of two sums of weights is then off by at most 2m / (total − m).
ExactEstimate enumerate_goals(const std::vector<Letters>& rows, const LetterBelief& belief) {
  ExactEstimate exact{.row_probabilities = std::vector<double>(rows.size())};
  double total = 0;
  double prunable_mass = 0;
  for (const auto& [a, b, c] : std::views::cartesian_product(belief[0], belief[1], belief[2])) {
    const Letters goal{a.first, b.first, c.first};
    const double probability = a.second * b.second * c.second;
    const bool is_satisfiable =
        std::ranges::any_of(rows, [&](const Letters& row) { return satisfies_letters(row, goal); });
    const double weight = is_satisfiable ? probability : 0.25 * probability;
    total += weight;
    if (probability < 0.004 || std::min({a.second, b.second, c.second}) < 0.02) prunable_mass += probability;
    if (!is_satisfiable) exact.no_match += weight;
    for (int slot = 0; slot < 3; ++slot)
      exact.top_value_posteriors[slot] += goal[slot] == belief[slot][0].first ? weight : 0;
    for (std::size_t row = 0; row < rows.size(); ++row)
      exact.row_probabilities[row] += satisfies_letters(rows[row], goal) ? weight : 0;
  }
  exact.no_match /= total;
  for (double& posterior : exact.top_value_posteriors) posterior /= total;
  for (double& probability : exact.row_probabilities) probability /= total;
  exact.tolerance = 1e-9 + 2 * prunable_mass / (total - prunable_mass);
  return exact;
}

LetterBelief sample_letter_belief(double min_weight, Random& random) {
  LetterBelief belief;
  for (auto& entries : belief) {
    Letters letters = "pqr*";
    random.subsample(letters, 1 + random.sample_index(2));
    double total = 0;
    for (const char letter : letters + '?') total += entries.emplace_back(letter, random.uniform(min_weight, 1)).second;
    for (auto& [letter, probability] : entries) probability /= total;
    if (entries.size() == 3 && entries[0].second < entries[1].second) std::swap(entries[0], entries[1]);
  }
  return belief;
}

MatchEstimate compute_estimate(const Manager& manager, const State& state) {
  SummaryState summary;
  manager.task().list_legal_actions(state, summary);
  return std::any_cast<const SearchSummary&>(summary.task_summary).estimate;
}

TEST_CASE("the match estimate equals the enumeration of all goals, within the pruned mass") {
  // With weights of at least 0.5 every goal has a probability of at least 0.2³, so nothing is pruned.
  const double min_weight = GENERATE(0.5, 0.0);
  for (int seed = 0; seed < 100; ++seed) {
    CAPTURE(min_weight, seed);
    Random random(seed);
    std::vector<Letters> rows{"ppp", "qqq", "rrr"};
    for (int count = random.sample_index(6); count > 0; --count) {
      rows.push_back({"pqr"[random.sample_index(3)], "pqr"[random.sample_index(3)], "pqr"[random.sample_index(3)]});
    }
    std::string csv = "name,a,b,c\n";
    for (const auto& [index, row] : std::views::enumerate(rows))
      csv += fmt::format("row{},{},{},{}\n", index, row[0], row[1], row[2]);
    const Manager manager = make_manager(testing::make_domain("{search: [a, b, c]}", csv), {});

    const LetterBelief belief = sample_letter_belief(min_weight, random);
    State state(manager.domain());
    for (const SlotId slot : manager.domain().search_slots()) {
      SlotBelief& slot_belief = state.frame().belief.slots[slot];
      for (const auto& [letter, probability] : belief[slot]) {
        if (letter != '?')
          slot_belief.add({letter == '*' ? dontcare : manager.domain()[slot].find({&letter, 1}).value()}, probability);
      }
      slot_belief.sort_and_prune();
      slot_belief.unobserved_odds_factor = 0;  // The observed constraints are then the whole goal.
    }

    const ExactEstimate exact = enumerate_goals(rows, belief);
    const MatchEstimate estimate = compute_estimate(manager, state);
    if (min_weight > 0) REQUIRE(exact.tolerance < 1e-8);
    CHECK_THAT(estimate.no_match, WithinAbs(exact.no_match, exact.tolerance));
    for (int slot = 0; slot < 3; ++slot) {
      CHECK_THAT(estimate.top_value_posteriors[slot], WithinAbs(exact.top_value_posteriors[slot], exact.tolerance));
    }
    REQUIRE(estimate.best.row != no_row);
    const double expected = exact.row_probabilities[estimate.best.row];
    CHECK_THAT(estimate.best.observed_match_probability, WithinAbs(expected, exact.tolerance));
    CHECK_THAT(estimate.best.goal_match_probability, WithinAbs(expected, exact.tolerance));
  }
}

TEST_CASE("unobserved constraints favour the row with the most common values") {
  const Manager manager = make_manager(testing::town(), {});
  State state(manager.domain());
  manager.update_belief(state, {{{testing::act("inform(food=thai)")}, 1}});
  const MatchEstimate estimate = compute_estimate(manager, state);
  CHECK(estimate.best.row == 0);
  CHECK(estimate.best.observed_match_probability == 1);
  // Area and price are each constrained with the maximum prior, 0.8. Two of the three thai rows have Ann's values.
  const double slot_probability = 0.2 + 0.8 * 2 / 3;
  CHECK_THAT(estimate.best.goal_match_probability, WithinAbs(slot_probability * slot_probability, 1e-12));
}

}  // namespace
}  // namespace gpdial::dialogue
