// The message handler. An input is a sequence of lines, each of which begins with a letter that says what it is:
//   M  a message                W  a message of Rasa's REST channel
//   A  acts, and T text, for one stateless conversation
//   P  pairs of bytes, an offset increment and a value, to write into that conversation's state with a valid checksum
//   R  a reload that switches to the other catalogue
#include <nlohmann/json.hpp>

#include "embed/bot.hpp"
#include "embed/service.hpp"
#include "support/bytes.hpp"
#include "tests/fuzz/harness.hpp"

namespace gpdial::fuzz {
namespace {

// The random policy reaches more states than a good one.
std::array<Agent, 2> make_agents(const dialogue::ManagerOptions& options) {
  const auto make_agent = [&](std::shared_ptr<const catalogue::Domain> domain) {
    return Agent(std::make_shared<embed::Bot>(dialogue::make_manager(std::move(domain), options),
                                              std::make_shared<policies::RandomPolicy>()));
  };
  return {make_agent(get_shop()),
          make_agent(catalogue::replace_catalogue(*get_shop(), read_table(GPDIAL_FUZZ_DIR "/updated.csv")))};
}

void check_json(std::string_view line) { require(nlohmann::json::accept(line) && !line.contains('\n'), line); }

std::string patch_state(std::string_view state, std::string_view pairs) {
  std::string bytes = from_base64(state).value();
  bytes.resize(bytes.size() - sizeof(std::uint64_t));
  std::size_t offset = 0;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    offset = (offset + static_cast<unsigned char>(pairs[i])) % bytes.size();
    bytes[offset] = pairs[i + 1];
  }
  Writer sum;
  sum.put(checksum(bytes));
  return to_base64(bytes += sum.bytes());
}

}  // namespace

void run(std::string_view input) {
  static const std::array<Agent, 2> all[] = {
      make_agents({}), make_agents({.rules = dialogue::ActionSpaceKind::benchmark, .tracker = "focus"})};
  const std::array<Agent, 2>& agents = all[input.size() % 4 == 0 ? 1 : 0];
  std::size_t reload_count = 0;
  Agent agent = agents[0];
  embed::Service service(agent, {.max_conversations = 2, .log = check_json});
  std::string state = Conversation(agent).save();
  bool forged = false;
  while (!input.empty()) {
    const char kind = input.front();
    input.remove_prefix(1);
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
    if (kind == 'M') check_json(service.handle(line).body);
    if (kind == 'W') check_json(service.handle_webhook(line).body);
    if (kind == 'R') service.replace_agent(agent = agents[++reload_count % 2]);
    if (kind != 'A' && kind != 'T' && kind != 'P') continue;
    // A state that the bot wrote must always import, unless it was patched.
    if (!succeeds([&] { agent.bot().import_state(state); })) return require(forged, state);
    if (kind == 'P') {
      forged = true;
      state = patch_state(state, line);
      check_json(service.handle(fmt::format(R"({{"state":"{}","acts":[],"explain":true}})", state)).body);
      continue;
    }
    Conversation conversation(agent, state);
    succeeds([&] { kind == 'T' ? conversation.hear(line) : conversation.hear_acts({{std::string(line), 0.8}}); });
    state = conversation.save();
  }
}

}  // namespace gpdial::fuzz
