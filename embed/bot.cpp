#include "embed/bot.hpp"

#include <algorithm>

#include "dialogue/act_syntax.hpp"
#include "dialogue/log.hpp"
#include "dialogue/search/search_summary.hpp"
#include "dialogue/state_codec.hpp"
#include "policies/gp_policy.hpp"
#include "policies/value_function.hpp"
#include "support/bytes.hpp"
#include "support/encoding.hpp"

namespace gpdial::embed {

using namespace dialogue;
using namespace language;

namespace {

constexpr std::size_t max_state_bytes = 128 << 10;

double compute_score_scale(const std::vector<Scored>& hypotheses) {
  double total = 0;
  for (const Scored& hypothesis : hypotheses) total += hypothesis.score;
  return compute_normalising_factor(total);
}

std::vector<Scored> describe_hypotheses(const Ontology& domain, SlotId slot,
                                        std::span<const ValueHypothesis> hypotheses) {
  std::vector<Scored> results;
  for (const ValueHypothesis& hypothesis : hypotheses) {
    std::string text = hypothesis.value >= 0 ? domain[slot].values[hypothesis.value].text : "dontcare";
    if (hypothesis.value == numeric_literal) text = domain[slot].format_range(hypothesis.span);
    for (const ValueId more : hypothesis.also) {
      if (more != no_value) text += " + " + domain[slot].values[more].text;
    }
    results.push_back({std::move(text), hypothesis.probability});
  }
  return results;
}

void explain_belief(const Ontology& domain, const State& state, Explanation& out) {
  for (const SlotId slot : domain.search_slots()) {
    const SlotBelief& slot_belief = state.frame().belief.slots[slot];
    out.belief.push_back(
        {domain[slot].name,
         describe_hypotheses(domain, slot, {slot_belief.hypotheses.data(), slot_belief.hypotheses.size()}),
         slot_belief.unmentioned, describe_hypotheses(domain, slot, slot_belief.ruled_out)});
  }
}

}  // namespace

Explanation explain_turn(const StateView& view, const NBestList& nbest, const policies::Policy& policy,
                         const policies::ValueFunction* outlook) {
  Explanation out;
  for (const Hypothesis& hypothesis : nbest)
    out.heard.push_back({to_text(view.ontology, hypothesis.acts), hypothesis.score});
  explain_belief(view.ontology, view.state, out);
  if (const auto* learned = dynamic_cast<const policies::GpPolicy*>(&policy)) {
    for (const auto& [action, mean, deviation] : learned->predict_action_values(view)) {
      out.actions.push_back({to_text(view.ontology, action), mean, deviation});
    }
  }
  std::ranges::stable_sort(out.actions, std::greater(), &Explanation::Action::mean);
  if (outlook != nullptr) {
    const auto [mean, deviation] = outlook->predict(view);
    out.outlook = {mean, deviation};
  }
  return out;
}

void check_hypotheses(const std::vector<Scored>& hypotheses, std::string_view name) {
  if (hypotheses.size() > max_hypotheses)
    fail("{} holds {} hypotheses; the limit is {}", name, hypotheses.size(), max_hypotheses);
  for (std::size_t i = 0; i < hypotheses.size(); ++i) {
    const auto& [text, score] = hypotheses[i];
    if (!(score >= 0 && score <= 1e300)) fail("{}[{}].score is {}: a score is a finite number from 0", name, i, score);
    if (text.size() > max_text_bytes) fail("{}[{}] is longer than the limit of {} bytes", name, i, max_text_bytes);
    if (!is_utf8(text)) fail("{}[{}] is not valid UTF-8", name, i);
  }
}

Bot::Bot(Manager manager, std::shared_ptr<const policies::Policy> policy,
         std::shared_ptr<const policies::ValueFunction> outlook)
    : manager_(std::move(manager)),
      policy_(std::move(policy)),
      outlook_(std::move(outlook)),
      generator_(manager_.shared_domain()),
      parser_(manager_.shared_domain()),
      rasa_(domain()),
      migrator_(domain()),
      schema_hash_(compute_schema_hash(domain())),
      fingerprint_(dialogue::compute_fingerprint(domain())) {}

std::shared_ptr<const Bot> Bot::get_successor() const {
  if (domain().inventory().validity_interval().high == Interval::infinity ||
      get_current_date() < domain().inventory().validity_interval().high)
    return nullptr;
  const std::lock_guard lock(successor_mutex_);
  if (!successor_) {
    const auto today = std::make_shared<Domain>(domain().spec(), domain().inventory().table());
    const auto* learned = dynamic_cast<const policies::GpPolicy*>(policy_.get());
    if ((learned != nullptr && !learned->encoder().is_compatible(domain(), *today)) ||
        (outlook_ && !outlook_->encoder().is_compatible(domain(), *today)))
      fail("a sale has started or ended, and this policy's kernel fits only the prices that it was trained on");
    successor_ = std::make_shared<Bot>(dialogue::make_manager(today, manager_.options()), policy_, outlook_);
  } else if (std::shared_ptr<const Bot> later = successor_->get_successor()) {
    successor_ = std::move(later);
  }
  return successor_;
}

NluResult Bot::read_texts(const std::vector<Scored>& texts, const State& state) const {
  check_hypotheses(texts, "texts");
  const double scale = compute_score_scale(texts);
  SmallVector<TextParser::ScoredText, 1> scaled;
  for (const Scored& text : texts) scaled.emplace_back(neutralise_controls(text.text), text.score * scale);
  NluResult result;
  result.hypotheses = parser_.parse_scored({scaled.data(), scaled.size()}, state, &result.annotations);
  for (const auto& [slot, words] : result.annotations.unsearchable)
    result.ignored.push_back(domain()[slot].name + '=' + words);
  for (const ParseAnnotations::UnknownPhrase& phrase : result.annotations.unknown)
    result.ignored.push_back(phrase.slot == no_slot ? phrase.words : domain()[phrase.slot].name + '=' + phrase.words);
  if (!result.annotations.transaction.empty()) result.ignored.push_back(result.annotations.transaction);
  return result;
}

NluResult Bot::read_acts(const std::vector<Scored>& acts) const {
  check_hypotheses(acts, "acts");
  const double scale = compute_score_scale(acts);
  NluResult result;
  for (const Scored& act : acts)
    merge_hypothesis(result.hypotheses, {parse_acts(domain(), act.text, &result.ignored), act.score * scale});
  return result;
}

void Bot::fill_reply(const State& state, Reply& reply, std::string text) const {
  reply.act = to_text(domain(), state.system_acts);
  reply.text = std::move(text);
  reply.done = state.last_act().type == ActType::bye;
  const RowId row = find_offered_row(domain(), state.last_act());
  if (row == no_row) return;
  const Table& table = domain().inventory().table();
  const Slot& name = domain()[domain().name_slot()];
  reply.item.reserve(domain().slot_count());
  if (name.column.empty()) reply.item.emplace_back(name.name, name.values[domain().get_entity(row)].text);
  for (const int column : domain().inventory().public_columns())
    reply.item.emplace_back(table.columns()[column], domain().inventory().get_cell_text(row, column));
}

Reply Bot::build_greeting(bool explain) const {
  const State state(domain());
  Reply reply;
  fill_reply(state, reply, generator_.generate_text(state));
  if (explain) explain_belief(domain(), state, reply.explanation);
  return reply;
}

Reply Bot::build_farewell() const {
  State state(domain());
  manager_.task().record(state, {ActionType::bye}, {Act{ActType::bye}});
  Reply reply;
  fill_reply(state, reply, generator_.generate_text(state));
  return reply;
}

LanguageState Bot::load_state(std::string_view conversation, State& state) const {
  state.context.clear();
  Reader in(conversation, "the state");
  if (conversation.empty()) {
    state.reset(domain());
  } else {
    read_state(in, domain(), state);
  }
  in.require(is_valid_state(domain(), state));
  return LanguageState::read(in, domain(), state_version, state.frame());
}

void Bot::store_state(const State& state, const LanguageState& language_state, std::string& conversation) {
  thread_local Writer out;
  out.clear();
  write_state(out, state);
  language_state.write(out);
  // Reserves extra capacity, because a state grows a little in most turns.
  if (conversation.capacity() < out.bytes().size()) conversation = std::string(out.bytes().size() + 160, '\0');
  conversation = out.bytes();
}

std::string Bot::replace_context(std::string_view conversation, const gpdial::Context& context) const {
  std::string bytes(conversation);
  if (manager_.options().context.fields.empty()) return bytes;
  State state;
  const LanguageState language_state = load_state(conversation, state);
  state.context = manager_.options().context.select(context);
  store_state(state, language_state, bytes);
  return bytes;
}

std::string Bot::reset_conversation(std::string_view conversation) const {
  std::string bytes;
  if (manager_.options().context.fields.empty()) return bytes;
  State state;
  load_state(conversation, state);
  state.reset(domain());
  if (!state.context.empty()) store_state(state, {}, bytes);
  return bytes;
}

Reply Bot::process_turn(std::string& conversation, const InputParser& parse_input, bool explain) const {
  thread_local State state;
  thread_local SummaryState summary;
  LanguageState language_state = load_state(conversation, state);
  NluResult input = parse_input(state);
  language_state.update(input.hypotheses, input.annotations);
  input.annotations.invalidation = std::exchange(language_state.invalidation, {});
  Reply reply;
  for (std::string& text : input.ignored) {
    if (!std::ranges::contains(reply.ignored, text) && reply.ignored.size() < max_hypotheses)
      reply.ignored.push_back(std::move(text));
  }
  // An aside is a turn with annotations but no hypothesis, and does not change the state. Unknown words in two
  // consecutive turns count as a non-understanding, so that the policy chooses another action.
  const bool is_aside = input.hypotheses.empty() && !input.annotations.empty();
  const bool had_unknown_words =
      std::exchange(language_state.had_unknown_words, input.hypotheses.empty() && !input.annotations.unknown.empty());
  if (is_aside &&
      !(had_unknown_words && input.annotations.has_unknown_role() && state.frame().get_current_offer() == no_value)) {
    fill_reply(state, reply, generator_.generate_annotation_text(state, input.annotations));
    if (explain) explain_belief(domain(), state, reply.explanation);
    if (input.annotations.invalidation != OfferInvalidation::none ||
        had_unknown_words != language_state.had_unknown_words)
      store_state(state, language_state, conversation);
    return reply;
  }
  manager_.process_user_turn(state, input.hypotheses, summary);
  const StateView view{domain(), state, summary};
  if (explain) reply.explanation = explain_turn(view, input.hypotheses, *policy_, outlook_.get());
  Random random(state.observation_hash + state.turn);
  const SummaryAction action = policy_->choose(view, random);
  if (const RowId top = input.annotations.is_rank_question ? SearchView(view).summary.top_ranked_row : no_row;
      top != no_row && state.frame().get_current_offer() != no_value)
    input.annotations.is_best_ranked = domain().get_entity(top) == state.frame().get_current_offer();
  if (action.type == ActionType::restart) language_state = {};
  manager_.apply_action(state, summary, action);
  fill_reply(state, reply, generator_.generate_text(state, input.annotations));
  reply.action = to_text(domain(), action);
  if (reply.done) {
    conversation = reset_conversation(conversation);
  } else {
    store_state(state, language_state, conversation);
  }
  return reply;
}

// Layout: the version, the schema hash, the domain's fingerprint, StateMigrator's id table, the conversation, a
// checksum.
std::string Bot::export_state(std::string_view conversation) const {
  thread_local State state;
  thread_local Writer id_table;
  thread_local Writer out;
  load_state(conversation, state);
  id_table.clear();
  migrator_.write(id_table, state);
  out.clear();
  out.put(state_version);
  out.put(schema_hash_);
  out.put(fingerprint_);
  out.put(id_table.bytes());
  out.raw(conversation.data(), conversation.size());
  out.put(checksum(out.bytes()));
  return to_base64(out.bytes());
}

std::string Bot::import_state(std::string_view text) const {
  constexpr std::size_t checksum_size = sizeof(std::uint64_t);
  const std::string bytes = text.size() <= max_state_bytes ? from_base64(text).value_or("") : "";
  const std::string_view body =
      std::string_view(bytes).substr(0, std::max(bytes.size(), checksum_size) - checksum_size);
  if (body.size() <= checksum_size ||
      Reader(std::string_view(bytes).substr(body.size()), "").get<std::uint64_t>() != checksum(body)) {
    fail("the state is damaged: send it back exactly as it was given, or start again");
  }
  Reader in(body, "the state");
  const int version = in.get<std::uint8_t>();
  if (version < 1 || version > state_version) fail("the state is from another version of gpdial: start again");
  if (in.get<std::uint64_t>() != schema_hash_) fail("the state is from another domain: start again");
  const bool same_rows = in.get<std::uint64_t>() == fingerprint_;
  Reader id_table = in.section();
  std::string conversation(in.rest());
  thread_local State state;
  if ((same_rows && version == state_version) || conversation.empty()) {
    load_state(conversation, state);  // Validates it.
    return conversation;
  }
  read_state(in, domain(), state, version);
  LanguageState language_state = LanguageState::read(in, domain(), version, state.frame());
  if (!same_rows)
    language_state.invalidation = std::max(language_state.invalidation, migrator_.remap_ids(id_table, state));
  in.require(is_valid_state(domain(), state));
  store_state(state, language_state, conversation);
  return conversation;
}

}  // namespace gpdial::embed
