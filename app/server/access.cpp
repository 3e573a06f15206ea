#include "app/server/access.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <ranges>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpdial::server {
namespace {

bool is_visible_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char character) { return character > ' ' && character <= '~'; });
}

// Returns the text after "scheme://", or an empty string.
std::string_view get_authority(std::string_view origin) {
  const std::size_t offset = origin.find("://");
  return offset == 0 || offset == std::string_view::npos ? "" : origin.substr(offset + 3);
}

// Without the port, and without the brackets of an IPv6 address.
std::string_view get_host(std::string_view authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

// Returns `given` in the form of a browser's Origin header.
std::string normalise_origin(const std::string& given) {
  std::string origin = boost::to_lower_copy(given);
  if (origin.ends_with('/')) origin.pop_back();
  if ((origin.starts_with("http:") && origin.ends_with(":80")) ||
      (origin.starts_with("https:") && origin.ends_with(":443")))
    origin.erase(origin.rfind(':'));
  const std::string_view authority = get_authority(origin);
  if (get_host(authority).empty() || authority.find_first_of("/?#@*,") != std::string_view::npos ||
      !is_visible_ascii(origin))
    fail("\"{}\" is not an origin: give a scheme, a host and perhaps a port, such as https://example.org", given);
  return origin;
}

}  // namespace

bool is_loopback(std::string_view host) {
  const std::string text(host);
  in_addr ipv4{};
  in6_addr ipv6{};
  if (inet_pton(AF_INET, text.c_str(), &ipv4) == 1) return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, text.c_str(), &ipv6) == 1) return IN6_IS_ADDR_LOOPBACK(&ipv6);
  return boost::iequals(host, "localhost");
}

std::vector<std::string> split_header_list(std::string_view list) {
  std::vector<std::string> items;
  for (const auto item : std::views::split(list, ',')) items.emplace_back(trim({item.begin(), item.end()}));
  std::erase(items, "");
  return items;
}

Access::Access(std::string token, const std::vector<std::string>& origins) : token_(std::move(token)) {
  if (!is_visible_ascii(token_)) fail("the token must be one word of printable ASCII");
  std::ranges::transform(origins, std::back_inserter(origins_), normalise_origin);
}

bool Access::allows_host(std::string_view host) const {
  if (has_token() || host.empty() || is_loopback(get_host(host))) return true;
  return std::ranges::any_of(origins_, [&](const std::string& origin) {
    return boost::iequals(get_host(get_authority(origin)), get_host(host));
  });
}

bool Access::allows_origin(std::string_view origin, std::string_view host) const {
  // The scheme is ignored, because it differs behind a TLS-terminating proxy.
  return origin.empty() || (!host.empty() && boost::iequals(get_authority(origin), host)) ||
         std::ranges::contains(origins_, origin);
}

bool Access::allows_bearer(std::string_view authorization, std::string_view subprotocols) const {
  constexpr std::string_view scheme = "bearer ";
  constexpr std::string_view prefix = "bearer.";
  if (!has_token()) return true;
  if (boost::istarts_with(authorization, scheme)) return matches_token(trim(authorization.substr(scheme.size())));
  for (const std::string_view item : split_header_list(subprotocols)) {
    if (item.starts_with(prefix)) return matches_token(item.substr(prefix.size()));
  }
  return false;
}

// Constant-time comparison: the duration depends only on the length of `candidate`.
bool Access::matches_token(std::string_view candidate) const {
  volatile std::size_t difference = candidate.size() ^ token_.size();
  for (std::size_t i = 0; i < candidate.size(); ++i)
    difference = difference | static_cast<unsigned char>(candidate[i] ^ token_[i % token_.size()]);
  return difference == 0;
}

}  // namespace gpdial::server
