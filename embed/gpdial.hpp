// A trained policy inside a C++ program.
//
//   const gpdial::Agent agent("restaurants.gpd");
//   gpdial::Conversation conversation(agent);
//   std::cout << conversation.hear("something cheap, not italian").text;
//
// Bad input throws std::runtime_error with a message that names the cause, and changes nothing.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#define GPDIAL_API __attribute__((visibility("default")))

namespace gpdial {

namespace embed {
class Bot;
}

// One hypothesis of a speech recogniser or an NLU: plain text, or acts in their text syntax.
struct Scored {
  std::string text;
  double score = 1;
};

// What is known of a user beforehand, as names and values: {{"group", "expert"}, {"age", "42"}}.
using Context = std::vector<std::pair<std::string, std::string>>;

struct Explanation {
  struct Slot {
    std::string name;
    std::vector<Scored> values;  // The most probable first. "dontcare" may be among them.
    double unmentioned = 1;
    std::vector<Scored> ruled_out;
  };
  struct Action {
    std::string name;
    double mean = 0;
    double deviation = 0;
  };
  struct Outlook {
    double mean = 0;
    double deviation = 0;
  };

  std::vector<Scored> heard;    // The acts that the tracker was given.
  std::vector<Slot> belief;     // For each search slot.
  std::vector<Action> actions;  // Q for each allowed action, the best first. Empty unless the policy is a learned one.
  std::optional<Outlook> outlook;  // The reward that the rest of the dialogue can be expected to earn.
};

struct Reply {
  std::string text;
  std::string act;     // Such as confirm(food="thai").
  std::string action;  // The summary action, such as "confirm food". Empty if the policy chose none.
  bool done = false;   // The bot has said goodbye. A further turn starts a new conversation.
  std::vector<std::pair<std::string, std::string>> item;  // The row that the act names, by column.
  std::vector<std::string> ignored;  // Constraints that were not applied: "city=paris", "pages=under 300".
  Explanation explanation;           // Empty unless it was asked for.
};

// A loaded policy file. It is const, cheap to copy, and may be used from any number of threads at once.
class GPDIAL_API Agent {
 public:
  // A catalogue (CSV, TSV or JSON) with the same columns replaces the stored rows.
  explicit Agent(const std::filesystem::path& policy_file, const std::filesystem::path& catalogue = {});
  explicit Agent(std::shared_ptr<const embed::Bot> bot) : bot_(std::move(bot)) {}

  const embed::Bot& bot() const { return *bot_; }

 private:
  std::shared_ptr<const embed::Bot> bot_;
};

// One dialogue with one user. It is small, of bounded size and copyable. Use each from one thread at a time.
class GPDIAL_API Conversation {
 public:
  explicit Conversation(Agent agent);
  // Resumes from `save()`, under any agent of the same domain, even after a catalogue update.
  Conversation(Agent agent, std::string_view saved);

  // The greeting. It is optional, and forgets all that was said, but not the context.
  Reply start();
  // Each takes the user's turn and gives the bot's. Scores that sum to less than 1 leave the rest on "nothing", and
  // scores that sum to more are scaled down.
  Reply hear(std::string_view text);
  Reply hear_texts(const std::vector<Scored>& texts);
  Reply hear_acts(const std::vector<Scored>& acts);
  // An object with one of the message protocol's `text`, `texts`, `acts` and `rasa`.
  Reply hear_json(std::string_view json);

  // Replaces any earlier context. Names that the policy was not trained with are ignored.
  void set_context(const Context& context);
  // Whether replies carry an explanation.
  void explain(bool enabled) { explain_ = enabled; }
  // A line of URL-safe text. It has a checksum, but is not secret and is not signed.
  std::string save() const;

 private:
  Agent agent_;
  std::string state_;
  bool explain_ = false;
};

}  // namespace gpdial
