#include "embed/message.hpp"

namespace gpdial::embed {

JsonWriter& write_scored(JsonWriter& out, std::string_view key, const std::vector<Scored>& hypotheses,
                         std::string_view text_key, std::string_view score_key) {
  out.begin_array(key);
  for (const auto& [text, score] : hypotheses)
    out.begin_object().add_string(text_key, text).add_number(score_key, score).end_object();
  return out.end_array();
}

void write_reply(JsonWriter& out, const Reply& reply, bool explain) {
  out.add_string("act", reply.act).add_string("text", reply.text).add_bool("done", reply.done);
  if (!reply.action.empty()) out.add_string("action", reply.action);
  if (!reply.item.empty()) {
    out.begin_object("item");
    for (const auto& [column, cell] : reply.item) out.add_string(column, cell);
    out.end_object();
  }
  if (!reply.ignored.empty()) {
    out.begin_array("ignored");
    for (const std::string& text : reply.ignored) out.add_string({}, text);
    out.end_array();
  }
  if (explain) write_explanation(out, reply.explanation);
}

void write_explanation(JsonWriter& out, const Explanation& explanation) {
  const auto end_estimate = [&](const auto& estimate) {
    out.add_number("mean", estimate.mean).add_number("deviation", estimate.deviation).end_object();
  };
  write_scored(out, "heard", explanation.heard, "act").begin_object("belief");
  for (const Explanation::Slot& slot : explanation.belief) {
    write_scored(out.begin_object(slot.name), "values", slot.values, "value", "probability");
    out.add_number("unmentioned", slot.unmentioned);
    write_scored(out, "ruled_out", slot.ruled_out, "value", "probability").end_object();
  }
  out.end_object().begin_array("q");
  for (const Explanation::Action& action : explanation.actions) {
    out.begin_object().add_string("action", action.name);
    end_estimate(action);
  }
  out.end_array();
  if (!explanation.outlook) return;
  out.begin_object("outlook");
  end_estimate(*explanation.outlook);
}

}  // namespace gpdial::embed
