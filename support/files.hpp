// Whole-file reads, atomic writes, and the resolution of output paths.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace gpdial {

// Reads a file, a stream or a bundled file. Throws if it has more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// Writes to a temporary name beside `path`, flushes and renames: a crash or a full disk leaves the old file whole.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Throws if write_file(path) would fail. Modifies no file.
void check_writable(const std::filesystem::path& path);

// Creates the directory and any missing parents.
void make_directories(const std::filesystem::path& path);

// A file of the configs/ directory, embedded in the program under the path prefix "bundled:/".
struct BundledFile {
  std::string_view path;
  std::string_view bytes;
};
std::span<const BundledFile> bundled_files();

// Whether `path` is a device, a pipe or a standard stream. These are written in place: renaming would replace them.
bool is_stream(const std::filesystem::path& path);

// The absolute path with all symbolic links followed, including a last one whose target does not exist yet.
std::filesystem::path resolve_links(const std::filesystem::path& path, std::error_code& code);

}  // namespace gpdial
