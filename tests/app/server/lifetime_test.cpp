// The standard streams, signals and the log.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/app/server/client.hpp"

namespace gpdial::testing {
namespace {

namespace fs = std::filesystem;

const std::string stdio_arguments = fmt::format("{} --stdio --log talk.jsonl", handcrafted);
const std::string end_message = R"({"id":"a","end":true})";
const std::string goodbye_message = R"j({"id":"a","acts":[{"act":"bye()"}]})j";
const std::string stateless_message = R"j({"state":null,"acts":[{"act":"inform(food=\"thai\")"}],"explain":true})j";

long read_peak_kilobytes(const ChildProcess& child) {
  const std::string status = read_file(child.get_proc_directory() + "/status", 1 << 20);
  return std::stol(status.substr(status.find("VmHWM:") + 6));
}

}  // namespace

TEST_CASE("stdio answers every line at once, even a bad one or a last one without a newline") {
  const Program program;
  ServerProcess server(program, stdio_arguments);
  CHECK(server.exchange_message("{").contains("error"));
  CHECK(server.exchange_message("").contains("error"));
  CHECK(server.exchange_message(thai_message + "\r").contains("act"));
  server.in->send(R"({"id":"b","start":true})");
  server.in.reset();
  CHECK(Json::parse(server.out->read_rest())["act"] == "hello()");
  CHECK(server.wait() == 0);
  CHECK_THAT(program.read("talk.jsonl"), mentions("thai"));
}

TEST_CASE("an over-long line gets one error and is skipped without being buffered") {
  const Program program;
  ServerProcess server(program, stdio_arguments);
  server.exchange_message(thai_message);
  const long before = read_peak_kilobytes(server);
  const std::string megabyte(1 << 20, 'x');
  for (int i = 0; i < 64; ++i) REQUIRE(server.in->send(megabyte));
  CHECK_THAT(server.exchange_message("").value("error", ""), mentions("limit"));
  CHECK(read_peak_kilobytes(server) - before < 32 << 10);
  CHECK(server.exchange_message(thai_message).contains("act"));
}

TEST_CASE("stdio ends cleanly and logs open conversations") {
  const Program program;
  ServerProcess server(program, stdio_arguments);
  server.exchange_message(thai_message);
  SECTION("when its output is closed") {
    server.out.reset();
    server.in->send(thai_message + "\n");
  }
  SECTION("on SIGINT") { server.signal(SIGINT); }
  SECTION("on SIGTERM, though nobody reads its output") {
    // Each empty line gets an error, and together these overfill the pipe.
    server.in->send(std::string(50'000, '\n'));
    server.out->read_line();
    server.signal(SIGTERM);
  }
  CHECK(server.wait() == 0);
  CHECK(server.err->read_rest().empty());
  CHECK(parse_log_entries(program.read("talk.jsonl")).size() == 1);
}

TEST_CASE("a stop finishes the request in progress, closes WebSockets and logs open conversations") {
  const Program program;
  WebServer server(program, fmt::format("{} --log talk.jsonl", handcrafted));
  {
    Client idle(server);
    REQUIRE(idle.post_turn(R"j({"id":"b","acts":[{"act":"inform(food=\"greek\")"}]})j").status == 200);
    Client websocket(server);
    REQUIRE(websocket.upgrade().status == 101);
    REQUIRE(websocket.exchange_message(stateless_message).contains("act"));
    Client active_client(server);
    REQUIRE(
        active_client.post_turn("", fmt::format("Expect: 100-continue\r\nContent-Length: {}\r\n", thai_message.size()))
            .status == 100);

    server.signal(GENERATE(SIGTERM, SIGINT));
    CHECK(idle.read_rest().empty());
    CHECK(active_client.exchange(thai_message).status == 200);
    CHECK(websocket.receive_close_code() == 1001);
  }
  CHECK(server.wait() == 0);
  CHECK(parse_log_entries(program.read("talk.jsonl")).size() == 2);
}

TEST_CASE("a stop does not wait for clients that never finish") {
  const Program program;
  WebServer server(program, fmt::format("{} --timeout-seconds 86400", handcrafted));
  Client stalled_client(server);
  REQUIRE(stalled_client.post_turn("", "Expect: 100-continue\r\nContent-Length: 10\r\n").status == 100);
  Client unresponsive_client(server);
  REQUIRE(unresponsive_client.upgrade().status == 101);
  CHECK(server.stop() == 0);
}

TEST_CASE("SIGHUP loads the policy while turns continue, and a failed load keeps the old one") {
  const Program program;
  program.write("next.gpd", get_trained_policy(2));
  const Json next_q = ServerProcess(program, "next.gpd --stdio").exchange_message(stateless_message)["q"];
  const fs::path file = program.write("p.gpd", get_trained_policy(1));

  const auto check_reloads = [&](ServerProcess& server, const std::function<Json()>& q) {
    const Json old_q = q();
    REQUIRE(old_q != next_q);
    program.write("p.gpd", get_trained_policy(2).substr(0, 1000));
    server.signal(SIGHUP);
    CHECK_THAT(server.err->read_line(), mentions("the old policy stays"));
    CHECK(q() == old_q);

    // A named pipe holds the load open for as long as the test likes.
    fs::remove(file);
    REQUIRE(mkfifo(file.c_str(), S_IRWXU) == 0);
    server.signal(SIGHUP);
    {
      const DescriptorStream loading(open(file.c_str(), O_WRONLY | O_CLOEXEC));
      CHECK(q() == old_q);
      REQUIRE(loading.send(get_trained_policy(2)));
    }
    CHECK_THAT(server.err->read_line(), mentions("reloaded p.gpd"));
    CHECK(q() == next_q);
  };
  SECTION("on stdio") {
    ServerProcess server(program, "p.gpd --stdio");
    check_reloads(server, [&] { return server.exchange_message(stateless_message)["q"]; });
  }
  SECTION("on HTTP") {
    WebServer server(program, "p.gpd");
    check_reloads(server, [&] { return Client(server).post_turn(stateless_message).json()["q"]; });
  }
}

TEST_CASE("an idle conversation expires into a private log with no further traffic") {
  const Program program;
  ServerProcess server(program, stdio_arguments + " --idle-seconds 1", "umask 0");
  server.exchange_message(thai_message);
  CHECK(wait_until([&] { return fs::file_size(program / "talk.jsonl") > 0; }));
  CHECK(fs::status(program / "talk.jsonl").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("an old log is kept and made private, and a truncated line is not continued") {
  const std::string old = GENERATE("{\"turns\":[]}\n", "{\"tur");
  const Program program;
  const fs::path log = program.write("talk.jsonl", old);
  fs::permissions(log, fs::perms::others_read, fs::perm_options::add);
  ServerProcess server(program, stdio_arguments);
  server.exchange_message(thai_message);
  server.exchange_message(end_message);
  const std::string text = program.read("talk.jsonl");
  REQUIRE(text.starts_with(old));
  CHECK(parse_log_entries(text.substr(text.find('\n') + 1)).size() == 1);
  CHECK((fs::status(log).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none);
}

TEST_CASE("a log that cannot be written is reported at once and at the end, and turns continue") {
  const Program program;
  // The thread sanitiser writes a temporary file as it starts, unless it has nowhere to.
  ServerProcess server(program, stdio_arguments, "export TMPDIR=nowhere && ulimit -f 0");
  for (int i = 0; i < 2; ++i) {
    CHECK(server.exchange_message(thai_message).contains("act"));
    CHECK(server.exchange_message(end_message)["done"] == true);
  }
  CHECK_THAT(server.err->read_line(), mentions("cannot write the log talk.jsonl"));
  CHECK(server.stop() == 2);
  CHECK_THAT(server.err->read_line(), mentions("lacks 2 of the conversations"));
}

TEST_CASE("a finished dialogue is in the log when its reply arrives, and survives SIGKILL") {
  const Program program;
  {
    // The destructor of Child sends SIGKILL.
    const ChildProcess server(program.build_script("serve " + stdio_arguments, ":"));
    server.in->send(thai_message + '\n' + goodbye_message + '\n');
    server.out->read_line();
    REQUIRE(Json::parse(server.out->read_line()).at("done") == true);
  }
  const std::vector<Json> entries = parse_log_entries(program.read("talk.jsonl"));
  REQUIRE(entries.size() == 1);
  CHECK(entries[0].at("turns").size() == 2);
}

TEST_CASE("SIGHUP reopens the log, unless its path now holds another kind of file") {
  const Program program;
  ServerProcess server(program, stdio_arguments);
  server.exchange_message(goodbye_message);
  fs::rename(program / "talk.jsonl", program / "rotated.jsonl");
  program.write("talk.jsonl", "name,price\n");
  server.signal(SIGHUP);
  CHECK_THAT(server.err->read_line(), mentions("the log was not reopened"));
  CHECK_THAT(server.err->read_line(), mentions("reloaded"));
  server.exchange_message(thai_message);
  server.exchange_message(goodbye_message);
  CHECK(program.read("talk.jsonl") == "name,price\n");

  fs::remove(program / "talk.jsonl");
  server.signal(SIGHUP);
  CHECK_THAT(server.err->read_line(), mentions("reloaded"));
  server.exchange_message(R"({"id":"a","end":true,"success":true})");
  const std::vector<Json> rotated = parse_log_entries(program.read("rotated.jsonl"));
  REQUIRE(rotated.size() == 2);
  CHECK(Json::parse(program.read("talk.jsonl")) ==
        Json{{"dialogue_id", rotated[1].at("dialogue_id")}, {"success", true}});
}

TEST_CASE("health is 503 while log writes fail, and the queued lines are written once they succeed") {
  const Program program;
  const WebServer server(program, fmt::format("{} --log talk.jsonl", handcrafted));
  const auto set_file_size_limit = [&](rlim_t bytes) {
    const pid_t process_id = std::stoi(fs::path(server.get_proc_directory()).filename());
    rlimit limit{};
    REQUIRE(prlimit(process_id, RLIMIT_FSIZE, nullptr, &limit) == 0);
    limit.rlim_cur = bytes;
    REQUIRE(prlimit(process_id, RLIMIT_FSIZE, &limit, nullptr) == 0);
  };
  Client client(server);
  set_file_size_limit(20);
  for (int i = 0; i < 2; ++i) {
    client.post_turn(thai_message);
    CHECK(client.post_turn(goodbye_message).status == 200);
    CHECK(client.get("/health").status == 503);
  }
  set_file_size_limit(1 << 20);
  CHECK(client.get("/health").status == 200);
  const std::string text = program.read("talk.jsonl");
  CHECK(text.find('\n') == 20);
  CHECK(parse_log_entries(text.substr(21)).size() == 2);
}

TEST_CASE("--log refuses an input of the command, and a file that is not a log") {
  const Program program;
  program.write("p.gpd", get_trained_policy());
  program.write("rows.csv", "name,colour\nAlder,red\nBirch,blue\n");
  program.write("lamps.yaml", "domain: {catalogue: rows.csv, search: [colour]}\n");
  program.write("notes.txt", "Call the supplier.\n");
  for (const auto& [policy, log] : {std::pair("p.gpd", "p.gpd"), std::pair("p.gpd", "notes.txt"),
                                    std::pair("handcrafted --config lamps.yaml", "rows.csv")}) {
    const std::string before = program.read(log);
    ServerProcess server(program, fmt::format("{} --stdio --log {}", policy, log));
    server.in.reset();
    CHECK(server.wait() == 2);
    CHECK_THAT(server.err->read_rest(), mentions("--log"));
    CHECK(program.read(log) == before);
  }
}

}  // namespace gpdial::testing
