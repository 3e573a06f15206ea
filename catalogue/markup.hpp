// Cells of a web shop's export that are written in HTML.
#pragma once

#include <string>
#include <string_view>

namespace gpdial::catalogue {

// Whether `text` ends in an HTML entity such as "&amp;", whose semicolon is not a list separator.
bool ends_with_entity(std::string_view text);

// The words that a browser would show, on one line. A cell with no tag or entity, such as "<5 kg", stays as it is.
std::string strip_markup(std::string_view cell);

}  // namespace gpdial::catalogue
