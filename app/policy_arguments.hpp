#pragma once

#include "app/command.hpp"
#include "app/jobs/loaded_policy.hpp"

namespace gpdial::app {

inline void add_policy_arguments(Command& command, PolicyRequest& request) {
  command.add_text("POLICY", "", request.policy, "A policy file, or `handcrafted` or `random` with --config");
  command.add_text("--config", "CONFIG", request.config, "Use this config's domain, test users and reward");
  command.add_text("--catalogue", "FILE", request.catalogue,
                   "Use these rows, with the same columns, in place of the stored ones");
  command.add_texts("--set", "KEY=VALUE", request.settings, "Change a setting, such as test.noise.error_rate=0.3");
}

}  // namespace gpdial::app
