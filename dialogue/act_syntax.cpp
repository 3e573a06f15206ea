#include "dialogue/act_syntax.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpdial::dialogue {
namespace {

constexpr std::string_view op_symbols[] = {"=", "!=", "<", "<=", ">", ">="};

struct Word {
  std::string text;
  bool quoted = false;
  bool escaped = false;
};

class ActParser {
 public:
  ActParser(const Ontology& ontology, std::string_view text, std::vector<std::string>* ignored)
      : ontology_(ontology), text_(text), ignored_(ignored) {}

  Acts parse_turn() {
    Acts acts;
    do {
      if (acts.size() == max_acts) fail_expected(fmt::format("at most {} acts", max_acts));
      acts.push_back(parse_act());
    } while (accept("|"));
    if (offset_ < text_.size()) fail_expected("the end, or \"|\"");
    return acts;
  }

 private:
  Act parse_act() {
    const std::string name = fold(parse_word("(|").text);
    const auto* found = std::ranges::find(act_names, name);
    if (!accept("(")) fail_expected("\"(\"");
    if (found == std::end(act_names)) {
      const std::vector<std::string> names(std::begin(act_names), std::end(act_names));
      fail("unknown act \"{}\".{}", name.substr(0, 40), suggest(name.substr(0, 40), names));
    }
    Act result{static_cast<ActType>(found - act_names)};
    if (accept(")")) return result;
    do {
      if (++item_count_ > max_act_items) fail_expected(fmt::format("at most {} items", max_act_items));
      const std::size_t start = offset_;
      if (const std::optional<SlotValue> parsed_item = parse_item()) {
        result.items.push_back(*parsed_item);
      } else if (ignored_ != nullptr) {
        ignored_->emplace_back(trim(text_.substr(start, offset_ - start)));
      }
    } while (accept(","));
    if (!accept(")")) fail_expected("\",\" or \")\"");
    return result;
  }

  std::optional<SlotValue> parse_item() {
    const Word slot = parse_word("=!<>,()|\"");
    const std::optional<Op> op = parse_op();
    if (!op) {
      if (slot.text.empty()) fail_expected("a slot");
      const std::optional<SlotId> id = ontology_.find_slot(slot.text);
      return id ? std::optional(item(*id)) : std::nullopt;
    }
    const Word value = parse_word(",()|\"");
    if (value.text.empty() && !value.quoted) fail_expected("a value");
    return resolve_item(slot.text, *op, value);
  }

  std::optional<Op> parse_op() {
    for (const Op op : {Op::not_equal, Op::at_most, Op::at_least, Op::equal, Op::less, Op::greater}) {
      if (accept(op_symbols[static_cast<int>(op)])) return op;
    }
    return std::nullopt;
  }

  std::optional<SlotValue> resolve_item(const std::string& slot_name, Op op, const Word& value) const {
    const std::string folded = fold(value.text);
    const bool is_dontcare = op == Op::equal && !value.escaped && folded == "dontcare";
    if (slot_name.empty()) return is_dontcare ? std::optional(item(no_slot, dontcare)) : std::nullopt;
    if (const std::optional<SlotId> id = ontology_.find_slot(slot_name)) {
      if (is_dontcare) return item(*id, dontcare);
      const std::optional<SlotValue> found = find_item(ontology_, *id, op, value.text);
      // Quotes distinguish an entity named "none" from the keyword.
      const bool names_none = *id == ontology_.name_slot() && op == Op::equal && folded == "none";
      if (names_none && !(value.quoted && found)) return item(*id, no_entity);
      if (found) return found;
    }
    if (op == Op::equal && fold(slot_name) == "type" && folded == fold(ontology_.type()))
      return item(type_slot, ValueId{});
    return std::nullopt;
  }

  // Reads a quoted word, or an unquoted one up to a character of `delimiters`.
  Word parse_word(std::string_view delimiters) {
    if (!accept("\"")) {
      const std::size_t start = offset_;
      offset_ = std::ranges::find_first_of(text_.substr(offset_), delimiters) - text_.begin();
      return {std::string(trim(text_.substr(start, offset_ - start)))};
    }
    Word result{.quoted = true};
    for (offset_ = token_end_; offset_ < text_.size() && text_[offset_] != '"'; ++offset_) {
      const bool escape = text_[offset_] == '\\' && offset_ + 1 < text_.size();
      result.escaped |= escape;
      offset_ += escape ? 1 : 0;
      result.text += escape && text_[offset_] == 'n' ? '\n' : text_[offset_];
    }
    if (!accept("\"")) fail_expected("a closing quote");
    return result;
  }

  // Consumes `token` and the surrounding spaces if it is next.
  bool accept(std::string_view token) {
    skip_spaces();
    if (!text_.substr(offset_).starts_with(token)) return false;
    token_end_ = offset_ += token.size();
    skip_spaces();
    return true;
  }
  void skip_spaces() {
    while (offset_ < text_.size() && std::string_view(" \t\r\n").contains(text_[offset_])) ++offset_;
  }

  [[noreturn]] void fail_expected(std::string_view expected) const {
    fail("malformed act {}: expected {} at character {}. An act looks like inform(food=\"thai\")",
         text_.size() <= 200 ? text_ : "(too long to show)", expected, offset_ + 1);
  }

  const Ontology& ontology_;
  std::string_view text_;
  std::vector<std::string>* ignored_;
  std::size_t offset_ = 0;
  std::size_t token_end_ = 0;  // The offset after the last token, before spaces, which count inside quotes.
  std::size_t item_count_ = 0;
};

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  // An escape distinguishes a catalogue value "dontcare" from the keyword.
  if (text.size() == 8 && fold(text) == "dontcare") out += '\\';
  const auto needs_escape = [](char letter) { return letter == '"' || letter == '\\' || letter == '\n'; };
  for (std::size_t offset = 0; (offset = std::ranges::find_if(text, needs_escape) - text.begin()) < text.size();
       text.remove_prefix(offset + 1)) {
    (out.append(text, 0, offset) += '\\') += text[offset] == '\n' ? 'n' : text[offset];
  }
  (out += text) += '"';
}

void append_item(std::string& out, const Ontology& ontology, const SlotValue& item) {
  if (item.slot == type_slot) return append_quoted(out += "type=", ontology.type());
  if (item.slot != no_slot) {
    const std::string& name = ontology[item.slot].name;
    const auto is_identifier_char = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (std::ranges::all_of(name, is_identifier_char)) {
      out += name;
    } else {
      append_quoted(out, name);
    }
  }
  if (item.is_slot_only()) return;
  out += op_symbols[static_cast<int>(item.op)];
  switch (item.value) {
    case dontcare: out += "\"dontcare\""; break;
    case no_entity: out += "none"; break;
    case numeric_literal:
      if (ontology[item.slot].clock) return append_quoted(out, ontology[item.slot].format_number(item.number));
      out += fmt::format("{}", item.number);
      break;
    default: append_quoted(out, ontology[item.slot].values[item.value].text);
  }
}

}  // namespace

std::optional<SlotValue> find_item(const Ontology& ontology, SlotId id, Op op, std::string_view text) {
  const Slot& slot = ontology[id];
  if (const std::optional<ValueId> found = op <= Op::not_equal ? slot.find(text) : std::nullopt)
    return SlotValue{id, op, *found};
  if (const std::optional<double> number = slot.numeric() ? slot.read_number(text) : std::nullopt) {
    return SlotValue{id, op, numeric_literal, *number};
  }
  return op == Op::equal && fold(text) == "dontcare" ? std::optional(item(id, dontcare)) : std::nullopt;
}

std::string quote_act_text(std::string_view text) {
  std::string out;
  append_quoted(out, text);
  return out;
}

Acts parse_acts(const Ontology& ontology, std::string_view text, std::vector<std::string>* ignored) {
  return ActParser(ontology, text, ignored).parse_turn();
}

std::string to_text(const Ontology& ontology, const SlotValue& item) {
  std::string out;
  append_item(out, ontology, item);
  return out;
}

std::string to_text(const Ontology& ontology, const Act& act) {
  std::string out;
  out.reserve(32 * act.items.size());
  (out += act_names[static_cast<int>(act.type)]) += '(';
  for (const SlotValue& item : act.items) {
    if (&item != act.items.data()) out += ',';
    append_item(out, ontology, item);
  }
  return out += ')';
}

std::string to_text(const Ontology& ontology, const Acts& acts) {
  std::string out;
  for (const Act& act : acts) out += (out.empty() ? "" : "|") + to_text(ontology, act);
  return out;
}

}  // namespace gpdial::dialogue
