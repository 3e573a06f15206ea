// Line-based interaction with the user, on a terminal or through pipes.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

#include "embed/gpdial.hpp"

namespace gpdial::app {

// Replaces each control character with a space, so that a catalogue cannot inject terminal escape sequences.
std::string make_printable(std::string_view bytes, bool keep_lines = false);

class Console {
 public:
  // With `json`, output goes to standard error if that is a terminal, and is otherwise discarded.
  explicit Console(bool json);

  // Whether both the input and the output are terminals.
  bool is_interactive() const { return interactive_; }

  // One line, under a short label. No control character in the text reaches the terminal.
  void print(std::string_view label, std::string_view text) const;
  // The same for an input error, which is shown even with `json`.
  void print_error(std::string_view text) const;
  void print_nbest_and_belief(const Explanation& explanation) const;
  // The next line without its outer white space, or nothing at the end of input.
  std::optional<std::string> read(std::string_view label) const;

 private:
  std::FILE* out_;
  bool interactive_;
};

// Such as " 12.30 ± 1.25".
std::string format_value(const Explanation::Action& action);
// A line for each action, the best first.
void print_values(const Console& console, const Explanation& explanation);

}  // namespace gpdial::app
