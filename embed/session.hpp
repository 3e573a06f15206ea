// One conversation of the protocol, with its line of the log so far.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "embed/message.hpp"
#include "support/json.hpp"

namespace gpdial::embed {

class Session {
 public:
  using Log = std::function<void(std::string_view)>;

  Session(Agent agent, std::string state) : agent_(std::move(agent)), state_(std::move(state)) {}

  // Processes a message, except for `end`, which `close` handles. If it throws, nothing has changed. `newest` takes
  // over at the start of a dialogue, or at once if its domain differs at most in the rows. `log` may be empty. A
  // dialogue that this turn finishes is logged before the function returns.
  Reply process_message(const Message& message, const Agent& newest, const Log& log);
  // Logs an unfinished dialogue in which the user has spoken, or else the `success` label of the finished one, and
  // resets the session.
  void close(std::optional<bool> success, const Log& log);
  // Releases the current agent in favour of `newest`, unless a dialogue is in progress on an incompatible domain.
  void rebind_agent(const Agent& newest);

  const Bot& get_bot() const { return agent_.bot(); }
  // Whether the next turn continues a dialogue.
  bool is_open() const { return started_ && !said_bye_; }
  bool is_over() const { return said_bye_; }
  // Whether `close` would log its `success` argument, if there is a log.
  bool can_label() const { return has_turns() || !logged_dialogue_id_.empty(); }
  std::string export_state() const { return agent_.bot().export_state(state_); }

 private:
  bool has_turns() const { return !turns_json_.empty(); }
  void write_system_turn(JsonWriter& out) const;
  void log_dialogue(std::optional<bool> success, const Log& log);
  void record_turn(const Message& message, const std::vector<Scored>& nbest, const Reply& reply);

  Agent agent_;
  std::string state_;
  std::string context_json_;
  std::string first_context_json_;  // As it was at the first turn.
  std::string turns_json_;          // The finished turns, separated by commas.
  std::string last_act_;            // The system's act after them, and its summary action.
  std::string last_action_;
  std::string logged_dialogue_id_;  // Of the finished dialogue, until it is labelled or another begins.
  // `state_` is in the format of Bot::export_state, which identifies values without reference to the catalogue that
  // they came from. The next turn translates it, so a value that is absent only from an intermediate catalogue is
  // preserved.
  bool state_is_exported_ = false;
  bool started_ = false;
  bool said_bye_ = false;
  bool context_changed_ = false;  // Since the last turn that was logged.
  bool cut_ = false;
};

}  // namespace gpdial::embed
