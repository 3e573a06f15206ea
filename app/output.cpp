#include "app/output.hpp"

#include "app/console.hpp"
#include "support/text.hpp"

namespace gpdial::app {

int print_json(const JsonValue& object) {
  fmt::print("{}\n", object.dump());
  return 0;
}

std::string describe_rows(const catalogue::Domain& domain) {
  return fmt::format("{} rows of type \"{}\"{}", domain.inventory().table().row_count(), make_printable(domain.type()),
                     domain.inventory().sold_out_count() > 0
                         ? fmt::format(", {} of them sold out", domain.inventory().sold_out_count())
                         : "");
}

void print_domain_title(const training::Config& config, std::size_t domain) {
  if (config.other_domains.empty()) return;
  fmt::print("Domain {}, of type {}:\n", domain + 1, make_printable(config.split_by_domain()[domain].domain->type()));
}

void print_score_header() {
  fmt::print("{:<13}{:>8}  {:<15}{:>7}  {:<18}{:>5}\n", "", "success", "95% interval", "reward", "95% interval",
             "turns");
}

void print_score(std::string_view name, const training::Score& score) {
  const Range success = score.success.wilson_interval();
  const Range reward = score.reward.interval();
  fmt::print("{:<13}{:>7.1f}%  {:<15}{:>7.2f}  {:<18}{:>5.1f}\n", name, 100 * score.success.mean(),
             fmt::format("{:.1f} to {:.1f}", 100 * success.low, 100 * success.high), score.reward.mean(),
             fmt::format("{:.2f} to {:.2f}", reward.low, reward.high), score.turns.mean());
}

void print_failures(const training::Score& score) {
  std::vector<std::string> causes;
  for (std::size_t i = 1; i < score.endings.size(); ++i) {
    std::string cause(simulator::termination_reason_names[i]);
    std::ranges::replace(cause, '_', ' ');
    if (score.endings[i] > 0) causes.push_back(fmt::format("{} {}", score.endings[i], cause));
  }
  fmt::print("Failures in {} dialogues: {}.\n", score.success.count, causes.empty() ? "none" : join(causes, ", "));
}

}  // namespace gpdial::app
