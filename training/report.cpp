#include "training/report.hpp"

#include <algorithm>

#include "support/plot.hpp"
#include "training/transcript.hpp"

namespace gpdial::training {
namespace {

using namespace dialogue;

constexpr std::string_view style = R"(
body{font:15px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:1040px;margin:2em auto;padding:0 1em}
h1{font-size:1.6em}h2{font-size:1.15em;margin-top:2em}svg{max-width:100%;height:auto}
table{border-collapse:collapse}td,th{padding:.25em .8em;text-align:right;border-bottom:1px solid #e3e3e3}
td:first-child,th:first-child{text-align:left}small,.note{color:#666}
pre{background:#f6f6f6;padding:.8em;white-space:pre-wrap;overflow-wrap:anywhere;font-size:13px}
.probe{display:block;overflow-x:auto}.probe td{text-align:center;font-size:13px;border:2px solid #fff;padding:.25em .5em}
.request{background:#fbe3bd}.confirm{background:#cfe6f5}.offer{background:#c9ecdf}.other{background:#eee}
)";

// The policy's next action when two other constraints of an existing row are certain, `slot` was requested, and the
// answer has confidence `score`.
SummaryAction probe_policy(const Manager& manager, const policies::Policy& policy, SlotId slot, double score) {
  const Domain& domain = manager.domain();
  const RowId row = domain.all_rows().find(
      [&](RowId candidate) { return domain.column(slot).bucket[candidate] < domain[slot].ontology_value_count; });
  const auto make_constraint = [&](SlotId id) {
    const int bucket = row == no_row ? 0 : domain.column(id).bucket[row];
    return item(id, bucket < domain[id].ontology_value_count ? static_cast<ValueId>(bucket) : dontcare);
  };
  Act opening{ActType::inform};
  for (const SlotId other : domain.search_slots()) {
    if (other != slot && opening.items.size() < 2) opening.items.push_back(make_constraint(other));
  }
  State state(domain);
  SummaryState summary;
  manager.process_user_turn(state, {{{opening}, 1}}, summary);
  manager.apply_action(state, summary, {ActionType::request, slot});
  manager.process_user_turn(state, {{{Act{ActType::inform, {make_constraint(slot)}}}, score}}, summary);
  Random random;
  return policy.choose({domain, state, summary}, random);
}

struct ScoredPolicy {
  std::string name;
  const policies::Policy& policy;
  Score score;
};

class Report {
 public:
  Report(const Config& config, const policies::Policy& policy, const Curve& curve, int threads)
      : config_(config), curve_(curve), threads_(threads) {
    policies_.push_back({"learned", policy, curve.points.back().score});
    policies_.push_back(
        {"handcrafted", *handcrafted_, evaluate_policy(*handcrafted_, environment_model_, config.test_dialogues)});
    policies_.push_back({"random", random_, evaluate_policy(random_, environment_model_, config.test_dialogues)});
  }

  std::string render_page() const {
    const std::string title = escape_markup(
        fmt::format("A {} policy after {} dialogues", config_.domain->type(), curve_.points.back().dialogues));
    return fmt::format(
               "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" "
               "content=\"width=device-width\"><title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n",
               title, style) +
           render_scores() + render_learning_curve() + render_robustness() + render_failures() + render_confidence() +
           render_samples() +
           fmt::format("<details><summary>Settings</summary><pre>{}</pre></details></html>\n",
                       escape_markup(to_text(config_.resolved)));
  }

 private:
  Score evaluate_policy(const policies::Policy& policy, const simulator::EnvironmentModel& environment_model,
                        int dialogues) const {
    return evaluate(manager_, policy, environment_model, dialogues, make_test_stream(config_.seed), threads_);
  }

  struct PlotPair {
    Plot reward{.y_label = "reward"};
    Plot success{.y_label = "success, %"};

    void begin(const std::string& name, int colour, Series::Style line) {
      for (Plot* plot : {&reward, &success}) plot->series.push_back({name, colour, line});
    }
    void add(double x, const Score& score) {
      const Range interval = score.success.wilson_interval();
      reward.series.back().add(x, score.reward.mean(), score.reward.interval().low, score.reward.interval().high);
      success.series.back().add(x, 100 * score.success.mean(), 100 * interval.low, 100 * interval.high);
    }
    std::string to_svg(const std::string& x_label, bool log_x) {
      reward.x_label = success.x_label = x_label;
      reward.log_x = success.log_x = log_x;
      return reward.to_svg(510, 320) + success.to_svg(510, 320);
    }
  };

  std::string render_scores() const {
    std::string html = fmt::format(
        "<p>Each policy meets the same {} simulated test users. Ranges and bands are 95% intervals.</p>"
        "<table><tr><th>Policy<th>Success<th>Reward<th>Turns",
        config_.test_dialogues);
    for (const auto& [name, policy, score] : policies_) {
      const Range success = score.success.wilson_interval();
      html += fmt::format(
          "<tr><td>{}<td>{:.1f}% <small>{:.1f} to {:.1f}</small><td>{:.2f} <small>{:.2f} to {:.2f}</small><td>{:.1f}",
          name, 100 * score.success.mean(), 100 * success.low, 100 * success.high, score.reward.mean(),
          score.reward.interval().low, score.reward.interval().high, score.turns.mean());
    }
    return html + "</table>\n";
  }

  std::string render_learning_curve() const {
    PlotPair plots;
    plots.begin("learned", 0, Series::Style::line);
    // A logarithmic axis has no 0.
    const auto get_x = [&](const Curve::Point& point) { return std::max(curve_.resumed ? 0 : 1, point.dialogues); };
    for (const Curve::Point& point : curve_.points) plots.add(get_x(point), point.score);
    // The random policy is left out: its score would compress the other two into one line.
    plots.begin(policies_[1].name, 1, Series::Style::dashed);
    for (const auto* end : {&curve_.points.front(), &curve_.points.back()}) plots.add(get_x(*end), policies_[1].score);
    std::string csv;
    for (const char letter : curve_.to_csv()) csv += letter == '\n' ? "%0A" : std::string(1, letter);
    return fmt::format("<h2>Learning curve</h2><p class=note>Every point has the same test users.{}</p>",
                       curve_.resumed ? " The first is the policy that was resumed." : "") +
           plots.to_svg("training dialogues", !curve_.resumed) +
           fmt::format("<p><a download=\"curve.csv\" href=\"data:text/csv,{}\">The curve as CSV</a></p>\n", csv);
  }

  std::string render_robustness() const {
    PlotPair plots;
    std::vector<Score> baseline_scores;
    plots.begin(policies_[0].name, 0, Series::Style::line);
    for (int percent = 0; percent <= 50; percent += 10) {
      simulator::UserPopulationOptions options = config_.test;
      options.noise.error_rate = {percent / 100.0, percent / 100.0};
      for (simulator::UserPopulationOptions& group : options.groups) group.noise.error_rate = options.noise.error_rate;
      const simulator::EnvironmentModel environment_model(config_.domain, options, config_.reward);
      const int dialogues = std::min(config_.test_dialogues, 2000);
      plots.add(percent, evaluate_policy(policies_[0].policy, environment_model, dialogues));
      baseline_scores.push_back(evaluate_policy(policies_[1].policy, environment_model, dialogues));
    }
    plots.begin(policies_[1].name, 1, Series::Style::dashed);
    for (int i = 0; i < std::ssize(baseline_scores); ++i) plots.add(10 * i, baseline_scores[i]);
    return "<h2>Robustness to recognition errors</h2>" + plots.to_svg("turns misheard, %", false);
  }

  std::string render_failures() const {
    constexpr std::string_view causes[] = {"", "The user lost patience and hung up", "The turns ran out",
                                           "The user left with an item that breaks a constraint",
                                           "The user left without an item or an answer"};
    static_assert(std::size(causes) == std::size(simulator::termination_reason_names));
    std::string html = "<h2>Failures by cause</h2><table><tr><th>Cause";
    for (const ScoredPolicy& scored : policies_) html += "<th>" + scored.name;
    for (std::size_t i = 1; i < std::size(causes); ++i) {
      html += fmt::format("<tr><td>{}", causes[i]);
      for (const ScoredPolicy& scored : policies_) html += fmt::format("<td>{}", scored.score.endings[i]);
    }
    return html + "</table>\n";
  }

  std::string render_confidence() const {
    std::string html =
        "<h2>What the policy does as confidence rises</h2><p class=note>Two constraints are certain. The bot has asked "
        "for a third slot, and the answer arrives with this score.</p><table class=probe><tr><th>Slot";
    for (int tenths = 1; tenths <= 10; ++tenths) html += fmt::format("<th>{:.1f}", tenths / 10.0);
    for (const catalogue::SlotId slot : config_.domain->search_slots()) {
      html += "<tr><th>" + escape_markup((*config_.domain)[slot].name);
      for (int tenths = 1; tenths <= 10; ++tenths) {
        const dialogue::SummaryAction action = probe_policy(manager_, policies_[0].policy, slot, tenths / 10.0);
        const std::string_view type = dialogue::action_names[static_cast<int>(action.type)];
        const bool is_relevant = action.slot == slot || action.type == ActionType::offer;
        html += fmt::format("<td class={}>{}", is_relevant ? type : "other",
                            is_relevant ? std::string(type) : escape_markup(to_text(*config_.domain, action)));
      }
    }
    return html + "</table>\n";
  }

  std::string render_samples() const {
    constexpr int sample_count = 4;
    std::string html =
        "<h2>Sample dialogues</h2><p class=note>The first test dialogues, then the first that failed.</p>";
    const bool any_failed = policies_[0].score.success.mean() < 1;
    for (int index = 0; index < config_.test_dialogues && (index < sample_count || any_failed); ++index) {
      const Transcript sample =
          transcribe(manager_, policies_[0].policy, environment_model_, make_test_stream(config_.seed).fork(index));
      if (index >= sample_count && sample.ending == simulator::TerminationReason::success) continue;
      html += "<pre>" + escape_markup(to_text(*config_.domain, sample)) + "</pre>\n";
      if (index >= sample_count) break;
    }
    return html;
  }

  const Config& config_;
  Manager manager_ = config_.manager();
  simulator::EnvironmentModel environment_model_ = config_.make_test_environment();
  const Curve& curve_;
  int threads_;
  std::shared_ptr<const policies::Policy> handcrafted_ =
      policies::make_fixed_policy("handcrafted", config_.bot.manager.rules);
  policies::RandomPolicy random_;
  std::vector<ScoredPolicy> policies_;
};

}  // namespace

std::string write_report(const Config& config, const policies::Policy& policy, const Curve& curve, int threads) {
  return Report(config, policy, curve, threads).render_page();
}

}  // namespace gpdial::training
