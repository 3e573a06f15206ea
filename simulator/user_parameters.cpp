#include "simulator/user_parameters.hpp"

#include <algorithm>
#include <optional>

namespace gpdial::simulator {
namespace {

struct ParameterSpec {
  std::string_view name;
  double UserParameters::* field;
  Range standard;
  std::optional<Range> unfriendly;
};

constexpr ParameterSpec parameter_specs[] = {
    {"open_with_greeting", &UserParameters::open_with_greeting, {0.3, 0.7}, Range{0.1, 0.4}},
    {"volunteer_next_constraint", &UserParameters::volunteer_next_constraint, {0.2, 0.7}, Range{0, 0.4}},
    {"add_constraint_to_yes", &UserParameters::add_constraint_to_yes, {0.2, 0.7}, Range{0, 0.4}},
    {"drop_rather_than_replace", &UserParameters::drop_rather_than_replace, {0.5, 0.8}, Range{0.2, 0.5}},
    {"announce_goal_change", &UserParameters::announce_goal_change, {0.4, 0.6}, Range{0.2, 0.4}},
    {"leave_dontcare_slot_unsaid", &UserParameters::leave_dontcare_slot_unsaid, {0.7, 0.9}},
    {"answer_beside_the_point", &UserParameters::answer_beside_the_point, {0.1, 0.4}},
    {"shrug_without_committing", &UserParameters::shrug_without_committing, {0.1, 0.4}},
    {"correct_with_negate", &UserParameters::correct_with_negate, {0.3, 0.5}},
    {"correct_with_deny", &UserParameters::correct_with_deny, {0.3, 0.5}},
    {"query_instead_of_correcting", &UserParameters::query_instead_of_correcting, {0.01, 0.2}},
    {"double_check_unstated", &UserParameters::double_check_unstated, {0.01, 0.3}},
    {"refuse_first_offer", &UserParameters::refuse_first_offer, {0.01, 0.3}},
    {"change_mind_at_first_offer", &UserParameters::change_mind_at_first_offer, {0.01, 0.3}},
    {"turn_pending_into_queries", &UserParameters::turn_pending_into_queries, {0.01, 0.2}},
    {"say_thanks", &UserParameters::say_thanks, {0.01, 0.2}},
    {"say_okay", &UserParameters::say_okay, {0.01, 0.2}},
    {"finish_pending_first", &UserParameters::finish_pending_first, {0.4, 0.6}},
    {"ask_one_more_detail", &UserParameters::ask_one_more_detail, {0.2, 0.4}},
    {"name_venue_in_question", &UserParameters::name_entity_in_question, {0.01, 0.2}},
    {"yes_plus_pending_to_reqmore", &UserParameters::yes_plus_pending_to_reqmore, {0.01, 0.2}},
    {"decline_further_help", &UserParameters::decline_further_help, {0.8, 0.9}},
    {"bare_yes_to_reqmore", &UserParameters::bare_yes_to_reqmore, {0.2, 0.3}},
};
static_assert(std::size(parameter_specs) == sizeof(UserParameters) / sizeof(double));

}  // namespace

UserParameterRanges::UserParameterRanges(UserPreset preset) : preset_(preset) {
  std::ranges::transform(parameter_specs, ranges_.begin(), [&](const ParameterSpec& spec) {
    const Range a = spec.standard;
    const Range b = spec.unfriendly.value_or(a);
    if (preset == UserPreset::mixed) return Range{std::min(a.low, b.low), std::max(a.high, b.high)};
    return preset == UserPreset::standard ? a : b;
  });
}

void UserParameterRanges::read(Settings& settings) {
  settings.choice("temperament", preset_, {"standard", "unfriendly", "mixed"});
  if (settings.take("temperament") != nullptr) *this = UserParameterRanges(preset_);
  for (std::size_t i = 0; i < ranges_.size(); ++i) settings.range(parameter_specs[i].name, ranges_[i], 0, 1);
}

UserParameters UserParameterRanges::draw(Random& random) const {
  UserParameters drawn{};
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    drawn.*parameter_specs[i].field = random.uniform(ranges_[i].low, ranges_[i].high);
  }
  return drawn;
}

}  // namespace gpdial::simulator
