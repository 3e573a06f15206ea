// The policy file: the resolved config, the domain with its catalogue, the posteriors and the learner's checkpoint.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "dialogue/log.hpp"
#include "gp/rl/learner_options.hpp"
#include "policies/gp_policy.hpp"
#include "policies/value_function.hpp"

namespace gpdial::policies {

inline constexpr FileKind policy_file_kind{"GPDIAL\x1a\n", 2, "policy file"};
inline constexpr std::size_t max_policy_bytes = std::size_t{4} << 30;

// The part of a config that a deployed bot needs.
struct BotOptions {
  dialogue::ManagerOptions manager;
  Yaml q_kernel;  // `learner.kernel`.
  rl::LearnerOptions learner;
  ValueFunctionOptions outlook;

  void read(Settings& settings);
};

struct PolicyFile {
  std::string source;
  Yaml config;
  BotOptions options;
  std::shared_ptr<const catalogue::Domain> domain;
  std::shared_ptr<const GpPolicy> policy;
  std::shared_ptr<const ValueFunction> outlook;  // May be null.
  int dialogues = 0;
  std::string checkpoint;                         // See rl::Learner::save_checkpoint. Loaded only for Purpose::resume.
  std::vector<dialogue::DialogueId> learned_ids;  // Of the logged dialogues that the policy has learned from.
  std::uint32_t format_version = policy_file_kind.version;  // Of the bytes that this was decoded from.

  // Throws unless the policy can run on this domain.
  void require_compatible(const catalogue::Domain& other) const;
};

enum class Purpose { serve, resume };

// Writes the latest format version.
std::string encode_policy(const PolicyFile& file);
// Reads any format version. Throws if a feature group that a kernel reads has changed its version.
PolicyFile decode_policy(std::string_view bytes, std::string source, Purpose purpose = Purpose::serve);
PolicyFile read_policy(const std::filesystem::path& path, Purpose purpose = Purpose::serve);

}  // namespace gpdial::policies
