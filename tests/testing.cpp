#include "tests/testing.hpp"

#include <cstdlib>
#include <fstream>

#include "support/error.hpp"

namespace gpdial::testing {

namespace fs = std::filesystem;

fs::path source_path(std::string_view relative) { return fs::path(GPDIAL_SOURCE_DIR) / relative; }

fs::path get_shared_path(std::string_view relative) { return source_path("../shared") / relative; }

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = fs::temp_directory_path() / "gpdial-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail("cannot make a temporary directory");
  root_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

fs::path TemporaryDirectory::write(std::string_view name, std::string_view bytes) const {
  fs::path path = root_ / name;
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

}  // namespace gpdial::testing
