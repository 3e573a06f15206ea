// Child processes, and blocking I/O on pipes and sockets.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace gpdial::testing {

// Owns a descriptor. A read throws at the end of the stream, or after a timeout of 120 s.
class DescriptorStream {
 public:
  explicit DescriptorStream(int descriptor);
  ~DescriptorStream();
  DescriptorStream(const DescriptorStream&) = delete;
  DescriptorStream& operator=(const DescriptorStream&) = delete;

  // False if the other end has closed.
  bool send(std::string_view bytes) const;
  std::string read(std::size_t count);
  // Consumes the delimiter, but does not return it.
  std::string read_until(std::string_view delimiter);
  std::string read_line() { return read_until("\n"); }
  // Reads to the end of the stream.
  std::string read_rest();

 private:
  bool fill();
  void fill_or_throw();

  int descriptor_;
  std::string pending_;
};

// A shell script that ends by `exec`ing a program. It is killed if it outlives this object.
class ChildProcess {
 public:
  explicit ChildProcess(const std::string& script);
  ~ChildProcess();

  void signal(int number) const;
  // Returns the exit code, or -1 on timeout.
  int wait();
  bool is_running() const { return id_ != 0; }
  std::string get_proc_directory() const;

  std::unique_ptr<DescriptorStream> in;
  std::unique_ptr<DescriptorStream> out;
  std::unique_ptr<DescriptorStream> err;

 private:
  pid_t id_ = 0;
};

// Polls `condition`. Returns false after a timeout of 120 s.
bool wait_until(const std::function<bool()>& condition);

}  // namespace gpdial::testing
