// The probabilities that make one simulated user differ from the next.
#pragma once

#include <array>

#include "support/random.hpp"
#include "support/settings.hpp"

namespace gpdial::simulator {

struct UserParameters {
  double open_with_greeting;
  double volunteer_next_constraint;
  double add_constraint_to_yes;
  double drop_rather_than_replace;
  double announce_goal_change;
  double leave_dontcare_slot_unsaid;
  double answer_beside_the_point;
  double shrug_without_committing;
  double correct_with_negate;
  double correct_with_deny;
  double query_instead_of_correcting;
  double double_check_unstated;
  double refuse_first_offer;
  double change_mind_at_first_offer;
  double turn_pending_into_queries;
  double say_thanks;
  double say_okay;
  double finish_pending_first;
  double ask_one_more_detail;
  double name_entity_in_question;
  double yes_plus_pending_to_reqmore;
  double decline_further_help;
  double bare_yes_to_reqmore;
};

// `mixed` spans both of the benchmark's users.
enum class UserPreset { standard, unfriendly, mixed };

// The range that each probability is drawn from, once a dialogue.
class UserParameterRanges {
 public:
  explicit UserParameterRanges(UserPreset preset = UserPreset::standard);

  // Reads `parameters`, then each probability by its name.
  void read(Settings& settings);
  UserParameters draw(Random& random) const;

 private:
  UserPreset preset_;
  std::array<Range, sizeof(UserParameters) / sizeof(double)> ranges_;
};

}  // namespace gpdial::simulator
