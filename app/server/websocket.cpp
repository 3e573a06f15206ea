#include "app/server/websocket.hpp"

#include <boost/asio/detached.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace gpdial::server {

namespace asio = boost::asio;
namespace websocket = beast::websocket;
using asio::use_awaitable;

struct WebSocketSession::Stream : websocket::stream<asio::ip::tcp::socket, /*deflateSupported=*/false> {
  using stream::stream;
};

WebSocketSession::WebSocketSession(asio::ip::tcp::socket socket, std::chrono::seconds timeout, int max_message_bytes)
    : stream_(std::make_unique<Stream>(std::move(socket))), timeout_(timeout) {
  stream_->set_option(websocket::stream_base::timeout{timeout, timeout, /*keep_alive_pings=*/true});
  stream_->read_message_max(max_message_bytes);
  stream_->auto_fragment(false);
}

WebSocketSession::~WebSocketSession() = default;

asio::awaitable<void> WebSocketSession::serve(const Request& request, const HttpResponse& handshake,
                                              MessageHandler handle_message) {
  stream_->set_option(websocket::stream_base::decorator([handshake](websocket::response_type& header) {
    header.set(http::field::server, "gpdial");
    add_headers(handshake, header);
  }));
  co_await stream_->async_accept(request, use_awaitable);
  if (stopping_) stop();
  for (beast::flat_buffer message;; message.clear()) {
    // Beast has only an idle timeout, which a client could reset with an occasional byte.
    co_await stream_->async_read_some(message, 0, use_awaitable);
    for (const auto deadline = std::chrono::steady_clock::now() + timeout_; !stream_->is_message_done();) {
      if (std::chrono::steady_clock::now() > deadline) co_return;
      co_await stream_->async_read_some(message, 0, use_awaitable);
    }
    if (stopping_) continue;
    const std::string reply = handle_message(view_buffer(message));
    co_await stream_->async_write(asio::buffer(reply), use_awaitable);
  }
}

void WebSocketSession::stop() {
  stopping_ = true;
  if (stream_->is_open()) stream_->async_close(websocket::close_code::going_away, asio::detached);
}

}  // namespace gpdial::server
