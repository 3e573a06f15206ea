// Recognises the kinds of file that gpdial writes by their content, whatever their names.
#pragma once

#include <filesystem>
#include <string_view>

namespace gpdial {

enum class ContentKind {
  policy,
  gp_model,
  log,
  report,
  curve,
  predictions,  // The table of `gp predict` or `gp sample`.
  plot,
  config,
  domain,
  catalogue,  // Any text with delimited columns that is of no other kind.
};

// A noun for error messages, such as "policy file".
std::string_view get_kind_name(ContentKind kind);

// Reads at most the first megabyte. A truncated file still has its kind. Throws if the file is unreadable.
bool has_content_kind(const std::filesystem::path& path, ContentKind kind);

}  // namespace gpdial
