#include "tests/app/server/client.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <map>
#include <sstream>

namespace gpdial::testing {
namespace {

int connect_to_loopback(int port) {
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) fail("cannot connect");
  return descriptor;
}

std::size_t decode_big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

}  // namespace

const std::string& get_trained_policy(int seed) {
  static std::map<int, std::string> files;
  if (!files.contains(seed)) {
    const Program program;
    program.run_successfully(
        fmt::format("train restaurants --dialogues 150 --set test.dialogues=10 --seed {} --out p.gpd", seed));
    files[seed] = program.read("p.gpd");
  }
  return files[seed];
}

std::vector<Json> parse_log_entries(const std::string& text) {
  REQUIRE((text.empty() || text.ends_with('\n')));
  std::vector<Json> entries;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) entries.push_back(Json::parse(line));
  return entries;
}

ServerProcess::ServerProcess(const Program& program, std::string_view arguments, std::string_view setup_command)
    : ChildProcess(program.build_script(fmt::format("serve {}", arguments),
                                        fmt::format("unset GPDIAL_TOKEN && {}", setup_command))) {}

ServerProcess::~ServerProcess() {
  if (!is_running()) return;
  const int code = stop();
  if (code != 0) FAIL_CHECK("the server ended with " << code << ": " << (is_running() ? "" : err->read_rest()));
}

int ServerProcess::stop(int number) {
  signal(number);
  return wait();
}

Json ServerProcess::exchange_message(std::string_view line) {
  in->send(fmt::format("{}\n", line));
  return Json::parse(out->read_line());
}

WebServer::WebServer(const Program& program, std::string_view arguments, std::string_view setup_command)
    : ServerProcess(program, fmt::format("{} --port 0 --threads 2 --json", arguments), setup_command),
      port(Json::parse(out->read_line()).at("port")) {}

std::string HttpReply::get_header(std::string_view name) const {
  const std::string label = fmt::format("\r\n{}: ", name);
  const std::size_t offset = head.find(label);
  if (offset == std::string::npos) return "";
  const std::string rest = head.substr(offset + label.size());
  return rest.substr(0, rest.find('\r'));
}

std::string format_request(std::string_view method_and_path, std::string_view body, std::string_view headers) {
  return fmt::format("{} HTTP/1.1\r\n{}{}{}\r\n{}", method_and_path, headers,
                     !headers.contains("Host:") ? "Host: localhost\r\n" : "",
                     body.empty() ? "" : fmt::format("Content-Length: {}\r\n", body.size()), body);
}

Client::Client(const WebServer& server) : DescriptorStream(connect_to_loopback(server.port)) {}

HttpReply Client::receive(bool with_body) {
  HttpReply reply{0, read_until("\r\n\r\n")};
  reply.status = std::stoi(reply.head.substr(reply.head.find(' ')));
  if (with_body) reply.body = read(std::stoul("0" + reply.get_header("Content-Length")));
  return reply;
}

HttpReply Client::exchange(std::string_view bytes) {
  send(bytes);
  return receive();
}

HttpReply Client::get(std::string_view path, std::string_view headers) {
  return exchange(format_request(fmt::format("GET {}", path), "", headers));
}

HttpReply Client::post_turn(std::string_view message, std::string_view headers) {
  return exchange(format_request("POST /v1/turn", message, headers));
}

HttpReply Client::upgrade(std::string_view headers) {
  return get("/v1/ws", fmt::format("Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                                   "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n{}",
                                   headers));
}

// RFC 6455, section 5.2. A mask of zeros leaves the payload as it is.
void Client::send_frame(std::string_view payload, Kind kind) {
  const std::size_t size = payload.size();
  if (size > 0xffff) fail("the frame is too long for this client");
  std::string frame{static_cast<char>(kind), static_cast<char>(0x80 | std::min<std::size_t>(size, 126))};
  if (size >= 126) frame += {static_cast<char>(size >> 8), static_cast<char>(size)};
  send(frame.append(4, '\0').append(payload));
}

Client::Frame Client::receive_frame() {
  const auto kind = static_cast<Kind>(decode_big_endian(read(1)));
  std::size_t size = decode_big_endian(read(1));
  if (size >= 126) size = decode_big_endian(read(size == 126 ? 2 : 8));
  return {kind, read(size)};
}

Json Client::exchange_message(std::string_view message) {
  send_frame(message);
  return Json::parse(receive_frame().payload);
}

int Client::receive_close_code() {
  const Frame frame = receive_frame();
  REQUIRE(frame.kind == closing);
  return static_cast<int>(decode_big_endian(frame.payload.substr(0, 2)));
}

}  // namespace gpdial::testing
