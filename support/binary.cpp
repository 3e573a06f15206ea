#include "support/binary.hpp"

#include <xxhash.h>

#include "support/error.hpp"

namespace gpdial {

void Reader::fail_corrupt(std::string_view cause, std::size_t value_size) const {
  fail("{} is damaged: corrupt data at byte {} of its payload: {}", source_, bytes_.data() - start_ - value_size,
       cause);
}

void Reader::fail_range(double value, double low, double high, std::size_t value_size) const {
  fail_corrupt(fmt::format("value is {}, expected {} to {}", value, low, high), value_size);
}

void Reader::fail_count(std::size_t element_count, std::size_t element_size) const {
  fail_corrupt(
      fmt::format("expected {} elements of {} bytes, but {} bytes remain", element_count, element_size, bytes_.size()));
}

void Writer::grow(std::size_t extra_size) { buffer_.resize(size_ + extra_size + 256); }

std::uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string encode_container(const FileKind& kind, std::string_view payload) {
  Writer out;
  out.raw(kind.magic.data(), kind.magic.size());
  out.put(kind.version);
  out.put<std::uint64_t>(payload.size());
  out.put(checksum(payload));
  out.raw(payload.data(), payload.size());
  return std::move(out).release();
}

std::string_view decode_container(const FileKind& kind, std::string_view bytes, std::string_view source) {
  const std::size_t header = kind.magic.size() + sizeof(std::uint32_t) + 2 * sizeof(std::uint64_t);
  if (bytes.empty()) fail("{} is empty, not a gpdial {}", source, kind.name);
  if (!bytes.starts_with(kind.magic) && !kind.magic.starts_with(bytes)) {
    fail("{} is not a gpdial {}", source, kind.name);
  }
  if (bytes.size() < header) fail("{} is cut short: only {} bytes are left. Copy it again", source, bytes.size());
  Reader in(bytes.substr(kind.magic.size()), source);
  const auto version = in.get<std::uint32_t>();
  const auto size = in.get<std::uint64_t>();
  const std::string_view payload = bytes.substr(header);
  if (version != kind.version) {
    fail("{} has format version {}, and this gpdial reads version {}: the file is damaged or needs a newer gpdial",
         source, version, kind.version);
  }
  if (payload.size() < size) {
    fail("{} is cut short: it has {} of its {} bytes. Copy it again", source, bytes.size(), size + header);
  }
  if (payload.size() > size || in.get<std::uint64_t>() != checksum(payload)) {
    fail("{} is damaged: it was altered after it was saved, and its checksum does not match. Copy it again", source);
  }
  return payload;
}

}  // namespace gpdial
