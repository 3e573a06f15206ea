#include <algorithm>
#include <cstdlib>
#include <random>

#include "app/commands.hpp"
#include "app/output.hpp"
#include "app/policy_arguments.hpp"
#include "app/server/http.hpp"
#include "app/server/lines.hpp"
#include "app/server/log.hpp"
#include "app/server/supervisor.hpp"
#include "embed/bot.hpp"
#include "support/files.hpp"
#include "support/output_guard.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

struct ServeArguments : CommonArguments {
  PolicyRequest request;
  bool stdio = false;
  std::optional<int> port;
  server::HttpOptions http;
  std::string token_file;
  std::vector<std::string> origins;
  std::string log;
  bool explore = false;
  std::optional<std::uint64_t> seed;
  int max_conversations = static_cast<int>(embed::ServiceOptions().max_conversations);
  int idle_seconds = static_cast<int>(embed::ServiceOptions().idle_time.count());
};

void print_notice(std::string_view message) { std::fputs(fmt::format("gpdial: {}\n", message).c_str(), stderr); }

Agent load_agent(const ServeArguments& arguments) {
  const LoadedPolicy loaded_policy = LoadedPolicy::load(arguments.request);
  return arguments.explore ? loaded_policy.agent(Random(arguments.seed.value_or(std::random_device()())))
                           : loaded_policy.agent();
}

std::string read_token(const std::string& file) {
  if (file.empty()) {
    const char* token = std::getenv("GPDIAL_TOKEN");
    return std::string(trim(token == nullptr ? "" : token));
  }
  std::string token(trim(read_file(file, 1 << 20)));
  if (token.empty()) fail("the token file {} is empty", file);
  return token;
}

OutputGuard guard_log(const ServeArguments& arguments) {
  return OutputGuard({{"--log", arguments.log, ContentKind::log}});
}

void reopen_log(const ServeArguments& arguments, server::Log& log) {
  try {
    const OutputGuard guard = guard_log(arguments);
    log.reopen();
  } catch (const Error& error) {
    print_notice(fmt::format("the log was not reopened, so the old file stays in use: {}", error.what()));
  }
}

// Returns when it is time to stop. `log` is null without --log.
void supervise(const ServeArguments& arguments, server::Supervisor& supervisor, embed::Service& service,
               server::Log* log) {
  const auto reload = [&] {
    if (log != nullptr) reopen_log(arguments, *log);
    try {
      const Agent agent = load_agent(arguments);
      service.replace_agent(agent);
      const std::string& catalogue = arguments.request.catalogue;
      print_notice(fmt::format("reloaded {}, with {}: {}", arguments.request.policy,
                               catalogue.empty() ? "the catalogue stored in it" : catalogue,
                               describe_rows(agent.bot().domain())));
    } catch (const std::exception& error) {
      print_notice(fmt::format("the reload failed, so the old policy stays: {}", error.what()));
    }
  };
  const std::chrono::seconds period(std::clamp(arguments.idle_seconds / 10, 1, 30));
  const auto run_maintenance = [&] {
    service.expire();
    if (log != nullptr) log->flush_queue();
  };
  supervisor.run(reload, run_maintenance, period);
}

void serve_http(const ServeArguments& arguments, server::Supervisor& supervisor, embed::Service& service,
                server::Log* log) {
  server::HttpOptions options = arguments.http;
  options.port = *arguments.port;
  options.threads = arguments.threads;
  options.check_log = [log] { return log == nullptr || log->flush_queue(); };
  const server::HttpServer http(service, {read_token(arguments.token_file), arguments.origins}, options, print_notice);
  if (arguments.json) {
    print_json({{"url", http.get_url()}, {"port", http.get_port()}});
  } else {
    fmt::print("Serving {} at {}\n", arguments.request.policy, http.get_url());
  }
  std::fflush(stdout);
  supervise(arguments, supervisor, service, log);
}

int serve(const ServeArguments& arguments) {
  if (arguments.stdio == arguments.port.has_value()) fail("serve needs either --stdio or --port N, and not both");
  if (arguments.stdio && (arguments.http.host != server::HttpOptions().host || !arguments.token_file.empty() ||
                          !arguments.origins.empty()))
    fail("--host, --token-file and --allow-origin go with --port, not with --stdio");
  if (arguments.seed && !arguments.explore) fail("--seed goes with --explore: nothing else is left to chance");
  const OutputGuard guard = guard_log(arguments);
  Agent agent = load_agent(arguments);
  embed::ServiceOptions options;
  options.max_conversations = arguments.max_conversations;
  options.idle_time = std::chrono::seconds(arguments.idle_seconds);
  std::optional<server::Log> log;
  if (!arguments.log.empty()) {
    log.emplace(arguments.log, print_notice);
    options.log = [&log](std::string_view line) { log->append(line); };
  }
  // The supervisor outlives the service, so that a second signal cannot cut short the logging of open conversations.
  server::Supervisor supervisor;
  if (embed::Service service(std::move(agent), std::move(options)); arguments.stdio) {
    server::LineServer lines(service, [&] { supervisor.stop(); });
    supervise(arguments, supervisor, service, log ? &*log : nullptr);
    lines.finish();
  } else {
    serve_http(arguments, supervisor, service, log ? &*log : nullptr);
  }
  if (log) log->check();
  return 0;
}

}  // namespace

void add_serve(Command& root) {
  Command command = root.add_subcommand("serve", "Answer JSON messages on stdio, or over HTTP with a chat page",
                                        "gpdial serve restaurants.gpd --port 8080");
  ServeArguments& arguments = command.set_action(serve);
  server::HttpOptions& http = arguments.http;
  add_policy_arguments(command, arguments.request);
  command.add_flag("--stdio", arguments.stdio, "Answer each line of standard input with a line of standard output");
  command.add_integer("--port", arguments.port, 0, 65535, "Serve HTTP and WebSocket on this port; 0 picks a free one");
  command.add_text("--host", "ADDRESS", http.host, "The address to listen on; any but loopback needs a token");
  command.add_text("--token-file", "FILE", arguments.token_file,
                   "Holds the bearer token that clients must send; by default it is $GPDIAL_TOKEN, if that is set");
  command.add_texts("--allow-origin", "ORIGIN", arguments.origins,
                    "Admit pages of this origin, such as https://example.org");
  command.add_text("--log", "LOG", arguments.log,
                   "Append each conversation to this file when it ends; SIGHUP reopens it");
  command.add_flag("--explore", arguments.explore,
                   "Act on draws from the posterior, so that the log is worth more to learn from");
  command.add_seed(arguments.seed, "Makes the draws of --explore the same at every start");
  command.add_integer("--max-conversations", arguments.max_conversations, 1, 100'000'000, "Open conversations at most");
  command.add_integer("--idle-seconds", arguments.idle_seconds, 1, 100'000'000,
                      "A conversation ends after this silence");
  command.add_integer("--max-connections", http.max_connections, 1, 1'000'000, "Open connections at most");
  command.add_integer("--max-body-bytes", http.max_body_bytes, 1, embed::max_message_bytes,
                      "The largest HTTP body or WebSocket message");
  command.add_integer("--timeout-seconds", http.timeout_seconds, 1, 86'400,
                      "A slow or silent client is dropped after this");
  command.add_threads(arguments);
  command.add_json(arguments);
}

}  // namespace gpdial::app
