// The RL environment: a simulated user, an error model and the reward.
#pragma once

#include <memory>

#include "dialogue/context.hpp"
#include "simulator/error_model.hpp"
#include "simulator/user.hpp"
#include "support/random.hpp"

namespace gpdial::simulator {

// The name, sampling weight and context distribution of one group of simulated users.
struct Group {
  // A field of the context: one of some values, or any number in a range.
  struct AttributeDistribution {
    std::uint64_t name;
    std::vector<dialogue::UserAttribute> choices;
    Range range;
  };

  std::string name;
  double weight = 1;
  std::vector<AttributeDistribution> attributes;

  // Reads `weight` and `context`, which is {group: NAME} by default. The context must conform to `schema`, except that
  // `allow_unknown` permits any values and additional fields.
  void read(Settings& settings, const dialogue::ContextSchema& schema, bool allow_unknown);
  void draw_context(Random& random, dialogue::Context& context) const;
};

struct RewardOptions {
  double success = 20;
  double turn = -1;
  int max_turns = 25;

  void read(Settings& settings);
};

// The distributions of user parameters, goals and recognition errors.
struct UserPopulationOptions {
  UserParameterRanges user_parameters;
  Range repeat_limit{4, 5};
  GoalOptions goals;
  NoiseOptions noise;

  Group group;                                // Set in the members of `groups`.
  std::vector<UserPopulationOptions> groups;  // If there are any, every user is from one of them.

  // Reads the sections `user`, `goals` and `noise`.
  void read(Settings& settings);
  // Each group inherits these options, and overrides the keys that it gives. See Group::read for `allow_unknown`.
  void read_groups(const Yaml& node, const dialogue::ContextSchema& schema, bool allow_unknown);
};

// Const, and shared by the environments of all threads.
struct EnvironmentModel {
  // Throws if no goal can be drawn.
  EnvironmentModel(std::shared_ptr<const Domain> shared_domain, UserPopulationOptions population,
                   const RewardOptions& reward_options);

  std::shared_ptr<const Domain> domain;
  UserPopulationOptions options;
  RewardOptions reward;
  GoalGenerator goals;
  ErrorModel error_model;
  std::vector<EnvironmentModel> groups;
  std::vector<double> weights;
};

enum class TerminationReason { success, repeat_limit, turn_limit, wrong_item, left_unanswered };
inline constexpr std::string_view termination_reason_names[] = {"success", "lost_patience", "out_of_turns",
                                                                "wrong_item", "left_unanswered"};

class Environment {
 public:
  explicit Environment(const EnvironmentModel& model) : model_(&model), user_(*model.domain) {}

  // Samples a user, who replies to hello(). The goal, the user and the noise use separate forks of `dialogue`, so the
  // sampled user does not depend on the policy.
  void reset(const Random& dialogue);
  // Takes the system's act and returns the turn's reward. Unless that ends the dialogue, the user replies.
  double step(const dialogue::Acts& system);

  // All that a policy may see.
  const dialogue::NBestList& nbest() const { return nbest_; }
  const dialogue::Context& context() const { return context_; }

  bool done() const { return done_; }
  bool truncated() const { return truncated_; }
  int turns() const { return turns_; }
  TerminationReason get_termination_reason() const;
  const Act& true_act() const { return user_.last_reply(); }
  const Goal& goal() const { return user_.goal(); }

 private:
  const EnvironmentModel* model_;
  const EnvironmentModel* group_ = nullptr;  // Equals model_ if that has no groups.
  dialogue::Context context_;
  User user_;
  ErrorModel::EpisodeState noise_state_;
  dialogue::NBestList nbest_;
  int turns_ = 0;
  bool done_ = true;
  bool truncated_ = false;
};

// The streams of one dialogue.
enum Stream : std::uint64_t { goal_stream, user_stream, noise_stream, policy_stream, group_stream };

}  // namespace gpdial::simulator
