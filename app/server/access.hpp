// Access control by bearer token, origin and host name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpdial::server {

// Whether a name or a numeric address, without a port, can only mean this machine.
bool is_loopback(std::string_view host);

class Access {
 public:
  // An empty `token` disables authentication. Throws if it is not printable ASCII, or if an origin is malformed.
  Access(std::string token, const std::vector<std::string>& origins);

  bool has_token() const { return !token_.empty(); }

  // Each of these takes the values of request headers, which are empty if absent.

  // Prevents DNS rebinding: without a token, `host` must be loopback or the host of a listed origin.
  bool allows_host(std::string_view host) const;
  // True if `origin` is empty, matches `host`, or is listed.
  bool allows_origin(std::string_view origin, std::string_view host) const;
  // Browsers cannot set Authorization on a WebSocket, so the subprotocol `bearer.TOKEN` counts too.
  bool allows_bearer(std::string_view authorization, std::string_view subprotocols) const;

 private:
  bool matches_token(std::string_view candidate) const;

  std::string token_;
  std::vector<std::string> origins_;
};

// Splits a comma-separated header value. Empty items are skipped (RFC 9110, section 5.6.1).
std::vector<std::string> split_header_list(std::string_view list);

}  // namespace gpdial::server
