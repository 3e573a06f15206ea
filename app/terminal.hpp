// Progress on standard error, and Ctrl-C.
#pragma once

#include <string>

#include "support/stopwatch.hpp"

namespace gpdial::app {

// A bar on a terminal. Elsewhere, a plain line every few seconds.
class ProgressBar {
 public:
  explicit ProgressBar(std::string title);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  bool is_due() const { return watch_.seconds() >= next_; }
  void show(int done, int total, const std::string& note = "");

 private:
  std::string title_;
  bool terminal_;
  bool drawn_ = false;
  Stopwatch watch_;
  double next_;
};

// While an instance exists, SIGINT and SIGTERM are recorded and do not terminate the program.
class InterruptGuard {
 public:
  InterruptGuard();
  ~InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;

  // The signal's number, or 0.
  static int get_signal();
};

}  // namespace gpdial::app
