// HTTP and WebSocket. Beast is slow to compile, so this header does not include it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "app/server/access.hpp"
#include "app/server/log.hpp"
#include "embed/service.hpp"

namespace gpdial::server {

inline constexpr std::size_t max_header_bytes = 16 << 10;

struct HttpOptions {
  std::string host = "127.0.0.1";
  int port = 0;  // 0 selects a free port.
  int threads = 1;
  int max_connections = 1000;
  int max_body_bytes = embed::max_message_bytes;  // Also of a WebSocket message.
  int timeout_seconds = 30;                       // Each for the head, the body and the response.
  std::function<bool()> check_log;                // Returns false while log writes fail. Called by each health check.
};

// Serves on background threads from construction to destruction.
class HttpServer {
 public:
  // Throws if it cannot listen, or if the address is not loopback and there is no token.
  HttpServer(embed::Service& service, Access access, const HttpOptions& options, WarningHandler warn);
  // Gives requests in progress a grace period to finish, and closes WebSockets.
  ~HttpServer();

  int get_port() const;
  std::string get_url() const;

 private:
  class Worker;
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace gpdial::server
