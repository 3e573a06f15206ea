// How a Rasa model's intents and entities are named in a domain: the domain file's `rasa` section.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "catalogue/domain.hpp"
#include "dialogue/act.hpp"

namespace gpdial::embed {

class RasaMap {
 public:
  // Throws if the section is invalid.
  explicit RasaMap(const catalogue::Domain& domain);

  // An intent's acts: as the domain file says, or by its name (`goodbye`, `ask_phone`). Nothing if it is unknown.
  std::optional<dialogue::Acts> intent(const catalogue::Domain& domain, std::string_view name) const;
  // An entity's slot: as the domain file says, or by its name.
  std::optional<catalogue::SlotId> entity(const catalogue::Domain& domain, std::string_view name) const;

 private:
  std::map<std::string, dialogue::Acts> intents_;
  std::map<std::string, catalogue::SlotId> entities_;
};

}  // namespace gpdial::embed
