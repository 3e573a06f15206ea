#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <optional>

#include "support/error.hpp"
#include "support/output_guard.hpp"

namespace gpdial {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(std::string_view verb, const fs::path& path, int code = errno) {
  fail("cannot {} {}: {}", verb, path.string(), std::generic_category().message(code));
}

// The descriptor that `path` names, if it is standard output or standard error, such as 1 for /dev/stdout.
std::optional<int> find_standard_descriptor(const fs::path& path) {
  if (path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1") return STDOUT_FILENO;
  if (path == "/dev/stderr" || path == "/dev/fd/2" || path == "/proc/self/fd/2") return STDERR_FILENO;
  return std::nullopt;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  operator int() const { return number_; }

 private:
  int number_;
};

void write_all(int descriptor, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_to("write", path);
    if (count > 0) bytes.remove_prefix(count);
  }
}

// A temporary file in the directory of `path`, with links resolved. `commit` renames it; otherwise it is removed.
class Replacement {
 public:
  explicit Replacement(const fs::path& path)
      : path_(path), target_(resolve(path)), temporary_(make_temporary_path(target_)), file_(create(temporary_)) {
    if (file_ < 0) fail_to("write", path_);
  }
  ~Replacement() { unlink(temporary_.c_str()); }

  void commit(std::string_view bytes) {
    struct stat old{};
    if (stat(target_.c_str(), &old) == 0) fchmod(file_, old.st_mode & 0777);
    write_all(file_, bytes, path_);
    if (fsync(file_) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("write", path_);
    fsync(Descriptor(open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC)));
  }

 private:
  static fs::path resolve(const fs::path& path) {
    if (path.empty()) fail("the path to write to is empty");
    std::error_code code;
    fs::path target = resolve_links(path, code);
    if (code) fail_to("write", path, code.value());
    if (!target.has_filename() || fs::is_directory(target, code)) fail_to("write", path, EISDIR);
    if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) fail_to("write", path);
    return target;
  }
  static fs::path make_temporary_path(const fs::path& target) {
    static std::atomic<int> count;
    return target.parent_path() / fmt::format(".gpdial-{}-{}.tmp", getpid(), count++);
  }
  static int create(const fs::path& path) {
    unlink(path.c_str());  // Left by a killed process that had the same id.
    return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }

  fs::path path_;
  fs::path target_;
  fs::path temporary_;
  Descriptor file_;
};

}  // namespace

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return find_standard_descriptor(path) || fs::is_other(fs::status(path, ignored));
}

fs::path resolve_links(const fs::path& path, std::error_code& code) {
  constexpr int max_links = 40;
  fs::path target = fs::absolute(path, code);
  for (int link_count = 0; !code && link_count <= max_links; ++link_count) {
    target = fs::weakly_canonical(target, code);
    // Only a link whose target does not exist yet is still a link here.
    if (std::error_code ignored; code || !fs::is_symlink(target, ignored)) return target;
    target = target.parent_path() / fs::read_symlink(target, code);
  }
  if (!code) code = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return {};
}

std::string read_file(const fs::path& path, std::size_t limit) {
  for (const BundledFile& file : bundled_files()) {
    if (file.path == path.native()) return std::string(file.bytes);
  }
  OutputGuard::check_input(path);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) fail_to("read", path);
  std::string bytes;
  std::size_t size = 0;
  // One byte more than the stated size shows the end of a plain file without growing the buffer.
  for (std::size_t capacity = status.st_size + 1; size <= limit && capacity <= limit + 1;) {
    bytes.resize(capacity);
    const ssize_t count = read(file, bytes.data() + size, capacity - size);
    if (count < 0 && errno != EINTR) fail_to("read", path);
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count > 0) size += count;
    if (size == capacity) capacity = std::min(limit + 1, 2 * capacity + 65536);
  }
  fail("{} is larger than the limit of {} MB for this kind of file", path.string(), limit >> 20);
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (!is_stream(path)) return Replacement(path).commit(bytes);
  // Reopening a redirected standard stream would write from the start of its file.
  if (const std::optional<int> descriptor = find_standard_descriptor(path)) {
    std::fflush(stdout);
    return write_all(*descriptor, bytes, path);
  }
  const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (stream < 0) fail_to("write", path);
  write_all(stream, bytes, path);
}

void make_directories(const fs::path& path) {
  std::error_code code;
  fs::create_directories(path, code);
  if (code) fail_to("create the directory", path, code.value());
}

void check_writable(const fs::path& path) {
  if (!is_stream(path)) {
    const Replacement probe(path);
  } else if (!find_standard_descriptor(path) && access(path.c_str(), W_OK) != 0) {
    fail_to("write", path);
  }
}

}  // namespace gpdial
