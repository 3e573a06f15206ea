#include "app/jobs/json.hpp"

namespace gpdial::app {

JsonValue to_json(const training::Score& score) {
  const auto pair = [](Range range) { return JsonValue::make_array({range.low, range.high}); };
  JsonValue failures = JsonValue::make_object();
  for (std::size_t i = 1; i < score.endings.size(); ++i)
    failures[simulator::termination_reason_names[i]] = score.endings[i];
  return {{"success", score.success.mean()},
          {"reward", score.reward.mean()},
          {"turns", score.turns.mean()},
          {"success_interval", pair(score.success.wilson_interval())},
          {"reward_interval", pair(score.reward.interval())},
          {"turns_interval", pair(score.turns.interval())},
          {"test_dialogues", static_cast<std::int64_t>(score.success.count)},
          {"failures", failures}};
}

JsonValue to_json(const Yaml& node) {
  if (node.kind == Yaml::Kind::scalar) {
    const JsonValue typed = try_parse_json(node.text, JsonMode::ordered).value_or(JsonValue());
    return typed.is_number() || typed.is_bool() ? typed : JsonValue(node.text);
  }
  JsonValue json = node.kind == Yaml::Kind::list ? JsonValue::make_array() : JsonValue::make_object();
  for (const Yaml& child : node.children) (json.is_array() ? json.push_back({}) : json[child.key]) = to_json(child);
  return json;
}

JsonValue to_json(const catalogue::ImportResult& imported) {
  using catalogue::Role;
  const catalogue::Domain& domain = *imported.domain;
  const std::string& name = domain[domain.name_slot()].column;
  JsonValue result = {{"rows", domain.inventory().table().row_count()},
                      {"sold_out", domain.inventory().sold_out_count()},
                      {"type", domain.type()},
                      {"name", name.empty() ? JsonValue() : JsonValue(name)},
                      {"search_slots", JsonValue::make_array()},
                      {"details", JsonValue::make_array()}};
  for (const catalogue::ImportPlan::Column& column : imported.plan.columns) {
    result["reasons"][column.heading] = column.reason;
    if (column.role == Role::detail) result["details"].push_back(column.heading);
    if (column.role != Role::search) continue;
    result["search_slots"].push_back(column.heading);
    const catalogue::SlotId id = domain.find_slot(column.heading).value();
    const catalogue::Slot& slot = domain[id];
    for (int value = 0; value < slot.ontology_value_count; ++value)
      result["values"][column.heading][slot.values[value].text] = domain.column(id).rows[value].size();
  }
  for (const std::string& heading : imported.plan.internal_columns)
    result["reasons"][heading] = "the seller's own, so hidden";
  for (const auto& [heading, reason] : imported.plan.hidden) result["reasons"][heading] = reason;
  result["guesses"] = imported.plan.assumptions;
  return result;
}

JsonValue merge_domain_results(const JsonValue& results) {
  JsonValue first = results.get_element(0);
  if (results.size() > 1) first["domains"] = results;
  return first;
}

}  // namespace gpdial::app
