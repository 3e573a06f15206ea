#include "language/nlu/entity_resolver.hpp"

#include "language/nlu/lexicon.hpp"

namespace gpdial::language {
namespace {

// The negated count of constraints in `acts` that `row` violates, and the count of believed constraints that it
// satisfies.
std::pair<int, int> score_row(const Domain& domain, RowId row, const Acts& acts, const State& state) {
  std::pair<int, int> match_score{0, 0};
  for (const Act& act : acts) {
    for (const SlotValue& constraint : act.items) {
      if (!domain.is_search(constraint.slot) || constraint.is_slot_only() || domain.row_satisfies(row, constraint))
        continue;
      // A question rules out no row, but is about the one of which it holds.
      if (act.type == ActType::confirm)
        match_score.second -= domain.search_count();
      else
        --match_score.first;
    }
  }
  for (const SlotId slot : domain.search_slots()) {
    const SlotBelief& belief = state.frame().belief.slots[slot];
    if (belief.top() == no_value || belief.top() == dontcare) continue;
    if (belief.hypotheses[0].is_satisfied_by(domain, slot, row)) ++match_score.second;
  }
  return match_score;
}

}  // namespace

bool EntityResolver::resolve_names(Acts& acts, const Mentions& mentions, const State& state,
                                   const RowSelector& selector) const {
  for (Act& act : acts) {
    for (SlotValue& constraint : act.items) {
      if (constraint.slot != domain_.name_slot() || constraint.op != Op::equal || constraint.value < 0) continue;
      SmallVector<ValueId, 8> entities;
      const auto part = std::ranges::find_if(mentions, [&](const Mention& mention) {
        return !mention.containing_values.empty() && mention.containing_values[0] == constraint;
      });
      if (part != mentions.end())
        for (const SlotValue& containing_value : part->containing_values) entities.push_back(containing_value.value);
      else
        for (ValueId entity = constraint.value; entity != no_value && entities.size() < VariantIndex::max_variants;
             entity = variants_.get_next(entity))
          entities.push_back(entity);
      if (entities.size() < 2 && part == mentions.end()) continue;
      std::pair<int, int> best{std::numeric_limits<int>::min(), 0};
      RowSet matching_rows(selector ? domain_.row_count() : 0);
      for (const ValueId entity : entities) {
        const RowId row = domain_.first_row(entity);
        if (row == no_row) continue;
        const std::pair<int, int> match_score = score_row(domain_, row, acts, state);
        if (selector && match_score.first == 0) matching_rows.insert(row);
        if (match_score < best || (match_score == best && entity != state.frame().last_offered_entity)) continue;
        best = match_score;
        constraint.value = entity;
      }
      if (const RowId first = selector ? selector(matching_rows) : no_row; first != no_row)
        constraint.value = domain_.get_entity(first);
      // They are all sold out, which the bot will say.
      if (best.first == std::numeric_limits<int>::min()) continue;
      // The index truncates the matches of a very common prefix, so the best row may be missing.
      const bool is_partial = entities.size() == NamePrefixIndex::max_names;
      if (part != mentions.end() && ((best.first < 0 && (is_partial || !part->is_noun)) || (selector && is_partial)))
        return false;
    }
  }
  return true;
}

}  // namespace gpdial::language
