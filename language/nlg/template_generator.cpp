#include "language/nlg/template_generator.hpp"

#include <algorithm>
#include <ranges>

#include "catalogue/markup.hpp"
#include "dialogue/search/search_summary.hpp"
#include "language/nlg/lexicaliser.hpp"
#include "support/table/yes_no.hpp"
#include "support/text.hpp"

namespace gpdial::language {
namespace {

using Role = ParseAnnotations::UnknownPhrase::Role;

// The reply to one turn, built a sentence at a time.
class ReplyBuilder {
 public:
  ReplyBuilder(const Domain& domain, const Lexicaliser& lexicaliser, const State& state, const Act& act)
      : domain_(domain), lexicaliser_(lexicaliser), state_(state), act_(act) {
    text_.reserve(200);
  }

  std::string compose_act() && {
    append_act();
    return std::move(text_);
  }

  std::string compose(const ParseAnnotations& annotations) && {
    ranked_slot_ = frame_.ranking.slot;
    append_annotations(annotations);
    if (!not_understood_) append_unknown(annotations, Role::unclear, "unknown_words");
    append_yes_no(annotations.checks);
    if (annotations.is_best_ranked) append(*annotations.is_best_ranked ? "yes_first" : "no");
    if (not_understood_ && annotations.invalidation == OfferInvalidation::none && !annotations.has_unknown_role())
      append_text(templates_.render("misheard", state_.turn));
    append_act();
    const SlotValues& prices = annotations.variants.prices;
    if (!prices.empty() && get_offered_entity(domain_, act_) == annotations.variants.name)
      append("price_varies",
             {{"low", lexicaliser_.format_value(prices[0])}, {"high", lexicaliser_.format_value(prices[1])}});
    if (not_understood_) append_text(build_hint());
    return std::move(text_);
  }

  // Repeats the pending system question, or else gives a hint.
  std::string compose_annotations(const ParseAnnotations& annotations) && {
    not_understood_ = false;
    append_annotations(annotations);
    const bool asks = get_last_slot() >= 0 && act_.type != ActType::inform;
    if (annotations.declines_to_relax)
      append("no_change");
    else if (has_options(annotations.options) && (!asks || annotations.options == get_requested_slot(act_)))
      append_text(build_question(annotations.options));
    else if (asks)
      append_act();
    else if (listed_slot_ != no_slot)
      append_text(build_question(listed_slot_));
    else if (!annotations.is_stock_question && annotations.variants.options.empty())
      append_text(build_hint());
    return std::move(text_);
  }

 private:
  // Whether the last user turn was not understood. The method alone does not tell, since a yes to "anything else?" has
  // none. If the tracker does not count non-understandings, the NLU uncertainty decides.
  static bool is_non_understanding(const State& state) {
    const Belief& belief = state.frame().belief;
    return state.last_act().type != ActType::bye && belief.last_method[Method::none] > 0.5 &&
           belief.discourse[Discourse::none] > 0.5 &&
           (belief.non_understanding_count > 0.5 ||
            (belief.non_understanding_count == 0 && state.mean_nlu_uncertainty > 0));
  }

  std::string render_template(std::string_view key, TemplateArguments arguments = {}) const {
    return templates_.render(key, state_.repeats, arguments);
  }
  void append_text(std::string_view words) {
    // One apology is enough.
    constexpr std::string_view sorry = "Sorry, ";
    if (words.starts_with(sorry) && text_.contains(sorry)) words.remove_prefix(sorry.size());
    if (!text_.empty() && !words.empty()) text_ += ' ';
    text_ += words;
    // A name that was made up from the type may begin a sentence.
    if (words.starts_with(domain_.type()) && words.substr(domain_.type().size()).starts_with(' ')) {
      char& first = text_[text_.size() - words.size()];
      if (first >= 'a' && first <= 'z') first = static_cast<char>(first - 'a' + 'A');
    }
  }
  void append(std::string_view key, TemplateArguments arguments = {}) { append_text(render_template(key, arguments)); }
  // With the `fallback` template if there is nothing to describe.
  void append_description(std::string_view key, std::string_view fallback, std::string_view names,
                          const SlotValues& items) {
    const std::string description = lexicaliser_.describe_items(items);
    append(description.empty() ? fallback : key, {{"name", names}, {"names", names}, {"description", description}});
  }

  std::string format_labels(std::span<const SlotId> slots, std::size_t first, std::size_t max_count) const {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < std::min(max_count, slots.size()); ++index)
      parts.push_back(get_label(slots[(first + index) % slots.size()]));
    return join_with_conjunction(parts, "or");
  }
  const std::string& get_label(SlotId slot) const { return lexicaliser_.get_label(slot); }
  std::string format_name(ValueId entity) const { return lexicaliser_.format_value(item(domain_.name_slot(), entity)); }
  // A catalogue update may leave a slot with no value.
  bool has_options(SlotId slot) const { return slot != no_slot && !lexicaliser_.format_options(slot).empty(); }
  SlotId get_last_slot() const { return act_.items.empty() ? no_slot : act_.items.back().slot; }

  void append_variants(const ParseAnnotations::Variants& variants) {
    constexpr std::size_t max_options = 12;
    if (variants.name == no_value) return;
    const std::string name = format_name(variants.name);
    if (!variants.unmet_constraints.empty())
      append_description("no_variant", "no_such_name", name, variants.unmet_constraints);
    if (variants.options.empty()) return;
    std::vector<std::string> values;
    for (const SlotValue& constraint : variants.options | std::views::take(max_options))
      values.push_back(lexicaliser_.format_value(constraint));
    if (const std::size_t rest = variants.options.size() - values.size(); rest > 0)
      values.push_back(fmt::format("{} more", rest));
    append("variants", {{"name", name},
                        {"label", get_label(variants.options[0].slot)},
                        {"examples", join_with_conjunction(values, "and")}});
  }

  // One sentence for all the phrases of a role.
  void append_unknown(const ParseAnnotations& annotations, Role role, std::string_view key) {
    std::vector<std::string> parts;
    for (const ParseAnnotations::UnknownPhrase& phrase : annotations.unknown)
      if (phrase.role == role || (role == Role::attribute && phrase.role == Role::value && phrase.slot != listed_slot_))
        parts.push_back(phrase.words);
    if (!parts.empty()) append(key, {{"value", join(parts, R"(" or ")")}});
  }

  void append_annotations(const ParseAnnotations& annotations) {
    constexpr std::size_t max_labels = 8;
    const bool withdrawn = annotations.invalidation != OfferInvalidation::none;
    if (withdrawn) append(annotations.invalidation == OfferInvalidation::gone ? "offer_gone" : "offer_changed");
    if (annotations.is_stock_question) append("in_stock", {{"name", format_name(frame_.last_offered_entity)}});
    append_variants(annotations.variants);
    std::vector<std::string> names;
    for (const ParseAnnotations::Unsearchable& constraint : annotations.unsearchable) {
      // The label of a yes/no column is seldom a noun: "in stock".
      const std::string& label = get_label(constraint.slot);
      names.push_back(lexicaliser_.get_vocabulary(constraint.slot).is_boolean ? '"' + label + '"' : label);
    }
    for (const ParseAnnotations::UnknownPhrase& phrase : annotations.unknown) {
      if (phrase.role == Role::detail) names.push_back(get_label(phrase.slot));
      if (phrase.role == Role::name) append("maybe_name", {{"name", format_name(phrase.name)}});
      if (phrase.role != Role::value || listed_slot_ != no_slot || !has_options(phrase.slot)) continue;
      listed_slot_ = phrase.slot;
      append("no_such_value", {{"label", get_label(listed_slot_)},
                               {"value", phrase.words},
                               {"examples", lexicaliser_.format_options(listed_slot_)}});
    }
    if (!names.empty()) append("unsearchable", {{"labels", join_with_conjunction(names, "or")}});
    append_unknown(annotations, Role::attribute, "no_such_word");
    append_unknown(annotations, Role::topic, "unknown_topic");
    if (!annotations.transaction.empty()) append("no_transaction");
    if (annotations.has_unknown_reference) append("no_earlier_offer");
    if (annotations.too_long) append("too_long");
    if (!annotations.currency.empty()) append("currency", {{"unit", annotations.currency}});
    if (annotations.is_before_offer && !withdrawn) append("no_offer_yet");
    if (annotations.help) append("help", {{"labels", format_labels(domain_.search_slots(), 0, max_labels)}});
    if (has_options(annotations.options))
      append("options", {{"label", get_label(annotations.options)},
                         {"examples", lexicaliser_.format_options(annotations.options)}});
    else if (annotations.options != no_slot)
      append("unsearchable", {{"labels", get_label(annotations.options)}});
  }

  // A yes or a no, if the act answers all that was asked and no cell is blank.
  void append_yes_no(std::span<const SlotValue> checks) {
    if (checks.empty() || state_.last_action.type != ActionType::answer) return;
    const RowId row = find_offered_row(domain_, act_);
    if (row == no_row) return;
    bool holds = true;
    for (const SlotValue& check : checks) {
      const Slot& slot = domain_[check.slot];
      const ValueId cell = domain_.column(check.slot).cell(row)[0];
      if (act_.find(check.slot) == nullptr || slot.values[cell].blank) return;
      holds &= check.is_slot_only() ? cell == slot.yes || parse_yes_no(slot.values[cell].text) == true
                                    : domain_.row_satisfies(row, check);
    }
    append(holds ? "yes" : "no");
  }

  void append_act() {
    switch (act_.type) {
      case ActType::hello: return append("hello", {{"labels", format_labels(domain_.search_slots(), 0, 4)}});
      case ActType::bye: return append("bye");
      case ActType::reqmore: return append("reqmore");
      case ActType::repeat: return append("repeat");
      case ActType::inform:
        if (get_offered_entity(domain_, act_) == no_value) return append_no_match();
        return append_offer();
      default: break;
    }
    const bool has_slot = get_last_slot() >= 0;
    if (has_slot && (act_.type == ActType::request || act_.type == ActType::confreq)) return append_request();
    if (has_slot && act_.type == ActType::confirm) return append_confirm();
    if (has_slot && act_.type == ActType::select) return append_select();
    append("null");
  }

  std::string build_question(SlotId slot) const {
    const SlotVocabulary& vocabulary = lexicaliser_.get_vocabulary(slot);
    if (!vocabulary.question.empty()) return vocabulary.question;
    if (domain_[slot].yes != no_value)
      return render_template("request_yes_no",
                             {{"description", lexicaliser_.describe_items({item(slot, domain_[slot].yes)})}});
    const bool has_type_question = vocabulary.get_certain_type() != nullptr && !vocabulary.type->question.empty();
    if (has_type_question && state_.repeats % 2 == 0 && !templates_.is_overridden("request"))
      return std::string(vocabulary.type->question);
    const bool counts = lexicaliser_.is_count(slot) &&
                        (!templates_.is_overridden("request") || templates_.is_overridden("request_count"));
    return render_template(counts ? "request_count" : "request", {{"label", vocabulary.label()}});
  }

  void append_request() {
    const SlotId slot = get_last_slot();
    const std::string description = lexicaliser_.describe_items(act_.items);
    if (description.empty())
      append_text(build_question(slot));
    else
      append("confreq", {{"description", description}, {"question", build_question(slot)}});
    if (not_understood_ || slot == listed_slot_ || !domain_.is_search(slot) || domain_[slot].yes != no_value) return;
    const std::string examples = lexicaliser_.format_examples(slot, state_.repeats, frame_.belief.slots[slot]);
    if (lexicaliser_.get_vocabulary(slot).question.empty() && !examples.empty())
      append("choices", {{"examples", examples}});
  }

  void append_confirm() {
    const std::string description = lexicaliser_.describe_items(act_.items);
    append(description.empty() ? "confirm_any" : "confirm",
           {{"label", get_label(get_last_slot())}, {"description", description}});
  }

  void append_select() {
    std::vector<std::string> choices;
    for (const SlotValue& constraint : act_.items)
      if (constraint.slot >= 0)
        choices.push_back(domain_[constraint.slot].yes == no_value ? lexicaliser_.format_value(constraint)
                                                                   : lexicaliser_.format_brief(constraint));
    append("select", {{"label", get_label(get_last_slot())}, {"choices", join_with_conjunction(choices, "or")}});
  }

  void append_no_match() {
    constexpr std::size_t max_names = 3;
    std::vector<std::string> offered_names;
    std::string requested_name;
    for (const SlotValue& constraint : act_.items) {
      if (constraint.slot != domain_.name_slot() || constraint.value < 0) continue;
      (constraint.op == Op::equal ? requested_name : offered_names.emplace_back()) = format_name(constraint.value);
    }
    if (!requested_name.empty()) return append_description("misfit", "no_such_name", requested_name, act_.items);
    if (offered_names.empty()) return append_description("no_match", "no_match_at_all", "", act_.items);
    truncate_list(offered_names, max_names);
    append_description("no_more", "no_more_at_all", join_with_conjunction(offered_names, "and"), act_.items);
  }

  void append_offer() {
    constexpr double min_requested_probability = 0.1;
    constexpr std::size_t max_reminders = 3;
    const ValueId entity = get_offered_entity(domain_, act_);
    const std::string name = format_name(entity);
    const bool answers = state_.last_action.type == ActionType::answer;
    SlotValues asked;
    SlotValues others;
    for (const SlotValue& constraint : act_.items) {
      if (constraint.slot < 0 || constraint.slot == domain_.name_slot() || constraint.value == dontcare ||
          constraint.is_slot_only())
        continue;
      const bool is_answer = !domain_.is_search(constraint.slot) ||
                             (answers && get_requested_probability(constraint) >= min_requested_probability);
      if (is_answer || !lexicaliser_.is_blank(constraint)) (is_answer ? asked : others).push_back(constraint);
    }
    // The act may lack the number that the row was chosen for.
    if (const RowId row = ranked_slot_ == no_slot ? no_row : find_offered_row(domain_, act_);
        row != no_row && !answers && act_.find(ranked_slot_) == nullptr) {
      others.push_back(item(ranked_slot_, domain_.column(ranked_slot_).cell(row)[0]));
    }
    std::ranges::stable_sort(asked, std::greater(),
                             [&](const SlotValue& constraint) { return get_requested_probability(constraint); });
    std::ranges::stable_sort(others, {}, &SlotValue::slot);
    if (!answers || asked.empty()) {
      // After a row of the same name, "still" would imply that this is the same row.
      const bool again = frame_.offered_again ||
                         (!frame_.offered_entities.empty() && format_name(frame_.offered_entities.back()) != name);
      append_description(answers ? "describe" : again ? "offer_again" : "offer", "offer_name", name, others);
    }
    for (const SlotValue& constraint : asked) {
      const RowId row = find_offered_row(domain_, act_);
      append_answer(constraint, row, name, answers && &constraint == &asked.front());
      if (row == no_row) continue;
      const std::string_view before = domain_.inventory().get_price_before_sale(row, constraint.slot);
      if (!before.empty()) append("on_sale", {{"value", strip_markup(before)}});
    }
    if (!answers || asked.empty() || others.empty()) return;
    // The offer has said them already.
    if (frame_.offered_again && !frame_.changed) return;
    std::vector<std::string> briefs;
    for (const SlotValue& entry : others | std::views::take(max_reminders))
      briefs.push_back(lexicaliser_.format_brief(entry));
    append("reminder", {{"name", name}, {"values", join_with_conjunction(briefs, "and")}});
  }

  double get_requested_probability(const SlotValue& constraint) const {
    return frame_.belief.slots[constraint.slot].requested_probability;
  }

  void append_answer(const SlotValue& constraint, RowId row, const std::string& name, bool first) {
    const std::string& label = get_label(constraint.slot);
    if (lexicaliser_.is_blank(constraint)) return append("answer_unknown", {{"name", name}, {"label", label}});
    // Its yes may be a no, under a heading such as "Sold".
    if (constraint.slot == domain_.inventory().stock_slot() && lexicaliser_.get_vocabulary(constraint.slot).is_boolean)
      return append("in_stock", {{"name", first ? name : "It"}});
    const bool is_list = row != no_row && domain_.column(constraint.slot).cell(row).size() > 1;
    if (!is_list && lexicaliser_.has_verb(constraint.slot))
      return append("describe",
                    {{"name", first ? name : "It"}, {"description", lexicaliser_.describe_items({constraint})}});
    const std::string value =
        is_list ? lexicaliser_.format_cell(row, constraint.slot) : lexicaliser_.format_value(constraint);
    append(first ? "answer" : "answer_more",
           {{"name", name}, {"label", label}, {"is", is_plural(label) ? "are" : "is"}, {"value", value}});
  }

  // Suggests what the user could say. The turn number selects the text, so consecutive hints differ.
  std::string build_hint() const {
    const int turn = state_.turn;
    if (act_.type == ActType::confirm) return templates_.render("hint_yes_no", turn);
    const SlotId focus_slot = frame_.just_declined ? find_slot_to_relax(domain_, state_) : get_last_slot();
    const bool about_slot = domain_.is_search(focus_slot) && !frame_.just_offered;
    if (!about_slot && frame_.get_current_offer() != no_value) {
      std::vector<SlotId> details;
      const RowId row = domain_.first_row(frame_.get_current_offer());
      for (const SlotId slot : domain_.slots().subspan(domain_.name_slot() + 1)) {
        const bool is_known = !lexicaliser_.is_blank(item(slot, domain_.column(slot).cell(row)[0]));
        const SlotVocabulary& vocabulary = lexicaliser_.get_vocabulary(slot);
        if (is_known && !vocabulary.is_identifier && !vocabulary.is_boolean) details.push_back(slot);
      }
      if (details.empty()) details.assign_range(domain_.search_slots());
      return templates_.render("hint_offer", turn, {{"labels", format_labels(details, turn, 2)}});
    }
    const SlotId slot = about_slot ? focus_slot : domain_.search_slots()[turn % domain_.search_count()];
    const bool is_boolean = domain_[slot].yes != no_value;
    if (is_boolean && get_requested_slot(act_) == slot) return templates_.render("hint_yes_no", turn);
    const std::string examples = is_boolean ? lexicaliser_.format_brief(item(slot, domain_[slot].yes))
                                            : lexicaliser_.format_examples(slot, turn - 1, frame_.belief.slots[slot]);
    return templates_.render("hint", turn, {{"label", get_label(slot)}, {"examples", examples}});
  }

  const Domain& domain_;
  const Lexicaliser& lexicaliser_;
  const Templates& templates_ = lexicaliser_.get_templates();
  const State& state_;
  const Frame& frame_ = state_.frame();
  const Act& act_;
  bool not_understood_ = is_non_understanding(state_);
  SlotId listed_slot_ = no_slot;  // The slot whose values the reply has given already.
  SlotId ranked_slot_ = no_slot;
  std::string text_;
};

}  // namespace

TemplateGenerator::TemplateGenerator(std::shared_ptr<const Domain> domain)
    : domain_(std::move(domain)), lexicaliser_(std::make_shared<Lexicaliser>(*domain_)) {}

std::string TemplateGenerator::generate_text(const State& state, const ParseAnnotations& annotations) const {
  std::string prefix;
  for (const Act& act : std::span(state.system_acts.data(), state.system_acts.size() - 1))
    prefix += ReplyBuilder(*domain_, *lexicaliser_, state, act).compose_act() + ' ';
  return prefix + ReplyBuilder(*domain_, *lexicaliser_, state, state.last_act()).compose(annotations);
}

std::string TemplateGenerator::generate_annotation_text(const State& state, const ParseAnnotations& annotations) const {
  return ReplyBuilder(*domain_, *lexicaliser_, state, state.last_act()).compose_annotations(annotations);
}

}  // namespace gpdial::language
