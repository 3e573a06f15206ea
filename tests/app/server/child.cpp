#include "tests/app/server/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>
#include <utility>

#include "tests/app/program.hpp"

namespace gpdial::testing {
namespace {

constexpr std::chrono::milliseconds timeout{120'000};

}  // namespace

DescriptorStream::DescriptorStream(int descriptor) : descriptor_(descriptor) {
  if (descriptor < 0) fail("invalid descriptor: {}", std::generic_category().message(errno));
  // Unlike ignoring the signal, a handler is not inherited by the program under test.
  std::signal(SIGPIPE, [](int) {});
}

DescriptorStream::~DescriptorStream() { close(descriptor_); }

bool DescriptorStream::send(std::string_view bytes) const {
  return write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes);
}

bool DescriptorStream::fill() {
  pollfd poll_entry{descriptor_, POLLIN, 0};
  if (poll(&poll_entry, 1, timeout.count()) != 1) fail("read timed out after \"{}\"", pending_);
  std::array<char, 16384> block{};
  const ssize_t count = ::read(descriptor_, block.data(), block.size());
  if (count > 0) pending_.append(block.data(), count);
  return count > 0;
}

void DescriptorStream::fill_or_throw() {
  if (!fill()) fail("the stream ended after \"{}\"", pending_);
}

std::string DescriptorStream::read(std::size_t count) {
  while (pending_.size() < count) fill_or_throw();
  return std::exchange(pending_, pending_.substr(count)).substr(0, count);
}

std::string DescriptorStream::read_until(std::string_view delimiter) {
  while (!pending_.contains(delimiter)) fill_or_throw();
  std::string text = read(pending_.find(delimiter));
  read(delimiter.size());
  return text;
}

std::string DescriptorStream::read_rest() {
  while (fill()) {
  }
  return read(pending_.size());
}

ChildProcess::ChildProcess(const std::string& script) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::vector<std::unique_ptr<DescriptorStream>> child_ends;
  for (const auto& [number, stream] : {std::pair{STDIN_FILENO, &in}, {STDOUT_FILENO, &out}, {STDERR_FILENO, &err}}) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("pipe2 failed");
    if (number == STDIN_FILENO) std::swap(ends[0], ends[1]);
    *stream = std::make_unique<DescriptorStream>(ends[0]);
    child_ends.push_back(std::make_unique<DescriptorStream>(ends[1]));
    posix_spawn_file_actions_adddup2(&actions, ends[1], number);
  }
  std::array<const char*, 4> arguments{"sh", "-c", script.c_str(), nullptr};
  const int error = posix_spawnp(&id_, "sh", &actions, nullptr, const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}", script);
}

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  if (is_running()) waitpid(id_, nullptr, 0);
}

void ChildProcess::signal(int number) const {
  if (is_running()) kill(id_, number);
}

int ChildProcess::wait() {
  int status = 0;
  if (!is_running() || !wait_until([&] { return waitpid(id_, &status, WNOHANG) == id_; })) return -1;
  id_ = 0;
  return to_exit_code(status);
}

std::string ChildProcess::get_proc_directory() const { return fmt::format("/proc/{}", id_); }

bool wait_until(const std::function<bool()>& condition) {
  constexpr std::chrono::milliseconds poll_interval{10};
  for (auto remaining_attempts = timeout / poll_interval; remaining_attempts > 0; --remaining_attempts) {
    if (condition()) return true;
    std::this_thread::sleep_for(poll_interval);
  }
  return false;
}

}  // namespace gpdial::testing
