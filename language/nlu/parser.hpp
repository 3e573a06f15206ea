// Rule-based NLU: converts English text to an N-best list, using only the domain's vocabulary.
#pragma once

#include <memory>
#include <string_view>

#include "dialogue/state.hpp"
#include "language/parse_annotations.hpp"

namespace gpdial::language {

// Const, and shared between threads.
class TextParser {
 public:
  // Throws if a slot's `label`, `question` or `synonyms` are invalid.
  explicit TextParser(std::shared_ptr<const Domain> domain);

  // Parses a reply to `state.last_act()`. The list is empty if nothing was understood.
  NBestList parse(std::string_view text, const State& state) const;
  // Also fills `annotations`. A yes to an open question is then a request for its options, and gives no act.
  NBestList parse(std::string_view text, const State& state, ParseAnnotations& annotations) const;

  // Parses several scored texts. `annotations`, if not null, receives those of the best one.
  using ScoredText = std::pair<std::string, double>;
  NBestList parse_scored(std::span<const ScoredText> texts, const State& state,
                         ParseAnnotations* annotations = nullptr) const;

 private:
  struct Components;

  NBestList parse_text(std::string_view text, const State& state, ParseAnnotations& annotations) const;

  std::shared_ptr<const Domain> domain_;
  std::shared_ptr<const Components> components_;
};

}  // namespace gpdial::language
