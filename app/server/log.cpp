#include "app/server/log.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace gpdial::server {
namespace {

constexpr std::size_t max_queued_bytes = 16 << 20;

std::FILE* open_to_append(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "a");
  if (file == nullptr) fail("cannot open the log {}: {}", path.string(), std::generic_category().message(errno));
  std::setvbuf(file, nullptr, _IONBF, 0);
  return file;
}

bool is_empty_regular_file(std::FILE* file) {
  struct stat status{};
  return fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

}  // namespace

Log::Log(std::filesystem::path path, WarningHandler warn) : path_(std::move(path)), warn_(std::move(warn)) { reopen(); }

void Log::reopen() {
  File file(open_to_append(path_), std::fclose);
  const std::lock_guard lock(mutex_);
  file_ = std::move(file);
  struct stat status{};
  const bool is_regular = fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode);
  if (is_regular && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0 &&
      fchmod(fileno(file_.get()), status.st_mode & S_IRWXU) != 0)
    warn_(fmt::format("the log {} is open to other users, and cannot be made private", path_.string()));
  ends_mid_line_ = is_regular && status.st_size > 0 && std::ifstream(path_).seekg(-1, std::ios::end).get() != '\n';
  write_queued_lines();
}

void Log::append(std::string_view line) {
  const std::lock_guard lock(mutex_);
  if (queued_bytes_ >= max_queued_bytes && !write_queued_lines()) {
    ++dropped_line_count_;
    return;
  }
  queued_bytes_ += queue_.emplace_back(fmt::format("{}\n", line)).size();
  write_queued_lines();
}

bool Log::flush_queue() {
  const std::lock_guard lock(mutex_);
  return write_queued_lines();
}

bool Log::write_queued_lines() {
  const auto write_bytes = [&](std::string_view bytes) {
    const std::size_t written = std::fwrite(bytes.data(), 1, bytes.size(), file_.get());
    if (written > 0) ends_mid_line_ = bytes[written - 1] != '\n';
    return written == bytes.size();
  };
  while (!queue_.empty()) {
    // Truncating the file to free space also removes its partial last line.
    if (ends_mid_line_ && is_empty_regular_file(file_.get())) ends_mid_line_ = false;
    if ((ends_mid_line_ && !write_bytes("\n")) || !write_bytes(queue_.front())) {
      const std::error_code error(errno, std::generic_category());
      if (!std::exchange(failing_, true))
        warn_(fmt::format("cannot write the log {}: {}", path_.string(), error.message()));
      return false;
    }
    queued_bytes_ -= queue_.front().size();
    queue_.pop_front();
  }
  if (std::exchange(failing_, false)) warn_(fmt::format("the log {} is writable again", path_.string()));
  return true;
}

void Log::check() {
  const std::lock_guard lock(mutex_);
  write_queued_lines();
  if (const std::size_t lost_count = dropped_line_count_ + queue_.size(); lost_count > 0) {
    fail("the log {} lacks {} of the conversations and labels, which could not be written", path_.string(), lost_count);
  }
}

}  // namespace gpdial::server
