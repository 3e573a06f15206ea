#include "language/nlu/variants.hpp"

#include <algorithm>

#include "dialogue/search/match_estimate.hpp"

namespace gpdial::language {
namespace {

const std::string& get_row_name(const Domain& domain, RowId row) {
  return domain[domain.name_slot()].values[domain.get_entity(row)].text;
}

// "clifton 9" for "Hoka Clifton 9 Men's - Red".
std::vector<std::string> get_product_words(const Domain& domain, RowId row) {
  std::vector<std::string> words;
  for (Token& word : tokenise(get_row_name(domain, row))) words.push_back(std::move(word.text));
  for (const SlotId id : domain.search_slots()) {
    for (const ValueId value : domain.column(id).cell(row)) {
      const auto found = std::ranges::search(words, tokenise(domain[id].values[value].text), {}, {}, &Token::text);
      words.erase(found.begin(), found.end());
    }
  }
  return words;
}

// The rows that meet the act, and those earlier constraints about other slots that the offered row meets.
RowSet find_matching_rows(const Domain& domain, const State& state, const Act& act, RowId offered) {
  SlotValues constraints = act.items;
  for (const SlotId slot : domain.search_slots()) {
    const SlotBelief& belief = state.frame().belief.slots[slot];
    if (act.find(slot) == nullptr && belief.probability(0) > 0.5 &&
        belief.hypotheses[0].is_satisfied_by(domain, slot, offered))
      belief.hypotheses[0].append_to(constraints, slot);
  }
  RowSet rows = domain.all_rows();
  for (const SlotValue& constraint : constraints) domain.filter_rows(rows, constraint);
  return rows;
}

// The in-stock variants of one product, and the user's constraints on them.
class VariantSet {
 public:
  VariantSet(const Domain& domain, Vocabularies vocabularies, std::vector<RowId> rows)
      : domain_(domain), vocabularies_(vocabularies), rows_(std::move(rows)) {}

  // If `is_named`, any constraint applies to the product. Otherwise only those on slots that its variants differ in do.
  void add_turn_constraints(const Acts& acts, bool is_named) {
    for (const Act& act : acts) {
      for (const SlotValue& constraint : act.items) {
        if (!domain_.is_search(constraint.slot) || constraint.is_slot_only() || constraint.value == dontcare) continue;
        const bool is_meant =
            is_named ? act.type == ActType::inform || is_choice(constraint.slot)
                     : is_choice(constraint.slot) && !is_slot_type(vocabularies_[constraint.slot].type, "price");
        if (is_meant) constraints_.push_back(constraint);
        has_other_constraint_ |= !is_meant;
      }
    }
    has_new_constraint_ = !constraints_.empty();
  }

  // Skips believed constraints that no variant satisfies, which were for another product.
  void add_believed_constraints(const Belief& belief, const Acts& acts) {
    for (const SlotId slot : domain_.search_slots()) {
      const SlotBelief& goal = belief.slots[slot];
      const auto says = [&](const Act& act) { return act.find(slot) != nullptr && !act.find(slot)->is_slot_only(); };
      if (std::ranges::any_of(acts, says) || goal.probability(0) <= 0.5 || goal.top() == dontcare) continue;
      const auto satisfies = [&](RowId row) { return goal.hypotheses[0].is_satisfied_by(domain_, slot, row); };
      if (is_choice(slot) && std::ranges::any_of(rows_, satisfies)) goal.hypotheses[0].append_to(constraints_, slot);
    }
  }

  const SlotValues& get_constraints() const { return constraints_; }
  // Whether the turn also has a constraint that no variant could differ in, such as another brand.
  bool has_other_constraint() const { return has_other_constraint_; }
  bool has_new_constraint() const { return has_new_constraint_; }
  bool has_unmet_constraint() const {
    return has_new_constraint_ && std::ranges::none_of(rows_, [&](RowId row) { return satisfies(row, constraints_); });
  }
  bool satisfies(RowId row, const SlotValues& constraints, SlotId waived = no_slot) const {
    return std::ranges::all_of(constraints, [&](const SlotValue& constraint) {
      return constraint.slot == waived || domain_.row_satisfies(row, constraint);
    });
  }

  // The values of `slot` in the variants that satisfy `constraints`, except those on the slot `waived`.
  SlotValues collect_values(SlotId slot, const SlotValues& constraints = {}, SlotId waived = no_slot) const {
    SlotValues found;
    for (const RowId row : rows_) {
      if (!satisfies(row, constraints, waived)) continue;
      for (const ValueId value : domain_.column(slot).cell(row))
        if (!domain_[slot].values[value].blank && !std::ranges::contains(found, value, &SlotValue::value))
          found.push_back(item(slot, value));
    }
    const auto get_low = [&](const SlotValue& entry) { return domain_[slot].spans[entry.value].low; };
    if (domain_[slot].numeric()) std::ranges::sort(found, {}, get_low);
    return found;
  }

 private:
  // The only size that is left was a choice too.
  bool is_choice(SlotId slot) const {
    const SlotType* type = vocabularies_[slot].type;
    if (is_slot_type(type, "colour") || is_slot_type(type, "size")) return !collect_values(slot).empty();
    const SlotColumn& column = domain_.column(slot);
    return std::ranges::any_of(rows_,
                               [&](RowId row) { return !std::ranges::equal(column.cell(row), column.cell(rows_[0])); });
  }

  const Domain& domain_;
  Vocabularies vocabularies_;
  std::vector<RowId> rows_;
  SlotValues constraints_;
  bool has_new_constraint_ = false;
  bool has_other_constraint_ = false;
};

ValueId find_name(const Acts& acts, SlotId name) {
  for (const Act& act : acts)
    if (const SlotValue* found = act.find(name); found != nullptr && found->op == Op::equal && found->value >= 0)
      return found->value;
  return no_value;
}

// The slot of "what sizes do you have?" or "which colours does it come in?".
SlotId find_slot_to_list(const Utterance& utterance, const VariantSet& variant_set) {
  const Tokens& tokens = utterance.tokens;
  const bool comes_in = contains_any_word(tokens, "come, comes");
  for (const Mention& mention : utterance.mentions) {
    const int lead =
        mention.begin - (contains_phrase("other, different", get_word_before(tokens, mention.begin)) ? 1 : 0);
    if (!contains_phrase("what, which", get_word_before(tokens, lead))) continue;
    const bool is_plural = mention.inflected && tokens[mention.end - 1].text.ends_with('s');
    if (!comes_in && !is_plural && !mention.before_stock_question) continue;
    for (const auto* slots : {&mention.named, &mention.weakly_named}) {
      for (const SlotId slot : *slots)
        if (variant_set.collect_values(slot).size() > (comes_in ? 0 : 1)) return slot;
    }
  }
  return no_slot;
}

// "Any laptop with 32 GB", "something red"
bool widens_search(const Utterance& utterance) {
  return contains_any_word(utterance.tokens, "any, anything, something, another, which") ||
         std::ranges::contains(utterance.mentions, Cue::type, &Mention::cue);
}

// A size is seldom open to change, but it helps most to hear which are left.
SlotValues find_nearest_options(const VariantSet& variant_set, Vocabularies vocabularies) {
  SlotValues options;
  for (const SlotValue& constraint : variant_set.get_constraints()) {
    SlotValues others = variant_set.collect_values(constraint.slot, variant_set.get_constraints(), constraint.slot);
    if (!others.empty() && (options.empty() || is_slot_type(vocabularies[constraint.slot].type, "size")))
      options = std::move(others);
  }
  return options;
}

// Leaves what the turn holds besides the question that a list answers.
void drop_question(NBestList& nbest, SlotId slot, Vocabularies vocabularies) {
  if (nbest.empty()) return;
  nbest.resize(1);
  const auto is_listed = [&](const SlotValue& constraint) {
    return constraint.is_slot_only() &&
           (constraint.slot == slot || (constraint.slot >= 0 && vocabularies[slot].type != nullptr &&
                                        vocabularies[constraint.slot].type == vocabularies[slot].type));
  };
  Acts kept;
  for (Act& act : nbest[0].acts) {
    act.items.erase(std::ranges::remove_if(act.items, is_listed).begin(), act.items.end());
    if (act.type == ActType::request && std::ranges::none_of(act.items, &SlotValue::is_slot_only))
      act.type = ActType::inform;
    if (act.type == ActType::confirm) act.type = ActType::inform;
    if (act.type == ActType::bye || act.type == ActType::restart ||
        (!act.items.empty() && act.type != ActType::reqalts))
      kept.push_back(std::move(act));
  }
  nbest[0].acts = std::move(kept);
  if (nbest[0].acts.empty()) nbest.clear();
}

SlotValues find_price_range(const Acts& acts, const VariantSet& variant_set, const Domain& domain,
                            Vocabularies vocabularies) {
  for (const Act& act : acts) {
    for (const SlotValue& constraint : act.items) {
      if (act.type != ActType::request || constraint.slot < 0 || !domain[constraint.slot].numeric()) continue;
      if (!is_slot_type(vocabularies[constraint.slot].type, "price")) continue;
      const SlotValues all = variant_set.collect_values(constraint.slot, variant_set.get_constraints());
      if (all.size() > 1) return {all.front(), all.back()};
    }
  }
  return {};
}

}  // namespace

bool asks_for_variant(const Tokens& tokens) {
  for (int index = 1; index < std::ssize(tokens); ++index) {
    if (tokens[index].text != "in") continue;
    int before = index;
    while (contains_phrase("come, comes, available, also, one", get_word_before(tokens, before))) --before;
    if (!contains_phrase("it, they, them, that, this, these, those", get_word_before(tokens, before))) continue;
    // "Is it in the north?" and "I want it in the north" are about any row.
    if (contains_phrase("come, comes, available", tokens[index - 1].text) ||
        (contains_phrase("have, got, do, sell, stock", get_word_before(tokens, before - 1)) &&
         get_word_before(tokens, before - 2) == "you"))
      return true;
  }
  return false;
}

void add_subject_name(const Domain& domain, const State& state, Acts& acts) {
  const ActionType last = state.last_action.type;
  if (state.frame().get_current_offer() == no_value || (last != ActionType::answer && last != ActionType::reqmore))
    return;
  const auto is_question = [&](const Act& act) {
    const bool asks = act.type == ActType::confirm ||
                      (act.type == ActType::request && std::ranges::all_of(act.items, &SlotValue::is_slot_only));
    return asks && act.find(domain.name_slot()) == nullptr;
  };
  const auto is_idle = [&](const Act& act) { return act.items.empty() && act.type != ActType::reqalts; };
  const auto first = std::ranges::find_if(acts, is_question);
  if (first == acts.end() || is_current_offer_valid(domain, state)) return;
  if (std::ranges::all_of(acts, [&](const Act& act) { return is_question(act) || is_idle(act); }))
    first->items.push_back(item(domain.name_slot(), state.frame().get_current_offer()));
}

bool add_variant_name(const Domain& domain, const State& state, const Tokens& tokens, Acts& acts) {
  constexpr int max_trials = 256;  // Bounds the cost where thousands of rows share a word.
  const ValueId entity = state.frame().get_current_offer();
  if (entity == no_value || !domain.names_each_row() || acts.size() != 1) return false;
  const bool is_requested_by_name =
      acts[0].type == ActType::inform && state.frame().belief.slots[domain.name_slot()].top() == entity;
  const bool is_asked = acts[0].type == ActType::inform || acts[0].type == ActType::confirm;
  if (!is_requested_by_name && !(is_asked && asks_for_variant(tokens))) return false;
  const auto is_constraint = [&](const SlotValue& entry) {
    return domain.is_search(entry.slot) && !entry.is_slot_only();
  };
  if (!std::ranges::all_of(acts[0].items, is_constraint)) return false;
  const RowId offered = domain.first_row(entity);
  const auto is_satisfied = [&](const SlotValue& constraint) { return domain.row_satisfies(offered, constraint); };
  if (std::ranges::all_of(acts[0].items, is_satisfied)) return false;
  const std::vector<std::string> product = get_product_words(domain, offered);
  if (product.empty()) return false;

  const std::string& longest_word = *std::ranges::max_element(product, {}, &std::string::size);
  RowId best = no_row;
  std::ptrdiff_t max_shared_count = -1;
  int trials = 0;
  find_matching_rows(domain, state, acts[0], offered).for_each([&](RowId row) {
    if (trials == max_trials || !fold(get_row_name(domain, row)).contains(longest_word)) return;
    ++trials;
    // The men's shoe in red, rather than the women's.
    const auto shared_count = std::ranges::count_if(domain.search_slots(), [&](SlotId id) {
      return domain.column(id).bucket[row] == domain.column(id).bucket[offered];
    });
    if (shared_count <= max_shared_count || get_product_words(domain, row) != product) return;
    best = row;
    max_shared_count = shared_count;
  });
  if (best == no_row) return false;
  acts[0].type = ActType::inform;
  acts[0].items.push_back(item(domain.name_slot(), domain.get_entity(best)));
  return true;
}

void summarise_variants(const Utterance& utterance, const Domain& domain, Vocabularies vocabularies,
                        const EntityResolver& entity_resolver, const State& state, NBestList& nbest,
                        ParseAnnotations& annotations) {
  const ValueId named = nbest.empty() ? no_value : find_name(nbest[0].acts, domain.name_slot());
  const ValueId entity = named != no_value ? named : state.frame().get_current_offer();
  std::vector<RowId> rows = entity_resolver.variants().find_rows(entity);
  if (rows.empty()) return;
  const Acts acts = nbest.empty() ? Acts() : nbest[0].acts;
  VariantSet variant_set(domain, vocabularies, std::move(rows));
  variant_set.add_turn_constraints(acts, named != no_value);
  variant_set.add_believed_constraints(state.frame().belief, acts);
  if (named == no_value && variant_set.has_other_constraint()) return;
  ParseAnnotations::Variants& variants = annotations.variants = {entity};

  const bool continues = named == no_value && state.frame().belief.slots[domain.name_slot()].top() == entity &&
                         acts.size() == 1 && acts[0].type == ActType::inform && !widens_search(utterance);
  const bool is_about_it = named != no_value || continues || asks_for_variant(utterance.tokens);
  if (is_about_it && nbest.size() == 1 && variant_set.has_unmet_constraint()) {
    variants.unmet_constraints = variant_set.get_constraints();
    variants.options = find_nearest_options(variant_set, vocabularies);
    annotations.checks.clear();
    // The bot stays with the product, so that the user can choose again.
    if (named == no_value && !variants.options.empty()) nbest.clear();
  } else if (const SlotId slot = find_slot_to_list(utterance, variant_set);
             slot != no_slot && slot != domain.name_slot()) {
    variants.options = variant_set.collect_values(slot, variant_set.get_constraints(), slot);
    if (variants.options.empty()) variants.options = variant_set.collect_values(slot);
    annotations.options = no_slot;
    annotations.checks.clear();
    drop_question(nbest, slot, vocabularies);
    if (named != no_value && nbest.empty())
      nbest.push_back({{{ActType::inform, {item(domain.name_slot(), named)}}}, 1});
    if (!nbest.empty()) add_variant_name(domain, state, utterance.tokens, nbest[0].acts);
  } else if (continues && variant_set.has_new_constraint()) {
    // A constraint that the offer already satisfies would otherwise cancel the request for the product.
    if (variant_set.satisfies(domain.first_row(entity), variant_set.get_constraints()))
      nbest[0].acts[0].items.push_back(item(domain.name_slot(), entity));
  } else {
    variants.prices = find_price_range(acts, variant_set, domain, vocabularies);
  }
}

}  // namespace gpdial::language
