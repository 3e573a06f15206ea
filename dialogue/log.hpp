// Logs of dialogues: one JSON object a line, which is a dialogue or a label for one.
#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "catalogue/ontology.hpp"
#include "dialogue/act.hpp"
#include "dialogue/context.hpp"

namespace gpdial::dialogue {

// Identifies a logged dialogue. It is the 128 bits of the line's "dialogue_id". For a line without one, `high` is a
// hash of its content and `low` counts the equal lines before it in its file.
struct DialogueId {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const DialogueId&) const = default;
};

// The factor that scales scores with the sum `total` to a sum of at most 1. It tolerates rounding errors.
inline double compute_normalising_factor(double total) { return total > 1 + 1e-9 ? 1 / total : 1; }

struct LoggedTurn {
  Acts system;         // Never empty.
  std::string action;  // The summary action of `system`, if the log has it.
  // The user's reply, as either or both.
  std::vector<std::pair<std::string, double>> texts;
  NBestList nbest;
  std::optional<ContextText> context;  // If it changed with this reply.
  std::optional<Acts> truth;
  // The goal's search constraints. One that the domain cannot express has the value no_value.
  std::optional<SlotValues> goal;
};

struct LoggedDialogue {
  std::vector<LoggedTurn> turns;
  std::optional<bool> success;
  std::optional<LoggedTurn> last;  // The system's last act, which had no reply.
  ContextText context;
  bool cut = false;  // The log omits later turns.
  DialogueId id;
};

struct Log {
  std::string source;
  std::vector<LoggedDialogue> dialogues;
  int cut_lines = 0;           // Lines that a crash left unfinished. They are skipped.
  int unknown_items = 0;       // Slots and values in hypotheses and goals that the domain lacks.
  int repeated_dialogues = 0;  // Lines with the id of an earlier dialogue. They are skipped.
  int unmatched_labels = 0;    // Labels whose dialogue is in none of the files.
};

// Merges the files into one log, with each dialogue once. A label, which is a line with a "dialogue_id" and a "success"
// but no "turns", sets the success of its dialogue in any of the files. Of several labels the last one read counts.
Log read_logs(const Ontology& ontology, const std::vector<std::string>& paths);

}  // namespace gpdial::dialogue
