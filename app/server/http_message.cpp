#include "app/server/http_message.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <boost/beast/websocket/rfc6455.hpp>
#include <ctime>
#include <vector>

namespace gpdial::server {
namespace {

// RFC 9112, sections 6.1 and 6.3.
std::optional<ProtocolError> check_transfer_encoding(const Request& request, bool is_parsed_as_chunked) {
  if (request.count(http::field::transfer_encoding) == 0) return std::nullopt;
  if (request.version() < 11) return ProtocolError{400, "an HTTP/1.0 request cannot have Transfer-Encoding"};
  const std::vector<std::string> codings = split_header_list(to_std_view(request[http::field::transfer_encoding]));
  const auto is_chunked = [](const std::string& coding) { return beast::iequals(coding, "chunked"); };
  if (!is_parsed_as_chunked || std::ranges::count_if(codings, is_chunked) != 1 || !is_chunked(codings.back()))
    return ProtocolError{400, "Transfer-Encoding must list chunked once, as the final coding"};
  if (codings.size() > 1) return ProtocolError{501, "the only supported Transfer-Encoding is chunked"};
  return std::nullopt;
}

// The current time as an IMF-fixdate (RFC 9110, section 5.6.7). Each thread formats it once a second.
const std::string& get_http_date() {
  thread_local std::time_t formatted_time;
  thread_local std::string date;
  const std::time_t now = std::time(nullptr);
  if (std::exchange(formatted_time, now) != now) date = fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(now));
  return date;
}

}  // namespace

void combine_list_fields(Request& request) {
  using enum http::field;
  for (const http::field name : {connection, upgrade, expect, transfer_encoding, content_encoding,
                                 sec_websocket_protocol, access_control_request_headers}) {
    if (request.count(name) < 2) continue;
    std::string combined;
    for (auto [line, end] = request.equal_range(name); line != end; ++line)
      combined.append(combined.empty() ? "" : ", ").append(to_std_view(line->value()));
    request.set(name, combined);
  }
}

std::optional<ProtocolError> check_fields(const Request& request, bool is_parsed_as_chunked) {
  using enum http::field;
  for (const http::field name : {host, origin, authorization, sec_websocket_key, sec_websocket_version}) {
    if (request.count(name) > 1)
      return ProtocolError{400,
                           fmt::format("a request can have only one {} header", to_std_view(http::to_string(name)))};
  }
  if (request.version() > 10 && request.count(host) == 0)
    return ProtocolError{400, "an HTTP/1.1 request needs a Host header"};
  if (!request[host].empty() && !is_valid_authority(to_std_view(request[host])))
    return ProtocolError{400, "the Host header must be a host with an optional port"};
  return check_transfer_encoding(request, is_parsed_as_chunked);
}

RequestHead get_request_head(const Request& request) {
  return {.method = to_std_view(request.method_string()),
          .target = to_std_view(request.target()),
          .host = to_std_view(request[http::field::host]),
          .origin = to_std_view(request[http::field::origin]),
          .authorization = to_std_view(request[http::field::authorization]),
          .content_encoding = to_std_view(request[http::field::content_encoding]),
          .subprotocols = to_std_view(request[http::field::sec_websocket_protocol]),
          .websocket_key = to_std_view(request[http::field::sec_websocket_key]),
          .requested_headers = to_std_view(request[http::field::access_control_request_headers]),
          .is_known_method = request.method() != http::verb::unknown,
          .upgrade = beast::websocket::is_upgrade(request)};
}

void add_headers(const HttpResponse& response, http::response_header<>& header) {
  header.set(http::field::date, get_http_date());
  for (const auto& [name, value] : response.headers) header.set(to_beast_view(name), value);
}

std::string serialise_response(const HttpResponse& response, unsigned version, bool keep_alive) {
  http::response<http::string_body> message(static_cast<http::status>(response.status), version);
  add_headers(response, message);
  message.keep_alive(keep_alive);
  if (message.result() != http::status::no_content) {
    message.set(http::field::content_type, to_beast_view(response.type));
    message.content_length(response.body.size());
  }
  constexpr std::size_t typical_head_bytes = 256;
  std::string bytes;
  bytes.reserve(typical_head_bytes + response.body.size());
  bytes.append(version < 11 ? "HTTP/1.0 " : "HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  bytes.append(to_std_view(message.reason())).append("\r\n");
  for (const auto& field : message)
    bytes.append(to_std_view(field.name_string())).append(": ").append(to_std_view(field.value())).append("\r\n");
  bytes.append("\r\n").append(response.body);
  return bytes;
}

}  // namespace gpdial::server
