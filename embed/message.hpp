// The protocol's JSON: reading messages, and writing replies into the object that is open in `out`.
#pragma once

#include <optional>

#include "embed/gpdial.hpp"
#include "embed/rasa.hpp"
#include "support/json.hpp"

namespace gpdial::embed {

struct Message {
  // A payload of Rasa's REST channel sets both `rasa` and, with its raw text, `hypotheses`.
  enum class Input { none, text, texts, acts, rasa, payload };

  std::optional<std::string> id;
  bool has_numeric_id = false;  // The id was sent as a number, and is repeated as one.
  bool stateless = false;
  std::string state;  // Empty at the start.
  bool start = false;
  bool end = false;
  bool explain = false;
  std::optional<bool> success;
  std::string context_json;  // Empty if the message has none.
  Input input = Input::none;
  std::vector<Scored> hypotheses;
  RasaResult rasa;
};

// These throw Error. `message.id` is set first, so that the error response can include it.
void read_message(std::string_view json, Message& message);
void read_webhook(std::string_view json, Message& message);
// Parses Message::context_json.
gpdial::Context read_context(std::string_view json);
// An object with the user's turn and nothing else.
void read_turn(std::string_view json, Message& message);

// Runs the NLU that `message.input` selects.
NluResult parse_input(const Bot& bot, const Message& message, const dialogue::State& state);

// Adds `key`: [{`text_key`: …, `score_key`: …}, …].
JsonWriter& write_scored(JsonWriter& out, std::string_view key, const std::vector<Scored>& hypotheses,
                         std::string_view text_key, std::string_view score_key = "score");
void write_reply(JsonWriter& out, const Reply& reply, bool explain);
void write_explanation(JsonWriter& out, const Explanation& explanation);

}  // namespace gpdial::embed
