#include "embed/rasa_map.hpp"

#include "tests/catch.hpp"
#include "tests/language/fixtures.hpp"

using namespace gpdial::dialogue;
using namespace gpdial::testing;
using gpdial::embed::RasaMap;

TEST_CASE("Rasa's names reach columns with spaces and hyphens") {
  const SharedDomain domain = make_hotels();
  const RasaMap rasa(*domain);
  CHECK(rasa.entity(*domain, "price_per_night") == domain->find_slot("Price per night"));
  CHECK(to_text(*domain, rasa.intent(*domain, "ask_check_in").value()) ==
        to_text(*domain, Acts{{ActType::request, {item(*domain->find_slot("Check-in"))}}}));
  CHECK(!rasa.entity(*domain, "check_out"));
}
