// Times loading and turns over simulated dialogues. Usage: bench_turns POLICY_FILE...
#include "dialogue/act_syntax.hpp"
#include "embed/gpdial.h"
#include "embed/message.hpp"
#include "support/stopwatch.hpp"
#include "training/config.hpp"
#include "training/rollout.hpp"

namespace gpdial {
namespace {

using dialogue::ActType;

constexpr int dialogues = 500;
constexpr int passes = 7;

struct Turn {
  bool first;
  dialogue::State state;
  dialogue::SummaryState summary;
  std::vector<Scored> acts;
  std::string text;
  std::string acts_message;
  std::string text_message;
};

// What a person might type for a simulated user's act.
std::string verbalise_act(const catalogue::Domain& domain, const dialogue::Act& act) {
  std::string text;
  switch (act.type) {
    case ActType::request: text = "could you tell me"; break;
    case ActType::confirm: text = "does it have"; break;
    case ActType::affirm: text = "yes, that is right"; break;
    case ActType::negate:
    case ActType::deny: text = "no, I said"; break;
    case ActType::reqalts: text = "is there something else"; break;
    case ActType::bye: text = "thank you, goodbye"; break;
    default: text = "I am looking for a " + domain.type() + " with"; break;
  }
  for (const catalogue::SlotValue& constraint : act.items) {
    if (constraint.slot < 0) continue;
    const catalogue::Slot& slot = domain[constraint.slot];
    if (constraint.op == catalogue::Op::not_equal) text += " not";
    text += fmt::format(
        " {} {},",
        constraint.value >= 0 ? slot.values[constraint.value].text : (constraint.is_slot_only() ? "the" : "any"),
        slot.name);
  }
  return text;
}

std::vector<Turn> record_turns(const policies::PolicyFile& file) {
  const training::Config config(file.config, file.domain);
  const dialogue::Manager manager = config.manager();
  const simulator::EnvironmentModel environment_model = config.make_test_environment();
  training::Rollout rollout(manager, environment_model);
  std::vector<Turn> turns;
  for (int number = 0; number < dialogues; ++number) {
    for (rollout.start(training::make_test_stream(1).fork(number)); !rollout.done();) {
      const dialogue::StateView view = rollout.view();
      Turn turn{rollout.environment().turns() == 0, view.state, view.summary};
      for (const auto& [acts, score] : rollout.environment().nbest()) {
        turn.acts.push_back({to_text(view.ontology, acts), score});
      }
      turn.text = verbalise_act(*file.domain, rollout.environment().true_act());
      JsonWriter acts_json;
      JsonWriter text_json;
      for (JsonWriter* out : {&acts_json, &text_json}) {
        out->begin_object().add_string("id", "a");
        if (turn.first) out->add_bool("start", true);
      }
      turn.acts_message = embed::write_scored(acts_json, "acts", turn.acts, "act").end_object().take_text();
      turn.text_message = text_json.add_string("text", turn.text).end_object().take_text();
      turns.push_back(std::move(turn));
      rollout.step(file.policy->choose(view, rollout.random()));
    }
  }
  return turns;
}

// The median over the passes, which is robust to an interruption by another process.
double measure_median_seconds(const std::function<void()>& work) {
  std::vector<double> times;
  for (int pass = 0; pass < passes; ++pass) {
    const Stopwatch watch;
    work();
    times.push_back(watch.seconds());
  }
  std::ranges::sort(times);
  return times[passes / 2];
}

void measure(const char* path) {
  const policies::PolicyFile file = policies::read_policy(path);
  const std::vector<Turn> turns = record_turns(file);
  fmt::print("{}: {:.1f} MB, trained on {} dialogues; {} turns, the median of {} passes\n", path,
             std::filesystem::file_size(path) / 1e6, file.dialogues, turns.size(), passes);
  fmt::print("  {:24}{:8.1f} ms\n", "load", 1e3 * measure_median_seconds([&] { const Agent loaded(path); }));
  const auto report = [&](std::string_view name, const std::function<void(const Turn&)>& take) {
    const double seconds = measure_median_seconds([&] { std::ranges::for_each(turns, take); });
    fmt::print("  {:24}{:8.1f} µs\n", name, 1e6 * seconds / turns.size());
  };
  const Agent agent(path);
  Conversation conversation(agent);
  gpdial_bot* bot = nullptr;
  if (gpdial_open(path, &bot) != GPDIAL_OK) fail("{}", gpdial_last_error());
  Random random;
  const auto get_conversation = [&](const Turn& turn) -> Conversation& {
    return turn.first ? conversation = Conversation(agent) : conversation;
  };
  const auto send = [&](const std::string& message) {
    char* reply = nullptr;
    if (gpdial_send(bot, message.c_str(), &reply) != GPDIAL_OK)
      fail("{} was refused: {}", message, gpdial_last_error());
    gpdial_free(reply);
  };
  report("decision", [&](const Turn& turn) { file.policy->choose({*file.domain, turn.state, turn.summary}, random); });
  report("turn from acts, C++", [&](const Turn& turn) { get_conversation(turn).hear_acts(turn.acts); });
  report("turn from acts, C", [&](const Turn& turn) { send(turn.acts_message); });
  report("turn from text, C++", [&](const Turn& turn) { get_conversation(turn).hear(turn.text); });
  report("turn from text, C", [&](const Turn& turn) { send(turn.text_message); });
  gpdial_close(bot);
}

}  // namespace
}  // namespace gpdial

int main(int argc, char** argv) try {
  if (argc < 2) gpdial::fail("usage: bench_turns POLICY_FILE...");
  std::for_each(argv + 1, argv + argc, gpdial::measure);
} catch (const gpdial::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
