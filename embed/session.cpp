#include "embed/session.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "dialogue/act_syntax.hpp"
#include "embed/message.hpp"

namespace gpdial::embed {
namespace {

// A longer dialogue is truncated in the log, and marked with "cut".
constexpr std::size_t max_logged_bytes = 64 << 10;

bool is_courtesy(const dialogue::NBestList& nbest) {
  using enum dialogue::ActType;
  const auto is_courtesy_act = [](const dialogue::Act& act) {
    return act.type == thankyou || act.type == bye || act.type == ack;
  };
  return !nbest.empty() &&
         std::ranges::all_of(std::ranges::max(nbest, {}, &dialogue::Hypothesis::score).acts, is_courtesy_act);
}

std::string generate_dialogue_id() {
  std::array<std::uint64_t, 2> bits{};
  arc4random_buf(bits.data(), sizeof bits);
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

}  // namespace

Reply Session::process_message(const Message& message, const Agent& newest, const Log& log) {
  const bool has_input = message.input != Message::Input::none;
  const bool begins_dialogue = message.start || (has_input && said_bye_);
  const Bot& previous_bot = agent_.bot();
  const Bot& bot =
      begins_dialogue || state_.empty() || newest.bot().can_take_over(previous_bot) ? newest.bot() : previous_bot;
  // A dialogue that begins with no `start` is the same user's, and so keeps the context.
  const bool has_context = !message.context_json.empty();
  const std::string context = has_context ? message.context_json : (message.start ? "" : context_json_);
  std::optional<std::string> changed;
  if (begins_dialogue || !bot.can_take_over(previous_bot)) {
    changed.emplace();
  } else if (state_is_exported_) {
    changed = bot.import_state(state_);
  } else if (!bot.has_same_rows(previous_bot)) {
    changed = bot.import_state(previous_bot.export_state(state_));
  }
  if (!context.empty() && (has_context || changed || state_.empty() || &bot != &previous_bot))
    changed = bot.replace_context(changed.value_or(state_), read_context(context));
  std::vector<Scored> nbest;
  bool is_closing_courtesy = false;
  const auto parse_turn = [&](const dialogue::State& state) {
    NluResult result = parse_input(bot, message, state);
    is_closing_courtesy = said_bye_ && !message.start && is_courtesy(result.hypotheses);
    for (std::size_t i = 0; log && i < result.hypotheses.size(); ++i) {
      nbest.push_back({to_text(bot.domain(), result.hypotheses[i].acts), result.hypotheses[i].score});
    }
    return result;
  };
  Reply reply;
  if (has_input) {
    reply = bot.process_turn(changed ? *changed : state_, std::ref(parse_turn), message.explain);
  } else if (message.start) {
    reply = bot.build_greeting(message.explain);
  }
  // Thanks after the goodbye must not begin a dialogue, which would receive the finished dialogue's label.
  if (begins_dialogue && !is_closing_courtesy) close(std::nullopt, log);
  context_changed_ |= has_turns() && context != context_json_;
  if (!has_turns() && log) first_context_json_ = context;
  context_json_ = context;
  if (is_closing_courtesy) return reply;
  if (changed) state_ = std::move(*changed);
  if (&bot != &previous_bot) agent_ = newest;
  state_is_exported_ = false;
  started_ = true;
  if (has_input) said_bye_ = reply.done;
  // A turn without an action was an aside, which the tracker never saw.
  if (log && !reply.action.empty()) record_turn(message, nbest, reply);
  // With `end`, `close` follows and writes the dialogue and its label as one line.
  if (said_bye_ && has_turns() && !message.end) log_dialogue(std::nullopt, log);
  return reply;
}

void Session::rebind_agent(const Agent& newest) {
  if (said_bye_ || state_.empty()) {
    state_.clear();
  } else if (!newest.bot().can_take_over(agent_.bot())) {
    return;
  } else if (!state_is_exported_) {
    state_ = agent_.bot().export_state(state_);
    state_is_exported_ = true;
  }
  agent_ = newest;
}

void Session::record_turn(const Message& message, const std::vector<Scored>& nbest, const Reply& reply) {
  if (cut_) return;
  JsonWriter out;
  write_system_turn(out.begin_object());
  if (message.input == Message::Input::text) out.add_string("text", message.hypotheses.front().text);
  if (message.input == Message::Input::texts) write_scored(out, "texts", message.hypotheses, "text");
  if (std::exchange(context_changed_, false)) out.add_raw("context", context_json_);
  const std::string turn = write_scored(out, "acts", nbest, "act").end_object().take_text();
  cut_ = turns_json_.size() + turn.size() + reply.act.size() + reply.action.size() > max_logged_bytes;
  if (cut_) return;
  if (has_turns()) turns_json_ += ',';
  turns_json_.append(turn).shrink_to_fit();
  last_act_ = reply.act;
  last_action_ = reply.action;
}

void Session::write_system_turn(JsonWriter& out) const {
  out.add_string("system", has_turns() ? std::string_view(last_act_) : "hello()");
  if (has_turns()) out.add_string("action", last_action_);
}

void Session::log_dialogue(std::optional<bool> success, const Log& log) {
  logged_dialogue_id_ = generate_dialogue_id();
  JsonWriter out;
  write_system_turn(out.begin_object().begin_array("turns").add_raw({}, turns_json_).end_array().begin_object("last"));
  std::string().swap(turns_json_);
  if (context_changed_) out.add_raw("context", context_json_);
  out.end_object().add_string("dialogue_id", logged_dialogue_id_);
  if (!first_context_json_.empty()) out.add_raw("context", first_context_json_);
  if (success) out.add_bool("success", *success);
  if (cut_) out.add_bool("cut", true);
  log(out.end_object().take_text());
}

void Session::close(std::optional<bool> success, const Log& log) {
  if (has_turns()) {
    log_dialogue(success, log);
  } else if (success && !logged_dialogue_id_.empty()) {
    JsonWriter out;
    out.begin_object().add_string("dialogue_id", logged_dialogue_id_).add_bool("success", *success);
    log(out.end_object().take_text());
  }
  *this = {agent_, ""};
}

}  // namespace gpdial::embed
