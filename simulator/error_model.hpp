// The semantic error model: a simulated NLU that converts a true act to an N-best list.
#pragma once

#include <string>
#include <vector>

#include "simulator/goal.hpp"
#include "support/random.hpp"
#include "support/settings.hpp"

namespace gpdial::simulator {

// A word's confusion set is its six nearest words by edit distance, weighted by proximity. In a large vocabulary only
// words that are close in sorted order are candidates.
class ConfusionSets {
 public:
  explicit ConfusionSets(std::vector<std::string> words);

  // Samples a neighbour's index, or returns `word` if there is none. `ties` breaks ties for the last ranks.
  int draw(int word, const Random& ties, Random& random) const;

 private:
  struct Choices {
    std::vector<int> words;          // The nearest first, including all ties for the last rank.
    std::vector<double> cumulative;  // By rank.
    int first_tied = 0;
  };
  static Choices build_choices(std::vector<std::pair<int, int>> others);  // (distance, word index)

  std::vector<std::string> words_;
  std::vector<Choices> choices_;       // By word, in a small vocabulary.
  std::vector<int> sorted_indices_;    // In a large one: word indices in sorted order,
  std::vector<int> sorted_positions_;  // and the inverse permutation.
};

// The normal distributions of the scores at ranks 1 to 6.
struct ScoreProfile {
  std::vector<double> means;
  std::vector<double> variances;
};

// The distributions of N-best lengths and scores. Weights are for 1 to 5 and need not sum to 1.
struct ListProfile {
  std::vector<double> clean_lengths;
  std::vector<double> error_lengths;
  std::vector<double> truth_positions;  // On an error turn. Past the list's end, as at 6, the truth is absent.
  ScoreProfile usual;
  ScoreProfile demoted;  // When the truth is present but not first.
};

struct NoiseOptions {
  // The probability that the top hypothesis is wrong, sampled once a dialogue. At 0 the true act has score 1.
  Range error_rate{0.15, 0.15};
  double perfect = 0;  // The fraction of dialogues whose error rate is 0.
  // One set is drawn for each dialogue: "A" or "B" of the benchmark, or "single", one hypothesis with score 1.
  std::vector<std::string> sets{"A"};
  std::vector<ListProfile> profiles;               // One for each set, after `read`.
  std::vector<double> corruptions{0.2, 0.3, 0.5};  // The weights of a wrong type, slot and value.
  // Seeds tie-breaking in the confusion sets, which changes mean rewards by about 0.3. At 0 each dialogue samples a
  // seed. PyDial fixes one for each batch, and 10 best reproduces its measured results.
  int ties = 10;

  void read(Settings& settings);
};

// Const, and shared between threads.
class ErrorModel {
 public:
  // The parameters sampled for one dialogue, and its random stream.
  struct EpisodeState {
    double error_rate = 0;
    const ListProfile* profile = nullptr;
    Random ties;  // See ConfusionSets::draw.
    Random random;
  };

  ErrorModel(const Ontology& ontology, NoiseOptions options);

  EpisodeState start_episode(Random random) const;
  void sample_nbest(const Act& truth, EpisodeState& episode, dialogue::NBestList& nbest) const;

 private:
  // Returns false if `out` equals `truth`.
  bool corrupt(const Act& truth, Act& out, EpisodeState& episode) const;
  void corrupt_type(Act& act, EpisodeState& episode) const;
  void corrupt_slots(Act& act, EpisodeState& episode) const;
  void corrupt_value(Act& act, EpisodeState& episode) const;
  SlotValue sample_item(SlotId slot, Random& random) const;

  const Ontology& ontology_;
  NoiseOptions options_;
  std::vector<ConfusionSets> vocabularies_;  // Act types, slots, then each tracked slot's dontcare and values.
};

}  // namespace gpdial::simulator
