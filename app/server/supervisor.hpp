#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace gpdial::server {

// Handles signals and periodic cleanup on a thread that serves no turns. SIGHUP, SIGINT and SIGTERM are queued until
// `run`. SIGPIPE and SIGXFSZ are ignored, so the write that would raise them fails instead.
class Supervisor {
 public:
  Supervisor();
  ~Supervisor();

  // Calls `reload` on SIGHUP and `clean_up` once a period, until SIGINT, SIGTERM or `stop`.
  void run(const std::function<void()>& reload, const std::function<void()>& clean_up, std::chrono::seconds period);
  // Thread-safe, and valid before `run`.
  void stop();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace gpdial::server
