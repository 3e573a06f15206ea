// The invariants of every Task with every tracker, in seeded random dialogues.
#include <cmath>
#include <map>

#include "dialogue/state_codec.hpp"
#include "tests/catch.hpp"
#include "tests/dialogue/fixtures.hpp"
#include "tests/dialogue/form_task.hpp"

namespace gpdial::dialogue {
namespace {

std::shared_ptr<const Domain> make_conformance_domain(std::string_view name) {
  if (name == "numeric") {
    return testing::make_domain("{search: [price, kind], slots: {price: {ranges: [5, 10]}}}",
                                "name,price,kind,weight\nA,2,x,7\nB,6,y,3\nC,8,x,\nD,20,y,4\nE,,x,9\nF,10,z,1\n");
  }
  if (name == "list-valued") {
    return testing::make_domain("{search: [tags, kind], slots: {tags: {separator: '|'}}}",
                                "name,tags,kind\nA,wide|light,x\nB,vegan,y\nC,vegan|wide|light,x\nD,,y\nE,warm,x\n");
  }
  if (name == "plain") return testing::town();
  return testing::make_domain(
      fmt::format("{{search: [size, colour], shared_names: {}}}", name == "shared names"),
      "name,size,colour,code\nA,s,red,1\nA,m,red,2\nA,m,blue,3\nB,s,blue,4\nB,l,red,5\nC,l,red,6\n");
}

Manager make_conformance_manager(std::string_view task, const std::string& tracker, std::string_view domain_name) {
  const auto domain = make_conformance_domain(domain_name);
  const ManagerOptions options{
      .rules = task.starts_with("benchmark") ? ActionSpaceKind::benchmark : ActionSpaceKind::standard,
      .masks = !task.ends_with("unmasked"),
      .tracker = tracker};
  if (task == "form") return make_form_manager(domain, get_tracker_factories().at(tracker)(options));
  return make_manager(domain, options);
}

// Any form of item that parse_acts can return.
SlotValue sample_user_item(const Ontology& ontology, Random& random) {
  if (random.sample_bernoulli(0.05)) return item(no_slot, dontcare);
  if (random.sample_bernoulli(0.03)) return item(type_slot, ValueId{});
  const SlotId slot = random.sample_element(random.sample_bernoulli(0.6) ? ontology.search_slots() : ontology.slots());
  if (slot == ontology.name_slot() && random.sample_bernoulli(0.05)) return item(slot, no_entity);
  if (ontology[slot].numeric() && random.sample_bernoulli(0.5)) {
    return {slot, static_cast<Op>(random.sample_index(6)), numeric_literal,
            static_cast<double>(random.sample_index(22))};
  }
  // −2 is a slot without a value, and −1 is dontcare.
  const auto value = static_cast<ValueId>(random.sample_index(ontology[slot].values.size() + 2) - 2);
  return {slot, value >= 0 && random.sample_bernoulli(0.15) ? Op::not_equal : Op::equal, value};
}

// Up to three hypotheses, each with one or two acts of any type.
NBestList sample_user_turn(const Ontology& ontology, Random& random) {
  NBestList nbest(random.sample_index(4));
  double remaining_score = 1;
  for (auto& [acts, score] : nbest) {
    acts.resize(random.sample_bernoulli(0.2) ? 2 : 1);
    for (Act& act : acts) {
      act.type = random.sample_bernoulli(0.3) ? ActType::inform
                                              : static_cast<ActType>(random.sample_index(std::size(act_names)));
      for (int count = random.sample_index(4); count > 0; --count)
        act.items.push_back(sample_user_item(ontology, random));
    }
    score = remaining_score * std::min(1.0, random.uniform(0.2, 1.3));
    remaining_score -= score;
  }
  return nbest;
}

std::string encode_state(const State& state) {
  Writer out;
  write_state(out, state);
  return std::string(out.bytes());
}

bool is_distribution(const SlotBelief& belief) {
  double total = belief.unmentioned;
  for (const ValueHypothesis& hypothesis : belief.hypotheses) {
    if (hypothesis.probability < 0) return false;
    total += hypothesis.probability;
  }
  return belief.unmentioned >= 0 && std::abs(total - 1) < 1e-9;
}

// The features of each group, concatenated over the search slots if the group is per slot.
std::map<std::string, std::vector<float>> extract_all_features(const Task& task, const StateView& view) {
  std::map<std::string, std::vector<float>> features;
  for (const FeatureGroup& group : task.feature_groups()) {
    FeatureList out(features[group.name]);
    if (!group.per_slot) group.extract(view, no_slot, out);
    for (const SlotId slot : view.ontology.search_slots()) {
      if (group.per_slot) group.extract(view, slot, out);
    }
  }
  return features;
}

// Runs each turn on the live state and on a copy that went through the codec.
void check_random_dialogue(const Manager& manager, Random random, std::map<std::string, std::size_t>& feature_counts) {
  const Domain& domain = manager.domain();
  State state(domain);
  SummaryState summary;
  std::string transcript;
  for (int turn = 0; turn < 20; ++turn) {
    const NBestList nbest = sample_user_turn(domain, random);
    transcript += "system: " + to_text(domain, state.system_acts) + "\nuser:";
    for (const auto& [acts, score] : nbest) transcript += fmt::format(" {} {}", to_text(domain, acts), score);
    transcript += '\n';
    INFO(transcript);

    const std::string bytes = encode_state(state);
    Reader in(bytes, "state");
    State restored;
    read_state(in, domain, restored);
    REQUIRE(in.at_end());
    REQUIRE(is_valid_state(domain, restored));

    SummaryState restored_summary;
    manager.process_user_turn(state, nbest, summary);
    manager.process_user_turn(restored, nbest, restored_summary);
    REQUIRE(std::ranges::all_of(state.frame().belief.slots, is_distribution));
    REQUIRE_FALSE(summary.legal_actions.empty());
    REQUIRE(summary.legal_actions == restored_summary.legal_actions);

    const auto features = extract_all_features(manager.task(), {domain, state, summary});
    for (const auto& [name, values] : features) {
      REQUIRE(values.size() == feature_counts.try_emplace(name, values.size()).first->second);
      REQUIRE(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }));
    }
    REQUIRE(features == extract_all_features(manager.task(), {domain, restored, restored_summary}));

    const SummaryAction action = random.sample_element(summary.legal_actions);
    REQUIRE_FALSE(manager.apply_action(state, summary, action).empty());
    REQUIRE(manager.apply_action(restored, restored_summary, action) == state.system_acts);
    REQUIRE(encode_state(restored) == encode_state(state));
  }
}

TEST_CASE("every task and tracker keeps the invariants and resumes identically from a saved state") {
  const std::string task = GENERATE("standard", "standard unmasked", "benchmark", "benchmark unmasked", "form");
  const std::string domain = GENERATE("plain", "numeric", "list-valued", "repeated names", "shared names");
  for (const auto& [tracker, factory] : get_tracker_factories()) {
    const Manager manager = make_conformance_manager(task, tracker, domain);
    std::map<std::string, std::size_t> feature_counts;
    for (int seed = 0; seed < 30; ++seed) {
      CAPTURE(task, domain, tracker, seed);
      check_random_dialogue(manager, Random(seed), feature_counts);
    }
  }
}

TEST_CASE("a saved state keeps all system acts of a turn, and the user replies to the last") {
  const Manager manager = make_conformance_manager("form", "bayes", "plain");
  const SlotId food = testing::constraint("food").slot;
  State state(manager.domain());
  manager.apply_action(state, {}, {ActionType::request, food});

  const std::string bytes = encode_state(state);
  Reader in(bytes, "state");
  State restored;
  read_state(in, manager.domain(), restored);
  CHECK(testing::plain(restored.system_acts) == "ack()|request(food)");
  manager.update_belief(restored, {{{testing::act("inform(=dontcare)")}, 1}});
  CHECK(restored.frame().belief.slots[food].top() == dontcare);
}

}  // namespace
}  // namespace gpdial::dialogue
