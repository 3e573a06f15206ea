// Declares subcommands and their arguments. CLI11 is slow to compile, so only command.cpp includes it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace gpdial::app {

struct CommonArguments {
  bool json = false;
  int threads = 1;
};

// Each call declares an argument, which is parsed into the field. A name without dashes is a required positional.
// The fields must belong to the arguments that `set_action` returns.
class Command {
 public:
  Command(CLI::App& app, std::shared_ptr<std::function<int()>> selected_action)
      : app_(app), selected_action_(std::move(selected_action)) {}

  Command add_subcommand(const std::string& name, const std::string& summary, const std::string& example);

  void add_flag(const std::string& name, bool& field, const std::string& help);
  void add_text(const std::string& name, const std::string& placeholder, std::string& field, const std::string& help,
                bool required = false);
  void add_optional_positional(const std::string& name, std::string& field, const std::string& help);
  void add_choice(const std::string& name, std::string& field, const std::vector<std::string>& choices,
                  const std::string& help);
  // May be given many times. With `commas`, each may also hold a list.
  void add_texts(const std::string& name, const std::string& placeholder, std::vector<std::string>& field,
                 const std::string& help, bool commas = false);
  void add_integer(const std::string& name, int& field, int low, int high, const std::string& help);
  void add_integer(const std::string& name, std::optional<int>& field, int low, int high, const std::string& help);
  void add_number(const std::string& name, std::optional<double>& field, double low, double high,
                  const std::string& help);
  void add_seed(std::optional<std::uint64_t>& field, const std::string& help);
  void add_json(CommonArguments& common);
  void add_threads(CommonArguments& common, const std::string& help = "Threads to use; results do not depend on it");

  // Returns the arguments that `action` will receive. `action` returns the exit code.
  template <class Arguments>
  Arguments& set_action(int (*action)(const Arguments&)) {
    const auto arguments = std::make_shared<Arguments>();
    set_callback([=] { return action(*arguments); });
    return *arguments;
  }

 private:
  void set_callback(std::function<int()> action);

  CLI::App& app_;
  std::shared_ptr<std::function<int()>> selected_action_;
};

// Parses the arguments and runs the chosen command. For an Error, prints it and returns 2.
int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare);

}  // namespace gpdial::app
