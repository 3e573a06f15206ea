// Validation of Beast's requests, and construction of its responses, per RFC 9110 and RFC 9112.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
// Asio needs <utility> first.
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "app/server/routes.hpp"

namespace gpdial::server {

namespace beast = boost::beast;
namespace http = beast::http;
using Request = http::request<http::string_body>;

// beast::string_view is std::string_view in some versions only.
inline std::string_view to_std_view(beast::string_view text) { return {text.data(), text.size()}; }
inline beast::string_view to_beast_view(std::string_view text) { return {text.data(), text.size()}; }

inline std::string_view view_buffer(const beast::flat_buffer& buffer) {
  return {static_cast<const char*>(buffer.data().data()), buffer.size()};
}

// A request after which the connection must close.
struct ProtocolError {
  int status;
  std::string message;
};

// Several lines of a list-valued field mean the same as one line with commas (RFC 9110, section 5.3). Beast reads only
// the first.
void combine_list_fields(Request& request);

std::optional<ProtocolError> check_fields(const Request& request, bool is_parsed_as_chunked);

RequestHead get_request_head(const Request& request);

void add_headers(const HttpResponse& response, http::response_header<>& header);

// Returns the status line, the headers and the body.
std::string serialise_response(const HttpResponse& response, unsigned version, bool keep_alive);

}  // namespace gpdial::server
