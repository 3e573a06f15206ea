#pragma once

#include <cstddef>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace gpdial::server {

// Reports a non-fatal problem to the operator. It may be called from any thread.
using WarningHandler = std::function<void(std::string_view)>;

// A file of lines that only its owner may read, appended to from any thread. Lines that cannot be written are queued
// in memory, up to 16 MiB, and retried in order.
class Log {
 public:
  // Throws if the file cannot be opened.
  Log(std::filesystem::path path, WarningHandler warn);

  // Opens the path again, for log rotation. If that throws, the current file stays open.
  void reopen();
  // Adds the line and a newline in one write. Warns only at the first of consecutive failures.
  void append(std::string_view line);
  // Retries the queued lines. Returns true if none is left.
  bool flush_queue();
  // Throws if any line was dropped, or still cannot be written.
  void check();

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  // The caller holds `mutex_`.
  bool write_queued_lines();

  std::filesystem::path path_;
  WarningHandler warn_;
  std::mutex mutex_;
  File file_{nullptr, std::fclose};
  std::deque<std::string> queue_;  // Each line with its newline.
  std::size_t queued_bytes_ = 0;
  std::size_t dropped_line_count_ = 0;
  bool ends_mid_line_ = false;
  bool failing_ = false;
};

}  // namespace gpdial::server
