#include "support/interrupt.hpp"

#include <utility>

namespace gpdial {
namespace {
thread_local std::function<void()> current_check;
}

InterruptCheck::InterruptCheck(std::function<void()> check) : outer_(std::exchange(current_check, std::move(check))) {}

InterruptCheck::~InterruptCheck() { current_check = std::move(outer_); }

void check_interrupt() {
  // Copied, since the callback may construct a nested InterruptCheck.
  if (const std::function<void()> check = current_check) check();
}

}  // namespace gpdial
