#include "app/jobs/train.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <ranges>
#include <set>
#include <system_error>

#include "embed/bot.hpp"
#include "support/files.hpp"
#include "support/stopwatch.hpp"
#include "training/calibration.hpp"
#include "training/replay.hpp"
#include "training/report.hpp"

namespace gpdial::app {

using namespace training;

namespace {

namespace fs = std::filesystem;

constexpr double rate_tolerance = 0.075;      // The estimated error rate can be off by one grid step.
constexpr int min_compared_dialogues = 1000;  // With fewer, a large loss might not be significant.

std::vector<OutputFile> list_outputs(const TrainRequest& request) {
  // Only the resumed file's own path asks for it to be replaced. A link to it is refused as an input.
  const bool in_place = fs::path(request.out).lexically_normal() == fs::path(request.resume).lexically_normal();
  return {{"--out", request.out, ContentKind::policy, in_place},
          {"--report", request.report, ContentKind::report},
          {"--curve", request.curve, ContentKind::curve}};
}

// Creates the first of NAME.candidate.gpd, NAME.candidate-2.gpd and so on that is unused, empty, and returns its path.
std::string create_candidate_file(const TrainRequest& request) {
  for (int number = 1;; ++number) {
    const fs::path path =
        fs::path(request.out)
            .replace_extension(number == 1 ? "candidate.gpd" : fmt::format("candidate-{}.gpd", number));
    if (is_same_file(path, request.report) || is_same_file(path, request.curve)) continue;
    if (std::ofstream(path, std::ios::noreplace)) return path.string();
    if (errno != EEXIST) fail("cannot write {}: {}", path.string(), std::generic_category().message(errno));
  }
}

std::optional<policies::PolicyFile> read_resumed_file(const TrainRequest& request) {
  if (request.resume.empty()) return std::nullopt;
  return policies::read_policy(request.resume, policies::Purpose::resume);
}

Yaml build_document(const TrainRequest& request, const std::optional<policies::PolicyFile>& resumed_file) {
  if (request.config.empty() && !resumed_file)
    fail("train needs a CONFIG, such as `restaurants`, or a policy to resume");
  Yaml document = request.config.empty() ? resumed_file->config : read_config(request.config);
  // In a stored config, `dialogues` is the cumulative count.
  if (request.config.empty()) document.erase("dialogues");
  // Keeps the original seed, so that a resumed run equals an uninterrupted one.
  if (const Yaml* seed = resumed_file ? resumed_file->config.find("seed") : nullptr) document.set("seed", *seed);
  for (const std::string& setting : request.settings) apply_setting(document, setting);
  if (request.seed) document.set("seed", Yaml::scalar(std::to_string(*request.seed)));
  if (request.dialogues) document.set("dialogues", Yaml::scalar(std::to_string(*request.dialogues)));
  return document;
}

std::set<std::string> get_search_slot_names(const catalogue::Domain& domain) {
  std::set<std::string> names;
  for (const catalogue::SlotId slot : domain.search_slots()) names.insert(domain[slot].name);
  return names;
}

double get_max_training_error_rate(const policies::PolicyFile& file) {
  const simulator::UserPopulationOptions users = Config(file.config, file.domain).training;
  double rate = users.groups.empty() ? users.noise.error_rate.high : 0;
  for (const simulator::UserPopulationOptions& group : users.groups) rate = std::max(rate, group.noise.error_rate.high);
  return rate;
}

std::shared_ptr<const policies::Policy> make_handcrafted_policy(const Config& config) {
  return policies::make_fixed_policy("handcrafted", config.bot.manager.rules);
}

}  // namespace

// A few hundred dialogues are too few to learn from scratch how to cope with noise. So if the log is noisier than any
// training condition, users are also simulated at its error rate. Otherwise they are simulated only on request.
Config TrainingRun::configure(const std::optional<policies::PolicyFile>& resumed_file) {
  Yaml document = build_document(request_, resumed_file);
  const auto domain = resumed_file && document.find("domain") == nullptr ? resumed_file->domain : nullptr;
  Config config(document, domain);
  config.replace_catalogue(request_.catalogue);
  if (request_.log.empty()) return config;
  if (!resumed_file) fail("--from-log goes on from a policy: add --resume FILE");
  check_resumable(*resumed_file, config);
  LogCounts counts;
  std::vector<std::string> paths{request_.log};
  paths.append_range(request_.further_logs);
  const dialogue::Log log = dialogue::read_logs(*config.domain, paths);
  logged_ = replay_log(log, config.manager(), resumed_file->policy->encoder(), config.reward, counts,
                       resumed_file->learned_ids);
  logged_ids_ = std::move(counts.learned_ids);
  result_["log"] = {{"learned", counts.learned},         {"repeated", counts.repeated},
                    {"unrated", counts.unrated},         {"unusable", counts.unusable},
                    {"cut_lines", counts.cut_lines},     {"unmatched_labels", log.unmatched_labels},
                    {"unknown_items", log.unknown_items}};
  std::optional<MatchedNoise> noise;
  if (!logged_.empty()) {
    noise = match_noise(config, *resumed_file->policy, logged_, request_.threads);
    result_["log"]["error_rate"] = noise->error_rate;
  }
  if (!noise || noise->error_rate <= get_max_training_error_rate(*resumed_file) + rate_tolerance) {
    if (!request_.dialogues) document.set("dialogues", Yaml::scalar("0"));
  } else if (config.dialogues > 0) {
    // Test users keep their groups, and noise settings in the request take precedence.
    apply_for_test(document, {});
    apply_to_all_users(document, "noise=" + noise->text());
    for (const std::string& setting : request_.settings) {
      if (is_user_setting(setting)) apply_to_all_users(document, setting);
    }
  }
  Config simulation_config(document, domain);
  simulation_config.domain = config.domain;
  return simulation_config;
}

TrainingRun::TrainingRun(TrainRequest request) : TrainingRun(request, OutputGuard(list_outputs(request))) {}

TrainingRun::TrainingRun(TrainRequest& request, const OutputGuard& /*guard*/)
    : TrainingRun(request, read_resumed_file(request)) {}

TrainingRun::TrainingRun(TrainRequest& request, const std::optional<policies::PolicyFile>& resumed_file)
    : request_(std::move(request)), trainer_(configure(resumed_file), request_.threads) {
  for (const Config& config : trainer_.config().split_by_domain()) {
    test_environments_.push_back(config.make_test_environment());
    // Validates the templates and the Rasa names before training.
    embed::Bot(config.manager(), make_handcrafted_policy(config)).build_greeting(false);
  }
  if (!resumed_file) return;
  if (is_same_file(request_.out, request_.resume) &&
      get_search_slot_names(*resumed_file->domain) != get_search_slot_names(*trainer_.config().domain)) {
    fail("{} is a policy for another domain, so it is left as it is: give --out another name", request_.out);
  }
  trainer_.resume(*resumed_file);
  resumed_policy_ = resumed_file->policy;
  resumed_options_ = resumed_file->options.manager;
  curve_.resumed = true;
  if (!logged_.empty()) trainer_.begin_transfer();
}

Score TrainingRun::evaluate_policy(const simulator::EnvironmentModel& environment_model,
                                   const policies::Policy& policy) const {
  const Config& config = trainer_.config();
  return evaluate(dialogue::make_manager(environment_model.domain, config.bot.manager), policy, environment_model,
                  config.test_dialogues, make_test_stream(config.seed), request_.threads);
}

// It keeps its own tracker settings, which the config may have changed.
ManagedPolicy TrainingRun::get_resumed_policy() const {
  return {dialogue::make_manager(trainer_.config().domain, resumed_options_), *resumed_policy_};
}

bool TrainingRun::compare_with_resumed() {
  const Config& config = trainer_.config();
  const int dialogue_count = std::max(config.test_dialogues, min_compared_dialogues);
  const Comparison comparison =
      compare_policies(get_resumed_policy(), {config.manager(), *policy_}, test_environments_.front(), dialogue_count,
                       make_test_stream(config.seed), request_.threads);
  const bool worse = comparison.is_significantly_worse();
  const Range change = comparison.reward_change.interval();
  JsonValue& resumed = result_["resumed"];
  resumed = {{"file", request_.resume},
             {"replaced", !worse},
             {"test_dialogues", dialogue_count},
             {"reward", comparison.baseline_reward.mean()},
             {"reward_change", comparison.reward_change.mean()},
             {"reward_change_interval", JsonValue::make_array({change.low, change.high})}};
  if (worse) {
    resumed["reason"] = fmt::format(
        "the new policy tests significantly worse: on the same {} users its reward is {:.2f} lower (95% interval "
        "{:.2f} to {:.2f})",
        dialogue_count, -comparison.reward_change.mean(), -change.high, -change.low);
  }
  return !worse;
}

bool TrainingRun::train(const Progress& progress) {
  const Config& config = trainer_.config();
  const bool records_curve = !request_.report.empty() || !request_.curve.empty();
  const int first_dialogue = trainer_.dialogues();
  if (records_curve && resumed_policy_) {
    const auto [manager, policy] = get_resumed_policy();
    curve_.points.push_back(
        {first_dialogue, evaluate(manager, policy, test_environments_.front(), config.test_dialogues,
                                  make_test_stream(config.seed), request_.threads)});
  }
  const Stopwatch watch;
  double recent = 0;
  double paused = 0;
  bool is_running = true;
  const auto extend_curve = [&] {
    const int total = config.dialogues + static_cast<int>(logged_.size());
    if (!records_curve || !is_running || !curve_.is_checkpoint(trainer_.dialogues() - first_dialogue, total)) return;
    const Stopwatch pause;
    curve_.points.push_back({trainer_.dialogues(), evaluate_policy(test_environments_.front(), *trainer_.policy())});
    paused += pause.seconds();
  };
  trainer_.train(config.dialogues, [&](int done, const rl::Episode& finished) {
    recent += (std::reduce(finished.rewards.begin(), finished.rewards.end()) - recent) / std::min(done, 200);
    is_running = progress(done, config.dialogues, recent);
    extend_curve();
    return is_running;
  });
  for (const auto& [episode, id] : std::views::zip(logged_, logged_ids_)) {
    trainer_.learn(episode, id);
    extend_curve();
  }
  policy_ = trainer_.policy();
  result_.update({{"dialogues", trainer_.dialogues()}, {"train_seconds", watch.seconds() - paused}});
  if (!is_running) result_["interrupted"] = true;
  file_ = trainer_.encode(policy_);
  if (request_.out.empty()) return is_running;
  const bool keep_resumed = request_.keep_better_policy && resumed_policy_ && !compare_with_resumed();
  const std::string path = keep_resumed ? create_candidate_file(request_) : request_.out;
  write_file(path, file_);
  result_["out"] = path;
  return is_running;
}

void TrainingRun::test() {
  const Config& config = trainer_.config();
  JsonValue domains;
  for (const simulator::EnvironmentModel& environment_model : test_environments_) {
    const auto& [learned, handcrafted_score] =
        scores_.emplace_back(evaluate_policy(environment_model, *policy_),
                             evaluate_policy(environment_model, *make_handcrafted_policy(config)));
    domains.push_back(to_json(learned))["handcrafted"] = to_json(handcrafted_score);
  }
  result_.update(merge_domain_results(domains));
  if (config.bot.learner.model.imagined > 0 && !trainer_.learner().episodes().empty()) {
    for (const auto& [predictor, features, reward, end] :
         check_model(trainer_, *policy_, std::min(config.test_dialogues, 1000))) {
      result_["transition_errors"][predictor] = {{"features", features}, {"reward", reward}, {"end", end}};
    }
  }
  if (!curve_.points.empty() && curve_.points.back().dialogues == trainer_.dialogues()) curve_.points.pop_back();
  curve_.points.push_back({trainer_.dialogues(), scores_.front().first});
  if (!request_.curve.empty()) write_file(request_.curve, curve_.to_csv());
  if (!request_.report.empty()) write_file(request_.report, write_report(config, *policy_, curve_, request_.threads));
}

}  // namespace gpdial::app
