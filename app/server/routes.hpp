// HTTP routing, independent of the transport.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "app/server/access.hpp"
#include "embed/service.hpp"

namespace gpdial::server {

// A header that is absent is empty.
struct RequestHead {
  std::string_view method;
  std::string_view target;
  std::string_view host;
  std::string_view origin;
  std::string_view authorization;
  std::string_view content_encoding;
  std::string_view subprotocols;
  std::string_view websocket_key;
  std::string_view requested_headers;  // Of a CORS preflight.
  bool is_known_method = true;
  bool upgrade = false;  // The request is a WebSocket handshake.
};

struct HttpResponse {
  // The remaining step: send as is, process the request body as a message, or accept a WebSocket.
  enum class Next { send, turn, webhook, streamed_webhook, websocket };

  Next next = Next::send;
  int status = 200;
  std::string_view type = "application/json";
  std::string body;
  std::vector<std::pair<std::string_view, std::string>> headers;

  // Makes this an error, and keeps its headers. `cause` must need no escaping in JSON.
  void set_error(int error_status, std::string_view cause);
};

// Whether `text` is a non-empty host with an optional port, and no userinfo.
bool is_valid_authority(std::string_view text);

// Decides from the head alone, so that the body of a refused request is never held. A health check calls
// `check_log`, and gets 503 if that returns false.
HttpResponse route_request(const Access& access, const RequestHead& head, const std::function<bool()>& check_log);

// Passes `body` to `service` and fills in `response`. Its next step must be a turn or a webhook.
void handle_body(HttpResponse& response, embed::Service& service, std::string_view body);

}  // namespace gpdial::server
