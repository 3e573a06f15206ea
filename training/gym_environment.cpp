#include "training/gym_environment.hpp"

#include "dialogue/act_syntax.hpp"

namespace gpdial::training {

using namespace dialogue;

namespace {

policies::Encoder make_observation_encoder(const Manager& manager, std::vector<std::string> groups) {
  if (groups.empty()) {
    groups = manager.options().rules == ActionSpaceKind::benchmark
                 ? std::vector<std::string>{"belief"}
                 : std::vector<std::string>{"dialogue", "action.slot"};
    if (!manager.options().context.fields.empty()) groups.emplace_back("context");
  }
  Yaml spec = Yaml::map();
  spec["linear"].set("over", Yaml::list(groups));
  policies::Encoder encoder(manager, spec);
  for (const gp::InputGroup& group : encoder.inputs().groups) {
    if (group.name.starts_with("action") && group.levels > 0)
      fail("\"{}\" is about the choice, so it cannot be observed", group.name);
  }
  return encoder;
}

void require_running(const Rollout& rollout) {
  if (rollout.done()) fail("no dialogue is under way: call reset first");
}

Act read_system_act(const Domain& domain, std::string_view text) {
  using enum ActType;
  std::vector<std::string> unknown;
  const Acts acts = parse_acts(domain, text, &unknown);
  if (!unknown.empty()) fail("the domain has no {}", unknown.front());
  const Act& act = acts.front();
  const auto is_stated = [&](const SlotValue& slot_value) {
    if (slot_value.slot == domain.name_slot())
      return slot_value.value >= 0 ? domain.first_row(slot_value.value) != no_row
                                   : slot_value == item(slot_value.slot, no_entity);
    return slot_value.slot >= 0 && slot_value.op == Op::equal &&
           (slot_value.value >= 0 || slot_value.value == dontcare);
  };
  const bool on_search_slot = !act.items.empty() && domain.is_search(act.items.front().slot);
  bool is_valid =
      act.items.empty() && (act.type == hello || act.type == reqmore || act.type == bye || act.type == repeat);
  if (act.type == request) is_valid = on_search_slot && act.items.size() == 1 && act.items.front().is_slot_only();
  if (act.type == confirm || act.type == select) is_valid = on_search_slot && std::ranges::all_of(act.items, is_stated);
  if (act.type == inform)
    is_valid = act.find(domain.name_slot()) != nullptr && std::ranges::all_of(act.items, is_stated);
  if (is_valid && acts.size() == 1) return act;
  fail(
      "the system cannot say {}. It has request(s), confirm(s=v) and select(s=v,s=w) of a search slot, "
      "inform({}=v,s=w,…), reqmore(), repeat(), hello() and bye()",
      text.substr(0, 200), domain[domain.name_slot()].name);
}

}  // namespace

GymEnvironment::GymEnvironment(const Config& config, bool test_users, std::vector<std::string> groups)
    : manager_(config.manager()),
      test_users_(test_users),
      environment_model_(test_users ? config.make_test_environment() : config.make_training_environment()),
      encoder_(make_observation_encoder(manager_, std::move(groups))),
      rollout_(manager_, environment_model_),
      features_(encoder_.count_features(domain().search_count())),
      mask_(manager_.options().rules == ActionSpaceKind::benchmark
                ? action_index({ActionType::bye}, domain().search_count()) + 1
                : action_count(domain().search_count())) {}

void GymEnvironment::update_observation() {
  encoder_.extract_features(rollout_.view(), features_);
  std::ranges::fill(mask_, 0);
  for (const SummaryAction action : rollout_.view().summary.legal_actions)
    mask_.at(action_index(action, domain().search_count())) = 1;
}

void GymEnvironment::start(std::uint64_t seed, int dialogue) {
  rollout_.start((test_users_ ? make_test_stream(seed) : make_training_stream(seed)).fork(dialogue));
  update_observation();
}

double GymEnvironment::step(int action) {
  require_running(rollout_);
  if (action < 0 || action >= std::ssize(mask_))
    fail("there is no action {}: they go from 0 to {}", action, mask_.size() - 1);
  const double reward = mask_[action] == 1 ? rollout_.step(get_action_by_index(action, domain().search_count()))
                                           : rollout_.step({ActionType::reqmore}, {Act{ActType::reqmore}});
  update_observation();
  return reward;
}

double GymEnvironment::step(std::string_view act) {
  require_running(rollout_);
  const Act system_act = read_system_act(domain(), act);
  // An offer and an answer can be the same act, so search the legal actions first, in reverse to prefer the answer.
  const StateView view = rollout_.view();
  const auto match =
      std::find_if(view.summary.legal_actions.rbegin(), view.summary.legal_actions.rend(), [&](SummaryAction action) {
        State trial = view.state;
        return manager_.apply_action(trial, view.summary, action) == Acts{system_act};
      });
  const double reward = rollout_.step(
      match == view.summary.legal_actions.rend() ? infer_summary_action(domain(), system_act) : *match, {system_act});
  update_observation();
  return reward;
}

std::vector<std::string> GymEnvironment::action_names() const {
  std::vector<std::string> names(mask_.size());
  for (int action = 0; action < std::ssize(names); ++action)
    names[action] = to_text(domain(), get_action_by_index(action, domain().search_count()));
  return names;
}

int GymEnvironment::get_baseline_action() const {
  require_running(rollout_);
  const StateView view = rollout_.view();
  const int action = action_index(encoder_.get_baseline_action(view), domain().search_count());
  return mask_.at(action) == 1 ? action : action_index(view.summary.legal_actions.front(), domain().search_count());
}

}  // namespace gpdial::training
