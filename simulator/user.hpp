// The agenda-based user of the PyDial benchmark (Casanueva et al., 2017).
#pragma once

#include <vector>

#include "dialogue/act.hpp"
#include "simulator/goal.hpp"
#include "simulator/user_parameters.hpp"

namespace gpdial::simulator {

// The stack of acts that the user plans to say. An empty stack yields bye().
class Agenda {
 public:
  using ActType = dialogue::ActType;

  bool has_pending() const { return !pending_.empty(); }
  bool is_top_type(ActType type) const { return has_pending() && pending_.back().type == type; }
  Act& top() { return pending_.back(); }
  // From the bottom to the top.
  std::vector<Act>& pending() { return pending_; }

  void clear() { pending_.clear(); }
  Act& push(ActType type) {
    Act& act = pending_.emplace_back();
    act.type = type;
    return act;
  }
  void push(ActType type, const catalogue::SlotValue& item) { push(type).items.push_back(item); }
  // Moves the top act, or bye(), into `act`.
  void pop(Act& act) {
    act = has_pending() ? std::move(top()) : Act{ActType::bye};
    if (has_pending()) pending_.pop_back();
  }

  // Moves the topmost inform that mentions the slot to the top. False if there is none.
  bool raise_inform(catalogue::SlotId slot) {
    const auto found = std::find_if(pending_.rbegin(), pending_.rend(),
                                    [&](const Act& act) { return act.type == ActType::inform && act.find(slot); });
    if (found == pending_.rend()) return false;
    std::rotate(found.base() - 1, found.base(), pending_.end());
    return true;
  }

  // Deletes each pending inform, confirm and affirm that mentions the slot.
  void remove_slot(catalogue::SlotId slot) {
    std::erase_if(pending_, [&](const Act& act) {
      return (act.type == ActType::inform || act.type == ActType::confirm || act.type == ActType::affirm) &&
             act.find(slot);
    });
  }

 private:
  std::vector<Act> pending_;
};

class User {
 public:
  explicit User(const Ontology& ontology) : ontology_(&ontology) {}

  // The user hangs up after `repeat_limit` repeated system turns.
  void reset(Goal goal, const UserParameters& parameters, int repeat_limit, Random random);
  // Reacts to each system act, and replies to the last. The reference is valid until the next call.
  const Act& reply(const dialogue::Acts& system);

  const Act& last_reply() const { return reply_; }
  const Goal& goal() const { return goal_; }
  bool has_hung_up() const { return hung_up_; }

 private:
  struct Statement;
  enum class CheckResult { acceptable, corrected, double_checked };

  void react(const Act& system);
  void react_to_select(SlotId slot);
  void react_to_request(SlotId slot);
  void react_to_confirm(const Act& system);
  void react_to_inform(const Act& system);
  void react_to_reqmore();
  void build_reply(const Act& system);

  CheckResult check_against_goal(const Statement& statement);
  bool violates_goal(const Statement& statement, const SlotValue& item) const;
  catalogue::SlotValues list_unstated_constraints(const Statement& statement) const;
  void push_correction(const SlotValue& wrong, const catalogue::SlotValues& unstated);

  bool accept_offer(const Statement& statement);
  void accept_listed_entity(const Act& system);
  void push_follow_up(const Statement& statement);
  void change_goal(const Statement& statement);
  ValueId sample_replacement(SlotId slot);
  void hang_up();

  // Returns 0 with probability `first`, 1 with probability `second`, else 2.
  int sample_branch(double first, double second) {
    const double draw = random_.uniform();
    return draw < first ? 0 : (draw < first + second ? 1 : 2);
  }

  const Ontology* ontology_;
  Goal goal_;
  UserParameters parameters_{};
  Random random_;
  Agenda agenda_;
  std::vector<SlotValue> history_;  // The values that each slot has had.
  int repeat_limit_ = 0;
  int remaining_repeats_ = 0;
  bool hung_up_ = false;
  bool had_offer_ = false;
  dialogue::Acts last_system_acts_;
  Act reply_;
};

}  // namespace gpdial::simulator
