#pragma once

#include "support/files.hpp"

namespace gpdial {

// The files of the chat page, by the paths at which they are served.
std::span<const BundledFile> page_files();

}  // namespace gpdial
