// Files for tests: the checkout, the optional real data beside it, and temporary directories.
#pragma once

#include <filesystem>
#include <string_view>

namespace gpdial::testing {

std::filesystem::path source_path(std::string_view relative);

// A path under ../shared. Tag its test [.shared-data], so that CTest skips it if that directory is absent.
std::filesystem::path get_shared_path(std::string_view relative);

// A new empty directory that is removed with this object.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  std::filesystem::path operator/(std::string_view name) const { return root_ / name; }
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path root_;
};

}  // namespace gpdial::testing
