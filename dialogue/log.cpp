#include "dialogue/log.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "dialogue/act_syntax.hpp"
#include "support/binary.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/table/table.hpp"
#include "support/text.hpp"

namespace gpdial::dialogue {
namespace {

// The member with this key in any letter case, if it is there and not null.
const JsonValue* find_member(const JsonValue& object, std::string_view key) {
  if (const JsonValue* exact = object.find(key)) return exact;
  for (const auto& [name, value] : object) {
    if (name.size() == key.size() && fold(name) == key) return value.is_null() ? nullptr : &value;
  }
  return nullptr;
}

const std::string& read_string(const JsonValue* value, std::string_view key) {
  if (value == nullptr || !value->is_string()) fail("\"{}\" must be a string", key);
  return value->get_string();
}

std::optional<ContextText> read_context(const JsonValue& json) {
  const JsonValue* context = find_member(json, "context");
  if (context == nullptr || !context->is_object()) return std::nullopt;
  ContextText text;
  for (const auto& [name, value] : *context) text.emplace_back(name, value.to_text());
  return text;
}

// Pairs of text and score. Scores that sum to more than 1 are scaled down.
std::vector<std::pair<std::string, double>> read_scored(const JsonValue& list, std::string_view key) {
  if (!list.is_array()) fail("\"{}s\" must be a list", key);
  std::vector<std::pair<std::string, double>> hypotheses;
  double total = 0;
  for (const auto& [unused_key, hypothesis] : list) {
    if (!hypothesis.is_object()) fail("each of \"{0}s\" must be an object with \"{0}\" and \"score\"", key);
    const JsonValue* score = find_member(hypothesis, "score");
    if (score != nullptr && !(score->is_number() && score->get_number() >= 0))
      fail("\"score\" must be a number from 0");
    hypotheses.emplace_back(read_string(find_member(hypothesis, key), key), score == nullptr ? 1 : score->get_number());
    total += hypotheses.back().second;
  }
  for (auto& hypothesis : hypotheses) hypothesis.second *= compute_normalising_factor(total);
  return hypotheses;
}

// A crash may truncate a line inside a multi-byte character, or pad it with NULs. Valid JSON never ends in such bytes,
// so they are replaced with spaces.
std::string blank_truncated_characters(std::string bytes) {
  const auto is_cut = [&](std::size_t offset) {
    return static_cast<unsigned char>(bytes[offset]) >= 0x80 || bytes[offset] == '\0';
  };
  for (std::size_t end = 0; bytes.starts_with("{\"") && end < bytes.size();) {
    end = std::min(bytes.find('\n', end + 1), bytes.size());
    for (std::size_t offset = end - 1; is_cut(offset); --offset) bytes[offset] = ' ';
  }
  return bytes;
}

std::optional<bool> parse_success(const JsonValue& json) {
  const JsonValue* success = find_member(json, "success");
  if (success == nullptr) return std::nullopt;
  if (!success->is_bool()) fail("\"success\" must be true or false");
  return success->get_bool();
}

// Only 32 hexadecimal digits count as an id. Another tool's numbering may start again in each file.
std::optional<DialogueId> parse_dialogue_id(const JsonValue& json) {
  const JsonValue* value = find_member(json, "dialogue_id");
  const std::string digits = value != nullptr && value->is_string() ? value->get_string() : "";
  if (digits.size() != 32 || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
    return std::nullopt;
  DialogueId id;
  std::from_chars(digits.data(), digits.data() + 16, id.high, 16);
  std::from_chars(digits.data() + 16, digits.data() + 32, id.low, 16);
  return id;
}

// Whether `line` begins as the server's lines do, as far as it goes.
bool has_served_prefix(std::string_view line) {
  std::string prefix(line.substr(0, 20));
  std::erase(prefix, ' ');
  const auto matches = [&](std::string_view served) { return served.starts_with(prefix.substr(0, served.size())); };
  return matches(R"({"turns":[)") || matches(R"({"dialogue_id":)");
}

class LogReader {
 public:
  explicit LogReader(const Ontology& ontology) : ontology_(ontology) {}

  LoggedDialogue read_dialogue(const JsonValue& json) {
    const JsonValue* turns = find_member(json, "turns");
    if (turns == nullptr || !turns->is_array()) fail("a dialogue must be an object with a list of \"turns\"");
    LoggedDialogue result;
    result.success = parse_success(json);
    for (const auto& [unused_key, turn_json] : *turns) {
      try {
        result.turns.push_back(read_turn(turn_json));
      } catch (const Error& error) {
        fail("turn {}: {}", result.turns.size() + 1, error.what());
      }
    }
    if (const JsonValue* last = find_member(json, "last")) result.last = read_system_turn(*last);
    result.context = read_context(json).value_or(ContextText());
    result.cut = json.contains("cut") && json["cut"].is_bool() && json["cut"].get_bool();
    return result;
  }

  std::vector<std::string> unknown;

 private:
  LoggedTurn read_system_turn(const JsonValue& json) const {
    if (!json.is_object()) fail("a turn must be an object");
    LoggedTurn result{parse_acts(ontology_, read_string(find_member(json, "system"), "system"))};
    if (const JsonValue* action = find_member(json, "action")) result.action = read_string(action, "action");
    return result;
  }

  LoggedTurn read_turn(const JsonValue& json) {
    LoggedTurn result = read_system_turn(json);
    result.context = read_context(json);
    const JsonValue* acts = find_member(json, "acts");
    if (const JsonValue* text = find_member(json, "text")) {
      result.texts = {{read_string(text, "text"), 1}};
    } else if (const JsonValue* texts = find_member(json, "texts")) {
      result.texts = read_scored(*texts, "text");
    } else if (acts == nullptr) {
      fail("the user's reply is missing: give \"text\", \"texts\" or \"acts\"");
    }
    if (acts != nullptr) {
      for (const auto& [act, score] : read_scored(*acts, "act"))
        result.nbest.push_back({parse_acts(ontology_, act, &unknown), score});
    }
    if (const JsonValue* truth = find_member(json, "truth"))
      result.truth = parse_acts(ontology_, read_string(truth, "truth"));
    if (const JsonValue* goal = find_member(json, "goal")) result.goal = read_goal(*goal);
    return result;
  }

  SlotValues read_goal(const JsonValue& json) {
    if (!json.is_object()) fail("\"goal\" must be an object of slots and values");
    SlotValues items;
    for (const auto& [name, value] : json) {
      const std::optional<SlotId> slot = ontology_.find_slot(name);
      if (!slot) fail("the goal has the slot \"{}\", which the domain lacks: is this the log's domain?", name);
      if (value.is_container()) fail("the goal's \"{}\" must be one value", name);
      if (value.is_null() || !ontology_.is_search(*slot)) continue;
      const std::optional<SlotValue> constraint = find_item(ontology_, *slot, Op::equal, value.to_text());
      if (!constraint) unknown.push_back(name);
      items.push_back(constraint.value_or(item(*slot)));
    }
    return items;
  }

  const Ontology& ontology_;
};

// Collects the dialogues and labels of several files.
class LogMerger {
 public:
  explicit LogMerger(const Ontology& ontology) : reader_(ontology) {}

  void add_file(const std::string& path) {
    const std::string text = decode(blank_truncated_characters(read_file(path, max_table_bytes)), path);
    occurrence_counts_.clear();
    int line_number = 0;
    for (const std::string_view raw : split(text, !text.contains('\n') ? "\r" : "\n")) {
      const std::string location = fmt::format("{}:{}", path, ++line_number);
      const std::string_view line = trim(raw);
      if (line.empty()) continue;
      const auto json = try_parse_json(line, JsonMode::sorted);
      if (!json) {
        const JsonError& error = json.error();
        if (error.is_too_deep) error.throw_error(location);
        if (!error.is_truncated || !has_served_prefix(line))
          fail("{}: not valid JSON at character {}. A log holds one dialogue a line", location, error.offset + 1);
        ++log_.cut_lines;
        continue;
      }
      try {
        if (find_member(*json, "turns") == nullptr && find_member(*json, "dialogue_id") != nullptr) {
          add_label(*json);
        } else {
          add_dialogue(*json);
        }
      } catch (const std::exception& error) {
        fail("{}: {}", location, error.what());
      }
    }
  }

  Log build_log() && {
    for (LoggedDialogue& dialogue : log_.dialogues) {
      if (const auto label = labels_.extract(dialogue.id)) dialogue.success = label.mapped();
    }
    log_.unmatched_labels = static_cast<int>(labels_.size());
    return std::move(log_);
  }

 private:
  void add_label(const JsonValue& json) {
    const std::optional<DialogueId> id = parse_dialogue_id(json);
    const std::optional<bool> success = parse_success(json);
    if (!id) fail(R"(the "dialogue_id" of a label must be a string of 32 hexadecimal digits)");
    if (!success) fail(R"(a line with a "dialogue_id" must have "turns" or "success")");
    labels_[*id] = *success;
  }

  void add_dialogue(const JsonValue& json) {
    LoggedDialogue dialogue = reader_.read_dialogue(json);
    const std::size_t unknown_count = std::exchange(reader_.unknown, {}).size();
    if (const std::optional<DialogueId> id = parse_dialogue_id(json)) {
      dialogue.id = *id;
    } else {
      // Policy files store this hash. The dump makes it independent of white space and the order of keys.
      const std::uint64_t hash = checksum(json.dump());
      dialogue.id = {hash, occurrence_counts_[hash]++};
    }
    // A repeat may have the rating that the first copy lacks.
    if (dialogue.success) labels_.try_emplace(dialogue.id, *dialogue.success);
    if (ids_.insert(dialogue.id).second) {
      log_.unknown_items += static_cast<int>(unknown_count);
      log_.dialogues.push_back(std::move(dialogue));
    } else {
      ++log_.repeated_dialogues;
    }
  }

  LogReader reader_;
  Log log_;
  std::set<DialogueId> ids_;
  std::map<DialogueId, bool> labels_;
  std::unordered_map<std::uint64_t, std::uint64_t> occurrence_counts_;  // By content hash, in the current file.
};

}  // namespace

Log read_logs(const Ontology& ontology, const std::vector<std::string>& paths) {
  LogMerger merger(ontology);
  for (const std::string& path : paths) merger.add_file(path);
  Log log = std::move(merger).build_log();
  log.source = join(paths, ", ");
  if (log.dialogues.empty()) {
    fail("{}:1: the log holds no whole dialogue{}", log.source,
         log.unmatched_labels > 0 ? ", only labels: also give the log that holds their dialogues" : "");
  }
  return log;
}

}  // namespace gpdial::dialogue
