// System acts as English, from default templates that the domain file can override.
#pragma once

#include <memory>
#include <string>

#include "dialogue/state.hpp"
#include "language/parse_annotations.hpp"

namespace gpdial::language {

class Lexicaliser;

// Const, and shared between threads.
class TemplateGenerator {
 public:
  // Throws if the domain's `texts` are invalid.
  explicit TemplateGenerator(std::shared_ptr<const Domain> domain);

  // The text for `state.system_acts`, which Manager::apply_action has set.
  std::string generate_text(const State& state, const ParseAnnotations& annotations = {}) const;
  // The reply to a turn that gave only `annotations` and no act, and so left `state` unchanged.
  std::string generate_annotation_text(const State& state, const ParseAnnotations& annotations) const;

 private:
  std::shared_ptr<const Domain> domain_;
  std::shared_ptr<const Lexicaliser> lexicaliser_;
};

}  // namespace gpdial::language
