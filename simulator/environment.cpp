#include "simulator/environment.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpdial::simulator {

using namespace dialogue;

namespace {

Group::AttributeDistribution read_attribute(const Yaml& node, const ContextSchema& schema) {
  Group::AttributeDistribution attribute{UserAttribute::hash(node.key)};
  const auto field = std::ranges::find(schema.fields, attribute.name, &ContextField::key);
  if (node.kind != Yaml::Kind::scalar && node.children.empty())
    node.fail("\"{}\" is empty: give a value, a list or a range", node.key);
  if (node.kind == Yaml::Kind::map) {
    Settings::read(node, [&](Settings& section) { section.range("range", attribute.range, -1e15, 1e15); });
    if (field != schema.fields.end() && !field->categories.empty())
      node.fail("the context's \"{}\" is a category, not a number", node.key);
    if (field != schema.fields.end() &&
        (attribute.range.low < field->range.low || attribute.range.high > field->range.high)) {
      node.fail("the context's \"{}\" is from {} to {}", node.key, field->range.low, field->range.high);
    }
    return attribute;
  }
  for (const std::string& value : node.as_texts()) {
    attribute.choices.push_back(UserAttribute::from_text(node.key, value));
    if (field != schema.fields.end() && field->encode_value({attribute.choices.back()}) < 0) {
      node.fail("the context's \"{}\" cannot be \"{}\".{}", node.key, value,
                field->categories.empty() ? " It is a number." : suggest(value, field->categories));
    }
  }
  return attribute;
}

}  // namespace

void Group::read(Settings& settings, const ContextSchema& schema, bool allow_unknown) {
  settings.number("share", weight, 0, 1e6);
  const ContextSchema enforced_schema = allow_unknown ? ContextSchema() : schema;
  const Yaml* given = settings.take("context");
  if (given == nullptr) {
    if (!enforced_schema.fields.empty() && !std::ranges::contains(schema.fields, "group", &ContextField::name)) {
      settings.get_source_node("context").fail(
          "the context has no field \"group\", so the group \"{}\" needs a context of its own, such as {{{}: …}}", name,
          schema.fields.front().name);
    }
    Yaml default_node = settings.get_source_node("context");
    default_node.key = "group";
    default_node.kind = Yaml::Kind::scalar;
    default_node.text = name;
    return attributes.push_back(read_attribute(default_node, enforced_schema));
  }
  if (given->kind != Yaml::Kind::map)
    given->fail("a group's context is a map, such as {{group: expert, age: {{range: [20, 40]}}}}");
  std::vector<std::string> names(schema.fields.size());
  std::ranges::transform(schema.fields, names.begin(), &ContextField::name);
  // An unknown field is probably a misspelling if one of the schema's fields is missing.
  const auto is_given = [&](const std::string& field) { return given->find(field) != nullptr; };
  const bool any_field = allow_unknown ? std::ranges::all_of(names, is_given) : names.empty();
  for (const Yaml& node : given->children) {
    if (!any_field && !std::ranges::contains(names, fold(node.key)))
      node.fail("the config's context has no field \"{}\".{}", node.key, suggest(node.key, names));
    attributes.push_back(read_attribute(node, enforced_schema));
  }
}

void Group::draw_context(Random& random, Context& context) const {
  for (const AttributeDistribution& attribute : attributes) {
    context.push_back(
        attribute.choices.empty()
            ? UserAttribute{attribute.name, 0, true, random.uniform(attribute.range.low, attribute.range.high)}
            : random.sample_element(attribute.choices));
  }
}

void RewardOptions::read(Settings& settings) {
  settings.number("success", success, 0, 1e4);
  settings.number("turn", turn, -1e4, 0);
  settings.integer("max_turns", max_turns, 1, 200);
}

void UserPopulationOptions::read(Settings& settings) {
  settings.section("user", [&](Settings& user) {
    user_parameters.read(user);
    user.integer_range("patience", repeat_limit, 1, 1000);
  });
  settings.section("goals", [&](Settings& section) { goals.read(section); });
  settings.section("noise", [&](Settings& section) { noise.read(section); });
}

void UserPopulationOptions::read_groups(const Yaml& node, const dialogue::ContextSchema& schema, bool allow_unknown) {
  if (node.kind != Yaml::Kind::map || node.children.size() > dialogue::ContextSchema::max_categories) {
    node.fail("\"groups\" must name up to {} groups, such as {{novice: {{goals: {{slots: [price]}}}}, expert: {{}}}}",
              dialogue::ContextSchema::max_categories);
  }
  const UserPopulationOptions base = *this;
  for (const Yaml& child : node.children) {
    UserPopulationOptions& member = groups.emplace_back(base);
    member.group.name = child.key;
    Settings::read(child, [&](Settings& settings) {
      member.group.read(settings, schema, allow_unknown);
      member.read(settings);
    });
  }
  const auto has_no_weight = [](const UserPopulationOptions& member) { return member.group.weight == 0; };
  if (!groups.empty() && std::ranges::all_of(groups, has_no_weight))
    node.fail("\"share\" is 0 in every group; at least one group needs a share above 0");
}

EnvironmentModel::EnvironmentModel(std::shared_ptr<const Domain> shared_domain, UserPopulationOptions population,
                                   const RewardOptions& reward_options)
    : domain(std::move(shared_domain)),
      options(std::move(population)),
      reward(reward_options),
      goals(*domain, options.goals),
      error_model(*domain, options.noise) {
  for (const UserPopulationOptions& member : options.groups) {
    groups.emplace_back(domain, member, reward);
    weights.push_back(member.group.weight);
  }
}

void Environment::reset(const Random& dialogue) {
  Random group_random = dialogue.fork(group_stream);
  group_ = model_->groups.empty() ? model_ : &model_->groups[group_random.sample_weighted(model_->weights)];
  context_.clear();
  group_->options.group.draw_context(group_random, context_);
  Random random = dialogue.fork(goal_stream);
  const UserParameters parameters = group_->options.user_parameters.draw(random);
  const int repeat_limit = sample_integer(group_->options.repeat_limit, random);
  user_.reset(group_->goals.draw(random), parameters, repeat_limit, dialogue.fork(user_stream));
  noise_state_ = group_->error_model.start_episode(dialogue.fork(noise_stream));
  turns_ = 0;
  done_ = truncated_ = false;
  user_.reply({Act{ActType::hello}});
  group_->error_model.sample_nbest(true_act(), noise_state_, nbest_);
}

double Environment::step(const dialogue::Acts& system) {
  if (done_) fail("Environment::step was called after the episode ended; reset the environment first");
  ++turns_;
  done_ = true_act().type == ActType::bye || system.back().type == ActType::bye;
  if (!done_) {
    user_.reply(system);
    done_ = truncated_ = turns_ == model_->reward.max_turns;
  }
  if (!done_) group_->error_model.sample_nbest(true_act(), noise_state_, nbest_);
  return model_->reward.turn +
         (done_ && get_termination_reason() == TerminationReason::success ? model_->reward.success : 0);
}

TerminationReason Environment::get_termination_reason() const {
  const bool has_match = goal().has_matching_entity(*model_->domain);
  if (has_match && goal().all_answered()) return TerminationReason::success;
  if (user_.has_hung_up()) return TerminationReason::repeat_limit;
  if (truncated_) return TerminationReason::turn_limit;
  return goal().entity != catalogue::no_value && !has_match ? TerminationReason::wrong_item
                                                            : TerminationReason::left_unanswered;
}

}  // namespace gpdial::simulator
