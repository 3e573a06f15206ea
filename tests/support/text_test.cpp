#include "support/text.hpp"

#include <vector>

#include "support/encoding.hpp"
#include "tests/catch.hpp"

namespace gpdial {
namespace {

using namespace std::string_literals;

std::string repeat(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST_CASE("short ASCII and UTF-8 files decode to themselves") {
  const std::string text =
      GENERATE("", "a", "a: 1\n", "B]V", "domain: restaurants\nseed: 1\nnoise: 0.15\n", "x,é\n", "寿司",
               "# This is the config for the café and the rest of the training in the town\n");
  CHECK(decode(text, "f") == text);
}

TEST_CASE("a byte-order mark gives the encoding and is removed") {
  CHECK(decode("\xEF\xBB\xBFx: é", "f") == "x: é");
  CHECK(decode("\xFF\xFEx\0:\0 \0\xE9\0"s, "f") == "x: é");
  CHECK(decode("\xFE\xFF\0x\0:\0 \0\xE9"s, "f") == "x: é");
  CHECK(decode("\xEF\xBB\xBF", "f").empty());
}

TEST_CASE("Windows-1252 is decoded") {
  CHECK(decode("name,price\nCaf\xE9 M\xFCller,5 \x80\nJoe\x92s,6 \x80\n", "f") ==
        "name,price\nCafé Müller,5 €\nJoe’s,6 €\n");
}

TEST_CASE("few non-ASCII bytes are Windows-1252, and UTF-16 needs no byte-order mark") {
  CHECK(decode("name,price\nJoe\x92s,6\n", "f") == "name,price\nJoe’s,6\n");
  CHECK(decode("a\0,\0b\0"s, "f") == "a,b");
  CHECK(decode("\0a\0,\0b"s, "f") == "a,b");
}

TEST_CASE("a given encoding overrules detection, and leaves UTF-8 unchanged") {
  const DecodedText decoded = decode_text(
      "\xA3"
      "5",
      "f", "windows-1250");
  CHECK(decoded.text == "Ł5");
  CHECK(decoded.encoding == "windows-1250");
  CHECK(decode_text("a\0b\0"s, "f", "utf-16le").text == "ab");
  CHECK(decode_text("£5", "f", "windows-1250").text == "£5");
}

TEST_CASE("control characters become spaces, bidi controls are removed, and joiners stay") {
  CHECK(neutralise_controls("a\x1b[0m\xC2\x9B"
                            "b\tc\n") == "a [0m b\tc\n");
  CHECK(neutralise_controls("a\u202Eb\u202C\u200Dc") == "ab\u200Dc");
}

TEST_CASE("the first special character may lie megabytes into a file") {
  const std::string start = repeat("the best in the town,north\n", 100'000);
  CHECK(decode(start + "the café,east\n", "f").substr(start.size()) == "the café,east\n");
  CHECK(decode(start + "the caf\xE9,5 \x80\n", "f").substr(start.size()) == "the café,5 €\n");
}

TEST_CASE("a late euro sign survives after many accented letters") {
  CHECK(decode(repeat("the caf\xE9 in the town\n", 5000) + "5 \x80", "f").ends_with("5 €"));
}

TEST_CASE("long UTF-8 text decodes wherever its characters fall") {
  const std::string text = repeat(" ", GENERATE(0, 1, 2)) + repeat("寿司", 20'000);
  CHECK((decode(text, "f") == text));
}

TEST_CASE("a line in another encoding is refused by number") {
  CHECK_THROWS_WITH(decode(repeat("café\n", 5000) + "caf\xE9 noir\n", "f.csv"), mentions("f.csv:5001:"));
}

TEST_CASE("a binary file is refused") {
  const std::string bytes = GENERATE("PK\3\4\24\0\6\0\b\0\0\0!\0\xB5\x9D\xF3[Content_Types].xml"s,
                                     "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\1\0"s, std::string(1000, '\0'));
  CHECK_THROWS_WITH(decode(bytes, "f.csv"), mentions("f.csv") && mentions("binary"));
}

TEST_CASE("trim removes Unicode white space from both ends only") {
  CHECK(trim(" \t\u00A0a  à\u3000\r\n") == "a  à");
  CHECK(trim(" \n").empty());
  CHECK(trim("a \x80") == "a \x80");
}

TEST_CASE("fold makes spellings of one text equal") {
  CHECK(fold("  Old \t\n TOWN ") == "old town");
  CHECK(fold("CAFE\u0301") == "café");
  CHECK(fold("Straße") == "strasse");
  CHECK(fold("１６\u00A0 ＧＢ\u200B") == "16 gb");
  CHECK(fold("A\xFF") == "a\xFF");
}

TEST_CASE("edit distance counts code points") {
  CHECK(edit_distance("kitten", "sitting") == 3);
  CHECK(edit_distance("café", "cafe") == 1);
  CHECK(edit_distance("", "寿司") == 2);
  CHECK(edit_distance("ab", "") == 2);
}

TEST_CASE("a suggestion names the nearest choice, and lists the choices if few") {
  std::vector<std::string> choices{"area", "food", "price"};
  CHECK(suggest("FOD", choices) == " Did you mean \"food\"? The choices are: area, food, price.");
  choices.resize(20, "other");
  CHECK(suggest("prise", choices) == " Did you mean \"price\"?");
  CHECK(suggest("cauchy", choices).starts_with(" The choices are: area, food, price, other"));
  choices.resize(50, "other");
  CHECK(suggest("prise", choices) == " Did you mean \"price\"?");
  CHECK(suggest("food", {}).empty());
}

TEST_CASE("a number is finite and fills its text") {
  CHECK(parse_number("-1.5e2") == -150.0);
  CHECK(parse_number("+.5") == 0.5);
  CHECK_FALSE(parse_number(GENERATE("", "+", "+-1", " 1", "1,5", "8GB", "nan", "inf", "1e999")));
}

}  // namespace
}  // namespace gpdial
