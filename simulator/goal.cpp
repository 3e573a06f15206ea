#include "simulator/goal.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/text.hpp"

namespace gpdial::simulator {

using namespace dialogue;

const SlotValue* Goal::find_constraint(SlotId slot) const {
  const auto found = std::ranges::find(constraints, slot, &SlotValue::slot);
  return found == constraints.end() ? nullptr : &*found;
}

void Goal::constrain(SlotId slot, ValueId value) {
  const auto found = std::ranges::find(constraints, slot, &SlotValue::slot);
  if (found == constraints.end()) return constraints.push_back(item(slot, value));
  found->value = value;
}

GoalRequest* Goal::find_request(SlotId slot) {
  const auto found = std::ranges::find(requests, slot, &GoalRequest::slot);
  return found == requests.end() ? nullptr : &*found;
}

void Goal::set_request(SlotId slot, bool answered) {
  GoalRequest* request = find_request(slot);
  if (request == nullptr) return requests.push_back({slot, answered});
  request->answered = answered;
}

void Goal::clear_answers() {
  entity = no_value;
  for (GoalRequest& request : requests) request.answered = false;
}

bool Goal::all_answered() const { return entity != no_value && std::ranges::all_of(requests, &GoalRequest::answered); }

bool Goal::has_matching_entity(const Domain& domain) const {
  if (entity == banned || (pinned != no_value && entity != pinned)) return false;
  for (RowId row = domain.first_row(entity); row != no_row; row = domain.next_row(row)) {
    const auto is_satisfied = [&](const SlotValue& constraint) { return domain.row_satisfies(row, constraint); };
    if (std::ranges::all_of(constraints, is_satisfied)) return true;
  }
  return false;
}

void GoalOptions::read(Settings& settings) {
  settings.choice("from", from, {"rows", "values"});
  settings.integer_range("constraints", constraints, 1, Ontology::max_search_slots);
  settings.number("peak", peak, 0, 1);
  settings.number("unmatched", unmatched, 0, 1);
  settings.integer_range("matches", matches, 0, max_table_rows);
  settings.integer_range("questions", questions, 0, 20);
  settings.texts("slots", slots);
}

GoalGenerator::GoalGenerator(const Domain& domain, GoalOptions options)
    : domain_(domain), options_(std::move(options)) {
  std::vector<std::string> names;
  for (const SlotId slot : domain.search_slots()) names.push_back(domain[slot].name);
  for (const std::string& name : options_.slots.empty() ? names : options_.slots) {
    const std::optional<SlotId> slot = domain.find_slot(name);
    if (!slot || !domain.is_search(*slot))
      fail("goals.slots: \"{}\" is not a search slot.{}", name, suggest(name, names));
    if (!std::ranges::contains(slots_, *slot)) slots_.push_back(*slot);
  }
  for (const SlotId slot : slots_) {
    std::vector<std::uint8_t>& possible = possible_.emplace_back(1, 1);
    for (const RowSet& rows : domain.column(slot).rows)
      possible.push_back(options_.matches.low == 0 || !rows.empty() ? 1 : 0);
  }
  Random trial;
  draw(trial);
}

int GoalGenerator::count_matches(const Goal& goal) const {
  thread_local RowSet rows;
  rows = domain_.all_rows();
  for (const SlotValue& constraint : goal.constraints) domain_.filter_rows(rows, constraint);
  return rows.size();
}

bool GoalGenerator::try_sample_values(Goal& goal, int count, Random& random) const {
  static constexpr auto identity = [] {
    std::array<std::uint8_t, Ontology::max_search_slots> indices{};
    std::ranges::iota(indices, 0);
    return indices;
  }();
  // Most attempts fail early. A local copy of the stream can stay in a register.
  Random local_random = random;
  std::array<std::uint8_t, Ontology::max_search_slots> order = identity;
  std::array<ValueId, Ontology::max_search_slots> values;
  for (int i = 0; i < count; ++i) {
    std::swap(order[i], order[i + local_random.sample_index(slots_.size() - i)]);
    const std::vector<std::uint8_t>& possible = possible_[order[i]];
    const int drawn = local_random.sample_index(possible.size());
    if (possible[drawn] == 0) {
      random = local_random;
      return false;
    }
    values[i] = static_cast<ValueId>(drawn - 1);
  }
  random = local_random;
  for (int i = 0; i < count; ++i) goal.constraints.push_back(item(slots_[order[i]], values[i]));
  const int matches = count_matches(goal);
  return matches >= options_.matches.low && matches <= options_.matches.high;
}

bool GoalGenerator::try_sample_row(Goal& goal, int count, Random& random) const {
  const auto row = static_cast<RowId>(random.sample_index(domain_.row_count()));
  for (const SlotId id : slots_) {
    const Slot& slot = domain_[id];
    if (domain_.column(id).bucket[row] == slot.ontology_value_count) continue;
    const ValueId value = random.sample_element(domain_.column(id).cell(row));
    goal.constraints.push_back(
        item(id, value < slot.ontology_value_count ? value : static_cast<ValueId>(domain_.column(id).bucket[row])));
  }
  random.subsample(goal.constraints, count);
  return !goal.constraints.empty();
}

bool GoalGenerator::try_make_unsatisfiable(Goal& goal, Random& random) const {
  SlotValue& changed = goal.constraints[random.sample_index(goal.constraints.size())];
  changed.value = static_cast<ValueId>(random.sample_index(domain_[changed.slot].ontology_value_count));
  return count_matches(goal) == 0;
}

Goal GoalGenerator::draw(Random& random) const {
  // In a catalogue that has nearly every combination, a goal that should match nothing may have to stay as it is.
  constexpr int max_unsatisfiable_attempts = 100;
  const int attempts = std::max(10'000, 500'000'000 / (domain_.row_count() + 100));
  const Range range = options_.constraints;
  const bool usual = range.low < range.high && random.sample_bernoulli(options_.peak);
  const int count = std::min(usual ? static_cast<int>(range.low + range.high) / 2 : sample_integer(range, random),
                             static_cast<int>(slots_.size()));
  const bool from_rows = options_.from == GoalOptions::Source::rows;
  const bool make_unsatisfiable = from_rows && random.sample_bernoulli(options_.unmatched);
  Goal goal;
  for (int attempt = 0;; ++attempt) {
    if (attempt == attempts && from_rows) fail("no goal can be drawn: the search slots are empty in nearly every row");
    if (attempt == attempts) {
      fail(
          "no goal can be drawn: no {} constraints were found that from {} to {} rows of this catalogue match. Widen "
          "goals.matches, or set goals.from to rows",
          count, options_.matches.low, options_.matches.high);
    }
    goal.constraints.clear();
    if (!(from_rows ? try_sample_row(goal, count, random) : try_sample_values(goal, count, random))) continue;
    if (!make_unsatisfiable || attempt >= max_unsatisfiable_attempts || try_make_unsatisfiable(goal, random)) break;
  }
  SmallVector<SlotId, 16> requested(domain_.slots().begin() + domain_.name_slot(), domain_.slots().end());
  random.subsample(requested, sample_integer(options_.questions, random));
  for (const SlotId slot : requested) {
    if (slot != domain_.name_slot()) goal.requests.push_back({slot});
  }
  return goal;
}

}  // namespace gpdial::simulator
