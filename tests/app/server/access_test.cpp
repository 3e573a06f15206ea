#include "tests/app/server/client.hpp"

namespace gpdial::testing {

TEST_CASE("the address is printed, and is loopback by default") {
  const Program program;
  const ServerProcess server(program, fmt::format("{} --port 0", handcrafted));
  CHECK_THAT(server.out->read_line(), mentions(" at http://127.0.0.1:"));
}

TEST_CASE("serve rejects unsafe or invalid arguments before serving") {
  const Program program;
  const WebServer other(program);
  unsetenv("GPDIAL_TOKEN");
  program.write("blank", "\n");
  program.write("words", "two words\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "--stdio or --port"},
      {"--stdio --port 0", "not both"},
      {"--stdio --token-file words", "go with --port"},
      {"--port 0 --host 0.0.0.0", "needs a token"},
      {"--port 0 --host ::", "needs a token"},
      {"--port 0 --host somewhere", "numeric address"},
      {"--port 0 --token-file blank", "is empty"},
      {"--port 0 --token-file words", "one word"},
      {"--port 0 --allow-origin '*'", "not an origin"},
      {"--port 0 --allow-origin https://shop.test/chat", "not an origin"},
      {"--port 0 --log absent/talk.jsonl", "cannot open the log absent/talk.jsonl"},
      {fmt::format("--port {}", other.port), "cannot listen"}};
  for (const auto& [arguments, cause] : cases)
    program.check_rejects(fmt::format("serve {} {}", handcrafted, arguments), {cause});
}

TEST_CASE("with a token, every message endpoint requires it, and the page and /health do not") {
  const bool from_file = GENERATE(true, false);
  const Program program;
  program.write("token", "sesame\n");
  const WebServer server(program, fmt::format("{} {}", handcrafted, from_file ? "--token-file token" : ""),
                         from_file ? "export GPDIAL_TOKEN=other" : "export GPDIAL_TOKEN=sesame");
  for (const std::string wrong :
       {"", "Authorization: Bearer\r\n", "Authorization: Bearer sesam\r\n", "Authorization: Bearer sesamE\r\n",
        "Authorization: Bearer sesamesesame\r\n", "Authorization: Bearer other\r\n", "Authorization: Basic sesame\r\n",
        "Sec-WebSocket-Protocol: gpdial, bearer.\r\n"}) {
    CAPTURE(wrong);
    const HttpReply reply = Client(server).post_turn(thai_message, wrong);
    CHECK(reply.status == 401);
    CHECK(reply.get_header("WWW-Authenticate") == "Bearer");
    CHECK(Client(server).exchange(format_request("POST /webhooks/rest/webhook", "{}", wrong)).status == 401);
    CHECK(Client(server).upgrade(wrong).status == 401);
  }
  CHECK(Client(server).post_turn(thai_message, "Authorization: bearer sesame\r\nHost: bot.test\r\n").status == 200);
  CHECK(Client(server).upgrade("Authorization: Bearer sesame\r\n").status == 101);
  const HttpReply handshake = Client(server).upgrade("Sec-WebSocket-Protocol: gpdial, bearer.sesame\r\n");
  CHECK(handshake.status == 101);
  CHECK(handshake.get_header("Sec-WebSocket-Protocol") == "gpdial");
  CHECK(Client(server).get("/").status == 200);
  CHECK(Client(server).get("/health").status == 200);
}

TEST_CASE("pages of other origins and requests for other hosts are refused unless listed") {
  const Program program;
  const WebServer server(program, fmt::format("{} --allow-origin HTTPS://Shop.test:443/", handcrafted));
  for (const std::string refused :
       {"Origin: https://other.test\r\n", "Origin: null\r\n", "Origin: http://shop.test\r\n",
        "Origin: https://shop.test.other.test\r\n", "Origin: http://localhost:1\r\n",
        "Host: other.test\r\nOrigin: http://other.test\r\n", "Host: 127.0.0.1.other.test\r\n",
        "Host: localhost.other.test\r\n"}) {
    CAPTURE(refused);
    const HttpReply reply = Client(server).post_turn(thai_message, refused);
    CHECK(reply.status == 403);
    CHECK(reply.get_header("Access-Control-Allow-Origin").empty());
    CHECK(Client(server).exchange(format_request("OPTIONS /v1/turn", "", refused)).status == 403);
    CHECK(Client(server).upgrade(refused).status == 403);
  }
  for (const std::string admitted :
       {"Origin: https://shop.test\r\n", "Origin: http://localhost\r\n", "Host: shop.test\r\n",
        "Host: [::1]:80\r\nOrigin: http://[::1]:80\r\n", "Host: 127.0.0.1:80\r\n"}) {
    CAPTURE(admitted);
    CHECK(Client(server).post_turn(thai_message, admitted).status == 200);
    CHECK(Client(server).upgrade(admitted).status == 101);
  }
}

TEST_CASE("a listed origin passes its preflight without the token, and may read answers and errors") {
  const Program program;
  const WebServer server(program,
                         fmt::format("{} --allow-origin https://a.test --allow-origin https://b.test", handcrafted),
                         "export GPDIAL_TOKEN=sesame");
  const std::string origin = "Origin: https://b.test\r\n";
  const HttpReply preflight = Client(server).exchange(format_request(
      "OPTIONS /v1/turn", "",
      origin + "Access-Control-Request-Method: POST\r\nAccess-Control-Request-Headers: authorization\r\n"));
  CHECK(preflight.status == 204);
  CHECK_THAT(preflight.get_header("Access-Control-Allow-Methods"), mentions("POST"));
  CHECK(preflight.get_header("Access-Control-Allow-Headers") == "authorization");
  for (const HttpReply& reply : {preflight, Client(server).post_turn(thai_message, origin),
                                 Client(server).post_turn("", origin + "Content-Length: 999999\r\n"),
                                 Client(server).post_turn(thai_message, origin + "Authorization: Bearer sesame\r\n")})
    CHECK(reply.get_header("Access-Control-Allow-Origin") == "https://b.test");
}

}  // namespace gpdial::testing
