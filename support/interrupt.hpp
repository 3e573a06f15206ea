// A way for a host, such as Python, to stop a long computation.
#pragma once

#include <functional>

namespace gpdial {

// During its lifetime, check_interrupt on this thread calls `check`, which aborts the computation by throwing.
class InterruptCheck {
 public:
  explicit InterruptCheck(std::function<void()> check);
  ~InterruptCheck();
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;

 private:
  std::function<void()> outer_;
};

// A cancellation point for long computations.
void check_interrupt();

}  // namespace gpdial
