#include "training/replay.hpp"

#include <set>

#include "language/nlu/parser.hpp"

namespace gpdial::training {

using namespace dialogue;
using namespace language;

namespace {

std::optional<rl::Episode> replay_dialogue(const LoggedDialogue& logged, const Manager& manager,
                                           const TextParser& parser, const policies::Encoder& encoder,
                                           double turn_reward) {
  const Domain& domain = manager.domain();
  State state(domain);
  state.context = manager.options().context.select(logged.context);
  SummaryState summary;
  rl::Episode episode;
  std::vector<float> features;
  for (std::size_t i = 0; i < logged.turns.size(); ++i) {
    const LoggedTurn& turn = logged.turns[i];
    const LoggedTurn* next =
        i + 1 < logged.turns.size() ? &logged.turns[i + 1] : (logged.last ? &*logged.last : nullptr);
    if (next == nullptr) break;
    if (turn.context) state.context = manager.options().context.select(*turn.context);
    // Prefer the logged N-best list, which is what the tracker received: the parser may have changed since.
    manager.process_user_turn(state, turn.nbest.empty() ? parser.parse_scored(turn.texts, state) : turn.nbest, summary);
    const std::string name =
        next->action.empty() ? to_text(domain, infer_summary_action(domain, next->system.back())) : next->action;
    const auto taken =
        std::ranges::find(summary.legal_actions, name, [&](SummaryAction action) { return to_text(domain, action); });
    if (taken == summary.legal_actions.end()) return std::nullopt;
    episode.add_step(encoder.encode({domain, state, summary}, features),
                     static_cast<int>(taken - summary.legal_actions.begin()), turn_reward);
    manager.task().record(state, *taken, next->system);
  }
  return logged.cut || episode.step_count() == 0 ? std::nullopt : std::optional(std::move(episode));
}

}  // namespace

std::vector<rl::Episode> replay_log(const Log& log, const Manager& manager, const policies::Encoder& encoder,
                                    const simulator::RewardOptions& reward, LogCounts& counts,
                                    std::span<const DialogueId> known_ids) {
  const TextParser parser(manager.shared_domain());
  std::vector<rl::Episode> episodes;
  const std::set<DialogueId> known(known_ids.begin(), known_ids.end());
  counts = {.cut_lines = log.cut_lines, .repeated = log.repeated_dialogues};
  for (const LoggedDialogue& logged : log.dialogues) {
    if (known.contains(logged.id)) {
      ++counts.repeated;
    } else if (!logged.success) {
      ++counts.unrated;
    } else if (std::optional<rl::Episode> episode = replay_dialogue(logged, manager, parser, encoder, reward.turn)) {
      episode->rewards.back() += *logged.success ? reward.success : 0;
      episodes.push_back(std::move(*episode));
      counts.learned_ids.push_back(logged.id);
      ++counts.learned;
    } else {
      ++counts.unusable;
    }
  }
  if (episodes.empty() && counts.repeated == log.repeated_dialogues) {
    fail(
        R"({} has no dialogue to learn from: {} have no "success", and {} do not fit the config's domain and rules. {})",
        log.source, counts.unrated, counts.unusable,
        counts.unusable > 0 ? catalogue_hint : R"(Rate a dialogue with {"end": true, "success": true})");
  }
  return episodes;
}

}  // namespace gpdial::training
