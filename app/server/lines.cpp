// The standard streams are shared with other processes, so they stay blocking, which rules Asio's descriptors out.
#include "app/server/lines.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace gpdial::server {
namespace {

void fail_unless_transient(std::string_view operation) {
  if (errno != EINTR && errno != EAGAIN) fail("cannot {}: {}", operation, std::generic_category().message(errno));
}

}  // namespace

LineServer::LineServer(embed::Service& service, std::function<void()> on_exit) : service_(service) {
  if (pipe(stop_pipe_.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  std::packaged_task<void()> task([this] { serve(); });
  thread_ = std::async(std::launch::async, [task = std::move(task), on_exit = std::move(on_exit)]() mutable {
    task();
    on_exit();
    task.get_future().get();
  });
}

LineServer::~LineServer() {
  interrupt();
  if (thread_.valid()) thread_.wait();
  close(stop_pipe_[0]);
}

void LineServer::finish() {
  interrupt();
  thread_.get();
}

void LineServer::interrupt() {
  if (stop_pipe_[1] >= 0) close(std::exchange(stop_pipe_[1], -1));
}

bool LineServer::wait_until_ready(int descriptor, short event) {
  std::array<pollfd, 2> watched{{{descriptor, event, 0}, {stop_pipe_[0], POLLIN, 0}}};
  while (poll(watched.data(), watched.size(), -1) < 0) fail_unless_transient("wait for a standard stream");
  // After a stop request, a pending reply is still written if that does not block.
  return event == POLLOUT ? watched[0].revents != 0 : watched[1].revents == 0;
}

bool LineServer::write_reply(std::string_view line) {
  const std::string reply = service_.handle(line).body + '\n';
  for (std::string_view rest = reply; !rest.empty();) {
    if (!wait_until_ready(STDOUT_FILENO, POLLOUT)) return false;
    // A pipe that is ready takes PIPE_BUF bytes without blocking.
    const ssize_t count = write(STDOUT_FILENO, rest.data(), std::min<std::size_t>(rest.size(), PIPE_BUF));
    if (count < 0 && (errno == EPIPE || errno == ECONNRESET)) return false;
    if (count < 0) fail_unless_transient("write to standard output");
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

void LineServer::serve() {
  std::string line;
  std::string block(64 << 10, '\0');
  while (wait_until_ready(STDIN_FILENO, POLLIN)) {
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count == 0) {
      if (!line.empty()) write_reply(line);
      return;
    }
    if (count < 0) fail_unless_transient("read standard input");
    for (std::string_view rest(block.data(), std::max<ssize_t>(count, 0)); !rest.empty();) {
      const std::size_t end = rest.find('\n');
      // One byte over the limit is enough for the service to refuse the line.
      line += rest.substr(0, std::min(end, embed::max_message_bytes + 1 - line.size()));
      if (end == std::string_view::npos) break;
      if (!write_reply(line)) return;
      line.clear();
      rest.remove_prefix(end + 1);
    }
  }
}

}  // namespace gpdial::server
