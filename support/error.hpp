#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>

namespace gpdial {

// The only exception type for invalid input. Its message names the location, the cause and the fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws `prefix` plus the formatted message. Not inline, which keeps every call site small.
[[noreturn]] void throw_error(std::string_view prefix, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw_error({}, format, fmt::make_format_args(args...));
}

}  // namespace gpdial
