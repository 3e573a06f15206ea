#include <algorithm>
#include <ctime>
#include <future>
#include <list>

#include "tests/app/server/client.hpp"

namespace gpdial::testing {

TEST_CASE("one connection serves every path with the right status") {
  const Program program;
  const WebServer server(program);
  Client client(server);
  CHECK(client.get("/health?from=probe").json() == Json{{"status", "ok"}});
  const HttpReply turn = client.post_turn(thai_message);
  CHECK(turn.status == 200);
  CHECK(turn.get_header("Content-Type") == "application/json");
  CHECK(turn.json()["belief"]["food"]["values"][0]["value"] == "thai");

  const auto webhook = [&](const char* body) {
    return client.exchange(format_request("POST /webhooks/rest/webhook", body));
  };
  CHECK(webhook(R"({"sender":"ann","message":"thai food"})").json()[0]["recipient_id"] == "ann");
  CHECK(webhook(R"({"message":"thai food"})").status == 400);

  for (const std::string& bad :
       std::vector<std::string>{"", "{", "{\"id\":\"a\",\"text\":\"\xff\"}", std::string(9999, '[')}) {
    const HttpReply reply = client.post_turn(bad);
    CHECK(reply.status == 400);
    CHECK(reply.json().contains("error"));
  }
  CHECK(client.get("/nowhere").status == 404);
  CHECK(client.get("/v1/ws").status == 426);
  const HttpReply wrong_method = client.get("/v1/turn");
  CHECK(wrong_method.status == 405);
  CHECK(wrong_method.get_header("Allow") == "POST, OPTIONS");

  client.send(format_request("HEAD /"));
  const HttpReply head = client.receive(false);
  const HttpReply page = client.get("/");
  CHECK(head.status == 200);
  for (const char* name : {"Content-Type", "Content-Length"}) CHECK(page.get_header(name) == head.get_header(name));
  CHECK_THAT(page.get_header("Content-Security-Policy"), mentions("default-src 'none'"));

  CHECK(client.get("/health", "Connection: close\r\n").status == 200);
  CHECK(client.read_rest().empty());
}

TEST_CASE("requests may be pipelined, chunked, wait for 100 Continue, or be of HTTP/1.0") {
  const Program program;
  const WebServer server(program);
  Client client(server);
  client.send(format_request("POST /v1/turn", thai_message) + format_request("GET /health"));
  CHECK(client.receive().json()["id"] == "a");
  CHECK(client.receive().json()["status"] == "ok");

  client.send(format_request("POST /v1/turn", "", "Transfer-Encoding: chunked\r\n"));
  CHECK(client.exchange("6\r\n{\"id\":\r\n11\r\n\"b\",\"start\":true}\r\n0\r\n\r\n").json()["act"] == "hello()");

  CHECK(
      client.post_turn("", fmt::format("Expect: 100-continue\r\nContent-Length: {}\r\n", thai_message.size())).status ==
      100);
  CHECK(client.exchange(thai_message).status == 200);

  CHECK(client.exchange("GET /health HTTP/1.0\r\n\r\n").status == 200);
  CHECK(client.read_rest().empty());
}

TEST_CASE("a request target may be in absolute or asterisk form, and its authority overrides Host") {
  const Program program;
  const WebServer server(program);
  Client client(server);
  CHECK(client.exchange(format_request("POST http://localhost:1/v1/turn?a=b", thai_message)).json()["id"] == "a");
  CHECK(client.get("HTTP://[::1]").get_header("Content-Type") == "text/html; charset=utf-8");
  CHECK(client.get("http://localhost/%68ealth", "Host: other.test\r\n").status == 200);
  CHECK(client.get("http://other.test/health").status == 403);
  for (const char* target : {"http://user@localhost/health", "http:///health", "health", "*"})
    CHECK(client.get(target).status == 400);
  CHECK(client.exchange(format_request("OPTIONS *")).status == 204);
  CHECK(client.exchange(format_request("BREW /health")).status == 501);
}

TEST_CASE("empty lines before a request are skipped, and a higher minor version is served as HTTP/1.1") {
  const Program program;
  const WebServer server(program);
  Client client(server);
  CHECK(client.exchange(format_request("POST /v1/turn", thai_message) + "\r\n\r").status == 200);
  CHECK(client.exchange("\n\r\n" + format_request("GET /health")).status == 200);
  CHECK(client.exchange("GET /health HTTP/1.2\r\nHost: localhost\r\n\r\n").head.starts_with("HTTP/1.1 200"));
}

TEST_CASE("several lines of a list-valued header are one list") {
  const Program program;
  const WebServer server(program, handcrafted, "export GPDIAL_TOKEN=sesame");
  const HttpReply handshake = Client(server).upgrade(
      "Sec-WebSocket-Protocol: chat\r\nSec-WebSocket-Protocol: bearer.sesame\r\n"
      "Sec-WebSocket-Protocol: gpdial\r\n");
  CHECK(handshake.status == 101);
  CHECK(handshake.get_header("Sec-WebSocket-Protocol") == "gpdial");
  Client client(server);
  CHECK(client.get("/health", "Connection: TE\r\nConnection: close\r\n").get_header("Connection") == "close");
}

TEST_CASE("responses carry Date, and a refused upgrade names its cause") {
  const Program program;
  const WebServer server(program);
  Client client(server);
  const HttpReply no_upgrade = client.get("/v1/ws");
  CHECK(no_upgrade.get_header("Connection") == "Upgrade");
  const HttpReply short_key = client.get(
      "/v1/ws",
      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: YQ==\r\n");
  CHECK(short_key.status == 400);
  CHECK_THAT(short_key.body, mentions("Sec-WebSocket-Key"));
  for (const HttpReply& reply : {no_upgrade, client.get("/health"), client.upgrade()}) {
    const std::string date = reply.get_header("Date");
    std::tm fields{};
    CHECK(date.size() == 29);
    CHECK(strptime(date.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &fields) == date.c_str() + date.size());
  }
}

TEST_CASE("Rasa's REST channel has a health path, and streams one reply per line") {
  const Program program;
  const WebServer server(program);
  Client client(server);
  CHECK(client.get("/webhooks/rest/").json() == Json{{"status", "ok"}});
  const std::string body = R"({"sender":"ann","message":"/greet"})";
  const Json replies = client.exchange(format_request("POST /webhooks/rest/webhook?stream=false", body)).json();
  const HttpReply streamed = client.exchange(format_request("POST /webhooks/rest/webhook?token=&stream=True", body));
  CHECK(streamed.get_header("Content-Type") == "text/event-stream");
  CHECK(streamed.body == replies.at(0).dump() + '\n');
}

TEST_CASE("a malformed or oversized request gets an error and a close, and other connections continue") {
  const Program program;
  const WebServer server(program, fmt::format("{} --max-body-bytes 1000", handcrafted));
  std::string many_headers;
  for (int i = 0; i < 2000; ++i) many_headers += "X-Filler: 0123456789\r\n";
  const std::string chunked = format_request("POST /v1/turn", "", "Transfer-Encoding: chunked\r\n");
  const std::vector<std::pair<std::string, int>> cases{
      {"good morning\r\n\r\n", 400},
      {"GET /health HTTP/1.1\r\n\r\n", 400},
      {format_request("POST /v1/turn", "", "Content-Length: -1\r\n"), 400},
      {format_request("POST /v1/turn", "", "Transfer-Encoding: gzip\r\n"), 400},
      {format_request("POST /v1/turn", "", "Transfer-Encoding: gzip, chunked\r\n"), 501},
      {format_request("POST /v1/turn", "", "Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n"), 501},
      {format_request("POST /v1/turn", "", "Transfer-Encoding: chunked\r\nTransfer-Encoding: gzip\r\n"), 400},
      {format_request("POST /v1/turn", "", "Transfer-Encoding: chunked, chunked\r\n"), 400},
      {format_request("POST /v1/turn", thai_message, "Transfer-Encoding: chunked\r\n"), 400},
      {format_request("POST /v1/turn", thai_message, "Content-Length: 2\r\n"), 400},
      {"POST /v1/turn HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", 400},
      {format_request("POST /v1/turn", thai_message, "Content-Encoding: gzip\r\n"), 415},
      {format_request("GET /health", "", "Host: localhost:http\r\n"), 400},
      {format_request("GET /health", "", "Origin: http://localhost\r\nOrigin: http://other.test\r\n"), 400},
      {"GET /health HTTP/1.1\nHost: localhost\n\n", 400},
      {"GET /health HTTP/2.0\r\nHost: localhost\r\n\r\n", 505},
      {format_request("GET /" + std::string(20'000, 'a')), 414},
      {chunked + "zz\r\n\r\n", 400},
      {chunked + "3e9\r\n" + std::string(1001, ' ') + "\r\n0\r\n\r\n", 413},
      {format_request("POST /v1/turn", std::string(1001, ' ')), 413},
      {format_request("POST /v1/turn", std::string(1 << 20, ' ')), 413},
      {format_request("POST /v1/turn", "", "Expect: 100-continue\r\nContent-Length: 1001\r\n"), 413},
      {format_request("POST /v1/turn", thai_message, "Expect: miracles\r\n"), 417},
      {format_request("GET /health", "", many_headers), 431}};
  Client other_client(server);
  for (const auto& [request, status] : cases) {
    CAPTURE(request.substr(0, 100));
    Client client(server);
    const HttpReply reply = client.exchange(request);
    CHECK(reply.status == status);
    CHECK(reply.json().contains("error"));
    CHECK(client.read_rest().empty());
    CHECK(other_client.post_turn(thai_message + std::string(1000 - thai_message.size(), ' ')).status == 200);
  }
}

TEST_CASE("a WebSocket answers each message, survives invalid JSON and closes on a message over the limit") {
  const Program program;
  const WebServer server(program, fmt::format("{} --max-body-bytes 1000", handcrafted));
  Client client(server);
  // The key and its answer are the example of RFC 6455.
  CHECK(client.upgrade().get_header("Sec-WebSocket-Accept") == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
  CHECK(client.exchange_message("{").contains("error"));
  client.send_frame(thai_message.substr(0, 9), Client::first_fragment);
  client.send_frame(thai_message.substr(9), Client::last_fragment);
  CHECK(Json::parse(client.receive_frame().payload).contains("act"));
  client.send_frame(std::string(1001, ' '));
  CHECK(client.receive_close_code() == 1009);
}

TEST_CASE("idle and slow clients time out in every phase") {
  const Program program;
  const WebServer server(program, fmt::format("{} --timeout-seconds 1", handcrafted));
  Client idle(server);
  Client in_head(server);
  in_head.send("GET /health HTT");
  Client in_body(server);
  in_body.send(format_request("POST /v1/turn", "", "Content-Length: 10\r\n") + "{");
  Client websocket(server);
  REQUIRE(websocket.upgrade().status == 101);
  CHECK(websocket.receive_frame().kind == Client::ping);
  for (Client* client : {&idle, &in_head, &in_body, &websocket}) CHECK(client->read_rest().empty());

  Client slow_http_client(server);
  slow_http_client.send("GET /");
  CHECK(wait_until([&] { return !slow_http_client.send("a"); }));
  Client slow_websocket_client(server);
  REQUIRE(slow_websocket_client.upgrade().status == 101);
  slow_websocket_client.send(std::string("\x81\xfe\xff\xff\0\0\0\0", 8));  // The head of a long text frame.
  CHECK(wait_until([&] { return !slow_websocket_client.send("a"); }));
}

TEST_CASE("connections and conversations over their limits get 503 until capacity is free") {
  const Program program;
  const WebServer server(program, fmt::format("{} --max-connections 2 --max-conversations 1", handcrafted));
  Client first(server);
  {
    Client second(server);
    CHECK(first.post_turn(thai_message).status == 200);
    CHECK(second.post_turn(R"({"id":"b","start":true})").status == 503);
    CHECK(Client(server).receive().status == 503);
    Client late(server);
    for (const char* part : {"POST /v1/turn HTTP/1.1\r\n", "Content-Length: 2\r\n\r\n"}) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      CHECK(late.send(part));
    }
    CHECK(late.exchange("{}").status == 503);
  }
  CHECK(first.post_turn(R"({"id":"a","end":true})").status == 200);
  CHECK(wait_until([&] { return Client(server).post_turn(R"({"id":"b","start":true})").status == 200; }));
}

TEST_CASE("a server out of descriptors warns, sleeps, and recovers") {
#ifdef GPDIAL_UNDEFINED_SANITISER
  WARN("Skipped: the undefined-behaviour sanitiser needs spare descriptors.");
#else
  const Program program;
  const WebServer server(program, handcrafted, "ulimit -n 40");
  std::list<Client> clients;
  for (int i = 0; i < 40; ++i) clients.emplace_back(server);
  CHECK_THAT(server.err->read_line(), mentions("cannot accept connections"));
  // A thread that spins is always runnable.
  const auto is_sleeping = [](const std::filesystem::path& task) {
    return read_file(task / "status", 1 << 20).contains("State:\tS");
  };
  CHECK(wait_until([&] {
    return std::all_of(std::filesystem::directory_iterator(server.get_proc_directory() + "/task"), {}, is_sleeping);
  }));
  CHECK(clients.front().post_turn(thai_message).status == 200);
  clients.clear();
  CHECK(Client(server).post_turn(thai_message).status == 200);
#endif
}

TEST_CASE("conversations in parallel keep separate beliefs and complete log lines, while the policy reloads") {
  const Program program;
  WebServer server(program, fmt::format("{} --log talk.jsonl", handcrafted));
  constexpr int dialogues_per_client = 50;
  const auto run_dialogues = [&](const std::string& food) {
    Client client(server);
    int correct_count = 0;
    for (int i = 0; i < dialogues_per_client; ++i) {
      const std::string id = food + std::to_string(i);
      const Json acts = Json::array({Json{{"act", fmt::format("inform(food=\"{}\")", food)}}});
      Json reply = client.post_turn(Json{{"id", id}, {"acts", acts}, {"explain", true}}.dump()).json();
      correct_count += reply["id"] == id && reply["belief"]["food"]["values"][0]["value"] == food ? 1 : 0;
      if (i % 2 == 0) client.post_turn(Json{{"id", id}, {"end", true}}.dump());
      if (i == dialogues_per_client / 2) server.signal(SIGHUP);
    }
    return correct_count;
  };
  std::vector<std::future<int>> results;
  for (const std::string food : {"thai", "greek", "turkish", "japanese"})
    results.push_back(std::async(std::launch::async, run_dialogues, food));
  for (std::future<int>& result : results) CHECK(result.get() == dialogues_per_client);
  REQUIRE(server.stop() == 0);
  CHECK(parse_log_entries(program.read("talk.jsonl")).size() == results.size() * dialogues_per_client);
}

}  // namespace gpdial::testing
