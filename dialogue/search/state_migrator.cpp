#include "dialogue/search/state_migrator.hpp"

#include <cmath>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "dialogue/search/match_estimate.hpp"
#include "dialogue/state_codec.hpp"
#include "support/text.hpp"

namespace gpdial::dialogue {
namespace {

std::uint64_t hash_cells(const Table& catalogue, int row, std::span<const int> columns, std::uint64_t hash) {
  for (const int column : columns) hash = hash * 0x9e3779b97f4a7c15 + checksum(catalogue.cell(row, column));
  return hash;
}

// An export may have a stock count besides its availability column.
bool is_stock_count(std::string_view heading) {
  return std::ranges::any_of(split("stock inventory qty", " "),
                             [&](std::string_view word) { return fold(heading).contains(word); });
}

// The column of SKUs or barcodes, if its values are unique.
std::optional<int> find_sku_column(const Domain& domain) {
  const Table& catalogue = domain.inventory().table();
  for (const int column : domain.inventory().public_columns()) {
    if (!std::ranges::contains(split("sku, variant sku, ean, gtin, upc, isbn, barcode"),
                               fold(catalogue.columns()[column])))
      continue;
    std::unordered_set<std::string_view> seen;
    const auto is_new = [&](int row) {
      return catalogue.cell(row, column).empty() || seen.insert(catalogue.cell(row, column)).second;
    };
    if (std::ranges::all_of(std::views::iota(0, catalogue.row_count()), is_new)) return column;
  }
  return std::nullopt;
}

GoalValue read_span(Reader& in, const Slot& slot) {
  constexpr double largest = std::numeric_limits<double>::max();
  const Interval span{in.get(-Interval::infinity, largest), in.get(-largest, Interval::infinity),
                      in.get<std::uint8_t>(0, 1) == 1, in.get<std::uint8_t>(0, 1) == 1};
  if (std::isinf(span.low) && std::isinf(span.high)) return {};
  const auto ontology_spans = std::span(slot.spans).first(slot.ontology_value_count);
  const auto same = std::ranges::find(ontology_spans, span);
  return same == ontology_spans.end() ? GoalValue{numeric_literal, span}
                                      : GoalValue{static_cast<ValueId>(same - ontology_spans.begin())};
}

// Calls visit(slot, id, span) for the frame's ids in their stored order. `span` is null, or can take the interval of a
// range that no longer exists.
void for_each_id(auto& frame, SlotId name, const auto& visit) {
  const auto visit_id = [&](SlotId slot, auto& value, auto span) {
    if (value >= 0) visit(slot, value, span);
  };
  const auto visit_hypotheses = [&](SlotId slot, auto& hypotheses) {
    for (auto& hypothesis : hypotheses) {
      visit_id(slot, hypothesis.value, &hypothesis.span);
      for (auto& member : hypothesis.also) visit_id(slot, member, nullptr);
    }
  };
  for (SlotId slot{}; auto& belief : frame.belief.slots) {
    visit_hypotheses(slot, belief.hypotheses);
    visit_hypotheses(slot, belief.ruled_out);
    visit_id(slot, belief.tolerated, nullptr);
    slot = static_cast<SlotId>(slot + 1);
  }
  visit_id(name, frame.last_offered_entity, nullptr);
  for (auto& entity : frame.offered_entities) visit_id(name, entity, nullptr);
}

// Remapping leaves no_value for a value that no longer exists.
void remove_missing_values(SlotBelief& belief) {
  const auto is_missing = [](const ValueHypothesis& hypothesis) { return hypothesis.value == no_value; };
  std::erase_if(belief.ruled_out, is_missing);
  const auto hypotheses = std::exchange(belief.hypotheses, {});
  for (const ValueHypothesis& hypothesis : hypotheses) {
    if (!is_missing(hypothesis)) belief.add(hypothesis, hypothesis.probability);
  }
  belief.sort_and_prune();
}

// Returns whether there was a current offer.
bool clear_offer(Frame& frame) {
  frame.last_offered_entity = no_value;
  frame.just_offered = frame.exhausted = false;
  return !std::exchange(frame.offered_entities, {}).empty();
}

// Returns false if a value no longer exists. Its item then keeps only the slot.
bool remap_items(const ValueKeys& keys, Reader& in, Act& act, bool is_offer) {
  bool is_complete = true;
  for (const SlotValue& slot_value : std::exchange(act.items, {})) {
    const GoalValue goal_value = slot_value.value >= 0 ? keys.read(in, slot_value.slot) : GoalValue();
    if (slot_value.value < 0) {
      act.items.push_back(slot_value);
    } else if (goal_value.value >= 0) {
      act.items.push_back({slot_value.slot, slot_value.op, goal_value.value});
    } else if (goal_value.value == numeric_literal && slot_value.op == Op::equal && !is_offer &&
               act.type != ActType::select) {
      goal_value.append_to(act.items, slot_value.slot);
    } else {
      act.items.push_back(item(slot_value.slot));
      is_complete = false;
    }
  }
  return is_complete;
}

// An offer can be repeated, so its outdated values are replaced by the row's current ones.
void refresh_offer(const Domain& domain, Act& offer) {
  const RowId row = find_offered_row(domain, offer);
  for (SlotValue& slot_value : offer.items) {
    if (slot_value.is_slot_only() || !domain.row_satisfies(row, slot_value))
      slot_value = item(slot_value.slot, domain.column(slot_value.slot).cell(row)[0]);
  }
}

// A no-match or no-more is still true if the entities that it excepts exist, and no other row satisfies it.
bool is_decline_true(const Domain& domain, const Act& decline) {
  RowSet rows = domain.all_rows();
  for (const SlotValue& item : decline.items) {
    if (item.is_slot_only() || item.value == no_entity) continue;
    if (item.slot == domain.name_slot() && item.op == Op::not_equal && domain.first_row(item.value) == no_row)
      return false;
    if (domain.is_search(item.slot)) domain.filter_rows(rows, item);
  }
  const auto is_match = [&](RowId row) {
    return std::ranges::all_of(decline.items, [&](const SlotValue& item) {
      return item.slot != domain.name_slot() || item.value < 0 || domain.row_satisfies(row, item);
    });
  };
  return rows.find(is_match) == no_row;
}

}  // namespace

ValueKeys::ValueKeys(const Domain& domain) : domain_(domain), entries_(domain.tracked_count()) {
  for (const SlotId id : domain.tracked_slots()) {
    if (id == domain.name_slot() || domain[id].numeric()) continue;
    for (int index = 0; const Value& value : domain[id].values)
      entries_[id].push_back({checksum(value.text), 0, static_cast<ValueId>(index++)});
    std::ranges::sort(entries_[id]);
  }
  index_rows();
}

// Includes sold-out rows, so that their keys never resolve to another row of the same name.
void ValueKeys::index_rows() {
  const Table& catalogue = domain_.inventory().table();
  const SlotId name = domain_.name_slot();
  std::vector<int> stable_columns;
  std::vector<int> numeric_columns;
  for (const SlotId id : domain_.slots()) {
    if (id == name || id == domain_.inventory().stock_slot() || is_stock_count(domain_[id].column)) continue;
    (domain_[id].numeric() ? numeric_columns : stable_columns).push_back(*catalogue.find_column(domain_[id].column));
  }
  const Slot& names = domain_[name];
  const std::optional<int> column = names.column.empty() ? std::nullopt : catalogue.find_column(names.column);
  const std::optional<int> sku_column = find_sku_column(domain_);
  std::vector<Entry>& entries = entries_[name];
  std::vector<std::uint64_t> stable_keys;
  for (int index = 0; const Value& value : names.values) {
    const auto id = static_cast<ValueId>(index++);
    const bool is_row = domain_.names_each_row() && id < catalogue.row_count();
    // A generated name contains only the row's index.
    const bool is_named = !is_row || (column && !catalogue.cell(id, *column).empty());
    const std::uint64_t text = is_named ? checksum(fold(value.text)) : 0;
    const bool has_sku = is_row && sku_column && !catalogue.cell(id, *sku_column).empty();
    const std::span<const int> key_columns =
        has_sku ? std::span(&*sku_column, 1) : std::span<const int>(stable_columns);
    const std::uint64_t stable_key = is_row ? hash_cells(catalogue, id, key_columns, text) : text;
    const auto cells =
        static_cast<std::uint32_t>(is_row ? hash_cells(catalogue, id, numeric_columns, stable_key) >> 32 : 0);
    rows_.push_back({is_named ? text : stable_key, cells});
    stable_keys.push_back(stable_key);
    if (is_named && is_row) entries.push_back({text, cells, id});
    entries.push_back({stable_key, cells, id});
  }
  std::ranges::sort(entries);
  for (std::size_t id = 0; id < rows_.size(); ++id) {
    Row& row = rows_[id];
    if (find_entries(name, row.key).size() > 1) row.key = stable_keys[id];
    row.unique = find_entries(name, row.key).size() == 1;
  }
}

std::span<const ValueKeys::Entry> ValueKeys::find_entries(SlotId slot, std::uint64_t key) const {
  return std::ranges::equal_range(entries_[slot], key, {}, &Entry::key);
}

void ValueKeys::write(Writer& out, SlotId id, ValueId value) const {
  if (!domain_.is_tracked(id)) return;
  const Slot& slot = domain_[id];
  if (id == domain_.name_slot()) {
    out.put(rows_[value].key);
    out.put(rows_[value].cells);
    out.put(rows_[value].unique);
  } else if (slot.numeric()) {
    const Interval span = slot.values[value].blank ? Interval() : slot.spans[value];
    for (const double end : {span.low, span.high}) out.put(end);
    for (const bool open : {span.low_open, span.high_open}) out.put(open);
  } else {
    out.put(checksum(slot.values[value].text));
  }
}

GoalValue ValueKeys::read(Reader& in, SlotId id) const {
  if (!domain_.is_tracked(id)) return {};
  if (domain_[id].numeric()) return read_span(in, domain_[id]);
  const std::span<const Entry> found = find_entries(id, in.get<std::uint64_t>());
  if (id != domain_.name_slot()) return {found.empty() ? no_value : found[0].value};
  const auto same = std::ranges::equal_range(found, in.get<std::uint32_t>(), {}, &Entry::cells);
  const bool was_unique = in.get<std::uint8_t>(0, 1) == 1;
  if (same.empty()) return {was_unique && found.size() == 1 ? found[0].value : no_value};
  // Rows with equal cells are interchangeable.
  const auto stocked =
      std::ranges::find_if(same, [&](const Entry& entry) { return domain_.first_row(entry.value) != no_row; });
  return {(stocked == same.end() ? same.front() : *stocked).value};
}

std::uint64_t compute_schema_hash(const Ontology& ontology) {
  Writer out;
  out.put(ontology.type());
  out.put(ontology.name_slot());
  out.put(ontology.tracked_count());
  for (const SlotId id : ontology.slots()) {
    out.put(ontology[id].name);
    out.put(ontology[id].numeric());
    out.put(!ontology[id].is_list);
  }
  return checksum(out.bytes());
}

const ValueKeys& StateMigrator::get_keys() const {
  std::call_once(indexed_, [&] { keys_.emplace(domain_); });
  return *keys_;
}

void StateMigrator::write(Writer& out, const State& state) const {
  const ValueKeys& keys = get_keys();
  for_each_id(state.frame(), domain_.name_slot(),
              [&](SlotId slot, ValueId value, const Interval* /*span*/) { keys.write(out, slot, value); });
  for (const SlotValue& item : state.last_act().items) {
    if (item.value >= 0) keys.write(out, item.slot, item.value);
  }
  out.put(is_current_offer_valid(domain_, state));
}

OfferInvalidation StateMigrator::remap_ids(Reader& in, State& state) const {
  Frame& frame = state.frame();
  for_each_id(frame, domain_.name_slot(), [&](SlotId slot, ValueId& value, Interval* span) {
    const GoalValue goal_value = get_keys().read(in, slot);
    value = goal_value.value == numeric_literal && span == nullptr ? no_value : goal_value.value;
    if (value == numeric_literal) *span = goal_value.span;
  });
  const auto is_missing = [&](ValueId entity) { return domain_.first_row(entity) == no_row; };
  // The reply already reports the removal. A no-match by name would also deny other entities of that name.
  for (ValueHypothesis& hypothesis : frame.belief.slots[domain_.name_slot()].hypotheses) {
    if (hypothesis.value == frame.last_offered_entity && is_missing(hypothesis.value)) hypothesis.value = no_value;
  }
  std::ranges::for_each(frame.belief.slots, remove_missing_values);
  OfferInvalidation invalidation =
      is_missing(frame.last_offered_entity) && clear_offer(frame) ? OfferInvalidation::gone : OfferInvalidation::none;
  auto& offered = frame.offered_entities;
  offered.erase(std::ranges::remove_if(offered, is_missing).begin(), offered.end());
  // The ids of earlier acts in the same turn are not stored.
  state.system_acts.erase(state.system_acts.begin(), state.system_acts.end() - 1);
  Act& act = state.last_act();
  const bool is_offer = get_offered_entity(domain_, act) != no_value;
  const bool is_complete = remap_items(get_keys(), in, act, is_offer);
  const bool was_matching = in.get<std::uint8_t>(0, 1) == 1;
  in.require(in.at_end() && is_valid_state(domain_, state));

  if (was_matching && !is_current_offer_valid(domain_, state) && clear_offer(frame))
    invalidation = OfferInvalidation::changed;
  if (is_offer && frame.last_offered_entity != no_value && find_offered_row(domain_, act) != no_row) {
    refresh_offer(domain_, act);
  } else if (is_offer || !is_complete || (act.type == ActType::inform && !is_decline_true(domain_, act))) {
    // With null(), a following affirm() or negate() is not applied to an outdated question.
    act = {ActType::null};
    state.last_action = {};
    frame.just_offered = frame.just_declined = frame.exhausted = false;
  }
  return invalidation;
}

}  // namespace gpdial::dialogue
