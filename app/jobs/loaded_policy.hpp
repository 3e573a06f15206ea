// A policy that is to be tested or talked to, with the config that it runs under.
#pragma once

#include "app/jobs/json.hpp"
#include "embed/gpdial.hpp"
#include "training/config.hpp"

namespace gpdial::app {

struct PolicyRequest {
  std::string policy;  // A file, or `handcrafted` or `random`.
  std::string config;
  std::string catalogue;
  std::vector<std::string> settings;
};

struct LoadedPolicy {
  // A policy file determines the manager and the policy. `request.config` overrides the domain, the users and the
  // reward.
  static LoadedPolicy load(const PolicyRequest& request);
  static LoadedPolicy from_file(const policies::PolicyFile& file, const PolicyRequest& request);

  // `stored_outlook`, or else fitted now. Null if the config asks for none.
  std::shared_ptr<const policies::ValueFunction> get_outlook() const;
  // If `exploring` is set, the policy acts on samples from its posterior, as in training.
  Agent agent(std::optional<Random> exploring = {}) const;
  // Evaluates the policy. `dialogues` and `seed` default to the config's. `scores`, if not null, gets one per domain.
  JsonValue evaluate(std::optional<int> dialogues, std::optional<std::uint64_t> seed, int threads, bool with_outlook,
                     std::vector<training::Score>* scores = nullptr) const;
  // The policy file of `learned` on this domain, without the learner's checkpoint.
  std::string encode() const;

  training::Config config;
  std::shared_ptr<const policies::Policy> policy;
  std::shared_ptr<const policies::GpPolicy> learned;              // The same policy, if it is a learned one.
  std::shared_ptr<const policies::ValueFunction> stored_outlook;  // Null if it was fitted under other conditions.
  int trained_dialogues = 0;
  std::vector<dialogue::DialogueId> learned_ids;
};

}  // namespace gpdial::app
