#include "app/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace gpdial::app {
namespace {

constexpr double terminal_interval = 0.05;
constexpr double log_interval = 5;

volatile std::sig_atomic_t received_signal = 0;

}  // namespace

ProgressBar::ProgressBar(std::string title)
    : title_(std::move(title)), terminal_(isatty(STDERR_FILENO) != 0), next_(terminal_ ? 0 : log_interval) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(int done, int total, const std::string& note) {
  if (!is_due()) return;
  next_ = watch_.seconds() + (terminal_ ? terminal_interval : log_interval);
  constexpr int width = 24;
  const int filled = static_cast<int>(static_cast<double>(width) * done / std::max(1, total));
  const std::string bar = std::string(filled, '#') + std::string(width - filled, '-');
  const std::string line = terminal_ ? fmt::format("\r{} [{}] {}/{}  {}\x1b[K", title_, bar, done, total, note)
                                     : fmt::format("{} {}/{}  {}\n", title_, done, total, note);
  std::fputs(line.c_str(), stderr);
  drawn_ = terminal_;
}

InterruptGuard::InterruptGuard() {
  for (const int number : {SIGINT, SIGTERM})
    std::signal(number, [](int signal_number) { received_signal = signal_number; });
}

InterruptGuard::~InterruptGuard() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
}

int InterruptGuard::get_signal() { return received_signal; }

}  // namespace gpdial::app
