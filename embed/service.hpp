// The JSON message protocol: one object in, one out, for any number of conversations.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "embed/gpdial.hpp"
#include "support/error.hpp"

namespace gpdial::embed {

inline constexpr std::size_t max_message_bytes = 256 << 10;
inline constexpr std::size_t max_id_bytes = 256;

struct ServiceOptions {
  std::size_t max_conversations = 200'000;
  std::chrono::seconds idle_time{1800};
  // Gets each line of the log, without a newline: a dialogue when it finishes, expires or the service closes, or a
  // later label. It is called from the threads that call the service, perhaps several at once.
  std::function<void(std::string_view)> log;
};

struct Response {
  enum class Status { ok, bad_request, too_large, full };
  Status status = Status::ok;
  std::string body;  // One line of JSON. Unless the status is ok, an object with `error`.
};

// Too many conversations are open to start another.
class ConversationLimitError : public Error {
 public:
  using Error::Error;
};

// All members may be called from many threads at once. Turns of one conversation never overlap.
class Service {
 public:
  explicit Service(Agent agent, ServiceOptions options = {});
  // Logs the conversations that are still open.
  ~Service();

  // A message of the protocol. Bad input gives an error response, and changes no conversation.
  Response handle(std::string_view message);
  // A message of Rasa's REST channel. The body is a JSON array of replies or, with `stream`, one reply per line.
  Response handle_webhook(std::string_view message, bool stream = false);
  // A turn of plain text, or the greeting if `text` is nullopt. Bad input throws.
  Reply say(std::string_view id, std::optional<std::string_view> text);

  // Open conversations move to the new agent if its domain is the same, and otherwise finish with the old one.
  // A second change of domain closes those, so that at most two agents stay in memory.
  void replace_agent(const Agent& agent);
  // Ends the conversations that have been idle for too long at this time.
  void expire(std::chrono::steady_clock::time_point now = std::chrono::steady_clock::now());
  std::size_t conversations() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace gpdial::embed
