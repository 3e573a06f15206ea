// Beast's WebSocket stream is slow to compile, so only websocket.cpp instantiates it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
// Asio needs <utility> first.
#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "app/server/http_message.hpp"

namespace gpdial::server {

// A connection after its upgrade request. A socket error or a timeout throws from `serve`.
class WebSocketSession {
 public:
  // Returns the reply to one message.
  using MessageHandler = std::function<std::string(std::string_view)>;

  WebSocketSession(boost::asio::ip::tcp::socket socket, std::chrono::seconds timeout, int max_message_bytes);
  ~WebSocketSession();

  // Accepts `request` with the headers of `handshake`, then replies to each message.
  boost::asio::awaitable<void> serve(const Request& request, const HttpResponse& handshake,
                                     MessageHandler handle_message);

  // Sends a close frame once the handshake is complete, and discards later messages.
  void stop();

 private:
  struct Stream;
  std::unique_ptr<Stream> stream_;
  std::chrono::seconds timeout_;
  bool stopping_ = false;
};

}  // namespace gpdial::server
