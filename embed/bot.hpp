// The turn pipeline of a deployed bot: NLU, tracker, policy and NLG. All interfaces except the simulator use it.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "dialogue/search/state_migrator.hpp"
#include "embed/gpdial.hpp"
#include "embed/rasa_map.hpp"
#include "language/nlg/template_generator.hpp"
#include "language/nlu/parser.hpp"
#include "policies/policy.hpp"
#include "support/binary.hpp"

namespace gpdial::policies {
class ValueFunction;
}

namespace gpdial::embed {

inline constexpr std::size_t max_hypotheses = 100;
inline constexpr std::size_t max_text_bytes = 10'000;  // Of one hypothesis.

struct NluResult {
  dialogue::NBestList hypotheses;
  std::vector<std::string> ignored;
  language::ParseAnnotations annotations;
};

// What the NLU and the NLG remember between turns. It has no effect on the policy's choice.
class LanguageState {
 public:
  // Reads the bytes after a State, which may be empty. Version 1 holds the ranking here, and it is moved into `frame`.
  static LanguageState read(Reader& in, const catalogue::Ontology& ontology, int version, dialogue::Frame& frame);
  void write(Writer& out) const;

  // Resolves the annotations of a turn against earlier turns. It may change `nbest`, so it runs before the tracker.
  void update(dialogue::NBestList& nbest, const language::ParseAnnotations& annotations);

  dialogue::OfferInvalidation invalidation{};  // Until the user has been told.
  bool had_unknown_words = false;  // The last turn gave no hypothesis, and had words that were not understood.

 private:
  // The slots with text values whose constraints came from a numeric bound, as "budget" from "under 800".
  catalogue::SmallVector<catalogue::SlotId, 2> bounded_slots_;
};

// Immutable, and shared between threads.
class Bot {
 public:
  Bot(dialogue::Manager manager, std::shared_ptr<const policies::Policy> policy,
      std::shared_ptr<const policies::ValueFunction> outlook = nullptr);

  const catalogue::Domain& domain() const { return manager_.domain(); }
  const dialogue::ContextSchema& get_context_schema() const { return manager_.options().context; }
  const RasaMap& get_rasa_map() const { return rasa_; }
  // Whether this bot can continue the conversations of `other`: its domain differs at most in the rows.
  bool can_take_over(const Bot& other) const { return schema_hash_ == other.schema_hash_; }
  // Whether it can without `export_state` and `import_state`.
  bool has_same_rows(const Bot& other) const { return fingerprint_ == other.fingerprint_; }

  // The same bot with current prices, or null if no sale has started or ended since its domain was built.
  std::shared_ptr<const Bot> get_successor() const;

  NluResult read_texts(const std::vector<Scored>& texts, const dialogue::State& state) const;
  NluResult read_acts(const std::vector<Scored>& acts) const;

  // `conversation` is the serialised state, which may be empty at the start. If `parse_input` throws, it is unchanged.
  using InputParser = std::function<NluResult(const dialogue::State&)>;
  Reply process_turn(std::string& conversation, const InputParser& parse_input, bool explain) const;
  std::string replace_context(std::string_view conversation, const Context& context) const;
  // Returns the initial state with the context of `conversation`.
  std::string reset_conversation(std::string_view conversation) const;
  Reply build_greeting(bool explain) const;
  Reply build_farewell() const;

  // Convert a conversation to and from checksummed base64. Any bot for which can_take_over() holds can import it.
  std::string export_state(std::string_view conversation) const;
  std::string import_state(std::string_view text) const;

 private:
  // A serialised conversation is a State followed by an optional LanguageState.
  LanguageState load_state(std::string_view conversation, dialogue::State& state) const;
  static void store_state(const dialogue::State& state, const LanguageState& language_state, std::string& conversation);
  void fill_reply(const dialogue::State& state, Reply& reply, std::string text) const;

  dialogue::Manager manager_;
  std::shared_ptr<const policies::Policy> policy_;
  std::shared_ptr<const policies::ValueFunction> outlook_;
  language::TemplateGenerator generator_;
  language::TextParser parser_;
  RasaMap rasa_;
  dialogue::StateMigrator migrator_;
  std::uint64_t schema_hash_;
  std::uint64_t fingerprint_;
  mutable std::mutex successor_mutex_;
  mutable std::shared_ptr<const Bot> successor_;
};

// The belief and the values of the actions, at the point where a policy chooses.
Explanation explain_turn(const dialogue::StateView& view, const dialogue::NBestList& nbest,
                         const policies::Policy& policy, const policies::ValueFunction* outlook);

// Throws, naming `name`, for too many or too long hypotheses, or a score that is negative or not finite.
void check_hypotheses(const std::vector<Scored>& hypotheses, std::string_view name);

}  // namespace gpdial::embed
