#pragma once

#include <array>
#include <functional>
#include <future>
#include <string_view>

#include "embed/service.hpp"

namespace gpdial::server {

// Answers each line of standard input with a line of standard output, on a background thread.
class LineServer {
 public:
  // That thread calls `on_exit` when the input ends, the output closes or either fails.
  LineServer(embed::Service& service, std::function<void()> on_exit);
  ~LineServer();
  LineServer(const LineServer&) = delete;
  LineServer& operator=(const LineServer&) = delete;

  // Stops, even if the other side neither writes nor reads. Throws if reading or writing had failed.
  void finish();

 private:
  void serve();
  // These two return false when the server must stop.
  bool write_reply(std::string_view line);
  bool wait_until_ready(int descriptor, short event);
  void interrupt();

  embed::Service& service_;
  std::array<int, 2> stop_pipe_{};
  std::future<void> thread_;
};

}  // namespace gpdial::server
