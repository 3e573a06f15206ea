#include "support/output_guard.hpp"

#include <system_error>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpdial {
namespace {

namespace fs = std::filesystem;

// Per thread, since Python may run unrelated jobs on several.
thread_local const OutputGuard* innermost_guard = nullptr;

}  // namespace

OutputGuard::OutputGuard(const std::vector<OutputFile>& outputs) : enclosing_guard_(innermost_guard) {
  for (const OutputFile& output : outputs) {
    if (output.path.empty()) continue;
    // A log is appended to, which needs no permission on its directory. Opening it is the check.
    if (output.kind != ContentKind::log) check_writable(output.path);
    if (is_stream(output.path)) continue;
    for (const OutputFile& other : outputs_) {
      if (is_same_file(other.path, output.path)) {
        fail("{} is named twice, by {} and {}: give each output its own path", output.path.string(), other.flag,
             output.flag);
      }
    }
    if (output.kind == ContentKind::plot && !fold(output.path.native()).ends_with(".svg"))
      fail("{} writes SVG, so its name must end in .svg, unlike {}", output.flag, output.path.string());
    if (std::error_code code; fs::is_regular_file(output.path, code) && !fs::is_empty(output.path, code) &&
                              !has_content_kind(output.path, output.kind)) {
      fail("{} exists and is not a {}, so it is left as it is: give {} another path", output.path.string(),
           get_kind_name(output.kind), output.flag);
    }
    outputs_.push_back(output);
  }
  innermost_guard = this;
}

OutputGuard::~OutputGuard() { innermost_guard = enclosing_guard_; }

void OutputGuard::check_input(const fs::path& input) {
  for (const OutputGuard* guard = innermost_guard; guard != nullptr; guard = guard->enclosing_guard_) {
    for (const OutputFile& output : guard->outputs_) {
      if (!output.updates_input && is_same_file(input, output.path)) {
        fail("{} is an input of this command, so it is left as it is: give {} another path than {}", input.string(),
             output.flag, output.path.string());
      }
    }
  }
}

bool is_same_file(const fs::path& first, const fs::path& second) {
  if (first.empty() || second.empty()) return false;
  std::error_code code;
  if (fs::exists(first, code) || fs::exists(second, code)) return fs::equivalent(first, second, code);
  const fs::path target = resolve_links(first, code);
  return !code && target == resolve_links(second, code);
}

}  // namespace gpdial
