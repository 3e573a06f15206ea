// A server under test, and clients on loopback that share no code with it and can send any bytes.
#pragma once

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/app/program.hpp"
#include "tests/app/server/child.hpp"

namespace gpdial::testing {

using Json = nlohmann::json;

inline constexpr const char* handcrafted = "handcrafted --config restaurants";
inline const std::string thai_message = R"j({"id":"a","acts":[{"act":"inform(food=\"thai\")"}],"explain":true})j";

// The bytes of a policy file trained briefly on the bundled restaurants.
const std::string& get_trained_policy(int seed = 1);

// The entries of a log, each of which must be a whole line.
std::vector<Json> parse_log_entries(const std::string& text);

// `gpdial serve`. Unless the test has ended it, it must stop cleanly in the destructor.
class ServerProcess : public ChildProcess {
 public:
  // `setup_command` runs first, in the same shell.
  ServerProcess(const Program& program, std::string_view arguments, std::string_view setup_command = ":");
  ~ServerProcess();

  int stop(int number = SIGTERM);
  // One exchange on the standard streams.
  Json exchange_message(std::string_view line);
};

// `gpdial serve` on a free port.
struct WebServer : ServerProcess {
  explicit WebServer(const Program& program, std::string_view arguments = handcrafted,
                     std::string_view setup_command = ":");

  int port;
};

struct HttpReply {
  int status;
  std::string head;
  std::string body;

  // Empty if absent.
  std::string get_header(std::string_view name) const;
  Json json() const { return Json::parse(body); }
};

// `headers` are whole lines. Host is added unless they hold it.
std::string format_request(std::string_view method_and_path, std::string_view body = "", std::string_view headers = "");

class Client : public DescriptorStream {
 public:
  explicit Client(const WebServer& server);

  HttpReply receive(bool with_body = true);
  HttpReply exchange(std::string_view bytes);
  HttpReply get(std::string_view path, std::string_view headers = "");
  HttpReply post_turn(std::string_view message, std::string_view headers = "");

  HttpReply upgrade(std::string_view headers = "");
  // The first byte of a frame: the flag of a last fragment, and the opcode.
  enum Kind : unsigned char { first_fragment = 0x01, last_fragment = 0x80, text = 0x81, closing = 0x88, ping = 0x89 };
  struct Frame {
    Kind kind;
    std::string payload;
  };
  void send_frame(std::string_view payload, Kind kind = text);
  Frame receive_frame();
  Json exchange_message(std::string_view message);
  // The code in the next frame, which must be a closing one.
  int receive_close_code();
};

}  // namespace gpdial::testing
