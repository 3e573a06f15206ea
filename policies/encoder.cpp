#include "policies/encoder.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpdial::policies {

using namespace dialogue;

std::vector<std::pair<std::string, Encoder::ContextGroup>> Encoder::list_context_groups() const {
  using enum ContextGroup::Kind;
  if (schema_.fields.empty()) return {};
  std::vector<std::pair<std::string, ContextGroup>> groups = {{"context", {all}}, {"context.known", {known}}};
  for (std::size_t i = 0; i < schema_.fields.size(); ++i)
    groups.push_back({"context." + schema_.fields[i].name, {field, i}});
  return groups;
}

// −1 is no level of a category, so a kernel term behind a delta on it contributes nothing. Other unknown values are
// imputed with the mean of their range.
void Encoder::write_context(ContextGroup group, const Context& context, FeatureList& out) const {
  const auto is_known = [&](const ContextField& field) { return field.encode_value(context) >= 0; };
  if (group.kind == ContextGroup::Kind::known) {
    out << (std::ranges::all_of(schema_.fields, is_known) ? 0 : -1);
    return;
  }
  const bool all = group.kind == ContextGroup::Kind::all;
  for (const ContextField& field : std::span(schema_.fields).subspan(group.field, all ? std::dynamic_extent : 1)) {
    const double value = field.encode_value(context);
    const auto levels = static_cast<int>(field.categories.size());
    if (levels == 0 || !all) out << (levels == 0 && value < 0 ? 0.5 : value);
    for (int level = 0; all && level < levels; ++level) out << (value < 0 ? 1.0 / levels : (value == level ? 1 : 0));
  }
}

gp::Inputs Encoder::list_available_inputs(const Manager& manager) const {
  State state(manager.domain());
  SummaryState summary;
  manager.process_user_turn(state, {}, summary);
  const StateView view{manager.domain(), state, summary};
  gp::Inputs inputs;
  for (const bool per_slot : {false, true}) {
    if (per_slot) {
      for (const auto& [name, group] : list_context_groups()) {
        std::vector<float> values;
        FeatureList list(values);
        write_context(group, {}, list);
        const std::size_t levels = group.kind == ContextGroup::Kind::field
                                       ? schema_.fields[group.field].categories.size()
                                       : (group.kind == ContextGroup::Kind::known ? 1 : 0);
        inputs.add(name, static_cast<int>(values.size()), static_cast<int>(levels));
      }
      inputs.add("action", 1, action_count(manager.domain().search_count()));
      inputs.add("action.type", 1, action_types);
      inputs.add("action.advised", 1, 2);
    }
    for (const FeatureGroup& group : manager.task().feature_groups()) {
      if (group.per_slot != per_slot) continue;
      std::vector<float> values;
      FeatureList list(values);
      group.extract(view, per_slot ? SlotId{} : no_slot, list);
      inputs.add(group.name, static_cast<int>(values.size()));
    }
  }
  return inputs;
}

Encoder::Encoder(const Manager& manager, const Yaml& kernel_spec)
    : baseline_policy_(make_fixed_policy("handcrafted", manager.options().rules)), schema_(manager.options().context) {
  const gp::Inputs all = list_available_inputs(manager);
  const gp::Kernel parsed = gp::parse_kernel(kernel_spec, all);
  for (const gp::InputGroup& input : all.groups) {
    const auto reads = [&](const gp::Kernel* leaf) { return std::ranges::contains(leaf->over, input.name); };
    if (std::ranges::none_of(parsed.leaves(), reads)) continue;
    layout_.inputs.add(input.name, input.size, input.levels);
    reads_action_ |= input.name == "action";
    reads_type_ |= input.name == "action.type";
    reads_baseline_ |= input.name == "action.advised";
    for (const auto& [name, group] : list_context_groups()) {
      if (name != input.name) continue;
      context_groups_.push_back(group);
      layout_.state_width += input.size;
    }
    const auto group = std::ranges::find(manager.task().feature_groups(), input.name, &FeatureGroup::name);
    if (group == manager.task().feature_groups().end()) continue;
    (group->per_slot ? slot_groups_ : state_groups_).emplace_back(&*group, input.size);
    (group->per_slot ? slot_width_ : layout_.state_width) += input.size;
    feature_groups_.push_back(&*group);
    if (!group->domain_independent) domain_specific_groups_.push_back(input.name);
  }
  if (reads_action_) domain_specific_groups_.emplace_back("action");
  kernel_ = gp::parse_kernel(to_yaml(parsed), inputs());
}

std::string Encoder::describe_domain_specific_groups() const {
  return '"' + join(domain_specific_groups_, R"(" and ")") + '"';
}

bool Encoder::is_compatible(const Domain& original, const Domain& other) const {
  const auto is_equivalent = [&](SlotId slot) {
    constexpr int max_distinct = SlotBelief::max_hypotheses_per_slot - 1;
    return original[slot].name == other[slot].name && std::min(original[slot].ontology_value_count, max_distinct) ==
                                                          std::min(other[slot].ontology_value_count, max_distinct);
  };
  return domain_specific_groups_.empty() ||
         (original.slot_count() == other.slot_count() && original.name_slot() == other.name_slot() &&
          std::ranges::all_of(original.slots(), is_equivalent));
}

SummaryAction Encoder::get_baseline_action(const StateView& view) const {
  Random unused;
  const SummaryAction action = baseline_policy_->choose(view, unused);
  return {action.type, action.slot};
}

rl::Decision Encoder::encode(const StateView& view, std::vector<float>& buffer) const {
  extract_features(view, buffer);
  return build_decision(view.summary.legal_actions, get_baseline_action(view), view.ontology.search_count(), buffer);
}

void Encoder::extract_features(const StateView& view, std::vector<float>& buffer) const {
  buffer.clear();
  FeatureList out(buffer);
  for (const auto& [group, size] : state_groups_) group->append(view, no_slot, size, buffer);
  for (const ContextGroup group : context_groups_) write_context(group, view.state.context, out);
  for (const SlotId slot : view.ontology.search_slots()) {
    for (const auto& [group, size] : slot_groups_) group->append(view, slot, size, buffer);
  }
}

rl::Decision Encoder::build_decision(std::span<const SummaryAction> actions,
                                     std::optional<SummaryAction> baseline_action, int search_slot_count,
                                     std::vector<float>& buffer) const {
  const std::size_t rows_offset = buffer.size();
  buffer.resize(rows_offset + actions.size() * (inputs().size() - layout_.state_width));
  rl::Decision decision{std::span(buffer).first(layout_.state_width), std::span(buffer).subspan(rows_offset),
                        static_cast<int>(actions.size())};
  float* out = buffer.data() + rows_offset;
  for (int i = 0; i < decision.action_count; ++i, out += slot_width_) {
    const SummaryAction action = actions[i];
    if (action == baseline_action) decision.baseline_index = i;
    if (reads_action_) *out++ = static_cast<float>(action_index(action, search_slot_count));
    if (reads_type_) *out++ = static_cast<float>(action.type);
    if (reads_baseline_) *out++ = action == baseline_action ? 1 : 0;
    if (action.slot != no_slot) std::copy_n(buffer.data() + count_features(action.slot), slot_width_, out);
  }
  return decision;
}

Encoder make_q_encoder(const Manager& manager, const Yaml& kernel_spec) {
  Encoder encoder(manager, kernel_spec);
  if (!encoder.has_action_features())
    kernel_spec.fail(
        "the kernel cannot tell one action from another: some leaf must read \"action\" or \"action.type\"");
  return encoder;
}

}  // namespace gpdial::policies
