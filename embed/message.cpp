#include "embed/message.hpp"

#include <algorithm>
#include <utility>

#include "dialogue/act_syntax.hpp"
#include "embed/service.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace gpdial::embed {
namespace {

constexpr std::size_t max_context_bytes = 4096;

JsonValue parse_object(std::string_view text) {
  JsonValue json = parse_json(text, "the message", JsonMode::message);
  if (!json.is_object()) fail("the message is not a JSON object");
  return json;
}

// The location of a value, for error messages: `key`, or `list[index].key`.
struct JsonPath {
  std::string_view list;
  std::size_t index = 0;

  [[noreturn]] void throw_error(std::string_view key, std::string_view cause) const {
    if (list.empty()) fail("{} {}", key, cause);
    fail("{}[{}]{}{} {}", list, index, key.empty() ? "" : ".", key, cause);
  }
};

std::string read_string(const JsonValue& object, std::string_view key, const JsonPath& path = {}) {
  const JsonValue* value = object.find(key);
  if (value == nullptr) path.throw_error(key, "is missing");
  if (!value->is_string()) path.throw_error(key, "is not a string");
  return value->to_text();
}

double read_score(const JsonValue& object, std::string_view key, const JsonPath& path) {
  const JsonValue* value = object.find(key);
  if (value != nullptr && !value->is_number()) path.throw_error(key, "is not a number");
  const double score = value != nullptr ? value->get_number() : 1;
  if (score < 0) path.throw_error(key, "is negative");
  return score;
}

// Returns the results of `read` for each element of `list`, which must be an array of objects.
template <class Read>
auto read_list(const JsonValue& list, std::string_view name, const Read& read) {
  if (!list.is_array()) fail("{} is not a list", name);
  if (list.size() > max_hypotheses) fail("{} holds {} entries; the limit is {}", name, list.size(), max_hypotheses);
  std::vector<std::invoke_result_t<Read, JsonValue, JsonPath>> results;
  results.reserve(list.size());
  for (const auto& [key, element] : list) {
    const JsonPath path{name, results.size()};
    if (!element.is_object()) path.throw_error("", "is not an object");
    results.push_back(read(element, path));
  }
  return results;
}

std::vector<Scored> read_scored(const JsonValue& list, std::string_view name, std::string_view text,
                                std::string_view score) {
  return read_list(list, name, [&](const JsonValue& element, const JsonPath& path) {
    return Scored{read_string(element, text, path), read_score(element, score, path)};
  });
}

// With `items`, the act is only a name, and is written out here in its usual syntax.
Scored read_act(const JsonValue& json, const JsonPath& path) {
  Scored hypothesis{read_string(json, "act", path), read_score(json, "score", path)};
  const JsonValue* items = json.find("items");
  if (items == nullptr) return hypothesis;
  if (hypothesis.text.find_first_of("(|") != std::string::npos)
    path.throw_error("act", "must be only the act's name if there are items");
  const auto read_item = [](const JsonValue& item, const JsonPath& item_path) {
    std::string text = dialogue::quote_act_text(read_string(item, "slot", item_path));
    const JsonValue* value = item.find("value");
    if (value == nullptr) return text;
    const std::string op = item.contains("op") ? read_string(item, "op", item_path) : "=";
    if (op.empty() || op.find_first_not_of("=!<>") != std::string::npos)
      item_path.throw_error("op", "is not one of = != < <= > >=");
    return text + op + (value->to_text() == "dontcare" ? "dontcare" : dialogue::quote_act_text(value->to_text()));
  };
  hypothesis.text += '(' + join(read_list(*items, fmt::format("acts[{}].items", path.index), read_item), ",") + ')';
  return hypothesis;
}

// The member as text, or an empty string if `json` is absent, is not an object or lacks it.
std::string get_optional_text(const JsonValue* json, std::string_view key) {
  const JsonValue* value = json != nullptr ? json->find(key) : nullptr;
  return value != nullptr ? value->to_text() : "";
}

// Sets `value`, and `from` and `to` if it is one of Duckling's intervals. Their units are in `additional_info`.
void read_entity_value(const JsonValue& value, const JsonValue* additional_info, const JsonPath& path,
                       RasaEntity& entity) {
  entity.value = value.to_text();
  if (entity.value.size() > max_text_bytes)
    path.throw_error("value", fmt::format("is longer than the limit of {} bytes", max_text_bytes));
  const auto read_measurement = [](const JsonValue& number, const JsonValue* details) {
    return RasaEntity::Measurement{number.to_text(), get_optional_text(details, "unit"),
                                   get_optional_text(details, "grain")};
  };
  if (!value.is_object()) {
    RasaEntity::Measurement exact = read_measurement(value, additional_info);
    if (!exact.unit.empty() || !exact.grain.empty()) entity.exact = std::move(exact);
    return;
  }
  const auto read_end = [&](std::string_view key) -> std::optional<RasaEntity::Measurement> {
    if (!value.contains(key)) return std::nullopt;
    return read_measurement(value[key], additional_info != nullptr ? additional_info->find(key) : nullptr);
  };
  entity.from = read_end("from");
  entity.to = read_end("to");
}

RasaEntity read_entity(const JsonValue& json, const JsonPath& path) {
  if (!std::ranges::contains(json, "value", &JsonMember::key)) path.throw_error("value", "is missing");
  const auto read_offset = [&](std::string_view key) {
    const JsonValue* offset = json.find(key);
    return offset != nullptr && offset->get_type() == JsonValue::Type::signed_integer ? offset->get_integer() : -1;
  };
  RasaEntity entity{
      .name = read_string(json, "entity", path),
      .text = get_optional_text(&json, "text"),
      .score = read_score(json, json.contains("confidence_entity") ? "confidence_entity" : "confidence", path),
      .role = get_optional_text(&json, "role"),
      .role_score = read_score(json, "confidence_role", path),
      .start = read_offset("start"),
      .end = read_offset("end")};
  if (entity.text.size() > max_text_bytes)
    path.throw_error("text", fmt::format("is longer than the limit of {} bytes", max_text_bytes));
  read_entity_value(json["value"], json.find("additional_info"), path, entity);
  return entity;
}

// Rasa's shortcut around its NLU, which buttons send: /intent@confidence{"entity": "value"}. As in Rasa, the
// confidence and the entities are optional, a list gives one entity per element, and malformed entities are skipped.
std::optional<RasaResult> parse_payload(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('/') || text.size() > max_text_bytes) return std::nullopt;
  const std::size_t object_offset = std::min(text.find('{'), text.size());
  const std::size_t name_end = std::min(text.find('@'), object_offset);
  Scored intent{std::string(trim(text.substr(1, name_end - 1)))};
  if (name_end < object_offset)
    intent.score =
        std::clamp(parse_number(trim(text.substr(name_end + 1, object_offset - name_end - 1))).value_or(0), 0.0, 1.0);
  RasaResult result{.intents = {std::move(intent)}};
  const std::string_view object_text = text.substr(object_offset, text.rfind('}') + 1 - object_offset);
  const auto entities = try_parse_json(object_text, JsonMode::message);
  if (!entities && entities.error().is_too_deep) entities.error().throw_error("the payload");
  if (!entities) return result;
  for (const auto& [name, values] : *entities) {
    const auto add_entity = [&](const JsonValue& value) {
      if (result.entities.size() == max_hypotheses) fail("the payload holds more than {} entities", max_hypotheses);
      read_entity_value(value, nullptr, {}, result.entities.emplace_back(RasaEntity{.name = std::string(name)}));
    };
    if (values.is_array()) {
      std::ranges::for_each(values, add_entity, &JsonMember::value);
    } else {
      add_entity(values);
    }
  }
  return result;
}

RasaResult read_rasa_result(const JsonValue& json) {
  if (!json.is_object()) fail("rasa is not an object");
  RasaResult result;
  const JsonValue* ranking = json.find("intent_ranking");
  const JsonValue* intent = json.find("intent");
  if (ranking != nullptr) result.intents = read_scored(*ranking, "rasa.intent_ranking", "name", "confidence");
  if (intent != nullptr && !intent->is_object()) fail("rasa.intent is not an object");
  if (result.intents.empty() && intent != nullptr && intent->contains("name")) {
    const JsonPath path{"rasa.intent"};
    result.intents = {{read_string(*intent, "name", path), read_score(*intent, "confidence", path)}};
  }
  // `intent` is Rasa's decision, even if the ranking omits it.
  if (get_optional_text(intent, "name") == fallback_intent && result.intents.front().text != fallback_intent)
    result.intents.insert(result.intents.begin(), {std::string(fallback_intent)});
  check_hypotheses(result.intents, "rasa.intent_ranking");
  if (const JsonValue* entities = json.find("entities"))
    result.entities = read_list(*entities, "rasa.entities", read_entity);
  // Rasa gives all the entities of a payload one span, though they are not competing hypotheses.
  if (trim(get_optional_text(&json, "text")).starts_with('/')) {
    for (RasaEntity& entity : result.entities) entity.start = entity.end = -1;
  }
  return result;
}

void read_id(const JsonValue& json, std::string_view key, Message& message) {
  const JsonValue* id = json.find(key);
  if (id == nullptr) return;
  if (!id->is_string() && !id->is_integer()) fail("{} is not a string", key);
  std::string text = id->to_text();
  if (text.empty() || text.size() > max_id_bytes) fail("{} must have from 1 to {} bytes", key, max_id_bytes);
  message.id = std::move(text);
  message.has_numeric_id = !id->is_string();
}

bool is_input(std::string_view key) { return key == "text" || key == "acts" || key == "texts" || key == "rasa"; }

void read_input(const JsonValue& json, std::string_view key, const JsonValue& value, Message& message) {
  if (message.input != Message::Input::none) fail("a message holds only one of text, texts, acts and rasa");
  if (key == "rasa") {
    message.input = Message::Input::rasa;
    message.rasa = read_rasa_result(value);
  } else if (key == "text") {
    message.input = Message::Input::text;
    message.hypotheses.push_back({read_string(json, key)});
  } else {
    message.input = key == "acts" ? Message::Input::acts : Message::Input::texts;
    message.hypotheses = key == "acts" ? read_list(value, key, read_act) : read_scored(value, key, "text", "score");
  }
}

void read_field(const JsonValue& json, std::string_view key, const JsonValue& value, Message& message) {
  if (is_input(key)) {
    read_input(json, key, value, message);
  } else if (key == "start" || key == "end" || key == "explain") {
    (key == "start" ? message.start : (key == "end" ? message.end : message.explain)) = value.get_bool(key);
  } else if (key == "success") {
    message.success = value.get_bool(key);
  } else if (key == "state") {
    message.state = read_string(json, key);
    if (message.state.empty()) fail("state is empty: send null at first");
  } else if (key == "context") {
    if (!value.is_object()) fail("context is not an object");
    message.context_json = value.dump();
    if (message.context_json.size() > max_context_bytes)
      fail("context is longer than the limit of {} bytes", max_context_bytes);
  } else if (key != "id") {
    const std::vector<std::string> keys = {"id",   "state", "start", "context", "text",   "texts",
                                           "acts", "rasa",  "end",   "success", "explain"};
    if (key == "message") fail("unknown field \"message\". The user's words go in \"text\"");
    fail("unknown field \"{}\".{}", key.substr(0, 60), suggest(key.substr(0, 60), keys));
  }
}

}  // namespace

void read_message(std::string_view text, Message& message) {
  const JsonValue json = parse_object(text);
  read_id(json, "id", message);
  for (const auto& [key, value] : json) {
    message.stateless |= key == "state";
    if (!value.is_null()) read_field(json, key, value, message);
  }
  const bool has_input = message.input != Message::Input::none;
  if (!message.id && !message.stateless) fail("the message needs an id, or a state, which is null at first");
  if (!has_input && !message.start && !message.end)
    fail("the message needs one of start, text, texts, acts, rasa and end");
  if (message.success && !message.end) fail("success goes with \"end\": true");
}

gpdial::Context read_context(std::string_view json) {
  gpdial::Context context;
  for (const auto& [name, value] : parse_object(json)) context.emplace_back(name, value.to_text());
  return context;
}

void read_turn(std::string_view text, Message& message) {
  const JsonValue json = parse_object(text);
  for (const auto& [key, value] : json) {
    if (!is_input(key)) fail("unknown field \"{}\": a turn holds one of text, texts, acts and rasa", key.substr(0, 60));
    if (!value.is_null()) read_input(json, key, value, message);
  }
  if (message.input == Message::Input::none) fail("a turn needs one of text, texts, acts and rasa");
}

NluResult parse_input(const Bot& bot, const Message& message, const dialogue::State& state) {
  if (message.input == Message::Input::acts) return bot.read_acts(message.hypotheses);
  if (message.input == Message::Input::rasa) return read_rasa(bot, message.rasa);
  // As in Rasa, a payload with an unknown intent is plain text. Its entities count under any intent, though.
  if (message.input == Message::Input::payload &&
      (!message.rasa.entities.empty() || bot.get_rasa_map().intent(bot.domain(), message.rasa.intents.front().text)))
    return read_rasa(bot, message.rasa);
  return bot.read_texts(message.hypotheses, state);
}

void read_webhook(std::string_view text, Message& message) {
  const JsonValue json = parse_object(text);
  read_id(json, "sender", message);
  if (!message.id) fail("sender is missing: each user needs an id of their own");
  const std::string words = read_string(json, "message");
  message.input = Message::Input::text;
  message.hypotheses = {{words}};
  std::optional<RasaResult> payload = parse_payload(words);
  if (!payload) return;
  message.input = Message::Input::payload;
  message.rasa = std::move(*payload);
  // Rasa's widgets open with a payload such as /greet.
  std::string& intent = message.rasa.intents.front().text;
  message.start = std::ranges::contains(split("greet, get_started, session_start, start, restart"), intent);
  if (!message.start) return;
  intent = "greet";
  if (message.rasa.entities.empty()) message.input = Message::Input::none;
}

}  // namespace gpdial::embed
