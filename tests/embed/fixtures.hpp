// Bots whose choices do not depend on learning, and a client of the message protocol.
#pragma once

#include <nlohmann/json.hpp>

#include "embed/bot.hpp"
#include "embed/service.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "tests/catch.hpp"
#include "tests/testing.hpp"
#include "training/trainer.hpp"

namespace gpdial::testing {

using Json = nlohmann::json;
using Status = embed::Response::Status;

// Takes the first of these types that is allowed.
class ActionPriorityPolicy final : public policies::Policy {
 public:
  explicit ActionPriorityPolicy(std::vector<dialogue::ActionType> types) : types_(std::move(types)) {}

  dialogue::SummaryAction choose(const dialogue::StateView& view, Random& /*random*/) const override {
    const std::vector<dialogue::SummaryAction>& legal_actions = view.summary.legal_actions;
    for (const dialogue::ActionType type : types_) {
      const auto found = std::ranges::find(legal_actions, type, &dialogue::SummaryAction::type);
      if (found != legal_actions.end()) return *found;
    }
    return legal_actions.front();
  }

 private:
  std::vector<dialogue::ActionType> types_;
};

inline training::Config load_config(const std::string& name) { return training::Config(training::read_config(name)); }

inline Agent make_policy_agent(const training::Config& config, std::shared_ptr<const policies::Policy> policy) {
  return Agent(std::make_shared<embed::Bot>(config.manager(), std::move(policy)));
}

// Offers as soon as it may.
inline Agent make_eager_agent(const std::string& config = "restaurants") {
  using enum dialogue::ActionType;
  return make_policy_agent(load_config(config),
                           std::make_shared<ActionPriorityPolicy>(std::vector{bye, answer, offer}));
}

inline std::filesystem::path train_briefly(const TemporaryDirectory& directory) {
  training::Trainer trainer(load_config("restaurants"));
  trainer.train(20);
  return directory.write("brief.gpd", trainer.encode(trainer.policy()));
}

struct Client {
  explicit Client(const Agent& agent = make_eager_agent(), embed::ServiceOptions options = {})
      : service(agent, std::move(options)) {}

  // The reply to a message that must be accepted.
  Json send(const Json& message) {
    const embed::Response response = service.handle(message.dump());
    CAPTURE(message, response.body);
    REQUIRE(response.status == Status::ok);
    return Json::parse(response.body);
  }
  // The explained reply to these fields in the conversation `id`.
  Json turn(const std::string& fields, const std::string& id = "a") {
    return send(Json::parse(fmt::format(R"({{"id": "{}", "explain": true, {}}})", id, fields)));
  }
  void check_rejects(const std::string& message, const std::string& cause, Status status = Status::bad_request) {
    const embed::Response response = service.handle(message);
    CAPTURE(message.substr(0, 200));
    REQUIRE(response.status == status);
    CHECK_THAT(Json::parse(response.body).at("error").get<std::string>(), mentions(cause));
  }

  embed::Service service;
};

// The score with which an explained reply heard an act.
inline double get_act_score(const Json& reply, const std::string& act) {
  for (const Json& hypothesis : reply.at("heard")) {
    if (hypothesis.at("act") == act) return hypothesis.at("score");
  }
  return 0;
}

inline bool has_value_hypotheses(const Json& reply, const std::string& slot) {
  return !reply.at("belief").at(slot).at("values").empty();
}

// A saved state's bytes without their checksum, and back.
inline std::string strip_checksum(std::string_view state) {
  const std::string bytes = from_base64(state).value();
  return bytes.substr(0, bytes.size() - sizeof(std::uint64_t));
}
inline std::string append_checksum(const std::string& body) {
  Writer sum;
  sum.put(checksum(body));
  return to_base64(body + std::string(sum.bytes()));
}

inline std::string repeat_text(std::string_view part, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += part;
  return all;
}

}  // namespace gpdial::testing
