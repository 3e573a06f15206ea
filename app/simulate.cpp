#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/policy_arguments.hpp"
#include "dialogue/act_syntax.hpp"
#include "embed/bot.hpp"
#include "embed/message.hpp"
#include "support/text.hpp"
#include "training/transcript.hpp"

namespace gpdial::app {
namespace {

using dialogue::SummaryAction;

struct SimulateArguments : CommonArguments {
  PolicyRequest request;
  std::string play;
  int dialogues = 1;
  std::optional<std::uint64_t> seed;
};

bool is_quit_command(const std::optional<std::string>& line) {
  return !line || fold(*line) == "q" || fold(*line) == "quit";
}

// Prints dialogues turn by turn, and writes them as JSON.
class Simulation {
 public:
  Simulation(const SimulateArguments& arguments, JsonWriter& json)
      : loaded_policy_(LoadedPolicy::load(arguments.request)),
        manager_(loaded_policy_.config.manager()),
        environment_model_(loaded_policy_.config.make_test_environment()),
        generator_(loaded_policy_.config.domain),
        user_stream_(training::make_test_stream(arguments.seed.value_or(loaded_policy_.config.seed))),
        playing_(!arguments.play.empty()),
        console_(arguments.json),
        json_(json) {}

  // Returns false if the user quit before the dialogue ended.
  bool run(int number) {
    training::Rollout rollout(manager_, environment_model_);
    rollout.start(user_stream_.fork(number));
    const std::string goal = training::to_text(domain(), rollout.environment().goal());
    if (number > 0) console_.print("", "");
    // A player sees only what a policy sees.
    console_.print("goal",
                   playing_ ? "hidden until the end. Type an action's number or name; Enter takes *, q leaves" : goal);
    console_.print("bot", generator_.generate_text(dialogue::State(domain())));
    json_.begin_object().add_string("goal", goal).begin_array("turns");
    while (!rollout.done() && step(rollout)) {
    }
    json_.end_array();
    console_.print("", "");
    if (playing_) console_.print("goal", goal);
    const simulator::Environment& environment = rollout.environment();
    report(playing_ ? "you" : "end",
           rollout.done() ? std::optional(environment.get_termination_reason()) : std::nullopt, rollout.reward(),
           environment.turns());
    if (playing_) report_policy(number);
    json_.end_object();
    return rollout.done();
  }

 private:
  const catalogue::Domain& domain() const { return manager_.domain(); }

  bool step(training::Rollout& rollout) {
    const bool pauses = !playing_ && console_.is_interactive();
    if (pauses && is_quit_command(console_.read("[Enter]"))) return false;
    if (!pauses) console_.print("", "");
    const dialogue::StateView view = rollout.view();
    const std::string user_input = to_text(domain(), rollout.environment().true_act());
    const Explanation explanation =
        embed::explain_turn(view, rollout.environment().nbest(), *loaded_policy_.policy, outlook_.get());
    if (!playing_) console_.print("user", user_input);
    console_.print_nbest_and_belief(explanation);
    if (!playing_) print_values(console_, explanation);
    const SummaryAction policy_action = loaded_policy_.policy->choose(view, rollout.random());
    const std::optional<SummaryAction> action =
        playing_ ? prompt_action(view.summary.legal_actions, policy_action, explanation) : policy_action;
    if (!action) return false;

    // Rollout::step also applies the user's reply, so the text is generated from a copy of the state.
    dialogue::State spoken = view.state;
    const std::string act = to_text(domain(), manager_.apply_action(spoken, view.summary, *action));
    const std::string text = generator_.generate_text(spoken);
    console_.print("act", act);
    console_.print("bot", text);
    embed::write_explanation(json_.begin_object().add_string("user", user_input), explanation);
    json_.add_string("action", to_text(domain(), *action)).add_string("act", act).add_string("text", text);
    json_.add_number("reward", rollout.step(*action)).end_object();
    return true;
  }

  std::optional<SummaryAction> prompt_action(std::vector<SummaryAction> choices, SummaryAction policy_action,
                                             const Explanation& explanation) const {
    // The benchmark's handcrafted policy has actions of its own.
    if (!std::ranges::contains(choices, policy_action)) choices.push_back(policy_action);
    std::vector<std::string> names;
    for (const SummaryAction action : choices) {
      const std::string& name = names.emplace_back(to_text(domain(), action));
      const auto value = std::ranges::find(explanation.actions, name, &Explanation::Action::name);
      console_.print(names.size() == 1 ? "actions" : "",
                     fmt::format("{:2}{} {}{}", names.size(), action == policy_action ? '*' : ' ',
                                 value == explanation.actions.end() ? "" : format_value(*value) + ' ', name));
    }
    for (auto line = console_.read("choose"); !is_quit_command(line); line = console_.read("choose")) {
      if (line->empty()) return policy_action;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (*line == std::to_string(i + 1) || fold(*line) == fold(names[i])) return choices[i];
      }
      const std::string typed = line->substr(0, 60);
      console_.print_error(
          fmt::format("\"{}\" is not among the {} actions.{}", typed, names.size(), suggest(typed, names)));
    }
    return std::nullopt;
  }

  void report(std::string_view label, std::optional<simulator::TerminationReason> ending, double reward, int turns) {
    const std::string_view name =
        ending ? simulator::termination_reason_names[static_cast<int>(*ending)] : "unfinished";
    console_.print(label, fmt::format("{}, reward {:g}, turns {}", name, reward, turns));
    json_.add_string("ending", name).add_bool("success", ending == simulator::TerminationReason::success);
    json_.add_number("reward", reward).add_number("length", turns);
  }

  void report_policy(int number) {
    const training::Transcript transcript =
        training::transcribe(manager_, *loaded_policy_.policy, environment_model_, user_stream_.fork(number));
    json_.begin_object("policy");
    report("policy", transcript.ending, transcript.reward, static_cast<int>(transcript.turns.size()));
    json_.end_object();
  }

  LoadedPolicy loaded_policy_;
  std::shared_ptr<const policies::ValueFunction> outlook_ = loaded_policy_.get_outlook();
  dialogue::Manager manager_;
  simulator::EnvironmentModel environment_model_;
  language::TemplateGenerator generator_;
  Random user_stream_;
  bool playing_;
  Console console_;
  JsonWriter& json_;
};

int simulate(const SimulateArguments& arguments) {
  JsonWriter json;
  Simulation simulation(arguments, json);
  json.begin_object().begin_array("dialogues");
  for (int number = 0; number < arguments.dialogues; ++number) {
    if (!simulation.run(number)) break;
  }
  if (arguments.json) fmt::print("{}\n", json.end_array().end_object().take_text());
  return 0;
}

}  // namespace

void add_simulate(Command& root) {
  Command command =
      root.add_subcommand("simulate", "Step through dialogues with simulated users, or play the bot's part",
                          "gpdial simulate restaurants.gpd --play system --seed 7");
  SimulateArguments& arguments = command.set_action(simulate);
  add_policy_arguments(command, arguments.request);
  command.add_choice("--play", arguments.play, {"system"}, "Choose the actions yourself, then compare with the policy");
  command.add_integer("--dialogues", arguments.dialogues, 1, 10'000, "Dialogues to go through");
  command.add_seed(arguments.seed, "The seed of the users, as in eval; by default the config's");
  command.add_json(arguments);
}

}  // namespace gpdial::app
