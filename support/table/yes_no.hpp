// Parsing of boolean cells.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpdial {

// True for "yes", "Y", "true", "1", "ja" and the like, false for their opposites, and nullopt for any other `text`.
// Ignores case. Stored policies depend on the accepted spellings, which decide the value ids of a boolean column.
std::optional<bool> parse_yes_no(std::string_view text);

// "yes" or "no" if parse_yes_no accepts `text`, and otherwise `text`.
std::string normalise_yes_no(std::string text);

}  // namespace gpdial
