// Dialogue acts, with slots and values as ids of a Domain.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "catalogue/constraint.hpp"

namespace gpdial::dialogue {

// Acts and states are written in the ids and constraints of catalogue/.
using namespace catalogue;

enum class ActType : std::uint8_t {
  // User acts.
  hello,
  thankyou,
  ack,
  bye,
  inform,
  request,
  reqalts,
  reqmore,
  confirm,
  affirm,
  negate,
  deny,
  repeat,
  null,
  restart,
  // System-only acts.
  select,
  confreq,
  // User acts that rank offers by the first item's slot. A second item names the search slot that holds its ranges.
  // They are last because stored states contain these numbers.
  minimise,
  maximise,
};
inline constexpr std::string_view act_names[] = {
    "hello",  "thankyou", "ack",    "bye",  "inform",  "request", "reqalts", "reqmore",  "confirm", "affirm",
    "negate", "deny",     "repeat", "null", "restart", "select",  "confreq", "minimise", "maximise"};

struct Act {
  ActType type = ActType::null;
  SlotValues items;

  // The first item on a slot, or null.
  const SlotValue* find(SlotId slot) const {
    const auto found = std::ranges::find(items, slot, &SlotValue::slot);
    return found == items.end() ? nullptr : &*found;
  }
  // Ignores the order of the items.
  bool operator==(const Act& other) const {
    return type == other.type && items.size() == other.items.size() &&
           std::is_permutation(items.begin(), items.end(), other.items.begin());
  }
};

// The acts of one turn, usually one.
using Acts = SmallVector<Act, 1>;

struct Hypothesis {
  Acts acts;
  double score = 1;
};

// The NLU's output. Scores sum to at most 1, and the remainder is the score of null().
using NBestList = std::vector<Hypothesis>;

// Appends `hypothesis`, or adds its score to an entry with equal acts.
inline void merge_hypothesis(NBestList& nbest, Hypothesis hypothesis) {
  const auto found = std::ranges::find(nbest, hypothesis.acts, &Hypothesis::acts);
  if (found == nbest.end()) return nbest.push_back(std::move(hypothesis));
  found->score += hypothesis.score;
}

}  // namespace gpdial::dialogue
