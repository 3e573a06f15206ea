#include "support/error.hpp"

void gpdial::throw_error(std::string_view prefix, fmt::string_view format, fmt::format_args args) {
  throw Error(fmt::vformat(format, args).insert(0, prefix));
}
