#include "catalogue/word_lists.hpp"

#include "support/table/yes_no.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"

namespace gpdial::catalogue {
namespace {

TEST_CASE("a word list keeps its order, non-ASCII entries and quoted lines") {
  CHECK(get_words("brand").front() == "brand");
  CHECK(is_in_list("价格", "price"));
  CHECK(is_in_list("[]", "unknown"));
  CHECK(is_in_list("#n/a", "unknown"));
  CHECK(is_in_list(" we ", "seller_phrase"));
  CHECK(get_words("garment_size").at(2) == "s, small");
  CHECK_THROWS_WITH(get_words("prize"), mentions("[prize]"));
}

TEST_CASE("parse_yes_no ignores case, and rejects other words") {
  CHECK(parse_yes_no(" KYLLÄ") == true);
  CHECK(parse_yes_no("False") == false);
  CHECK_FALSE(parse_yes_no("maybe").has_value());
}

}  // namespace
}  // namespace gpdial::catalogue
