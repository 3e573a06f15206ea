#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "catalogue/constraint.hpp"

namespace gpdial::catalogue {

// A bitset of a catalogue's rows. Both operands of a set operation must be from the same catalogue.
class RowSet {
 public:
  RowSet() = default;
  explicit RowSet(int rows) : words_((rows + 63) / 64) {}

  void insert(RowId row) { words_[row / 64] |= get_bit_mask(row); }
  void erase(RowId row) { words_[row / 64] &= ~get_bit_mask(row); }
  bool contains(RowId row) const { return (words_[row / 64] & get_bit_mask(row)) != 0; }

  RowSet& operator&=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }
  RowSet& operator-=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }

  // Becomes a ∩ b.
  void assign_intersection(const RowSet& a, const RowSet& b) {
    words_.resize(a.words_.size());
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] = a.words_[i] & b.words_[i];
  }

  int word_count() const { return static_cast<int>(words_.size()); }
  int size() const { return count_intersection(*this); }
  int count_intersection(const RowSet& other) const {
    int count = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) count += std::popcount(words_[i] & other.words_[i]);
    return count;
  }
  bool empty() const { return first() == no_row; }

  // The first row, in stored order, that passes the test, or no_row.
  RowId find(const auto& test) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
        const auto row = static_cast<RowId>(64 * i + std::countr_zero(word));
        if (test(row)) return row;
      }
    }
    return no_row;
  }
  RowId first() const {
    return find([](RowId) { return true; });
  }
  void for_each(const auto& visit) const {
    find([&](RowId row) {
      visit(row);
      return false;
    });
  }

  // Visits every row, or about `limit` evenly spaced ones if `count`, the size of the set, is larger.
  void sample(int count, int limit, const auto& visit) const {
    if (count <= limit) return for_each(visit);
    const int step = (count + limit - 1) / limit;
    int skip_count = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const int bit_count = std::popcount(words_[i]);
      for (; skip_count < bit_count; skip_count += step)
        visit(static_cast<RowId>(64 * i + find_set_bit(words_[i], skip_count)));
      skip_count -= bit_count;
    }
  }

 private:
  static std::uint64_t get_bit_mask(RowId row) { return std::uint64_t{1} << (row % 64); }
  // The index of the set bit of `word` that has `rank` set bits below it.
  static int find_set_bit(std::uint64_t word, int rank) {
    int index = 0;
    for (int width = 32; width > 0; width /= 2) {
      const int below = std::popcount((word >> index) & ((std::uint64_t{1} << width) - 1));
      const int advance_mask = rank >= below ? -1 : 0;  // A branch would be mispredicted half of the time.
      rank -= below & advance_mask;
      index += width & advance_mask;
    }
    return index;
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace gpdial::catalogue
