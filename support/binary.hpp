// The binary format of stored files: little-endian numbers, length-prefixed lists, and a container with a checksum.
#pragma once

#include <bit>
#include <cfloat>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace gpdial {

static_assert(std::endian::native == std::endian::little);

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Writer {
 public:
  template <Plain T>
  void put(T value) {
    raw(&value, 1);
  }
  void put(std::string_view text) { list(text); }
  template <class List>
  void list(const List& values) {
    put<std::uint64_t>(values.size());
    raw(values.data(), values.size());
  }
  // Writes no length prefix.
  template <Plain T>
  void raw(const T* values, std::size_t count) {
    const std::size_t size = count * sizeof(T);
    if (size > buffer_.size() - size_) grow(size);
    if (size > 0) std::memcpy(buffer_.data() + size_, values, size);
    size_ += size;
  }

  std::string_view bytes() const { return {buffer_.data(), size_}; }
  std::string release() && {
    buffer_.resize(size_);
    return std::move(buffer_);
  }
  void clear() { size_ = 0; }

 private:
  void grow(std::size_t extra_size);

  std::string buffer_;  // The first size_ bytes are in use. Avoids a call to append for each number.
  std::size_t size_ = 0;
};

// Reads a Writer's output. Reads are bounds-checked, and no allocation exceeds the size of the remaining input.
class Reader {
 public:
  // `source` names the input in error messages. Both arguments must outlive the reader.
  Reader(std::string_view bytes, std::string_view source) : bytes_(bytes), source_(source), start_(bytes.data()) {}

  template <Plain T>
  T get() {
    T value;
    raw(&value, 1);
    return value;
  }
  template <Plain T>
  T get(T low, T high) {
    const T value = get<T>();
    if (!(value >= low && value <= high))
      fail_range(static_cast<double>(value), static_cast<double>(low), static_cast<double>(high), sizeof(T));
    return value;
  }
  double get_finite(double low = -DBL_MAX) { return get(low, DBL_MAX); }
  // Reads a length prefix, and checks that as many elements of `size` bytes remain.
  std::size_t count(std::size_t size = 1) {
    const auto number = get<std::uint64_t>();
    expect(number, size);
    return number;
  }
  std::string_view text() { return take(count()); }
  template <Plain T>
  std::vector<T> list() {
    std::vector<T> values(count(sizeof(T)));
    raw(values.data(), values.size());
    return values;
  }
  template <Plain T>
  void raw(T* values, std::size_t number) {
    expect(number, sizeof(T));
    const std::string_view part = take(number * sizeof(T));
    if (number > 0) std::memcpy(values, part.data(), part.size());
  }
  // Returns a reader of the next length-prefixed string.
  Reader section() {
    Reader reader = *this;
    reader.bytes_ = text();
    return reader;
  }

  // Throws unless at least `element_count` × `element_size` bytes remain.
  void expect(std::size_t element_count, std::size_t element_size) const {
    if (element_count > bytes_.size() / element_size) fail_count(element_count, element_size);
  }
  void require(bool is_valid) const {
    if (!is_valid) fail_corrupt("the preceding values are inconsistent");
  }
  std::string_view rest() const { return bytes_; }
  bool at_end() const { return bytes_.empty(); }

 private:
  // `value_size` is the size of the invalid value, if it has already been consumed.
  [[noreturn]] void fail_corrupt(std::string_view cause, std::size_t value_size = 0) const;
  [[noreturn]] void fail_range(double value, double low, double high, std::size_t value_size) const;
  [[noreturn]] void fail_count(std::size_t element_count, std::size_t element_size) const;
  std::string_view take(std::size_t size) {
    const std::string_view part = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return part;
  }

  std::string_view bytes_;
  std::string_view source_;
  const char* start_;  // Origin of the byte offsets in error messages.
};

std::uint64_t checksum(std::string_view bytes);

// A container format: 8 bytes of magic, a 32-bit version, the payload's 64-bit size and checksum, the payload.
struct FileKind {
  std::string_view magic;
  std::uint32_t version;
  std::string_view name;
};

std::string encode_container(const FileKind& kind, std::string_view payload);
// Returns the payload. Throws if the magic, version, size or checksum does not match.
std::string_view decode_container(const FileKind& kind, std::string_view bytes, std::string_view source);

}  // namespace gpdial
