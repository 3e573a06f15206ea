// The NLG templates, and the English phrases for slots, values and constraints that fill their placeholders.
#pragma once

#include <initializer_list>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalogue/domain.hpp"
#include "dialogue/state.hpp"
#include "language/english.hpp"
#include "language/slot_vocabulary.hpp"

namespace gpdial::language {

using TemplateArguments = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Substitutes the placeholders in one pass, so braces in an argument stay literal. "A" before a placeholder becomes
// "an" where required. A placeholder without an argument becomes `type`.
std::string fill(std::string_view pattern, TemplateArguments arguments, std::string_view type = "");

class Templates {
 public:
  // Overrides the defaults in language/english/templates.txt with the domain's `texts`. Throws if those are invalid.
  explicit Templates(const Domain& domain);

  // Renders text number `variant`, modulo their count, of the template `key`. {type} is always available.
  std::string render(std::string_view key, int variant, TemplateArguments arguments = {}) const;
  bool is_overridden(std::string_view key) const { return templates_.at(key).overridden; }
  // The domain file's entry under `texts.phrases`, or nothing.
  const std::string& get_phrase(SlotId slot) const { return phrases_[slot]; }

 private:
  struct Template {
    std::vector<std::string> texts;
    bool overridden = false;
  };

  std::string type_;
  std::unordered_map<std::string_view, Template> templates_;
  std::vector<std::string> phrases_;
};

// "A, B and C"
std::string join_with_conjunction(std::span<const std::string> parts, std::string_view conjunction);
// Replaces the `parts` after the first `max_count` by "N others", if there are at least two.
void truncate_list(std::vector<std::string>& parts, std::size_t max_count);

bool is_plural(std::string_view label);

// Must not outlive its domain.
class Lexicaliser {
 public:
  explicit Lexicaliser(const Domain& domain);

  const Templates& get_templates() const { return templates_; }
  const SlotVocabulary& get_vocabulary(SlotId slot) const { return vocabularies_[slot]; }
  const std::string& get_label(SlotId slot) const { return vocabularies_[slot].label(); }

  // "thai", "under £800", "not thai", "any"
  std::string format_value(const SlotValue& item) const;
  // A row's whole cell. Empty if it is blank.
  std::string format_cell(RowId row, SlotId slot) const;
  // "thai", but "no touchscreen" and "color E", where the value alone would say little.
  std::string format_brief(const SlotValue& item) const;
  // The predicate of a row that satisfies `items`: "serves thai food and is not in the north". Omits blanks, dontcare
  // and names.
  std::string describe_items(const SlotValues& items) const;
  // Whether `slot` has a specific predicate, such as "is in the north".
  bool has_verb(SlotId slot) const;
  // Whether its values say how many there are of what it names: "stars".
  bool is_count(SlotId slot) const { return forms_[slot] == Form::count; }
  // A few frequent values of a search slot that `belief` does not rule out. `variant` rotates the selection.
  std::string format_examples(SlotId slot, int variant, const SlotBelief& belief) const;
  // The most frequent values: "Dell, HP and 17 more".
  std::string format_options(SlotId slot) const;

  bool is_blank(const SlotValue& item) const { return item.value >= 0 && domain_[item.slot].values[item.value].blank; }

 private:
  // The grammatical form of a slot's values: "has 4 stars", "is a red wine", "is a guesthouse", "is listed under
  // Treats".
  enum class Form : std::uint8_t { plain, count, kind, noun, heading };

  bool is_category(SlotId slot) const { return forms_[slot] == Form::kind || forms_[slot] == Form::noun; }
  Form infer_form(SlotId id) const;
  std::string choose_pattern(SlotId slot, std::string_view value) const;
  std::string build_predicate(const SlotValue& item, std::string_view value) const;

  const Domain& domain_;
  std::vector<SlotVocabulary> vocabularies_;
  Templates templates_;
  std::vector<Form> forms_;
  std::vector<std::vector<ValueId>> frequent_values_;
  std::vector<std::vector<std::string>> predicates_;  // Of each search slot's listed values.
};

}  // namespace gpdial::language
