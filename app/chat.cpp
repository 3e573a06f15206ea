#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/policy_arguments.hpp"
#include "embed/bot.hpp"
#include "embed/message.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

struct ChatArguments : CommonArguments {
  PolicyRequest request;
  bool explain = false;
  std::vector<std::string> context;
};

// Whether `line` starts with an act name directly followed by a bracket. "hello (again)" is English.
bool is_act_syntax(std::string_view line) {
  const std::size_t bracket = line.find('(');
  return bracket != std::string_view::npos && std::ranges::contains(dialogue::act_names, line.substr(0, bracket));
}

void print_reply(const Console& console, const Reply& reply, bool explain) {
  if (explain) {
    console.print_nbest_and_belief(reply.explanation);
    print_values(console, reply.explanation);
    console.print("act", reply.act);
  }
  if (!reply.ignored.empty()) console.print("ignored", join(reply.ignored, ", "));
  console.print("bot", reply.text);
}

// Why the policy ignores the attribute `name`=`value`, or an empty string if it uses it.
std::string diagnose_attribute(const dialogue::ContextSchema& schema, const std::string& name,
                               const std::string& value) {
  if (schema.fields.empty()) return "this policy takes no context.";
  std::vector<std::string> names(schema.fields.size());
  std::ranges::transform(schema.fields, names.begin(), &dialogue::ContextField::name);
  const auto field =
      std::ranges::find(schema.fields, dialogue::UserAttribute::hash(name), &dialogue::ContextField::key);
  if (field == schema.fields.end()) return fmt::format("there is no field \"{}\".{}", name, suggest(name, names));
  if (field->encode_value({dialogue::UserAttribute::from_text(name, value)}) >= 0) return "";
  if (field->categories.empty()) return fmt::format("\"{}\" is a number, such as {}.", field->name, field->range.low);
  return fmt::format("\"{}\" has no category \"{}\".{}", field->name, value, suggest(value, field->categories));
}

// An unknown attribute only gives a warning: the policy then uses its context-independent terms.
gpdial::Context read_attributes(const std::vector<std::string>& attributes, const dialogue::ContextSchema& schema) {
  gpdial::Context context;
  for (const std::string& attribute : attributes) {
    const std::size_t equals = attribute.find('=');
    if (equals == std::string::npos) fail("--context {}: write it as NAME=VALUE, such as group=expert", attribute);
    const auto& [name, value] = context.emplace_back(attribute.substr(0, equals), attribute.substr(equals + 1));
    if (const std::string cause = diagnose_attribute(schema, name, value); !cause.empty())
      fmt::print(stderr, "{}\n", make_printable(fmt::format("--context {} counts as unknown: {}", attribute, cause)));
  }
  return context;
}

int chat(const ChatArguments& arguments) {
  const Agent agent = LoadedPolicy::load(arguments.request).agent();
  Conversation conversation(agent);
  conversation.explain(arguments.explain);
  conversation.set_context(read_attributes(arguments.context, agent.bot().get_context_schema()));
  const Console console(arguments.json);
  if (console.is_interactive()) console.print("", "Type plain English, or acts such as reqalts(). Ctrl-D leaves.");
  Reply reply = conversation.start();
  console.print("bot", reply.text);
  JsonWriter json;
  json.begin_object().add_string("greeting", reply.text).begin_array("turns");
  while (!reply.done) {
    const std::optional<std::string> line = console.read("you");
    if (!line) break;
    if (line->empty()) continue;
    json.begin_object().add_string("user", *line);
    try {
      const std::vector<Scored> user_input{{*line}};
      reply = is_act_syntax(*line) ? conversation.hear_acts(user_input) : conversation.hear_texts(user_input);
      print_reply(console, reply, arguments.explain);
      embed::write_reply(json, reply, arguments.explain);
    } catch (const Error& error) {
      console.print_error(error.what());
      json.add_string("error", error.what());
    }
    json.end_object();
  }
  if (arguments.json) fmt::print("{}\n", json.end_array().add_bool("done", reply.done).end_object().take_text());
  return 0;
}

}  // namespace

void add_chat(Command& root) {
  Command command = root.add_subcommand("chat", "Talk to a policy, in plain text or act syntax",
                                        "gpdial chat restaurants.gpd --explain");
  ChatArguments& arguments = command.set_action(chat);
  add_policy_arguments(command, arguments.request);
  command.add_flag("--explain", arguments.explain,
                   "Show what was heard, the belief, and Q ± deviation for each action");
  command.add_texts("--context", "NAME=VALUE", arguments.context,
                    "What the policy is told of you, such as group=expert");
  command.add_json(arguments);
}

}  // namespace gpdial::app
