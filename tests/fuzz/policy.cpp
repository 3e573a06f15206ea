// The policy loader. An input is the payload of a file, which gets a valid checksum. A loaded policy must run turns.
#include "embed/bot.hpp"
#include "policies/policy_file.hpp"
#include "tests/fuzz/harness.hpp"

void gpdial::fuzz::run(std::string_view input) {
  succeeds([&] { policies::decode_policy(input, "unsealed"); });
  succeeds([&] {
    const policies::PolicyFile file =
        policies::decode_policy(encode_container(policies::policy_file_kind, input), "resealed");
    Conversation conversation(
        Agent(std::make_shared<embed::Bot>(dialogue::make_manager(file.domain, file.options.manager), file.policy)));
    conversation.explain(true);
    conversation.hear("a red one under 30");
    conversation.hear_acts({{"request(phone)", 0.6}});
  });
}
