#include "app/server/routes.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

#include <optional>

#include "app/server/page.hpp"
#include "support/text.hpp"

namespace gpdial::server {
namespace {

// RFC 3986, section 2.3.
bool is_unreserved(char character) {
  return is_digit(character) || (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         std::string_view("-._~").contains(character);
}

// An unreserved character is equivalent to its percent-encoding (RFC 9110, section 4.2.3).
std::string decode_unreserved(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char code = 0;
    const bool is_encoded = text.front() == '%' && text.size() >= 3 &&
                            std::from_chars(&text[1], &text[1] + 2, code, 16).ptr == &text[1] + 2 &&
                            is_unreserved(static_cast<char>(code));
    decoded += is_encoded ? static_cast<char>(code) : text.front();
    text.remove_prefix(is_encoded ? 3 : 1);
  }
  return decoded;
}

// RFC 9112, section 3.2. The views point into the parsed text.
struct RequestTarget {
  std::string_view authority;  // Set only in absolute form, where it overrides the Host field.
  std::string path;            // "*" in asterisk form. Percent-encoded unreserved characters are decoded.
  std::string_view query;      // Without the "?".
};

// Returns nothing unless `text` is in origin form, asterisk form, or absolute form with the scheme http or https.
std::optional<RequestTarget> parse_request_target(std::string_view text) {
  RequestTarget target;
  if (boost::istarts_with(text, "http://") || boost::istarts_with(text, "https://")) {
    text.remove_prefix(text.find("//") + 2);
    target.authority = text.substr(0, text.find_first_of("/?"));
    if (!is_valid_authority(target.authority)) return std::nullopt;
    text.remove_prefix(target.authority.size());
  } else if (!text.starts_with('/') && text != "*") {
    return std::nullopt;
  }
  const std::string_view path = text.substr(0, text.find('?'));
  target.path = path.empty() ? "/" : decode_unreserved(path);
  if (path.size() < text.size()) target.query = text.substr(path.size() + 1);
  return target;
}

// The value of the first query parameter called `name`, or an empty string.
std::string get_query_parameter(std::string_view query, std::string_view name) {
  for (const std::string_view parameter : split(query, "&")) {
    const std::size_t separator = parameter.find('=');
    if (separator != std::string_view::npos && decode_unreserved(parameter.substr(0, separator)) == name)
      return decode_unreserved(parameter.substr(separator + 1));
  }
  return "";
}

using Next = HttpResponse::Next;

constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

bool is_health_path(std::string_view path) {
  return path == "/health" || path == "/webhooks/rest/" || path == "/webhooks/rest";
}

// The base64 encoding of 16 bytes (RFC 6455, section 4.2.1).
bool is_valid_websocket_key(std::string_view key) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  return key.size() == 24 && key.find_first_not_of(alphabet) == 22 && key.ends_with("==");
}

Next get_next_step(const RequestTarget& target) {
  const std::string_view path = target.path;
  if (path == "/v1/turn") return Next::turn;
  if (path == "/webhooks/rest/webhook")
    return boost::iequals(get_query_parameter(target.query, "stream"), "true") ? Next::streamed_webhook : Next::webhook;
  return path == "/v1/ws" ? Next::websocket : Next::send;
}

const BundledFile* find_page_file(std::string_view path) {
  const std::span<const BundledFile> files = page_files();
  const auto found = std::ranges::find(files, path == "/" ? "/index.html" : path, &BundledFile::path);
  return found == files.end() ? nullptr : &*found;
}

std::string_view get_media_type(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  return path.ends_with(".js") ? "text/javascript; charset=utf-8" : "image/svg+xml";
}

void serve_file(HttpResponse& response, const BundledFile& file) {
  response.type = get_media_type(file.path);
  response.body = file.bytes;
  response.headers.emplace_back("Content-Security-Policy", content_security_policy);
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  response.headers.emplace_back("Cache-Control", "no-cache");
}

void set_options_response(HttpResponse& response, const RequestHead& head, std::string_view methods) {
  response.status = 204;
  response.headers.emplace_back("Allow", methods);
  if (head.origin.empty()) return;
  response.headers.emplace_back("Access-Control-Allow-Methods", methods);
  response.headers.emplace_back("Access-Control-Max-Age", "600");
  if (!head.requested_headers.empty())
    response.headers.emplace_back("Access-Control-Allow-Headers", head.requested_headers);
}

void validate_message_request(HttpResponse& response, const Access& access, const RequestHead& head, Next next) {
  if (!access.allows_bearer(head.authorization, head.subprotocols)) {
    response.headers.emplace_back("WWW-Authenticate", "Bearer");
    return response.set_error(401, "the token is missing or wrong: send the header Authorization: Bearer TOKEN");
  }
  if (next == Next::websocket) {
    if (!head.upgrade) {
      response.headers.emplace_back("Upgrade", "websocket");
      response.headers.emplace_back("Connection", "Upgrade");
      return response.set_error(426, "this path takes a WebSocket; plain requests go to POST /v1/turn");
    }
    if (!is_valid_websocket_key(head.websocket_key))
      return response.set_error(400, "Sec-WebSocket-Key must be 16 bytes in base64");
    if (std::ranges::contains(split_header_list(head.subprotocols), "gpdial"))
      response.headers.emplace_back("Sec-WebSocket-Protocol", "gpdial");
  } else if (!head.content_encoding.empty() && !boost::iequals(head.content_encoding, "identity")) {
    response.headers.emplace_back("Accept-Encoding", "identity");
    return response.set_error(415, "Content-Encoding is not supported: send the body uncompressed");
  }
  response.next = next;
}

void dispatch_request(HttpResponse& response, const Access& access, const RequestHead& head,
                      const std::function<bool()>& check_log) {
  if (!head.is_known_method || head.method == "CONNECT")
    return response.set_error(501, "the supported methods are GET, HEAD, POST and OPTIONS");
  const std::optional<RequestTarget> target = parse_request_target(head.target);
  if (!target || (target->path == "*" && head.method != "OPTIONS"))
    return response.set_error(400, "the request target must be a path, or an http or https URL without userinfo");
  const std::string_view host = target->authority.empty() ? head.host : target->authority;
  if (!access.allows_host(host))
    return response.set_error(403,
                              "without a token, Host must be localhost, loopback or the host of an --allow-origin");
  if (!access.allows_origin(head.origin, host))
    return response.set_error(403, "pages of this origin are refused: list it with --allow-origin");
  if (!head.origin.empty()) {
    response.headers.emplace_back("Access-Control-Allow-Origin", head.origin);
    response.headers.emplace_back("Vary", "Origin");
  }

  const std::string_view path = target->path;
  if (path == "*") return set_options_response(response, head, "GET, HEAD, POST, OPTIONS");
  const Next next = get_next_step(*target);
  const BundledFile* file = find_page_file(path);
  if (next == Next::send && file == nullptr && !is_health_path(path))
    return response.set_error(404, "no such path: messages go to POST /v1/turn");

  const bool requires_post = next != Next::send && next != Next::websocket;
  const std::string_view methods = requires_post ? "POST, OPTIONS" : "GET, HEAD, OPTIONS";
  if (head.method == "OPTIONS") return set_options_response(response, head, methods);
  if (requires_post ? head.method != "POST" : head.method != "GET" && head.method != "HEAD") {
    response.headers.emplace_back("Allow", methods);
    return response.set_error(405, fmt::format("this path takes only {}", methods));
  }

  if (next != Next::send) return validate_message_request(response, access, head, next);
  if (file != nullptr) return serve_file(response, *file);
  response.headers.emplace_back("Cache-Control", "no-store");
  if (!check_log())
    return response.set_error(503, "the log cannot be written; the server's standard error has the cause");
  response.body = R"({"status":"ok"})";
}

int to_http_status(embed::Response::Status status) {
  using enum embed::Response::Status;
  switch (status) {
    case ok: return 200;
    case bad_request: return 400;
    case too_large: return 413;
    case full: return 503;
  }
  return 500;
}

}  // namespace

bool is_valid_authority(std::string_view text) {
  const bool is_ip_literal = text.starts_with('[');
  const std::size_t host_end = text.find(is_ip_literal ? ']' : ':');
  if (is_ip_literal && host_end == std::string_view::npos) return false;
  const std::string_view host = is_ip_literal ? text.substr(1, host_end - 1) : text.substr(0, host_end);
  const std::string_view port = text.substr(host.size() + (is_ip_literal ? 2 : 0));
  const auto is_host_character = [](char character) {
    return is_unreserved(character) || std::string_view("!$&'()*+,;=%:").contains(character);
  };
  return !host.empty() && std::ranges::all_of(host, is_host_character) &&
         (port.empty() || (port.front() == ':' && std::ranges::all_of(port.substr(1), is_digit)));
}

void HttpResponse::set_error(int error_status, std::string_view cause) {
  next = Next::send;
  status = error_status;
  type = HttpResponse().type;
  body = fmt::format(R"({{"error":"{}"}})", cause);
}

HttpResponse route_request(const Access& access, const RequestHead& head, const std::function<bool()>& check_log) {
  HttpResponse response;
  dispatch_request(response, access, head, check_log);
  return response;
}

void handle_body(HttpResponse& response, embed::Service& service, std::string_view body) {
  const bool stream = response.next == Next::streamed_webhook;
  embed::Response result =
      stream || response.next == Next::webhook ? service.handle_webhook(body, stream) : service.handle(body);
  if (stream && result.status == embed::Response::Status::ok) response.type = "text/event-stream";
  response.next = Next::send;
  response.status = to_http_status(result.status);
  response.body = std::move(result.body);
}

}  // namespace gpdial::server
