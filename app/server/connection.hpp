// One client connection. Each combination of operation, buffer type and completion token takes seconds to compile, so
// all I/O goes through `read_some` and `send` rather than Beast's composed operations.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>
// Asio needs <utility> first.
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>

#include "app/server/http.hpp"
#include "app/server/http_message.hpp"
#include "app/server/routes.hpp"
#include "app/server/websocket.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpdial::server {

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using Parser = http::request_parser<http::string_body>;

inline constexpr std::chrono::seconds grace_period{2};
inline constexpr std::size_t read_bytes = 4096;

// State shared by all connections.
struct ServerState {
  embed::Service& service;
  Access access;
  HttpOptions options;
  WarningHandler warn;
  std::atomic<int> connection_count = 0;
  std::atomic<int> rejection_count = 0;  // Connections over the limit that are receiving a 503 response.
};

// A socket error or a timeout throws, which ends the connection.
class Connection {
 public:
  using Registry = std::unordered_set<Connection*>;

  Connection(ServerState& server, Registry& registry, tcp::socket socket)
      : server_(server), registry_(registry), stream_(std::move(socket)) {
    registry_.insert(this);
  }
  ~Connection() { registry_.erase(this); }

  awaitable<void> serve() {
    stream_.socket().set_option(tcp::no_delay(true));
    for (bool keep_alive = true; keep_alive;) {
      Parser parser;
      HttpResponse response = co_await read_head(parser);
      if (response.next == HttpResponse::Next::websocket) co_return co_await serve_websocket(parser.get(), response);
      if (response.next != HttpResponse::Next::send) co_await read_and_handle_body(parser, response);

      const Request& request = parser.get();
      keep_alive = !stopping_ && !framing_lost_ && parser.is_done() && request.keep_alive();
      std::string bytes = serialise_response(response, request.version(), keep_alive);
      if (request.method() == http::verb::head) bytes.resize(bytes.size() - response.body.size());
      co_await send(std::move(bytes), get_timeout());
      keep_alive = keep_alive && !stopping_;
    }
    co_await close_gracefully();
  }

  awaitable<void> reject_overloaded() {
    HttpResponse response;
    response.headers.emplace_back("Retry-After", "1");
    response.set_error(503, "too many connections are open");
    co_await send(serialise_response(response, 11, false), grace_period);
    co_await close_gracefully();
  }

  // Closes the connection now if it is between requests, and otherwise after the current response.
  void stop() {
    stopping_ = true;
    if (idle_) stream_.close();
    if (websocket_) websocket_->stop();
  }

 private:
  std::chrono::seconds get_timeout() const { return std::chrono::seconds(server_.options.timeout_seconds); }

  // Reads into the free space of `buffer_`. The caller commits the bytes.
  awaitable<std::size_t> read_some(error_code& error) {
    const auto space = buffer_.prepare(std::min(read_bytes, buffer_.max_size() - buffer_.size()));
    return stream_.async_read_some(space, asio::redirect_error(use_awaitable, error));
  }

  awaitable<void> send(std::string bytes, std::chrono::seconds write_timeout) {
    stream_.expires_after(write_timeout);
    for (asio::const_buffer rest = asio::buffer(bytes); rest.size() > 0;)
      rest += co_await stream_.async_write_some(rest, use_awaitable);
  }

  // Sets an error response and closes the connection after it, because the end of the request is unknown.
  void reject(HttpResponse& response, int status, std::string_view cause) {
    framing_lost_ = true;
    response.set_error(status, cause);
  }

  void reject(HttpResponse& response, error_code error) {
    if (error != http::error::body_limit) return reject(response, 400, "this is not valid HTTP: " + error.message());
    reject(response, 413, fmt::format("the body is larger than the limit of {} bytes", server_.options.max_body_bytes));
  }

  // Discards empty lines before the request line (RFC 9112, section 2.2), and returns whether the buffer then holds
  // the empty line that ends a head. One with a bare LF counts, so that the parser rejects it without a timeout.
  bool has_complete_head() {
    while (view_buffer(buffer_).starts_with("\r\n")) buffer_.consume(2);
    const std::string_view head = view_buffer(buffer_).substr(0, max_header_bytes);
    return head.contains("\n\r\n") || head.contains("\n\n");
  }

  // Returns false if the request line's major version is not 1. A minor version above 1, which Beast rejects, is
  // rewritten to 1 (RFC 9110, section 2.5).
  bool normalise_version() {
    const std::string_view line = view_buffer(buffer_).substr(0, view_buffer(buffer_).find('\r'));
    const std::string_view version = line.substr(line.rfind(' ') + 1);
    if (version.size() != 8 || !version.starts_with("HTTP/") || !is_digit(version[5]) || !is_digit(version[7]))
      return true;
    if (version[7] > '1') static_cast<char*>(buffer_.data().data())[line.size() - 1] = '1';
    return version[5] == '1';
  }

  // Buffers the whole head before parsing: Beast's header limit misses a head that arrives a line at a time.
  awaitable<HttpResponse> read_head(Parser& parser) {
    stream_.expires_after(get_timeout());
    HttpResponse response;
    error_code error;
    while (!has_complete_head()) {
      if (buffer_.size() >= max_header_bytes) {
        const bool has_request_line = view_buffer(buffer_).substr(0, max_header_bytes).contains('\n');
        reject(response, has_request_line ? 431 : 414,
               fmt::format("the request line and headers are larger than the limit of {} bytes", max_header_bytes));
        co_return response;
      }
      idle_ = buffer_.size() == 0;
      buffer_.commit(co_await read_some(error));
      if (error) throw boost::system::system_error(error);
      idle_ = false;
    }
    if (!normalise_version()) {
      reject(response, 505, "the supported versions are HTTP/1.0 and HTTP/1.1");
      co_return response;
    }
    parser.header_limit(max_header_bytes);
    parser.body_limit(server_.options.max_body_bytes);
    buffer_.consume(parser.put(buffer_.data(), error));
    Request& request = parser.get();
    combine_list_fields(request);
    // A browser script can read a 413 response only if it has the route's CORS headers.
    if (!error || error == http::error::body_limit)
      response = route_request(server_.access, get_request_head(request), server_.options.check_log);
    if (error == http::error::need_more) {
      reject(response, 400, "the request line and headers must end in CRLF");
    } else if (error) {
      reject(response, error);
    } else if (const std::optional<ProtocolError> invalid = check_fields(request, parser.chunked())) {
      reject(response, invalid->status, invalid->message);
    }
    co_return response;
  }

  awaitable<void> read_and_handle_body(Parser& parser, HttpResponse& response) {
    const std::vector<std::string> expectations = split_header_list(to_std_view(parser.get()[http::field::expect]));
    if (!expectations.empty() && parser.get().version() > 10) {
      const auto is_continue = [](const std::string& item) { return beast::iequals(item, "100-continue"); };
      if (!std::ranges::all_of(expectations, is_continue))
        co_return reject(response, 417, "Expect must be 100-continue");
      co_await send("HTTP/1.1 100 Continue\r\n\r\n", get_timeout());
    }
    parser.eager(true);
    stream_.expires_after(get_timeout());
    error_code error;
    while (!error && !parser.is_done()) {
      if (buffer_.size() > 0) {
        buffer_.consume(parser.put(buffer_.data(), error));
        if (error != http::error::need_more) continue;
      }
      if (buffer_.size() == buffer_.max_size()) {
        error = http::error::buffer_overflow;
      } else {
        buffer_.commit(co_await read_some(error));
        if (error == asio::error::eof) parser.put_eof(error);
      }
    }
    if (error) {
      reject(response, error);
    } else {
      handle_message(response, parser.get().body());
    }
    // Yields, so that under load the pending turns run back to back with a warm cache, and a client with several
    // pending responses is woken once.
    co_await asio::post(stream_.get_executor(), use_awaitable);
  }

  void handle_message(HttpResponse& response, std::string_view message) {
    try {
      handle_body(response, server_.service, message);
    } catch (const std::exception& error) {
      server_.warn(fmt::format("a turn failed: {}", error.what()));
      response.set_error(500, "the server failed; its standard error has the cause");
    }
  }

  awaitable<void> serve_websocket(const Request& request, const HttpResponse& handshake) {
    websocket_.emplace(stream_.release_socket(), get_timeout(), server_.options.max_body_bytes);
    if (stopping_) websocket_->stop();
    return websocket_->serve(request, handshake, [this](std::string_view message) {
      HttpResponse response;
      handle_message(response, message);
      return std::move(response.body);
    });
  }

  // Drains the input: closing with unread bytes resets the connection, and the client could lose the response.
  awaitable<void> close_gracefully() {
    stream_.socket().shutdown(tcp::socket::shutdown_send);
    stream_.expires_after(grace_period);
    buffer_.clear();
    for (error_code error; !error;) co_await read_some(error);
  }

  ServerState& server_;
  Registry& registry_;
  beast::tcp_stream stream_;
  std::optional<WebSocketSession> websocket_;
  beast::flat_buffer buffer_{max_header_bytes + read_bytes};
  bool idle_ = false;
  bool framing_lost_ = false;
  bool stopping_ = false;
};

}  // namespace gpdial::server
