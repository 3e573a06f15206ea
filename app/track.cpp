// The two commands that read a log: track and calibrate.
#include <filesystem>

#include "app/commands.hpp"
#include "app/output.hpp"
#include "support/files.hpp"
#include "support/output_guard.hpp"
#include "training/calibration.hpp"
#include "training/config.hpp"

namespace gpdial::app {
namespace {

namespace fs = std::filesystem;
using namespace training;

struct LogArguments : CommonArguments {
  std::string config;
  std::vector<std::string> logs;
  std::string out;
  std::vector<std::string> settings;
  int folds = 5;
  bool force = false;

  void declare(Command& command) {
    command.add_text("CONFIG", "", config, "A config of the log's domain");
    command.add_texts("LOG", "", logs, "One or more files of dialogues, one JSON object a line");
    command.add_threads(*this);
    command.add_json(*this);
  }
};

std::pair<dialogue::Manager, dialogue::Log> open_log(const LogArguments& arguments) {
  Yaml document = read_config(arguments.config);
  for (const std::string& setting : arguments.settings) apply_setting(document, setting);
  const dialogue::Manager manager = Config(document).manager();
  dialogue::Log log = dialogue::read_logs(manager.domain(), arguments.logs);
  if (log.repeated_dialogues > 0) fmt::print(stderr, "Skipped {} repeated dialogues.\n", log.repeated_dialogues);
  if (log.cut_lines > 0) fmt::print(stderr, "Skipped {} unfinished lines.\n", log.cut_lines);
  if (log.unknown_items > 0)
    fmt::print(stderr, "{} slots or values in the log are not in the domain.\n", log.unknown_items);
  parse_texts(manager, log);
  return {manager, std::move(log)};
}

int track_log(const LogArguments& arguments) {
  const auto [manager, log] = open_log(arguments);
  const TrackingScore score = evaluate_tracker(manager, log.dialogues, arguments.threads);
  if (score.joint.count == 0) fail("no turn of {} has a \"goal\" to compare the belief with", log.source);
  JsonValue result = {{"joint_goal_accuracy", score.joint.mean()},
                      {"dialogues", log.dialogues.size()},
                      {"turns", std::lround(score.joint.count)}};
  std::string text = fmt::format("Joint goal accuracy {:.1f}% over {} turns of {} dialogues.\n",
                                 100 * score.joint.mean(), score.joint.count, log.dialogues.size());
  for (const catalogue::SlotId slot : manager.domain().search_slots()) {
    result["slot_accuracy"][manager.domain()[slot].name] = score.slots[slot].mean();
    text += fmt::format("  {:<20} {:.1f}%\n", manager.domain()[slot].name, 100 * score.slots[slot].mean());
  }
  if (arguments.json) return print_json(result);
  fmt::print("{}", text);
  return 0;
}

// The config as `extends` must name it in a file at `out`.
std::string get_extends_path(const std::string& config, const fs::path& out) {
  std::error_code code;
  if (!fs::is_regular_file(config, code)) return config;
  const fs::path relative = fs::relative(config, fs::absolute(out).parent_path(), code);
  return (code ? fs::absolute(config) : relative).string();
}

void add_tracker(const LogArguments& arguments, const dialogue::Manager& manager, const dialogue::Log& log,
                 Yaml& config, JsonValue& result) {
  const auto accuracy = [&](const dialogue::Manager& candidate) {
    return evaluate_tracker(candidate, log.dialogues, arguments.threads).joint;
  };
  if (accuracy(manager).count == 0) return;
  dialogue::ManagerOptions focus = manager.options();
  focus.tracker = "focus";
  const dialogue::BayesOptions fitted = fit_tracker(manager, log.dialogues, arguments.threads);
  config["tracker"].set("kind", Yaml::scalar("bayes"));
  for (const auto& parameter : dialogue::BayesOptions::parameters())
    config["tracker"].set(parameter.name, to_yaml(fitted.*parameter.field));
  JsonValue& accuracies = result["accuracy"];
  accuracies["focus"] = accuracy(dialogue::make_manager(manager.shared_domain(), focus)).mean();
  accuracies["before"] = accuracy(manager).mean();
  accuracies["after"] = accuracy(make_manager_with_tracker(manager, fitted)).mean();
  if (arguments.folds > 1 && std::ssize(log.dialogues) >= arguments.folds) {
    accuracies["cross_validated"] =
        cross_validate(manager, log.dialogues, arguments.folds, arguments.threads).joint.mean();
  }
}

int calibrate(const LogArguments& arguments) {
  constexpr std::string_view heading =
      "# The tracker and the error channel, as `gpdial calibrate` fitted them to a log.\n";
  if (arguments.out.empty()) fail("--out must not be empty");
  const OutputGuard guard({{"--out", arguments.out, ContentKind::config}});
  Yaml config = Yaml::map();
  config.set("extends", Yaml::scalar(get_extends_path(arguments.config, arguments.out)));
  const auto [manager, log] = open_log(arguments);
  if (!arguments.force && fs::is_regular_file(arguments.out) && fs::file_size(arguments.out) > 0) {
    fail("{} exists already, and may hold your edits: choose another name, or replace it with --force", arguments.out);
  }
  if (log.dialogues.size() < 50)
    fmt::print(stderr, "{} dialogues are few to fit to; a few hundred are better.\n", log.dialogues.size());
  JsonValue result = {{"out", arguments.out}, {"dialogues", log.dialogues.size()}};
  add_tracker(arguments, manager, log, config, result);
  const std::optional<FittedNoise> noise = fit_noise(log);
  if (!noise && !result.contains("accuracy")) fail("no turn of {} has a \"goal\" or a \"truth\" to fit to", log.source);
  if (noise) {
    config.set("noise", noise->settings);
    config["test"].set("noise", noise->settings);
    result["error_rate"] = noise->error_rate;
  }
  write_file(arguments.out, std::string(heading) + to_text(config) + '\n');
  if (arguments.json) return print_json(result);

  if (noise)
    fmt::print("The first hypothesis is wrong in {:.1f}% of {} turns.\n", 100 * noise->error_rate, noise->turns);
  if (!noise) fmt::print("No turn has a \"truth\", so the error channel stays as it was.\n");
  fmt::print("{}\n", result.contains("accuracy") ? "Joint goal accuracy:"
                                                 : "No turn has a \"goal\", so the tracker stays as it was.");
  for (const auto& [name, accuracy] : result["accuracy"])
    fmt::print("  {:<16} {:.1f}%\n", name, 100 * accuracy.get_number());
  fmt::print("Wrote {0}. Next: gpdial train {0}\n", arguments.out);
  return 0;
}

}  // namespace

void add_track(Command& root) {
  Command command = root.add_subcommand("track", "Replay a labelled log through the parser and the tracker",
                                        "gpdial track shop/train.yaml calls.jsonl");
  LogArguments& arguments = command.set_action(track_log);
  arguments.declare(command);
  command.add_texts("--set", "KEY=VALUE", arguments.settings, "Change a setting, such as tracker.kind=focus");
}

void add_calibrate(Command& root) {
  Command command = root.add_subcommand("calibrate", "Fit the tracker and the error channel to a labelled log",
                                        "gpdial calibrate shop/train.yaml calls.jsonl --out shop/calibrated.yaml");
  LogArguments& arguments = command.set_action(calibrate);
  arguments.declare(command);
  command.add_text("--out", "CONFIG2", arguments.out, "The config to write, which extends CONFIG", true);
  command.add_integer("--folds", arguments.folds, 0, 100, "Folds of cross-validation; 0 skips it");
  command.add_flag("--force", arguments.force, "Replace CONFIG2 if it exists");
}

}  // namespace gpdial::app
