#include "catalogue/loading/domain_file.hpp"
#include "embed/message.hpp"
#include "policies/policy_file.hpp"
#include "support/table/table_file.hpp"

namespace gpdial {
namespace {

// If a sale has started or ended, replaces `agent` with one that has current prices and migrates `state` to it.
const embed::Bot& update_prices(Agent& agent, std::string& state) {
  if (std::shared_ptr<const embed::Bot> successor = agent.bot().get_successor()) {
    state = successor->import_state(agent.bot().export_state(state));
    agent = Agent(std::move(successor));
  }
  return agent.bot();
}

}  // namespace

Agent::Agent(const std::filesystem::path& policy_file, const std::filesystem::path& catalogue) {
  const policies::PolicyFile file = policies::read_policy(policy_file);
  const auto domain =
      catalogue.empty()
          ? file.domain
          : catalogue::replace_catalogue(
                *file.domain, read_table_file(catalogue, "", catalogue::get_encoding(file.domain->spec())).table);
  file.require_compatible(*domain);
  bot_ = std::make_shared<embed::Bot>(dialogue::make_manager(domain, file.options.manager), file.policy, file.outlook);
}

Conversation::Conversation(Agent agent) : agent_(std::move(agent)) {}

Conversation::Conversation(Agent agent, std::string_view saved)
    : agent_(std::move(agent)), state_(agent_.bot().import_state(saved)) {}

Reply Conversation::start() {
  state_ = agent_.bot().reset_conversation(state_);
  return agent_.bot().build_greeting(explain_);
}

Reply Conversation::hear(std::string_view text) { return hear_texts({{std::string(text)}}); }

Reply Conversation::hear_texts(const std::vector<Scored>& texts) {
  const embed::Bot& bot = update_prices(agent_, state_);
  return bot.process_turn(state_, [&](const dialogue::State& state) { return bot.read_texts(texts, state); }, explain_);
}

Reply Conversation::hear_acts(const std::vector<Scored>& acts) {
  const embed::Bot& bot = update_prices(agent_, state_);
  return bot.process_turn(state_, [&](const dialogue::State&) { return bot.read_acts(acts); }, explain_);
}

Reply Conversation::hear_json(std::string_view json) {
  embed::Message message;
  embed::read_turn(json, message);
  const embed::Bot& bot = update_prices(agent_, state_);
  return bot.process_turn(
      state_, [&](const dialogue::State& state) { return parse_input(bot, message, state); }, explain_);
}

void Conversation::set_context(const Context& context) { state_ = agent_.bot().replace_context(state_, context); }

std::string Conversation::save() const { return agent_.bot().export_state(state_); }

}  // namespace gpdial
