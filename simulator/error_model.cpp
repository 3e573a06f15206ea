#include "simulator/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/text.hpp"

namespace gpdial::simulator {

using namespace dialogue;

namespace {

constexpr int neighbour_count = 6;
constexpr int max_exhaustive_size = 400;
constexpr int window_radius = 8;
constexpr std::size_t compared_bytes = 100;

ListProfile get_named_profile(const std::string& name, const Yaml& node) {
  if (fold(name) == "a") {
    return {{.264, .215, .138, .099, .080},
            {.300, .068, .085, .072, .079},
            {0, .179, .063, .027, .017, 0},
            {{.871, .103, .045, .032, .027, .049}, {.029, .010, .002, .001, 0, .001}},
            {{.757, .179, .077, .048, .037, .065}, {.052, .014, .003, .001, 0, .002}}};
  }
  if (fold(name) == "b") {
    return {{.147, .430, .212, .147, .048},
            {.351, .388, .158, .071, .020},
            {0, .116, .027, .007, .002, 0},
            {{.905, .101, .017, .008, .005, .010}, {.016, .013, .002, .001, 0, .001}},
            {{.871, .164, .065, .043, .030, .054}, {.029, .020, .005, .002, .001, .003}}};
  }
  if (fold(name) != "single") node.fail("\"set\" cannot be \"{}\": it is A, B, single, or a list of them", name);
  const ScoreProfile certain{{1, 0, 0, 0, 0, 0}, {0, 0, 0, 0, 0, 0}};
  return {{1, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {0, 0, 0, 0, 0, 1}, certain, certain};
}

// Weights have any scale, but must not all be 0. Other lists hold numbers in [0, 1].
void read_list(Settings& settings, std::string_view key, bool is_weights, std::vector<double>& list) {
  settings.numbers(key, list, 0, is_weights ? 1e9 : 1);
  if (is_weights && std::ranges::max(list) == 0)
    settings.get_source_node(key).fail("\"{}\" needs a weight above 0", key);
}

constexpr int type_vocabulary = 0;
constexpr int slot_vocabulary = 1;
constexpr int first_value_vocabulary = 2;

// Samples a score for each rank. Those beyond the list's length go to its null(), which is added if it is missing.
void sample_scores(NBestList& nbest, const ScoreProfile& profile, Random& random) {
  double rest = 0;
  double total = 0;
  for (std::size_t rank = 0; rank < profile.means.size(); ++rank) {
    // A mean of 0, or of 1 with no variance, is a constant score.
    double value = profile.means[rank];
    if (value > 0 && (value < 1 || profile.variances[rank] > 0)) {
      const double drawn = std::clamp(value + std::sqrt(profile.variances[rank]) * random.normal(), 0.01, 0.99);
      value = static_cast<int>(drawn * 1e4 + 0.5) * 1e-4;  // NOLINT(bugprone-incorrect-roundings): it is positive.
    }
    if (rank < nbest.size()) {
      nbest[rank].score = value;
    } else {
      rest += value;
    }
    total += value;
  }
  const auto null =
      std::ranges::find_if(nbest, [](const Hypothesis& other) { return other.acts[0].type == ActType::null; });
  if (null != nbest.end()) {
    null->score += rest;
  } else if (rest > 0) {
    nbest.emplace_back().acts.emplace_back();
    nbest.back().score = rest;
  }
  const double scale = total > 0 ? 1 / total : 0;
  for (Hypothesis& hypothesis : nbest) hypothesis.score *= scale;
}

}  // namespace

ConfusionSets::ConfusionSets(std::vector<std::string> words) : words_(std::move(words)) {
  const int count = static_cast<int>(words_.size());
  for (std::string& word : words_) word = fold(word.substr(0, compared_bytes));
  if (count > max_exhaustive_size) {
    sorted_indices_.resize(count);
    sorted_positions_.resize(count);
    std::ranges::iota(sorted_indices_, 0);
    std::ranges::stable_sort(sorted_indices_, [&](int a, int b) { return words_[a] < words_[b]; });
    for (int position = 0; position < count; ++position) sorted_positions_[sorted_indices_[position]] = position;
    return;
  }
  std::vector<std::vector<std::pair<int, int>>> others(count);
  for (int a = 0; a < count; ++a) {
    for (int b = a + 1; b < count; ++b) {
      const int distance = edit_distance(words_[a], words_[b]);
      others[a].emplace_back(distance, b);
      others[b].emplace_back(distance, a);
    }
    choices_.push_back(build_choices(std::move(others[a])));
  }
}

// Neighbour i has weight (1/dᵢ) / Σⱼ (1/dⱼ) + 0.15.
ConfusionSets::Choices ConfusionSets::build_choices(std::vector<std::pair<int, int>> others) {
  if (others.empty()) return {};
  std::ranges::sort(others);
  const int rank_count = std::min<int>(neighbour_count, others.size());
  const auto closeness = [](int distance) { return 1.0 / std::max(1, distance); };
  double total = 0;
  for (int i = 0; i < rank_count; ++i) total += closeness(others[i].first);
  const auto tied = std::ranges::equal_range(others, others[rank_count - 1].first, {}, &std::pair<int, int>::first);
  Choices choices{.first_tied = static_cast<int>(tied.begin() - others.begin())};
  for (auto other = others.begin(); other != tied.end(); ++other) choices.words.push_back(other->second);
  double cumulative = 0;
  for (int i = 0; i < rank_count; ++i)
    choices.cumulative.push_back(cumulative += closeness(others[i].first) / total + 0.15);
  return choices;
}

int ConfusionSets::draw(int word, const Random& ties, Random& random) const {
  Choices nearby;
  if (choices_.empty()) {
    std::vector<std::pair<int, int>> others;
    const int position = sorted_positions_[word];
    const int last = std::min<int>(position + window_radius, words_.size() - 1);
    for (int other = std::max(0, position - window_radius); other <= last; ++other) {
      if (other != position)
        others.emplace_back(edit_distance(words_[word], words_[sorted_indices_[other]]), sorted_indices_[other]);
    }
    nearby = build_choices(std::move(others));
  }
  const Choices& choices = choices_.empty() ? nearby : choices_[word];
  if (choices.words.empty()) return word;
  const double target = random.uniform() * choices.cumulative.back();
  int position = 0;
  for (const double cumulative : choices.cumulative) position += cumulative < target ? 1 : 0;
  if (position < choices.first_tied) return choices.words[position];
  const int tied = static_cast<int>(choices.words.size()) - choices.first_tied;
  return choices.words[choices.first_tied + (ties.fork(word).sample_index(tied) + position) % tied];
}

void NoiseOptions::read(Settings& settings) {
  settings.range("error_rate", error_rate, 0, 1);
  settings.number("perfect", perfect, 0, 1);
  settings.texts("set", sets);
  if (sets.empty()) settings.get_source_node("set").fail("\"set\" is empty: it is A, B, single, or a list of them");
  read_list(settings, "corruptions", true, corruptions);
  settings.integer("ties", ties, 0, 1'000'000);
  if (settings.take("set") != nullptr) profiles.clear();
  while (profiles.size() < sets.size())
    profiles.push_back(get_named_profile(sets[profiles.size()], settings.get_source_node("set")));

  // A list that is given replaces that list in every set. One that is not stays with its set, and is not recorded.
  const auto replace = [&](std::string_view key, bool is_weights, const auto& field) {
    if (settings.take(key) == nullptr) return;
    for (ListProfile& profile : profiles) read_list(settings, key, is_weights, field(profile));
  };
  replace("clean_lengths", true, [](ListProfile& profile) -> auto& { return profile.clean_lengths; });
  replace("error_lengths", true, [](ListProfile& profile) -> auto& { return profile.error_lengths; });
  replace("truth_positions", true, [](ListProfile& profile) -> auto& { return profile.truth_positions; });
  replace("score_means", false, [](ListProfile& profile) -> auto& { return profile.usual.means; });
  replace("score_variances", false, [](ListProfile& profile) -> auto& { return profile.usual.variances; });
  replace("demoted_means", false, [](ListProfile& profile) -> auto& { return profile.demoted.means; });
  replace("demoted_variances", false, [](ListProfile& profile) -> auto& { return profile.demoted.variances; });
  if (profiles.front().truth_positions.front() != 0) {
    settings.get_source_node("truth_positions")
        .fail("the first of \"truth_positions\" must be 0: on an error the truth is not first");
  }
}

ErrorModel::ErrorModel(const Ontology& ontology, NoiseOptions options)
    : ontology_(ontology), options_(std::move(options)) {
  if (options_.error_rate.high == 0) return;
  vocabularies_.emplace_back(std::vector<std::string>(act_names, act_names + static_cast<int>(ActType::null) + 1));
  std::vector<std::string> words;
  for (const SlotId slot : ontology.slots()) words.push_back(ontology[slot].name);
  vocabularies_.emplace_back(words);
  for (const SlotId slot : ontology.tracked_slots()) {
    words = {"dontcare"};
    for (int value = 0; value < ontology[slot].ontology_value_count; ++value)
      words.push_back(ontology[slot].values[value].text);
    vocabularies_.emplace_back(std::move(words));
  }
}

ErrorModel::EpisodeState ErrorModel::start_episode(Random random) const {
  const double rate = random.uniform(options_.error_rate.low, options_.error_rate.high);
  const bool perfect = random.sample_bernoulli(options_.perfect);
  const ListProfile* profile = &options_.profiles[random.sample_index(options_.profiles.size())];
  return {perfect ? 0 : rate, profile, options_.ties == 0 ? random.fork(0) : Random(options_.ties), random};
}

void ErrorModel::sample_nbest(const Act& truth, EpisodeState& episode, NBestList& nbest) const {
  // Reached only if the vocabularies allow too few distinct corruptions.
  constexpr int max_attempts = 200;
  nbest.clear();
  if (episode.error_rate == 0) return nbest.emplace_back().acts.push_back(truth);

  Random& random = episode.random;
  const ListProfile& profile = *episode.profile;
  const bool error = random.sample_bernoulli(episode.error_rate);
  const int length = 1 + random.sample_weighted(error ? profile.error_lengths : profile.clean_lengths);
  const int position = error ? random.sample_weighted(profile.truth_positions) : 0;
  for (int rank = 0; rank < length; ++rank) {
    Act& act = nbest.emplace_back().acts.emplace_back();
    if (rank == position) {
      act = truth;
      continue;
    }
    const auto is_new = [&] {
      const auto equals = [&](const Hypothesis& other) { return other.acts[0] == act; };
      return act.type != ActType::bye && std::none_of(nbest.begin(), nbest.end() - 1, equals);
    };
    int attempts = 0;
    while (!(corrupt(truth, act, episode) && is_new()) && attempts < max_attempts) ++attempts;
    if (attempts == max_attempts) nbest.pop_back();
  }
  sample_scores(nbest, error && position < length ? profile.demoted : profile.usual, random);
}

bool ErrorModel::corrupt(const Act& truth, Act& out, EpisodeState& episode) const {
  Random& random = episode.random;
  const bool has_slot = !truth.items.empty() && truth.items.front().slot != no_slot;
  const int kind = has_slot ? random.sample_weighted(options_.corruptions) : 0;
  out.type = truth.type;
  if (kind == 0) {
    corrupt_type(out, episode);
    return true;
  }
  out.items = truth.items;
  if (kind == 1) corrupt_slots(out, episode);
  if (kind == 2) corrupt_value(out, episode);
  return out != truth;
}

SlotValue ErrorModel::sample_item(SlotId slot, Random& random) const {
  return item(slot, ontology_.is_tracked(slot) ? sample_value(ontology_[slot], random) : no_value);
}

void ErrorModel::corrupt_type(Act& act, EpisodeState& episode) const {
  Random& random = episode.random;
  act.type =
      static_cast<ActType>(vocabularies_[type_vocabulary].draw(static_cast<int>(act.type), episode.ties, random));
  act.items.clear();
  switch (act.type) {
    case ActType::request: return act.items.push_back(item(random.sample_element(ontology_.slots())));
    case ActType::inform:
    case ActType::confirm:
    case ActType::affirm:
    case ActType::negate:
    case ActType::reqalts: return act.items.push_back(sample_item(random.sample_element(ontology_.slots()), random));
    default: return;
  }
}

void ErrorModel::corrupt_slots(Act& act, EpisodeState& episode) const {
  Random& random = episode.random;
  for (SlotValue& slot_value : act.items) {
    if (slot_value.slot < 0) return;
    const auto slot = static_cast<SlotId>(vocabularies_[slot_vocabulary].draw(slot_value.slot, episode.ties, random));
    slot_value = slot_value.is_slot_only() ? item(slot) : sample_item(slot, random);
  }
}

void ErrorModel::corrupt_value(Act& act, EpisodeState& episode) const {
  Random& random = episode.random;
  SlotValue& item = act.items[random.sample_index(act.items.size())];
  if (!ontology_.is_tracked(item.slot) || item.value < dontcare ||
      item.value >= ontology_[item.slot].ontology_value_count)
    return;
  item.value = static_cast<ValueId>(
      vocabularies_[first_value_vocabulary + item.slot].draw(item.value + 1, episode.ties, random) - 1);
}

}  // namespace gpdial::simulator
