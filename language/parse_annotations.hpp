// Parser results that no dialogue act carries. TemplateGenerator responds to most of them before the system act.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dialogue/state.hpp"
#include "language/english.hpp"

namespace gpdial::language {

struct ParseAnnotations {
  struct Unsearchable {
    SlotId slot;
    std::string words;  // The constraint, as the parser read it: "under 300".
  };
  // Content words that bear on the request and were not understood.
  struct UnknownPhrase {
    enum class Role : std::uint8_t {
      unclear,
      attribute,  // Of the row that is sought: "cordless kettles".
      topic,      // Of a question: "how much is shipping?".
      value,      // Of the search slot `slot`: "martian food".
      detail,     // A constraint on the detail `slot`: "leaving after 11:30".
      name,       // Ordinary words that are also the name `name`: "for my kids".
    };
    SlotId slot = no_slot;
    std::string words;
    Role role = Role::unclear;
    ValueId name = no_value;
    bool has_role() const { return role != Role::unclear; }
  };

  // Of the rows that have one name.
  struct Variants {
    ValueId name = no_value;
    SlotValues unmet_constraints;  // No variant in stock meets all these.
    SlotValues options;            // The values that they have in one slot.
    SlotValues prices;             // The lowest and the highest, if the price was asked for and they differ.
  };

  std::vector<Unsearchable> unsearchable;  // Constraints about details.
  SlotId options = no_slot;                // The search slot whose values the user would like to hear.
  Variants variants;
  bool help = false;
  std::vector<UnknownPhrase> unknown;
  std::string transaction;             // The word that asks for a booking or a purchase.
  bool too_long = false;               // The text was not read.
  bool has_unknown_reference = false;  // It refers to an earlier offer that is not remembered.
  std::string currency;                // The catalogue's, if the user gave a sum in another.
  // What a yes/no question asks of a row. A bare item asks whether its cell says yes. An act goes with these.
  std::vector<SlotValue> checks;
  Ranking ranking;  // TextParser::parse_scored adds it to the hypotheses as an act.
  // The constraint that this act drops. It should remain if it came from a bound: "budget" for "under 800".
  std::optional<SlotValue> released;
  SmallVector<SlotId, 2> bounded;      // The slots of words whose values this turn has given by a bound.
  bool is_rank_question = false;       // "Is that the cheapest?"
  std::optional<bool> is_best_ranked;  // The answer, from whoever knows the matching rows.
  bool is_before_offer = false;        // A question about the offer, before there is one.
  bool declines_to_relax = false;      // A plain no after a no-match.
  bool is_stock_question = false;      // "Is it sold out?", where no slot gives the answer.
  OfferInvalidation invalidation{};    // Set by a catalogue update, not by the parser.

  bool has_unknown_role() const { return std::ranges::any_of(unknown, &UnknownPhrase::has_role); }
  bool empty() const {
    return unsearchable.empty() && options == no_slot && !help && !has_unknown_role() && currency.empty() &&
           !is_before_offer && !declines_to_relax && !is_stock_question && variants.options.empty() &&
           transaction.empty() && !too_long && !has_unknown_reference;
  }
};

}  // namespace gpdial::language
