// Keeps a command from overwriting a file that it reads, or one that holds something else.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/content_kind.hpp"

namespace gpdial {

struct OutputFile {
  std::string flag;            // Names the output in error messages, such as "--out".
  std::filesystem::path path;  // An empty path is skipped.
  ContentKind kind;
  bool updates_input = false;  // The command reads this file in order to replace it, as `train --resume` does.
};

// Construct one on the stack with all of a command's outputs, before the command reads its first input:
//
//   const OutputGuard guard({{"--out", out, ContentKind::gp_model}, {"--plot", plot, ContentKind::plot}});
//
// The constructor throws if an output is not writable, is the same file as another output, or is a non-empty file of
// another kind. While the guard exists, read_file throws on this thread if it is given one of the
// outputs, so inputs need no listing, however they are reached. Files are compared by identity, so symbolic and hard
// links count. Devices, pipes, /dev/stdout and /dev/stderr are always accepted. No file is modified.
class OutputGuard {
 public:
  explicit OutputGuard(const std::vector<OutputFile>& outputs);
  ~OutputGuard();
  OutputGuard(const OutputGuard&) = delete;
  OutputGuard& operator=(const OutputGuard&) = delete;

  // Throws if `input` is an output of a guard on this thread. Call it for an input that is not read by read_file.
  static void check_input(const std::filesystem::path& input);

 private:
  std::vector<OutputFile> outputs_;
  const OutputGuard* enclosing_guard_;
};

// Whether both paths lead to one file, or would once it is created.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second);

}  // namespace gpdial
