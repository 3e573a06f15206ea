// Replays the recorded conversations in tests/playthroughs against freshly trained policies, and compares the acts,
// texts and Q-values. After a deliberate change of behaviour, run with GPDIAL_RECORD=1 to record the replies again.
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::vector<OrderedJson> parse_lines(const std::string& text) {
  std::vector<OrderedJson> values;
  for (const std::string_view line : split(text, "\n")) values.push_back(OrderedJson::parse(line));
  return values;
}

// The fields of a reply that a playthrough holds, with numbers rounded to six digits.
OrderedJson select_fields(const OrderedJson& reply) {
  OrderedJson selected;
  for (const char* key : {"heard", "ignored", "action", "act", "text", "q", "outlook"}) {
    if (reply.contains(key) && !reply[key].empty()) selected[key] = reply[key];
  }
  OrderedJson flat = selected.flatten();
  for (OrderedJson& value : flat) {
    if (value.is_number_float()) value = std::stod(fmt::format("{:.6g}", value.get<double>()));
  }
  return flat.unflatten();
}

void check_reply(const OrderedJson& actual, const OrderedJson& expected) {
  const OrderedJson actual_fields = actual.flatten();
  const OrderedJson expected_fields = expected.flatten();
  CHECK(actual_fields.size() == expected_fields.size());
  for (const auto& [pointer, value] : expected_fields.items()) {
    CAPTURE(pointer);
    const OrderedJson found = actual_fields.value(pointer, OrderedJson());
    if (value.is_number() && found.is_number()) {
      CHECK_THAT(found.get<double>(), WithinAbs(value.get<double>(), 1e-3));
    } else {
      CHECK(found == value);
    }
  }
}

void replay_playthrough(const Program& program, const std::string& name, const std::string& config) {
  program.run_successfully(
      fmt::format("train {} --dialogues 60 --set test.dialogues=1 --set outlook.dialogues=60 --out p.gpd", config));
  const std::filesystem::path path = source_path("tests/playthroughs/" + name + ".jsonl");
  std::vector<OrderedJson> turns = parse_lines(read_file(path, 1 << 20));
  std::string messages;
  for (const OrderedJson& turn : turns) {
    OrderedJson message = turn.at("message");
    message.update({{"id", 1}, {"explain", true}});
    messages += message.dump() + '\n';
  }
  program.write("messages", messages);
  REQUIRE(std::system((program.build_script("serve p.gpd --stdio") + " <messages >replies").c_str()) == 0);
  const std::vector<OrderedJson> replies = parse_lines(program.read("replies"));
  REQUIRE(replies.size() == turns.size());
  const bool is_recording = std::getenv("GPDIAL_RECORD") != nullptr;
  std::string recording;
  for (std::size_t index = 0; index < turns.size(); ++index) {
    CAPTURE(name, index, turns[index].at("message"));
    REQUIRE(!replies[index].contains("error"));
    if (is_recording) turns[index]["reply"] = select_fields(replies[index]);
    check_reply(select_fields(replies[index]), turns[index].at("reply"));
    recording += turns[index].dump() + '\n';
  }
  if (is_recording) write_file(path, recording);
}

TEST_CASE_METHOD(Program, "each bundled config gives its recorded playthrough") {
  for (const auto& entry : std::filesystem::directory_iterator(source_path("configs"))) {
    if (entry.path().extension() == ".yaml") replay_playthrough(*this, entry.path().stem(), entry.path().stem());
  }
}

TEST_CASE_METHOD(Program, "a shop with variants gives its recorded playthrough") {
  run_successfully(
      fmt::format("import '{}' --out shop --type garment", source_path("tests/playthroughs/variants.csv").string()));
  replay_playthrough(*this, "variants", "shop/train.yaml");
}

}  // namespace
}  // namespace gpdial::testing
