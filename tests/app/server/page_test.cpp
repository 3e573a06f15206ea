#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "tests/app/server/browser.hpp"

namespace gpdial::testing {
namespace {

using Texts = std::vector<std::string>;

constexpr int phone_width = 390;

// Opens the page at a phone's width, and states the constraint food=thai.
void start_thai_search(Browser& browser, const WebServer& server) {
  browser.set_viewport_width(phone_width);
  browser.open(server);
  browser.wait_for_elements(".bot");
  browser.enter("thai food");
  browser.wait_for_elements(".bot", 2);
  REQUIRE_THAT(browser.get_texts("#belief").at(0), mentions("thai"));
}

// Sends a turn that must fail with `expected_error`, and checks that its text returns to the input field.
void check_turn_fails(Browser& browser, const std::string& expected_error) {
  browser.enter("in the north");
  browser.wait_for_elements("#failure button");
  CHECK_THAT(browser.get_texts(".error").at(0), mentions(expected_error));
  CHECK(browser.get_input_value("#message") == "in the north");
  CHECK(browser.get_texts(".user") == Texts{"thai food"});
}

// Retries the turn of `check_turn_fails`, which must now succeed.
void check_retry_succeeds(Browser& browser) {
  browser.click("#failure button");
  browser.wait_for_elements(".bot", 3);
  CHECK(browser.get_texts(".user") == Texts{"thai food", "in the north"});
  CHECK(browser.get_texts(".error").empty());
  CHECK(browser.get_input_value("#message").empty());
  CHECK_THAT(browser.get_texts("#belief").at(0), mentions("north"));
  CHECK(browser.get_page_errors().empty());
}

}  // namespace

TEST_CASE("the page asks for the token, and shows the reply, belief and Q that the server gives", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  program.write("p.gpd", get_trained_policy());
  const Json expected =
      ServerProcess(program, "p.gpd --stdio").exchange_message(R"({"id":"a","text":"thai food","explain":true})");
  const WebServer server(program, "p.gpd", "export GPDIAL_TOKEN=sesame");
  browser->open(server);
  browser->wait_for_elements("#token");
  browser->enter("barley");
  browser->wait_for_elements(".error");
  browser->enter("sesame");
  browser->wait_for_elements(".bot");

  browser->enter("thai food");
  browser->wait_for_elements(".bot", 2);
  CHECK(browser->get_texts(".user") == std::vector<std::string>{"thai food"});
  CHECK_THAT(browser->get_texts(".bot").back(), mentions(expected.at("text")));
  CHECK_THAT(browser->get_texts("#belief").at(0), mentions("thai"));
  const std::vector<std::string> rows = browser->get_texts("#q .row");
  REQUIRE(rows.size() == expected.at("q").size());
  const Json& best = expected["q"].at(0);
  CHECK(rows.at(0) == fmt::format("{}{:.1f} ± {:.1f}", best.value("action", ""), best.value("mean", 0.0),
                                  best.value("deviation", 0.0)));

  browser->click("#restart");
  browser->wait_for_elements(".bot", 1);
  CHECK_THAT(browser->get_texts("#belief").at(0), !mentions("thai"));
  CAPTURE(browser->get_page_errors());
  CHECK(browser->get_page_errors().empty());
}

TEST_CASE("markup in a message or a catalogue shows as text", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  // A cell's own tags are dropped, but its entities become signs.
  program.write("rows.csv", "name,colour,note\n<u>one</u>,&lt;u&gt;red&lt;/u&gt;,<u>new</u>\n<u>two</u>,blue,old\n");
  program.write("domain.yaml",
                "type: <u>hat</u>\ncatalogue: rows.csv\nname: name\nsearch: [colour]\ndetails: [note]\n");
  program.write("hats.yaml", "domain: domain.yaml\n");
  const WebServer server(program, "handcrafted --config hats.yaml");
  browser->open(server);
  browser->wait_for_elements(".bot");
  const std::string markup = "<u>hello</u><img src=x onerror=alert(1)>";
  browser->enter(markup);
  browser->wait_for_elements(".bot", 2);
  browser->enter(R"j(inform(colour="<u>red</u>",colour!="<u>plaid</u>"))j");
  browser->wait_for_elements(".bot", 3);
  CHECK(browser->get_texts(".user").at(0) == markup);
  CHECK_THAT(browser->get_texts("#belief").at(0), mentions("<u>red</u>"));
  CHECK_THAT(browser->get_texts("#heard").at(0), mentions("<u>red</u>"));
  CHECK_THAT(browser->get_texts(".note").at(0), mentions("<u>plaid</u>"));
  CHECK_THAT(browser->get_texts(".bot").at(0), mentions("<u>hat</u>"));
  CHECK(browser->evaluate("document.querySelectorAll('main u, main img').length") == 0);
  CAPTURE(browser->get_page_errors());
  CHECK(browser->get_page_errors().empty());
}

TEST_CASE("a turn to a stopped server is kept, and its retry after a restart is marked as new", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  WebServer server(program);
  start_thai_search(*browser, server);
  REQUIRE(server.stop() == 0);
  check_turn_fails(*browser, "cannot be reached");

  const ServerProcess restarted(program, fmt::format("{} --port {} --threads 1 --json", handcrafted, server.port));
  restarted.out->read_line();
  check_retry_succeeds(*browser);
  CHECK(browser->get_texts(".divider + .user") == Texts{"in the north"});
  CHECK_THAT(browser->get_texts("#belief").at(0), !mentions("thai"));
}

TEST_CASE("the first turn after a conversation expires is marked as new", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  const WebServer server(program, fmt::format("{} --idle-seconds 1", handcrafted));
  start_thai_search(*browser, server);
  std::this_thread::sleep_for(std::chrono::milliseconds(1200));
  browser->enter("in the north");
  browser->wait_for_elements(".bot", 3);
  CHECK(browser->get_texts(".divider + .user:nth-last-child(2)") == Texts{"in the north"});
}

TEST_CASE("a turn to a stalled server times out, and can be retried", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  const WebServer server(program);
  start_thai_search(*browser, server);
  server.signal(SIGSTOP);
  check_turn_fails(*browser, "did not answer within 10 seconds");
  server.signal(SIGCONT);
  check_retry_succeeds(*browser);
  CHECK_THAT(browser->get_texts("#belief").at(0), mentions("thai"));
}

TEST_CASE("a proxy's HTML page is reported in plain words, and the conversation continues", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  const WebServer server(program);
  browser->enable_interception();
  start_thai_search(*browser, server);
  const int status = GENERATE(502, 200);
  browser->intercept_turns(status);
  check_turn_fails(*browser, "The server is not available");
  browser->stop_intercepting();
  check_retry_succeeds(*browser);
  CHECK_THAT(browser->get_texts("#belief").at(0), mentions("thai"));
  CHECK(browser->get_texts(".divider").empty());
}

TEST_CASE("a new conversation begun while offline has none of the old constraints", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  const WebServer server(program);
  start_thai_search(*browser, server);
  browser->set_offline(true);
  browser->click("#restart");
  browser->wait_for_elements("#failure button");
  CHECK_THAT(browser->get_texts(".error").at(0), mentions("offline"));
  CHECK(browser->get_texts(".user, .bot").empty());
  browser->set_offline(false);

  const bool retries_greeting = GENERATE(false, true);
  if (retries_greeting) {
    browser->click("#failure button");
    browser->wait_for_elements(".bot");
  }
  browser->enter("in the north");
  browser->wait_for_elements(".bot", retries_greeting ? 2 : 1);
  CHECK_THAT(browser->get_texts("#belief").at(0), mentions("north") && !mentions("thai"));
  CHECK(browser->get_texts(".divider, .error").empty());
}

TEST_CASE("no label is clipped and nothing overflows at a phone's width", "[.browser]") {
  const auto browser = Browser::start();
  const Program program;
  program.write("rows.csv",
                "name,manufacturer_recommended_upholstery_material,colour\n"
                "Alba,hand finished full grain aniline leather with contrast stitching,red\nBrora,linen,blue\n");
  program.write("domain.yaml",
                "type: sofa\ncatalogue: rows.csv\nname: name\n"
                "search: [manufacturer_recommended_upholstery_material, colour]\n");
  program.write("sofas.yaml", "domain: domain.yaml\n");
  const WebServer server(program, "handcrafted --config sofas.yaml");
  browser->set_viewport_width(phone_width);
  browser->open(server);
  browser->wait_for_elements(".bot");
  browser->enter(
      "inform(manufacturer_recommended_upholstery_material="
      "hand finished full grain aniline leather with contrast stitching)");
  browser->wait_for_elements(".bot", 2);
  browser->click("summary");
  REQUIRE_THAT(browser->get_texts("#belief").at(0), mentions("contrast stitching"));
  CHECK(browser->evaluate("[...document.querySelectorAll('.label, .label *, .bot, dl, #messages')]"
                          ".filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)") == Json::array());
  CHECK(browser->evaluate("document.documentElement.scrollWidth") == phone_width);
}

}  // namespace gpdial::testing
