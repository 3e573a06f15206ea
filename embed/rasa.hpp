// Rasa's parse result as hypotheses.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "embed/bot.hpp"

namespace gpdial::embed {

inline constexpr std::string_view fallback_intent = "nlu_fallback";

struct RasaEntity {
  // Duckling's value, or one end of its interval.
  struct Measurement {
    std::string value;  // A number, or an ISO 8601 time.
    std::string unit;
    std::string grain;  // The precision of a time, such as "minute" or "day".
  };

  std::string name;
  std::string value;  // A string as it is, and any other value as JSON.
  std::string text;   // The user's words, if the extractor gives them.
  double score = 1;
  std::string role;
  double role_score = 1;
  long start = -1;  // Its span in the text, if given.
  long end = -1;
  std::optional<Measurement> exact;  // Set if `additional_info` gives a unit or a grain.
  std::optional<Measurement> from;
  std::optional<Measurement> to;
};

struct EntityConstraints {
  catalogue::SlotValues items;
  // The entity's numbers in the slot's unit, each with its operator. They differ from `items` in a slot that lists
  // its values as text.
  catalogue::SlotValues bounds;

  // Whether this gives the same numbers as `other` in more detail, as "at most 60" does for "60".
  bool refines(const EntityConstraints& other) const;
};

// Returns nothing if the entity has no slot, or a value, unit or role that the slot cannot take.
std::optional<EntityConstraints> resolve_entity(const catalogue::Domain& domain, const RasaMap& map,
                                                const RasaEntity& entity);

struct RasaResult {
  std::vector<Scored> intents;
  std::vector<RasaEntity> entities;
};

// Intents and entities are taken as independent. Entities on one span are mutually exclusive.
NluResult read_rasa(const Bot& bot, const RasaResult& result);

}  // namespace gpdial::embed
