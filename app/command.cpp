#include "app/command.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>
#include <limits>
#include <new>

#include "app/console.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

// CLI11's own conversion would read 010 as eight, and -1 as a large unsigned number.
template <class Number>
CLI::Option* add_integer_option(CLI::App& app, const std::string& name, Number low, Number high,
                                const std::string& help, const std::function<void(Number)>& set) {
  const auto parse = [=](const std::string& text) {
    Number value{};
    const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (code != std::errc() || *end != '\0' || value < low || value > high) {
      fail("{} must be a whole number from {} to {}, not \"{}\"", name, low, high, text);
    }
    set(value);
  };
  return app.add_option_function<std::string>(name, parse, help)->type_name("N");
}

int print_error(std::string_view message, int code) {
  std::fputs(fmt::format("gpdial: {}\n", make_printable(message)).c_str(), stderr);
  return code;
}

// The message for a first word that names no command, or an empty string.
std::string describe_unknown_command(CLI::App& app) {
  if (!app.get_subcommands().empty()) return describe_unknown_command(*app.get_subcommands().front());
  if (app.get_subcommands(nullptr).empty() || app.remaining().empty() || app.remaining().front().starts_with('-'))
    return "";
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
  const std::string word = app.remaining().front();
  return fmt::format("unknown command \"{}\".{}", word, suggest(word, names));
}

int parse_and_run(int argc, char** argv, const std::function<void(Command&)>& declare) {
  CLI::App app("Learns dialogue policies with Gaussian processes.", "gpdial");
  app.set_version_flag("--version", "gpdial " GPDIAL_VERSION);
  app.footer("Example:\n  gpdial train restaurants\n\n`gpdial COMMAND --help` describes a command.");
  const auto selected_action = std::make_shared<std::function<int()>>();
  Command root(app, selected_action);
  declare(root);
  try {
    if (argc == 1) return app.exit(CLI::CallForHelp());
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string unknown = describe_unknown_command(app);
    fail("{}", unknown.empty() ? fmt::format("{}. See --help", error.what()) : unknown);
  }
  return (*selected_action)();
}

}  // namespace

Command Command::add_subcommand(const std::string& name, const std::string& summary, const std::string& example) {
  app_.require_subcommand(1);
  return {*app_.add_subcommand(name, summary)->footer("Example:\n  " + example), selected_action_};
}

void Command::add_flag(const std::string& name, bool& field, const std::string& help) {
  app_.add_flag(name, field, help);
}

void Command::add_text(const std::string& name, const std::string& placeholder, std::string& field,
                       const std::string& help, bool required) {
  app_.add_option(name, field, help)->type_name(placeholder)->default_str(field)->required(required || name[0] != '-');
}

void Command::add_optional_positional(const std::string& name, std::string& field, const std::string& help) {
  app_.add_option(name, field, help)->type_name("");
}

void Command::add_choice(const std::string& name, std::string& field, const std::vector<std::string>& choices,
                         const std::string& help) {
  app_.add_option(name, field, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case))
      ->type_name("")
      ->default_str(field);
}

void Command::add_texts(const std::string& name, const std::string& placeholder, std::vector<std::string>& field,
                        const std::string& help, bool commas) {
  const bool positional = !name.starts_with('-');
  app_.add_option(name, field, help)
      ->type_name(placeholder)
      ->required(positional)
      ->allow_extra_args(positional)
      ->delimiter(commas ? ',' : '\0');
}

void Command::add_integer(const std::string& name, int& field, int low, int high, const std::string& help) {
  add_integer_option<int>(app_, name, low, high, help, [&field](int value) {
    field = value;
  })->default_str(std::to_string(field));
}

void Command::add_integer(const std::string& name, std::optional<int>& field, int low, int high,
                          const std::string& help) {
  add_integer_option<int>(app_, name, low, high, help, [&field](int value) { field = value; });
}

void Command::add_number(const std::string& name, std::optional<double>& field, double low, double high,
                         const std::string& help) {
  const auto parse = [=, &field](const std::string& text) {
    field = parse_number(text);
    if (!field || *field < low || *field > high)
      fail("{} must be a number from {} to {}, not \"{}\"", name, low, high, text);
  };
  app_.add_option_function<std::string>(name, parse, help)->type_name("X");
}

void Command::add_seed(std::optional<std::uint64_t>& field, const std::string& help) {
  add_integer_option<std::uint64_t>(app_, "--seed", 0, std::numeric_limits<std::uint64_t>::max(), help,
                                    [&field](std::uint64_t value) { field = value; });
}

void Command::add_json(CommonArguments& common) {
  add_flag("--json", common.json, "Print one JSON object and nothing else");
}

void Command::add_threads(CommonArguments& common, const std::string& help) {
  common.threads = count_available_threads();
  add_integer("--threads", common.threads, 1, 1024, help);
}

void Command::set_callback(std::function<int()> action) {
  app_.callback([selected_action = selected_action_, action = std::move(action)] { *selected_action = action; });
}

int run_command_line(int argc, char** argv, const std::function<void(Command&)>& declare) {
  try {
    const int code = parse_and_run(argc, argv, declare);
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? code
                                                                : print_error("cannot write to standard output", 2);
  } catch (const Error& error) {
    return print_error(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return print_error("out of memory", 1);
  } catch (const std::exception& error) {
    return std::ferror(stdout) != 0 ? print_error("cannot write to standard output", 2) : print_error(error.what(), 1);
  }
}

}  // namespace gpdial::app
