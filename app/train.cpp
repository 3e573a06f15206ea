#include "app/jobs/train.hpp"

#include <algorithm>
#include <ranges>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output.hpp"
#include "app/terminal.hpp"
#include "support/text.hpp"
#include "training/replay.hpp"
#include "training/transcript.hpp"

namespace gpdial::app {
namespace {

using namespace training;

struct TrainArguments : CommonArguments {
  TrainRequest request;
  std::vector<std::string> logs;
};

// restaurants → restaurants.gpd, and shop/train.yaml → shop/policy.gpd.
std::string get_output_path(const TrainRequest& request) {
  if (!request.out.empty()) return request.out;
  if (!request.resume.empty()) return request.resume;
  const std::filesystem::path config = request.config;
  return config.stem() == "train" ? (config.parent_path() / "policy.gpd").string() : config.stem().string() + ".gpd";
}

void print_log_counts(const JsonValue& counts, int simulated, bool has_catalogue_update) {
  const auto get_count = [&](std::string_view key) { return counts[key].get_integer(); };
  fmt::print(
      "Learned from {} logged dialogues. Skipped {} already learned from or repeated, {} with no rating, {} that do "
      "not fit the config, and {} cut lines.\n",
      get_count("learned"), get_count("repeated"), get_count("unrated"), get_count("unusable"), get_count("cut_lines"));
  if (get_count("unmatched_labels") > 0)
    fmt::print("{} labels are for dialogues in other logs: give those with --from-log too.\n",
               get_count("unmatched_labels"));
  if (get_count("unknown_items") > 0)
    fmt::print("{} slots or values in it are not in the domain, and were passed over.\n", get_count("unknown_items"));
  if (!has_catalogue_update && (get_count("unknown_items") > 0 || get_count("unusable") > 0))
    fmt::print("{}.\n", catalogue_hint);
  if (!counts.contains("error_rate")) return;
  fmt::print("The log looks like an error rate of {}. {} dialogues were simulated besides.\n",
             counts["error_rate"].get_number(), simulated);
}

void print_transition_errors(const JsonValue& errors) {
  fmt::print("\n{:28}{:>10}{:>10}{:>10}\n", "Error on unseen transitions", "features", "reward", "end");
  for (const auto& [name, error] : errors) {
    fmt::print("{:28}{:10.4f}{:10.3f}{:10.3f}\n", name, error["features"].get_number(), error["reward"].get_number(),
               error["end"].get_number());
  }
}

// A line on why the resumed file was not replaced, or nothing if it was.
std::string describe_kept_policy(const JsonValue& result) {
  if (!result.contains("resumed") || result["resumed"]["replaced"].get_bool()) return "";
  return fmt::format("Kept {} as it was, because {}.\n", result["resumed"]["file"].get_string(),
                     result["resumed"]["reason"].get_string());
}

void print_run(const TrainingRun& run, bool has_catalogue_update) {
  const Config& config = run.trainer().config();
  const JsonValue& result = run.result();
  const Transcript sample = transcribe(config.manager(), *run.policy(), config.make_test_environment(),
                                       make_test_stream(config.seed).fork(0));
  fmt::print("The first test dialogue:\n\n{}\n", make_printable(to_text(*config.domain, sample), true));
  if (result.contains("log")) print_log_counts(result["log"], config.dialogues, has_catalogue_update);
  const std::int64_t new_dialogue_count =
      config.dialogues + (result.contains("log") ? result["log"]["learned"].get_integer() : 0);
  const int total = run.trainer().dialogues();
  fmt::print("Trained on {} dialogues in {:.2f} s{}. Tested on {} simulated others:\n", new_dialogue_count,
             result["train_seconds"].get_number(),
             new_dialogue_count < total ? fmt::format(", which makes {} in all", total) : "", config.test_dialogues);
  for (std::size_t domain = 0; const auto& [learned, handcrafted] : run.scores()) {
    fmt::print("\n");
    print_domain_title(config, domain++);
    print_score_header();
    print_score("learned", learned);
    print_score("handcrafted", handcrafted);
  }
  if (result.contains("transition_errors")) print_transition_errors(result["transition_errors"]);
  fmt::print("\n{}Saved {}\n", describe_kept_policy(result), result["out"].get_string());
}

bool train_until_interrupted(TrainingRun& run) {
  const InterruptGuard interrupt_guard;
  ProgressBar bar("Training");
  return run.train([&](int done, int total, double recent) {
    if (bar.is_due()) bar.show(done, total, fmt::format("recent reward {:.1f}", recent));
    return InterruptGuard::get_signal() == 0;
  });
}

int train(const TrainArguments& arguments) {
  TrainRequest request = arguments.request;
  request.keep_better_policy = request.out.empty() && !request.resume.empty();
  request.out = get_output_path(request);
  if (std::ranges::contains(arguments.logs, "")) fail("--from-log must not be empty");
  if (!arguments.logs.empty()) {
    request.log = arguments.logs.front();
    request.further_logs.assign_range(arguments.logs | std::views::drop(1));
  }
  request.threads = arguments.threads;
  TrainingRun run(request);
  if (train_until_interrupted(run) && InterruptGuard::get_signal() == 0) {
    run.test();
    if (arguments.json) return print_json(run.result());
    print_run(run, !request.catalogue.empty());
    return 0;
  }
  fmt::print(stderr, "{2}Stopped after {0} dialogues and saved {1}. Go on with --resume {1}\n",
             run.trainer().dialogues(), run.result()["out"].get_string(), describe_kept_policy(run.result()));
  if (arguments.json) print_json(run.result());
  return 128 + InterruptGuard::get_signal();
}

}  // namespace

void add_train(Command& root) {
  Command command = root.add_subcommand("train", "Train a policy, test it beside the handcrafted one, and save it",
                                        "gpdial train restaurants --dialogues 1000 --out bot.gpd");
  TrainArguments& arguments = command.set_action(train);
  TrainRequest& request = arguments.request;
  command.add_optional_positional("CONFIG", request.config,
                                  "A config file, or one of: " + join(list_bundled_configs(), ", ") +
                                      ". With --resume, by default the policy's own");
  command.add_text("--out", "FILE", request.out,
                   "Where to save; by default NAME.gpd, or the resumed file unless the new policy tests worse");
  command.add_integer("--dialogues", request.dialogues, 0, max_dialogues,
                      "Dialogues to simulate; with --resume, further ones");
  command.add_seed(request.seed, "The seed of training and testing");
  command.add_texts("--set", "KEY=VALUE", request.settings, "Change a setting, such as noise.error_rate=0.3");
  command.add_text("--resume", "FILE", request.resume,
                   "Go on from this policy file; on another domain, it is the prior");
  command.add_texts("--from-log", "LOG", arguments.logs,
                    "Learn from the rated dialogues that `serve --log` wrote; give it once for each file");
  command.add_text("--catalogue", "FILE", request.catalogue,
                   "Train on these rows, such as those that the log was served with");
  command.add_text("--report", "FILE.html", request.report, "Also write a page with the learning curve and more");
  command.add_text("--curve", "FILE.csv", request.curve, "Also write the learning curve as a table");
  command.add_threads(arguments);
  command.add_json(arguments);
}

}  // namespace gpdial::app
