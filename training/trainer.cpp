#include "training/trainer.hpp"

#include "dialogue/state_codec.hpp"
#include "support/parallel.hpp"
#include "training/value_diagnostics.hpp"

namespace gpdial::training {

Trainer::Trainer(Config config, std::shared_ptr<const simulator::EnvironmentModel> environment_model, int threads)
    : config_(std::move(config)),
      threads_(threads),
      manager_(config_.manager()),
      environment_model_(std::move(environment_model)),
      encoder_(std::make_shared<policies::Encoder>(manager_, config_.bot.q_kernel)),
      learner_(encoder_->layout(), encoder_->kernel(), config_.bot.learner,
               config_.reward.success + config_.reward.turn, make_learner_stream(config_.seed), threads) {
  for (const auto& domain : config_.other_domains) {
    other_domains_.emplace_back(dialogue::make_manager(domain, config_.bot.manager),
                                simulator::EnvironmentModel(domain, config_.training, config_.reward));
  }
}

Trainer::Trainer(const Config& config, int threads)
    : Trainer(config, std::make_shared<simulator::EnvironmentModel>(config.make_training_environment()), threads) {}

void check_resumable(const policies::PolicyFile& file, const Config& config) {
  const auto require = [&](bool same, std::string_view what) {
    if (!same)
      fail("cannot resume {}: its {} from the config's. `gpdial inspect` shows its settings", file.source, what);
  };
  const policies::Encoder& stored_encoder = file.policy->encoder();
  require(file.options.manager.rules == config.bot.manager.rules, "rules differ");
  require(file.options.learner.schedule.method == config.bot.learner.schedule.method, "schedule differs");
  require(to_text(to_yaml(stored_encoder.kernel())) ==
              to_text(to_yaml(policies::Encoder(config.manager(), config.bot.q_kernel).kernel())),
          "kernel differs");
  require(stored_encoder.is_compatible(*file.domain, *config.domain),
          fmt::format("kernel reads {}, and so fits one domain alone, which differs",
                      stored_encoder.describe_domain_specific_groups()));
  const auto get_context_text = [](const Yaml& document) {
    return document.find("context") != nullptr ? to_text(*document.find("context")) : "";
  };
  require(get_context_text(file.config) == get_context_text(config.resolved), "context differs");
  if (file.checkpoint.empty() && file.options.learner.schedule.method == rl::LearnerOptions::Schedule::Method::refit)
    fail("cannot resume {}: it was saved for serving alone, without the turns that it learned from", file.source);
}

void Trainer::resume(const policies::PolicyFile& file) {
  check_resumable(file, config_);
  Reader checkpoint(file.checkpoint, file.source);
  learner_.resume(file.policy->posterior(), file.dialogues, checkpoint);
  learned_ids_ = file.learned_ids;
  transfer_pending_ = dialogue::compute_fingerprint(*file.domain) != dialogue::compute_fingerprint(*config_.domain);
}

void Trainer::learn(const rl::Episode& episode, dialogue::DialogueId id) {
  if (std::exchange(transfer_pending_, false)) learner_.begin_transfer();
  learner_.learn(episode);
  learned_ids_.push_back(id);
}

void Trainer::run_episode(int dialogue, Workspace& workspace, rl::Episode& episode) const {
  auto& [rollouts, features] = workspace;
  if (rollouts.empty()) {
    rollouts.emplace_back(manager_, *environment_model_);
    for (const auto& [manager, environment_model] : other_domains_) rollouts.emplace_back(manager, environment_model);
  }
  Rollout& rollout = rollouts[dialogue % rollouts.size()];
  rollout.start(make_training_stream(config_.seed).fork(dialogue));
  const rl::BehaviourPolicy behaviour = learner_.make_behaviour_policy(dialogue, rollout.random());
  episode.clear();
  while (!rollout.done()) {
    const dialogue::StateView view = rollout.view();
    const rl::Decision decision = encoder_->encode(view, features);
    const int action_index = behaviour.choose_action(decision, rollout.random());
    episode.add_step(decision, action_index, rollout.step(view.summary.legal_actions[action_index]));
  }
}

// Dialogues between two updates of the posterior are independent, so threads run a batch of them speculatively. Those
// that turn out to follow an update are discarded and run again.
void Trainer::train(int dialogues, const Progress& progress) {
  constexpr int max_batch_size = 512;
  constexpr int episodes_per_task = 8;
  if (dialogues > 0 && std::exchange(transfer_pending_, false)) learner_.begin_transfer();
  std::vector<Workspace> workspaces(max_batch_size / episodes_per_task);
  std::vector<rl::Episode> episodes(max_batch_size);
  for (int done = 0; done < dialogues;) {
    const int batch_size =
        threads_ == 1 ? 1 : std::min({learner_.estimate_episodes_until_update(), dialogues - done, max_batch_size});
    parallel_for_chunks(batch_size, episodes_per_task, threads_, [&](int first, int end) {
      for (int i = first; i < end; ++i)
        run_episode(learner_.episode_count() + i, workspaces[first / episodes_per_task], episodes[i]);
    });
    for (const rl::Episode& episode : std::span(episodes).first(batch_size)) {
      const bool changed = learner_.learn(episode);
      ++done;
      if (progress && !progress(done, episode)) return;
      if (changed) break;
    }
  }
}

std::shared_ptr<const policies::GpPolicy> Trainer::policy() const {
  return std::make_shared<policies::GpPolicy>(encoder_, learner_.fit_final_posterior(), config_.bot.learner.margin);
}

std::string Trainer::encode(const std::shared_ptr<const policies::GpPolicy>& policy) const {
  Writer checkpoint;
  learner_.save_checkpoint(checkpoint);
  policies::PolicyFile file{.config = config_.resolved,
                            .domain = config_.domain,
                            .policy = policy,
                            .outlook = fit_value_function(config_, *policy, *environment_model_, threads_),
                            .dialogues = dialogues(),
                            .checkpoint = std::move(checkpoint).release(),
                            .learned_ids = learned_ids_};
  file.config.set("dialogues", Yaml::scalar(std::to_string(dialogues())));
  return encode_policy(file);
}

}  // namespace gpdial::training
