#include "simulator/user.hpp"

#include <algorithm>

namespace gpdial::simulator {

using namespace dialogue;

constexpr SlotValue type_item = item(type_slot, ValueId{});

// A system confirm or inform, with derived properties.
struct User::Statement {
  Statement(const Ontology& ontology, const Act& system) : act(system) {
    bool has_no_entity = false;
    for (const SlotValue& item : system.items) {
      has_detail |= item.slot >= ontology.tracked_count();
      if (item.slot != ontology.name_slot()) continue;
      has_no_entity |= item.value == no_entity;
      no_more |= item.op == Op::not_equal && item.value >= 0;
      if (item.op == Op::equal && item.value >= 0) entity = item.value;
    }
    no_match = !no_more && (has_no_entity || (system.type == ActType::inform && entity == no_value));
  }
  bool declines() const { return no_match || no_more; }

  const Act& act;
  ValueId entity = no_value;
  bool no_match = false;
  bool no_more = false;
  bool has_detail = false;
};

void User::reset(Goal goal, const UserParameters& parameters, int repeat_limit, Random random) {
  goal_ = std::move(goal);
  parameters_ = parameters;
  random_ = random;
  remaining_repeats_ = repeat_limit_ = repeat_limit;
  hung_up_ = had_offer_ = false;
  last_system_acts_.clear();
  history_.assign(goal_.constraints.begin(), goal_.constraints.end());
  agenda_.clear();
  for (auto constraint = goal_.constraints.rbegin(); constraint != goal_.constraints.rend(); ++constraint) {
    agenda_.push(ActType::inform, *constraint);
  }
  agenda_.push(ActType::inform, type_item);
}

const Act& User::reply(const Acts& system) {
  if (system == last_system_acts_) --remaining_repeats_;
  last_system_acts_ = system;
  if (remaining_repeats_ > 0) {
    for (const Act& act : system) react(act);
  } else {
    hang_up();
  }
  build_reply(system.back());
  return reply_;
}

void User::hang_up() {
  agenda_.clear();
  hung_up_ = true;
}

void User::react(const Act& system) {
  const SlotId slot = system.items.empty() ? no_slot : system.items.front().slot;
  const bool searches = ontology_->is_search(slot);
  if (system.type == ActType::hello && random_.sample_bernoulli(parameters_.open_with_greeting))
    agenda_.push(ActType::hello);
  if (system.type == ActType::select && searches) react_to_select(slot);
  if (system.type == ActType::request && searches) react_to_request(slot);
  if (system.type == ActType::confirm && searches) react_to_confirm(system);
  if (system.type == ActType::inform && system.find(ontology_->name_slot()) != nullptr) react_to_inform(system);
  if (system.type == ActType::reqmore) react_to_reqmore();
}

void User::react_to_select(SlotId slot) {
  if (goal_.find_constraint(slot) == nullptr) goal_.constrain(slot, dontcare);
  agenda_.push(ActType::inform, *goal_.find_constraint(slot));
}

void User::react_to_request(SlotId slot) {
  if (goal_.entity != no_value && !goal_.all_answered()) {
    const SlotId unanswered = std::ranges::find(goal_.requests, false, &GoalRequest::answered)->slot;
    agenda_.push(ActType::request).items = {item(ontology_->name_slot(), goal_.entity), item(unanswered)};
    return;
  }
  if (agenda_.raise_inform(slot)) return;
  if (const SlotValue* constraint = goal_.find_constraint(slot)) return agenda_.push(ActType::inform, *constraint);

  const int choice = sample_branch(parameters_.answer_beside_the_point, parameters_.shrug_without_committing);
  if (choice == 0) {
    auto all = goal_.constraints;
    for (const ValueId entity : {goal_.pinned, goal_.banned}) {
      if (entity != no_value) all.push_back(item(ontology_->name_slot(), entity));
    }
    return agenda_.push(ActType::inform, random_.sample_element(all));
  }
  history_.push_back(item(slot, dontcare));
  if (choice == 2) goal_.constrain(slot, dontcare);
  agenda_.push(ActType::inform, item(choice == 1 ? no_slot : slot, dontcare));
}

void User::react_to_confirm(const Act& system) {
  if (check_against_goal(Statement(*ontology_, system)) != CheckResult::acceptable) return;
  const SlotValue& checked = system.items.front();
  if (goal_.find_constraint(checked.slot) == nullptr && checked.value != dontcare) {
    return agenda_.push(ActType::negate, item(checked.slot, dontcare));
  }
  if (agenda_.is_top_type(ActType::inform) && random_.sample_bernoulli(parameters_.add_constraint_to_yes)) {
    agenda_.top().type = ActType::affirm;
  } else {
    agenda_.push(ActType::affirm);
  }
}

void User::react_to_reqmore() {
  if (agenda_.has_pending() && agenda_.top().find(type_slot) == nullptr) {
    if (agenda_.is_top_type(ActType::inform) && random_.sample_bernoulli(parameters_.yes_plus_pending_to_reqmore)) {
      agenda_.top().type = ActType::affirm;
    }
  } else if (goal_.all_answered()) {
    const auto is_constraint_act = [](const Act& act) {
      return act.type == ActType::inform || act.type == ActType::confirm;
    };
    if (random_.sample_bernoulli(parameters_.decline_further_help)) {
      agenda_.push(ActType::negate);
    } else if (std::ranges::none_of(agenda_.pending(), is_constraint_act)) {
      agenda_.clear();
    }
  } else if (goal_.entity != no_value) {
    for (const GoalRequest& request : goal_.requests) {
      if (!request.answered) agenda_.push(ActType::request, item(request.slot));
    }
  } else if (random_.sample_bernoulli(parameters_.bare_yes_to_reqmore)) {
    agenda_.push(ActType::affirm);
  } else if (goal_.banned != no_value) {
    agenda_.push(ActType::reqalts);
  } else {
    SlotValues& items = agenda_.push(ActType::inform).items;
    items.push_back(type_item);
    std::ranges::copy_if(goal_.constraints, std::back_inserter(items),
                         [](const SlotValue& item) { return item.value != dontcare; });
    if (goal_.pinned != no_value) items.push_back(item(ontology_->name_slot(), goal_.pinned));
  }
}

void User::build_reply(const Act& system) {
  agenda_.pop(reply_);
  const ActType type = reply_.type;
  const bool states = type == ActType::inform || type == ActType::affirm || type == ActType::negate;
  if (states || type == ActType::confirm) {
    for (const SlotValue& said : reply_.items) agenda_.remove_slot(said.slot);
  }
  if (system.type == ActType::reqmore) return;

  const bool was_asked = system.type == ActType::request || system.type == ActType::select;
  if (was_asked && type == ActType::inform && reply_.items.front().value == dontcare &&
      random_.sample_bernoulli(parameters_.leave_dontcare_slot_unsaid)) {
    reply_.items.front().slot = no_slot;
  }
  if (type == ActType::request && reply_.items.size() == 1 && goal_.entity != no_value &&
      random_.sample_bernoulli(parameters_.name_entity_in_question)) {
    reply_.items.push_back(item(ontology_->name_slot(), goal_.entity));
  }
  while ((states || type == ActType::hello) && agenda_.is_top_type(ActType::inform) &&
         random_.sample_bernoulli(parameters_.volunteer_next_constraint)) {
    std::ranges::copy(agenda_.top().items, std::back_inserter(reply_.items));
    agenda_.pending().pop_back();
  }
}

bool User::violates_goal(const Statement& statement, const SlotValue& item) const {
  if (ontology_->is_search(item.slot)) {
    const SlotValue* constraint = goal_.find_constraint(item.slot);
    return constraint != nullptr && !(*ontology_)[item.slot].satisfies(item.value, *constraint);
  }
  if (item.slot != ontology_->name_slot() || statement.declines()) return false;
  const bool not_pinned = goal_.pinned != no_value && item.value != goal_.pinned;
  return goal_.banned != no_value ? item.value == goal_.banned || not_pinned : not_pinned && statement.has_detail;
}

SlotValues User::list_unstated_constraints(const Statement& statement) const {
  SlotValues unstated;
  if (statement.declines()) return unstated;
  for (const SlotValue& constraint : goal_.constraints) {
    const SlotValue* said = statement.act.find(constraint.slot);
    if (constraint.value != dontcare && (said == nullptr || violates_goal(statement, *said)))
      unstated.push_back(constraint);
  }
  const bool names_matching_entity =
      statement.entity != no_value &&
      (statement.entity == goal_.pinned || (goal_.banned != no_value && statement.entity != goal_.banned));
  for (const ValueId entity : {goal_.pinned, goal_.banned}) {
    if (entity != no_value && !names_matching_entity) unstated.push_back(item(ontology_->name_slot(), entity));
  }
  return unstated;
}

User::CheckResult User::check_against_goal(const Statement& statement) {
  if (statement.declines() && goal_.pinned != no_value) goal_.banned = no_value;
  const SlotValues unstated = list_unstated_constraints(statement);
  const bool may_double_check = statement.act.type == ActType::inform && !unstated.empty();
  const bool constrains_name = statement.has_detail && (goal_.pinned != no_value || goal_.banned != no_value);
  CheckResult result = CheckResult::acceptable;
  for (const SlotValue& item : statement.act.items) {
    if (violates_goal(statement, item)) {
      push_correction(item, unstated);
      return CheckResult::corrected;
    }
    const bool may_trigger_check =
        ontology_->is_search(item.slot) || (item.slot == ontology_->name_slot() && constrains_name);
    if (may_double_check && may_trigger_check && result == CheckResult::acceptable &&
        random_.sample_bernoulli(parameters_.double_check_unstated)) {
      agenda_.push(ActType::confirm, random_.sample_element(unstated));
      result = CheckResult::double_checked;
    }
  }
  return result;
}

void User::push_correction(const SlotValue& wrong, const SlotValues& unstated) {
  const double used_fraction = 1 - static_cast<double>(remaining_repeats_) / repeat_limit_;
  if (random_.sample_bernoulli(used_fraction * used_fraction)) return hang_up();
  const bool about_name = wrong.slot == ontology_->name_slot();
  if (!unstated.empty() && random_.sample_bernoulli(parameters_.query_instead_of_correcting)) {
    agenda_.push(ActType::confirm, random_.sample_element(unstated));
  } else if (about_name && goal_.banned != no_value) {
    agenda_.push(ActType::reqalts);
  } else {
    const SlotValue right = about_name ? item(wrong.slot, goal_.pinned) : *goal_.find_constraint(wrong.slot);
    switch (sample_branch(parameters_.correct_with_negate, parameters_.correct_with_deny)) {
      case 0: agenda_.push(ActType::negate, right); break;
      case 1: agenda_.push(ActType::deny).items = {wrong, right}; break;
      default: agenda_.push(ActType::inform, right);
    }
  }
  goal_.clear_answers();
}

void User::react_to_inform(const Act& system) {
  const Statement statement(*ontology_, system);
  if (statement.entity != no_value && statement.entity != goal_.entity) goal_.clear_answers();
  const CheckResult result = check_against_goal(statement);
  if (result == CheckResult::corrected) return;
  if (statement.no_match) return change_goal(statement);
  if (result == CheckResult::acceptable && !accept_offer(statement)) return;

  if (statement.no_more) {
    accept_listed_entity(system);
  } else {
    goal_.entity = statement.entity;
  }
  for (const SlotValue& system_item : system.items) {
    if (system_item.slot < 0 || system_item.slot == ontology_->name_slot()) continue;
    if (result == CheckResult::double_checked || goal_.find_request(system_item.slot) != nullptr)
      goal_.set_request(system_item.slot, true);
  }
  if (result == CheckResult::acceptable) push_follow_up(statement);
}

// The first offer of a dialogue may be refused, or may change the user's mind. Any other is pinned.
bool User::accept_offer(const Statement& statement) {
  const bool first = !std::exchange(had_offer_, true);
  const int choice = first ? sample_branch(parameters_.refuse_first_offer, parameters_.change_mind_at_first_offer) : 2;
  if (choice == 0) agenda_.push(ActType::reqalts);
  if (choice == 1) change_goal(statement);
  if (choice != 1 && !statement.no_more) (choice == 0 ? goal_.banned : goal_.pinned) = statement.entity;
  return choice == 2;
}

void User::accept_listed_entity(const Act& system) {
  SmallVector<ValueId, 8> listed;
  SmallVector<ValueId, 8> acceptable_entities;
  for (const SlotValue& item : system.items) {
    if (item.slot != ontology_->name_slot() || item.op != Op::not_equal || item.value < 0) continue;
    listed.push_back(item.value);
    if (item.value != goal_.banned && (goal_.pinned == no_value || item.value == goal_.pinned))
      acceptable_entities.push_back(item.value);
  }
  if (acceptable_entities.empty()) goal_.pinned = goal_.banned = no_value;
  goal_.entity = random_.sample_element(acceptable_entities.empty() ? listed : acceptable_entities);
  for (SlotValue& constraint : goal_.constraints) {
    if (system.find(constraint.slot) != nullptr) continue;
    constraint.value = dontcare;
    agenda_.remove_slot(constraint.slot);
  }
}

void User::push_follow_up(const Statement& statement) {
  if (random_.sample_bernoulli(parameters_.turn_pending_into_queries)) {
    for (Act& act : agenda_.pending()) {
      if (act.type == ActType::inform && act.items.front().value != dontcare) act.type = ActType::confirm;
    }
  }
  const int courtesy = sample_branch(parameters_.say_thanks, parameters_.say_okay);
  if (courtesy < 2) {
    agenda_.push(courtesy == 0 ? ActType::thankyou : ActType::ack);
    return;
  }
  if (agenda_.has_pending() && random_.sample_bernoulli(parameters_.finish_pending_first)) return;
  if (goal_.all_answered()) return;

  SlotValues& items = agenda_.push(ActType::request).items;
  if (statement.no_more) items.push_back(item(ontology_->name_slot(), goal_.entity));
  bool first = true;
  for (const GoalRequest& request : goal_.requests) {
    if (request.answered) continue;
    if (!std::exchange(first, false) && !random_.sample_bernoulli(parameters_.ask_one_more_detail)) break;
    items.push_back(item(request.slot));
  }
}

void User::change_goal(const Statement& statement) {
  SmallVector<SlotId, 8> mentioned;
  for (const SlotValue& slot_value : statement.act.items) {
    if (ontology_->is_search(slot_value.slot) && slot_value.value != dontcare) mentioned.push_back(slot_value.slot);
  }
  const SlotId slot =
      mentioned.empty() ? random_.sample_element(goal_.constraints).slot : random_.sample_element(mentioned);
  goal_.pinned = goal_.banned = no_value;
  const ValueId value =
      random_.sample_bernoulli(parameters_.drop_rather_than_replace) ? dontcare : sample_replacement(slot);
  goal_.constrain(slot, value);
  if (statement.no_match || random_.sample_bernoulli(parameters_.announce_goal_change)) {
    return agenda_.push(ActType::reqalts, item(slot, value));
  }
  agenda_.push(ActType::reqalts);
  if (value != dontcare) return goal_.set_request(slot, false);
  goal_.banned = statement.entity;
}

// A listed value that the slot has not had, or dontcare if it has had none or all.
ValueId User::sample_replacement(SlotId slot) {
  const int listed = (*ontology_)[slot].ontology_value_count;
  const auto used =
      std::ranges::count_if(history_, [&](const SlotValue& item) { return item.slot == slot && item.value >= 0; });
  ValueId value = dontcare;
  if (used < listed && std::ranges::contains(history_, slot, &SlotValue::slot)) {
    do value = static_cast<ValueId>(random_.sample_index(listed));
    while (std::ranges::contains(history_, item(slot, value)));
  }
  history_.push_back(item(slot, value));
  return value;
}

}  // namespace gpdial::simulator
