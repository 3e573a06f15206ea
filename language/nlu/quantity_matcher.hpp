// Matches amounts, comparatives and superlatives to the slots that they can constrain.
#pragma once

#include "language/nlu/mention.hpp"
#include "language/numeric_expression.hpp"
#include "language/slot_vocabulary.hpp"

namespace gpdial::language {

// A slot that numbers can be about.
struct Scale {
  SlotId id = no_slot;
  const Slot* slot = nullptr;
  const SlotColumn* column = nullptr;
  const SlotType* type = nullptr;
  std::string unit;  // Its make_unit_key(), or empty.
  bool may_be_money = false;
  bool is_detail = false;
  bool is_year = false;
  bool is_size_scale = false;
  std::vector<double> numbers;  // Those of its cells, in order.
  Interval usual;               // The 5th to the 95th percentile.
  // If the slot is not numeric, but has values such as "8 GB" and "1 TB": the number of each, in `unit`.
  std::vector<double> grades;
  // Where values say more, as "128GB SSD + 1TB HDD" does: for each such word, every value's amount of that kind.
  std::vector<std::pair<std::string, std::vector<double>>> kinds;
  bool ranked = false;  // Its grades only put words in order, such as "cheap" and "moderate", and no amount fits it.
  // A detail such as the cost may have a search slot that puts it in bands: that slot, and the numbers in each value.
  SlotId band_slot = no_slot;
  std::vector<Interval> bands;
};

// They must not outlive the domain.
std::vector<Scale> build_scales(const Domain& domain, Vocabularies vocabularies);

// Nothing for a blank, or for a value that is a range.
std::optional<double> get_number(const Scale& scale, int value);

// Must not outlive its domain.
class QuantityMatcher {
 public:
  QuantityMatcher(const Domain& domain, Vocabularies vocabularies);

  // The amount at token `begin`, with a candidate for each slot that it fits. The mention is empty if none does.
  Mention match(const Tokens& tokens, int begin) const;
  // The same for a comparative such as "cheaper" or "too heavy", as a strict bound at the value of `row`.
  Mention match_comparative(const Tokens& tokens, int begin, RowId row) const;
  // The same for a superlative such as "cheapest" or "most memory".
  Mention match_superlative(const Tokens& tokens, int begin) const;

  // Whether a slot has numbers for what a comparative or a superlative is about.
  bool has_scale_for(const Comparative& word) const;

 private:
  // Fills in the mention of a plain amount, if a complaint follows it or the words before it make it a size.
  bool match_by_context(const Tokens& tokens, NumericExpression amount, Mention& mention) const;

  std::string type_;
  std::vector<Scale> scales_;
  std::vector<std::string> domain_units_;
  bool has_numeric_scale_ = false;
};

}  // namespace gpdial::language
