#include "app/console.hpp"

#include <editline/readline.h>
#include <langinfo.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdlib>

#include "embed/bot.hpp"
#include "support/bytes.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

constexpr int bar_width = 10;
constexpr double min_shown_probability = 0.005;

std::string format_labelled(std::string_view label, std::string_view text) {
  return fmt::format("{:7} {}", label, text);
}

std::string format_bar(double probability) {
  const long filled = std::lround(probability * bar_width);
  std::string drawn;
  for (int i = 0; i < bar_width; ++i) drawn += i < filled ? "█" : "░";
  return fmt::format("{} {:.2f}", drawn, probability);
}

std::optional<std::string> read_edited(const std::string& prompt) {
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt.c_str()), std::free);
  if (!line) return std::nullopt;
  if (*line != '\0') add_history(line.get());
  return line.get();
}

// Keeps just enough of an overlong line for the bot to reject it.
std::optional<std::string> read_plain() {
  std::string line;
  for (int character = std::getchar(); character != '\n'; character = std::getchar()) {
    if (character == EOF) return line.empty() ? std::nullopt : std::optional(line);
    if (line.size() < 2 * embed::max_text_bytes) line += static_cast<char>(character);
  }
  return line;
}

}  // namespace

std::string make_printable(std::string_view bytes, bool keep_lines) {
  std::string safe = neutralise_controls(sanitise_utf8(bytes));
  std::ranges::replace_if(
      safe, [&](char character) { return character == '\t' || (character == '\n' && !keep_lines); }, ' ');
  return safe;
}

Console::Console(bool json)
    : out_(json ? stderr : stdout), interactive_(isatty(STDIN_FILENO) != 0 && isatty(fileno(out_)) != 0) {
  if (json && !interactive_) out_ = nullptr;
  if (!interactive_) return;
  // libedit drops every character that the locale lacks.
  std::setlocale(LC_CTYPE, "");
  if (std::string_view(nl_langinfo(CODESET)) != "UTF-8") std::setlocale(LC_CTYPE, "C.UTF-8");
  rl_outstream = out_;
  rl_inhibit_completion = 1;
}

void Console::print(std::string_view label, std::string_view text) const {
  if (out_ == nullptr) return;
  std::fputs(((label.empty() && text.empty() ? "" : format_labelled(label, make_printable(text))) + '\n').c_str(),
             out_);
  std::fflush(out_);
}

void Console::print_error(std::string_view text) const {
  fmt::print(out_ != nullptr ? out_ : stderr, "{}\n", format_labelled("error", make_printable(text)));
}

void Console::print_nbest_and_belief(const Explanation& explanation) const {
  std::string_view label = "heard";
  const auto print_bar = [&](double probability, const std::string& text) {
    if (probability >= min_shown_probability) print(std::exchange(label, ""), format_bar(probability) + "  " + text);
  };
  for (const auto& [act, score] : explanation.heard) print_bar(score, act);
  if (!label.empty()) print(label, "nothing");
  label = "belief";
  for (const Explanation::Slot& slot : explanation.belief) {
    for (const auto& [value, probability] : slot.values) print_bar(probability, slot.name + ": " + value);
    for (const auto& [value, probability] : slot.ruled_out) print_bar(probability, slot.name + ": not " + value);
  }
  if (!label.empty()) print(label, "nothing yet");
}

std::optional<std::string> Console::read(std::string_view label) const {
  const std::optional<std::string> line = interactive_ ? read_edited(format_labelled(label, "")) : read_plain();
  if (interactive_ && !line) print("", "");
  if (!line) return std::nullopt;
  if (!interactive_) print(label, *line);
  return std::string(trim(*line));
}

std::string format_value(const Explanation::Action& action) {
  return fmt::format("{:6.2f} ± {:<6.2f}", action.mean, action.deviation);
}

void print_values(const Console& console, const Explanation& explanation) {
  std::string_view label = "Q";
  for (const Explanation::Action& action : explanation.actions) {
    console.print(std::exchange(label, ""), format_value(action) + "  " + action.name);
  }
  if (const auto& outlook = explanation.outlook)
    console.print("outlook", format_value({"", outlook->mean, outlook->deviation}));
}

}  // namespace gpdial::app
