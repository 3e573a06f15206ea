#include "embed/rasa.hpp"

#include <algorithm>
#include <utility>

namespace gpdial::embed {

using namespace dialogue;

namespace {

constexpr std::size_t beam_width = 8;

struct ItemHypothesis {
  SlotValues items;
  double score;
};

struct Span {
  long end;
  std::vector<ItemHypothesis> alternatives;
};

struct ResolvedEntity {
  const RasaEntity* source;
  EntityConstraints constraints;
};

bool spans_overlap(const RasaEntity& first, const RasaEntity& second) {
  return first.start >= 0 && second.start >= 0 && first.start < second.end && second.start < first.end;
}

// The entities that the domain can take, by position. Of two that give the same numbers for the same words, only the
// more detailed is kept.
std::vector<ResolvedEntity> resolve_entities(const Bot& bot, const RasaResult& result,
                                             std::vector<std::string>& ignored) {
  std::vector<ResolvedEntity> resolved;
  std::vector<const RasaEntity*> unresolved;
  for (const RasaEntity& entity : result.entities) {
    if (std::optional<EntityConstraints> constraints = resolve_entity(bot.domain(), bot.get_rasa_map(), entity)) {
      resolved.push_back({&entity, std::move(*constraints)});
    } else {
      unresolved.push_back(&entity);
    }
  }
  for (const RasaEntity* entity : unresolved) {
    // Duckling also reports each number inside another entity.
    const auto contains_entity = [&](const ResolvedEntity& other) { return spans_overlap(*entity, *other.source); };
    if (entity->name == "number" && std::ranges::any_of(resolved, contains_entity)) continue;
    const bool has_unit = entity->exact && !entity->exact->unit.empty();
    ignored.push_back(fmt::format("{}{}{}=\"{}{}\"", entity->name, entity->role.empty() ? "" : ".", entity->role,
                                  entity->value, has_unit ? ' ' + entity->exact->unit : ""));
  }
  std::vector<ResolvedEntity> kept;
  for (const ResolvedEntity& entity : resolved) {
    const auto refines_entity = [&](const ResolvedEntity& other) {
      return spans_overlap(*entity.source, *other.source) && other.constraints.refines(entity.constraints);
    };
    if (std::ranges::none_of(resolved, refines_entity)) kept.push_back(entity);
  }
  std::ranges::stable_sort(kept, {}, [](const ResolvedEntity& entity) { return entity.source->start; });
  return kept;
}

void add_alternative(Span& span, const SlotValues& items, double score) {
  const auto same = std::ranges::find(span.alternatives, items, &ItemHypothesis::items);
  if (same == span.alternatives.end()) {
    span.alternatives.push_back({items, score});
  } else {
    same->score = std::max(same->score, score);
  }
}

std::vector<Span> read_spans(const Bot& bot, const RasaResult& result, std::vector<std::string>& ignored) {
  std::vector<Span> spans;
  for (const auto& [entity, constraints] : resolve_entities(bot, result, ignored)) {
    // Without positions, only an equal value shows that two extractors mean the same words.
    auto span = std::ranges::find_if(spans, [&](const Span& other) {
      return other.end < 0 ? other.alternatives.front().items == constraints.items : entity->start < other.end;
    });
    if (span == spans.end()) span = spans.insert(span, Span{-1});
    span->end = std::max(span->end, entity->start < 0 ? -1 : entity->end);
    const double score = std::min(1.0, entity->score);
    const double role_score = entity->role.empty() ? 1 : std::min(1.0, entity->role_score);
    add_alternative(*span, constraints.items, score * role_score);
    if (role_score == 1) continue;
    // The remaining probability goes to the same entity without a role.
    RasaEntity plain_entity = *entity;
    plain_entity.role.clear();
    if (const std::optional<EntityConstraints> plain = resolve_entity(bot.domain(), bot.get_rasa_map(), plain_entity))
      add_alternative(*span, plain->items, score * (1 - role_score));
  }
  return spans;
}

// Beam search for the most probable sets of items. Each span contributes one of its alternatives, or nothing.
std::vector<ItemHypothesis> combine_spans(const std::vector<Span>& spans) {
  std::vector<ItemHypothesis> hypotheses = {{{}, 1}};
  for (const Span& span : spans) {
    double total = 0;
    for (const ItemHypothesis& alternative : span.alternatives) total += alternative.score;
    for (const ItemHypothesis& base : std::exchange(hypotheses, {})) {
      if (total < 1) hypotheses.push_back({base.items, base.score * (1 - total)});
      for (const ItemHypothesis& alternative : span.alternatives) {
        hypotheses.push_back({base.items, base.score * alternative.score / std::max(1.0, total)});
        for (const SlotValue& constraint : alternative.items) {
          if (!std::ranges::contains(base.items, constraint)) hypotheses.back().items.push_back(constraint);
        }
      }
    }
    std::ranges::stable_sort(hypotheses, std::greater(), &ItemHypothesis::score);
    hypotheses.resize(std::min(hypotheses.size(), beam_width));
  }
  return hypotheses;
}

bool discards_dialogue(const Act& act) { return act.type == ActType::bye || act.type == ActType::restart; }

Acts add_items(Acts acts, const SlotValues& items) {
  if (items.empty()) return acts;
  const ActType type = acts.front().type;
  if (type == ActType::inform || type == ActType::confirm || type == ActType::deny || type == ActType::reqalts) {
    acts.front().items.insert(acts.front().items.end(), items.begin(), items.end());
  } else if (type == ActType::negate && acts.front().items.empty()) {
    acts.front().items = items;
  } else if (type == ActType::null) {
    acts.front() = {ActType::inform, items};
  } else {
    acts.push_back({ActType::inform, items});
  }
  return acts;
}

}  // namespace

NluResult read_rasa(const Bot& bot, const RasaResult& result) {
  NluResult nlu_result;
  const std::vector<ItemHypothesis> hypotheses = combine_spans(read_spans(bot, result, nlu_result.ignored));
  std::vector<Scored> intents = result.intents;
  // Rasa puts its fallback first when it rejects the ranking, with the configured threshold in place of a confidence.
  // null() then gets half of the probability, so that no rejected intent outranks it.
  const bool is_fallback = !intents.empty() && intents.front().text == fallback_intent;
  const double ranking_weight = is_fallback ? 0.5 : 1;
  std::erase_if(intents, [](const Scored& intent) { return intent.text == fallback_intent; });
  std::ranges::stable_sort(intents, std::greater(), &Scored::score);
  double total = 0;
  for (const Scored& intent : intents) total += intent.score;
  // Entities count whatever the intent, even an unknown one.
  const auto add = [&](const Acts& acts, double score) {
    for (const ItemHypothesis& hypothesis : hypotheses) {
      if (score * hypothesis.score > 1e-4)
        merge_hypothesis(nlu_result.hypotheses, {add_items(acts, hypothesis.items), score * hypothesis.score});
    }
  };
  for (const Scored& intent : intents) {
    const std::optional<Acts> acts = bot.get_rasa_map().intent(bot.domain(), intent.text);
    if (!acts && &intent == intents.data()) nlu_result.ignored.push_back(intent.text);
    const bool is_usable = acts && !(is_fallback && std::ranges::any_of(*acts, discards_dialogue));
    add(is_usable ? *acts : Acts{Act{}}, ranking_weight * intent.score / std::max(1.0, total));
  }
  add({Act{}}, intents.empty() ? 1 : 1 - ranking_weight);
  return nlu_result;
}

}  // namespace gpdial::embed
