// What the fuzz targets share.
#pragma once

#include <cstdlib>

#include "catalogue/loading/domain_file.hpp"
#include "support/error.hpp"

namespace gpdial::fuzz {

// Each target defines this. An exception that escapes it is a finding.
void run(std::string_view input);

inline const std::shared_ptr<const catalogue::Domain>& get_shop() {
  static const auto domain = catalogue::read_domain(*read_yaml(GPDIAL_FUZZ_DIR "/shop.yaml").find("domain"));
  return domain;
}

// Returns false if `work` throws Error, which is the expected result for invalid input.
bool succeeds(const auto& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

inline void require(bool condition, std::string_view context) {
  if (condition) return;
  fmt::print(stderr, "Invariant violated by: {}\n", context);
  std::abort();
}

}  // namespace gpdial::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry, once in each program.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  gpdial::fuzz::run({data, size});
  return 0;
}
