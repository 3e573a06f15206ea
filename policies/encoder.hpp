// Turns a dialogue state and its legal actions into the features that a kernel reads.
#pragma once

#include <vector>

#include "gp/kernel.hpp"
#include "gp/rl/episode.hpp"
#include "policies/policy.hpp"

namespace gpdial::policies {

// The state features are the task's state groups, then the context groups. The action features are `action`,
// `action.type`, `action.advised`, then the groups of the action's slot. Only groups that the kernel reads are present.
class Encoder {
 public:
  Encoder(const dialogue::Manager& manager, const Yaml& kernel_spec);

  const rl::InputLayout& layout() const { return layout_; }
  const gp::Inputs& inputs() const { return layout_.inputs; }
  const gp::Kernel& kernel() const { return kernel_; }
  bool has_action_features() const { return inputs().size() > layout_.state_width; }
  // The task's groups that the kernel reads.
  const std::vector<const dialogue::FeatureGroup*>& feature_groups() const { return feature_groups_; }
  // The groups whose meaning depends on the domain, quoted for a message: "belief" and "action".
  std::string describe_domain_specific_groups() const;
  // Whether the features of `original`, the domain that this was built for, mean the same in `other`.
  bool is_compatible(const catalogue::Domain& original, const catalogue::Domain& other) const;
  // The handcrafted policy's choice. It need not be legal.
  SummaryAction get_baseline_action(const StateView& view) const;

  // The result points into `buffer`, and its action indices are those of view.summary.legal_actions.
  rl::Decision encode(const StateView& view, std::vector<float>& buffer) const;

  // The two stages of `encode`. The first sets `buffer` to the state features and then those of each search slot.
  void extract_features(const StateView& view, std::vector<float>& buffer) const;
  int count_features(int search_slot_count) const { return layout_.state_width + search_slot_count * slot_width_; }
  // The second appends a row for each action.
  rl::Decision build_decision(std::span<const SummaryAction> actions, std::optional<SummaryAction> baseline_action,
                              int search_slot_count, std::vector<float>& buffer) const;

 private:
  struct ContextGroup {
    enum class Kind { all, known, field };
    Kind kind;
    std::size_t field = 0;
  };

  using SizedGroup = std::pair<const dialogue::FeatureGroup*, std::size_t>;

  gp::Inputs list_available_inputs(const dialogue::Manager& manager) const;
  std::vector<std::pair<std::string, ContextGroup>> list_context_groups() const;
  void write_context(ContextGroup group, const dialogue::Context& context, dialogue::FeatureList& out) const;

  std::shared_ptr<const Policy> baseline_policy_;
  dialogue::ContextSchema schema_;
  rl::InputLayout layout_;
  gp::Kernel kernel_;
  std::vector<const dialogue::FeatureGroup*> feature_groups_;
  std::vector<ContextGroup> context_groups_;
  std::vector<SizedGroup> state_groups_;
  std::vector<SizedGroup> slot_groups_;
  int slot_width_ = 0;
  bool reads_action_ = false;
  bool reads_type_ = false;
  bool reads_baseline_ = false;
  std::vector<std::string> domain_specific_groups_;
};

// The encoder for a kernel of Q. Throws unless the kernel reads an action feature.
Encoder make_q_encoder(const dialogue::Manager& manager, const Yaml& kernel_spec);

}  // namespace gpdial::policies
