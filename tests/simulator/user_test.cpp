// Every probability of these users is 0 or 1, so the benchmark's rules fix each reply.
#include "simulator/user.hpp"

#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::simulator {
namespace {

using testing::constraint;
using testing::town;

// The goal is food=thai and area=north, with a request for the phone number.
class ScriptedUser {
 public:
  explicit ScriptedUser(const UserParameters& parameters = {}, std::uint64_t seed = 1) : user_(*town()) {
    Goal initial_goal{{constraint("food=thai"), constraint("area=north")}, {{constraint("phone").slot}}};
    user_.reset(std::move(initial_goal), parameters, 4, Random(1).fork(seed));
  }

  std::string operator()(std::string_view system) { return testing::plain(user_.reply({testing::act(system)})); }
  // Has the user say all that is on the first agenda.
  ScriptedUser& state_goal() {
    for (const char* system : {"hello()", "request(food)", "request(area)"}) (*this)(system);
    return *this;
  }

  const Goal& goal() const { return user_.goal(); }
  bool is_satisfied() const { return goal().all_answered() && goal().has_matching_entity(*town()); }

 private:
  User user_;
};

constexpr std::string_view offer_ann = "inform(name=Ann,food=thai,area=north)";
constexpr std::string_view offer_bob = "inform(name=Bob,food=thai,area=north)";

TEST_CASE("a user opens with the type, a greeting or the whole agenda") {
  CHECK(ScriptedUser()("hello()") == "inform(type=restaurant)");
  CHECK(ScriptedUser({.open_with_greeting = 1})("hello()") == "hello()");
  CHECK(ScriptedUser({.open_with_greeting = 1, .volunteer_next_constraint = 1})("hello()") ==
        "hello(type=restaurant,food=thai,area=north)");
}

TEST_CASE("a user answers requests, takes an offer, asks for a detail and leaves satisfied") {
  ScriptedUser user;
  user("hello()");
  CHECK(user("request(area)") == "inform(area=north)");
  CHECK(user("request(food)") == "inform(food=thai)");
  CHECK(user(offer_ann) == "request(phone)");
  CHECK(user("request(price)") == "request(name=Ann,phone)");
  CHECK_FALSE(user.is_satisfied());
  CHECK(user("inform(name=Ann,phone=101)") == "bye()");
  CHECK(user.is_satisfied());
}

TEST_CASE("asked about a free slot, a user commits to dontcare, omits the slot or states another") {
  const SlotId price = constraint("price").slot;
  ScriptedUser commits;
  CHECK(commits.state_goal()("request(price)") == "inform(price=dontcare)");
  CHECK(commits.goal().find_constraint(price) != nullptr);
  ScriptedUser shrugs({.shrug_without_committing = 1});
  CHECK(shrugs.state_goal()("request(price)") == "inform(=dontcare)");
  CHECK(shrugs.goal().find_constraint(price) == nullptr);
  CHECK(ScriptedUser({.leave_dontcare_slot_unsaid = 1}).state_goal()("select(price=cheap,price=dear)") ==
        "inform(=dontcare)");
  CHECK_THAT(ScriptedUser({.answer_beside_the_point = 1}).state_goal()("request(price)"),
             mentions("inform(food=thai)") || mentions("inform(area=north)"));
}

TEST_CASE("a user affirms a right value, and negates one for a free slot") {
  CHECK(ScriptedUser().state_goal()("confirm(food=thai)") == "affirm()");
  CHECK(ScriptedUser().state_goal()("confirm(price=cheap)") == "negate(price=dontcare)");
  ScriptedUser eager({.add_constraint_to_yes = 1});
  eager("hello()");
  CHECK(eager("confirm(area=north)") == "affirm(food=thai)");
}

TEST_CASE("a user corrects a wrong value wherever it is stated") {
  const char* wrong = GENERATE("confirm(food=greek)", "inform(name=Cat,food=greek,area=north)");
  CHECK(ScriptedUser().state_goal()(wrong) == "inform(food=thai)");
  CHECK(ScriptedUser({.correct_with_negate = 1}).state_goal()(wrong) == "negate(food=thai)");
  CHECK(ScriptedUser({.correct_with_deny = 1}).state_goal()(wrong) == "deny(food=greek,food=thai)");
  CHECK_THAT(ScriptedUser({.query_instead_of_correcting = 1}).state_goal()(wrong), mentions("confirm("));
}

TEST_CASE("an objection or another entity clears the answers") {
  ScriptedUser user;
  user.state_goal()("inform(name=Ann,phone=101)");
  REQUIRE(user.is_satisfied());
  user(GENERATE(std::string_view("confirm(food=dontcare)"), offer_bob));
  CHECK_FALSE(user.is_satisfied());
}

TEST_CASE("an entity that breaks an unstated constraint is taken, but is no success") {
  ScriptedUser user;
  CHECK(user.state_goal()("inform(name=Dan,food=thai,phone=104)") == "bye()");
  CHECK_FALSE(user.is_satisfied());
}

TEST_CASE("a double-check adds requests for all that was stated, and pins nothing") {
  ScriptedUser user({.double_check_unstated = 1});
  CHECK(user.state_goal()("inform(name=Ann,food=thai)") == "confirm(area=north)");
  CHECK(user.goal().requests.size() == 2);
  CHECK(user.goal().pinned == catalogue::no_value);
}

TEST_CASE("a refused first offer stays banned") {
  ScriptedUser user({.refuse_first_offer = 1});
  CHECK(user.state_goal()(offer_ann) == "reqalts()");
  CHECK(user("inform(name=Ann,phone=101)") == "reqalts()");
  CHECK(user(offer_bob) == "request(phone)");
}

TEST_CASE("a user objects to details of an entity other than the pinned one") {
  ScriptedUser user;
  user.state_goal()(offer_ann);
  CHECK(user("inform(name=Bob,phone=102)") == "inform(name=Ann)");
}

TEST_CASE("after a no-match, a user drops the constraint or tries each other value once") {
  CHECK(ScriptedUser({.drop_rather_than_replace = 1}).state_goal()("inform(name=none,food=thai)") ==
        "reqalts(food=dontcare)");
  ScriptedUser user({}, GENERATE(1, 2, 3));
  const auto decline = [&](const std::string& asked) {
    return user("inform(name=none," + asked.substr(asked.find('(') + 1));
  };
  user.state_goal();
  const std::string second = decline("inform(food=thai)");
  const std::string third = decline(second);
  CHECK(std::min(second, third) == "reqalts(food=greek)");
  CHECK(std::max(second, third) == "reqalts(food=indian)");
  CHECK(decline(third) == "reqalts(food=dontcare)");
}

TEST_CASE("an unannounced change of mind to dontcare bans the offer") {
  ScriptedUser user({.drop_rather_than_replace = 1, .change_mind_at_first_offer = 1});
  CHECK(user.state_goal()("inform(name=Ann,food=thai)") == "reqalts()");
  CHECK(user.goal().banned == constraint("name=Ann").value);
  CHECK(*user.goal().find_constraint(constraint("food").slot) == constraint("food=dontcare"));
}

TEST_CASE("after a no-more, a user settles for a listed entity and loosens the goal") {
  ScriptedUser user({.refuse_first_offer = 1});
  user.state_goal()(offer_ann);
  CHECK(user("inform(name=none,name!=Ann,name!=Dan,food=thai)") == "request(name=Dan,phone)");
  user("inform(name=Dan,phone=104)");
  CHECK(user.is_satisfied());
}

TEST_CASE("the reply to reqmore depends on how far the user has come") {
  ScriptedUser user({.decline_further_help = 1});
  user("hello()");
  CHECK(user("reqmore()") == "inform(food=thai)");
  user("request(area)");
  CHECK(user("reqmore()") == "inform(type=restaurant,food=thai,area=north)");
  user(offer_ann);
  CHECK(user("reqmore()") == "request(phone)");
  user("inform(name=Ann,phone=101)");
  CHECK(user("reqmore()") == "negate()");
}

TEST_CASE("repeated acts count towards the limit cumulatively") {
  ScriptedUser user;
  for (int said = 0; said < 3; ++said) CHECK(user("request(food)") == "inform(food=thai)");
  for (int said = 0; said < 2; ++said) CHECK(user("request(area)") == "inform(area=north)");
  CHECK(user("request(area)") == "bye()");
}

TEST_CASE("at half the repeat limit, a quarter of users hang up on a wrong value") {
  int hung_up = 0;
  for (int seed = 0; seed < 20'000; ++seed) {
    ScriptedUser user({}, seed);
    for (int said = 0; said < 3; ++said) user("request(food)");
    hung_up += user("confirm(food=greek)") == "bye()" ? 1 : 0;
  }
  CHECK_THAT(hung_up / 20'000.0, WithinAbs(0.25, 0.015));
}

}  // namespace
}  // namespace gpdial::simulator
