#include "embed/rasa_map.hpp"

#include "dialogue/act_syntax.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace gpdial::embed {

using namespace dialogue;
namespace {

// In Rasa's own examples `deny` is a plain no.
constexpr std::pair<std::string_view, ActType> built_in_intents[] = {
    {"greet", ActType::hello},        {"goodbye", ActType::bye},
    {"deny", ActType::negate},        {"thanks", ActType::thankyou},
    {"thank_you", ActType::thankyou}, {"thank", ActType::thankyou},
    {"out_of_scope", ActType::null},  {"request_alternatives", ActType::reqalts}};

std::span<const Yaml> read_entries(Settings& settings, std::string_view key) {
  const Yaml* node = settings.take(key);
  if (node == nullptr || node->kind == Yaml::Kind::empty) return {};
  if (node->kind != Yaml::Kind::map) node->fail("\"{}\" must hold lines of the form \"name: meaning\"", key);
  return node->children;
}

Acts read_acts(const Domain& domain, const Yaml& entry) {
  const std::string& text = entry.as_text();
  std::vector<std::string> ignored;
  Acts acts;
  try {
    acts = parse_acts(domain, !text.contains('(') ? text + "()" : text, &ignored);
  } catch (const Error& error) {
    entry.fail("{}", error.what());
  }
  if (!ignored.empty()) entry.fail("the domain has no {}", ignored.front());
  return acts;
}

// Removes case and separators, so that "price_per_night" equals "Price per night".
std::string normalise_name(std::string_view name) {
  std::string normalised = fold(name);
  std::erase_if(normalised, [](char character) { return std::string_view(" _-./()[]?").contains(character); });
  return normalised;
}

}  // namespace

RasaMap::RasaMap(const Domain& domain) {
  for (int type = 0; type <= static_cast<int>(ActType::restart); ++type) {
    intents_[std::string(act_names[type])] = {Act{static_cast<ActType>(type)}};
  }
  for (const auto& [name, type] : built_in_intents) intents_[std::string(name)] = {Act{type}};
  const Yaml* section = domain.spec().find("rasa");
  if (section == nullptr) return;
  Settings::read(*section, [&](Settings& settings) {
    for (const Yaml& entry : read_entries(settings, "intents")) intents_[fold(entry.key)] = read_acts(domain, entry);
    for (const Yaml& entry : read_entries(settings, "entities")) {
      const std::optional<SlotId> slot = domain.find_slot(entry.as_text());
      if (!slot) entry.fail("the domain has no slot \"{}\"", entry.text);
      entities_[fold(entry.key)] = *slot;
    }
  });
}

std::optional<Acts> RasaMap::intent(const Domain& domain, std::string_view name) const {
  const std::string folded = fold(name);
  if (const auto found = intents_.find(folded); found != intents_.end()) return found->second;
  for (const std::string_view prefix : {"ask_", "request_"}) {
    const std::optional<SlotId> slot =
        folded.starts_with(prefix) ? entity(domain, folded.substr(prefix.size())) : std::nullopt;
    if (slot) return Acts{Act{ActType::request, {item(*slot)}}};
  }
  return std::nullopt;
}

std::optional<SlotId> RasaMap::entity(const Domain& domain, std::string_view name) const {
  const auto found = entities_.find(fold(name));
  if (found != entities_.end()) return found->second;
  if (const std::optional<SlotId> slot = domain.find_slot(name)) return slot;
  const std::string normalised = normalise_name(name);
  for (const SlotId slot : domain.slots()) {
    if (!normalised.empty() && normalise_name(domain[slot].name) == normalised) return slot;
  }
  return std::nullopt;
}

}  // namespace gpdial::embed
