#include "policies/policy_file.hpp"

#include <algorithm>

#include "catalogue/loading/domain_file.hpp"
#include "gp/batch_posterior.hpp"
#include "gp/online_posterior.hpp"
#include "gp/rl/learner.hpp"
#include "support/files.hpp"

namespace gpdial::policies {
namespace {

constexpr std::string_view default_kernel = R"(
sum:
  - matern32: {over: [dialogue], lengthscale: 3, variance: 64}
  - product:
      - delta: {over: [action.type], fixed: [variance]}
      - matern32: {over: [dialogue, action.slot], lengthscale: 3, variance: 4}
  - delta: {over: [action.advised]}
)";

constexpr std::string_view default_model_kernel = R"(
product:
  - delta: {over: [action.type]}
  - sum:
      - matern32: {over: [dialogue, action.slot], lengthscale: 4}
      - linear: {over: [dialogue, action.slot], variance: 0.1}
)";

// The supported version nearest to that in the header. Decoding the container reports any difference.
std::uint32_t choose_version(std::string_view bytes) {
  const std::size_t offset = policy_file_kind.magic.size();
  if (bytes.size() < offset + sizeof(std::uint32_t)) return policy_file_kind.version;
  return std::clamp(Reader(bytes.substr(offset), "").get<std::uint32_t>(), 1U, policy_file_kind.version);
}

void save_model(Writer& out, const Encoder& encoder, const gp::Posterior& posterior) {
  out.put<std::uint64_t>(encoder.feature_groups().size());
  for (const dialogue::FeatureGroup* group : encoder.feature_groups()) {
    out.put(group->name);
    out.put(group->version);
  }
  rl::save_posterior(out, posterior);
}

// Reads what save_model wrote before the posterior. Format 1 lists no feature groups: all had version 1.
gp::Structure load_model_header(Reader& in, const Encoder& encoder, const PolicyFile& file) {
  const bool lists_groups = file.format_version >= 2;
  if (lists_groups) in.require(in.count() == encoder.feature_groups().size());
  for (const dialogue::FeatureGroup* group : encoder.feature_groups()) {
    if (lists_groups) in.require(in.text() == group->name);
    if (const int version = lists_groups ? in.get<int>() : 1; version != group->version)
      fail(
          "{} was trained on version {} of the feature group \"{}\", and this gpdial computes version {}: train the "
          "policy again, or use the gpdial that wrote it",
          file.source, version, group->name, group->version);
  }
  return rl::load_structure(in, encoder.inputs());
}

// In format 1, a step holds the output of Encoder::extract_features, then the baseline's dialogue::action_index if the
// kernel reads `action.advised`. Its legal actions are stored by dialogue::action_index too.
rl::Episode load_format_1_episode(Reader& in, const Encoder& encoder) {
  const int slot_count = in.get(1, catalogue::Ontology::max_search_slots);
  const auto features = in.list<float>();
  const auto action_ids = in.list<std::uint8_t>();
  const auto action_ends = in.list<int>();
  const auto taken_indices = in.list<std::uint8_t>();
  const auto rewards = in.list<double>();
  const bool has_baseline = std::ranges::contains(encoder.inputs().groups, "action.advised", &gp::InputGroup::name);
  const std::size_t width = encoder.count_features(slot_count) + (has_baseline ? 1 : 0);
  const std::size_t steps = rewards.size();
  in.require(action_ends.size() == steps && taken_indices.size() == steps && features.size() == steps * width);
  rl::Episode episode;
  for (std::size_t step = 0, next = 0; step < steps; ++step) {
    std::vector<float> buffer(std::from_range, std::span(features).subspan(step * width, width));
    std::vector<SummaryAction> actions;
    std::optional<SummaryAction> baseline;
    for (; std::cmp_less(next, action_ends[step]); ++next) {
      in.require(next < action_ids.size() && action_ids[next] < dialogue::action_count(slot_count));
      actions.push_back(dialogue::get_action_by_index(action_ids[next], slot_count));
      if (has_baseline && buffer.back() == static_cast<float>(action_ids[next])) baseline = actions.back();
    }
    in.require(!actions.empty());
    episode.add_step(encoder.build_decision(actions, baseline, slot_count, buffer), taken_indices[step], rewards[step]);
  }
  return episode;
}

// A checkpoint starts with its episodes. What follows them is the same in both formats.
std::string migrate_format_1_checkpoint(Reader in, const Encoder& encoder) {
  if (in.at_end()) return {};
  Writer out;
  const std::uint64_t episode_count = in.count();
  out.put(episode_count);
  for (std::uint64_t i = 0; i < episode_count; ++i) load_format_1_episode(in, encoder).save(out);
  out.raw(in.rest().data(), in.rest().size());
  return std::move(out).release();
}

}  // namespace

void BotOptions::read(Settings& settings) {
  read_manager_options(settings, manager);
  // The benchmark's baseline is weaker, so overriding it needs a smaller advantage.
  if (manager.rules == dialogue::ActionSpaceKind::benchmark) learner.margin = 0.35;
  settings.section("learner", [&](Settings& section) {
    q_kernel = rl::read_kernel_spec(section, default_kernel);
    learner.read(section, default_model_kernel);
  });
  settings.section("outlook", [&](Settings& section) { outlook.read(section, manager.context); });
}

void PolicyFile::require_compatible(const catalogue::Domain& other) const {
  for (const Encoder* encoder : {&policy->encoder(), outlook ? &outlook->encoder() : nullptr}) {
    if (encoder != nullptr && !encoder->is_compatible(*domain, other))
      fail("{} cannot run on this domain: its kernel reads {}, and so fits one domain alone", source,
           encoder->describe_domain_specific_groups());
  }
}

std::string encode_policy(const PolicyFile& file) {
  Writer out;
  out.put(to_text(file.config));
  out.put(file.dialogues);
  catalogue::save_domain(out, *file.domain);
  save_model(out, file.policy->encoder(), file.policy->posterior());
  out.put<std::uint8_t>(file.outlook ? 1 : 0);
  if (file.outlook) save_model(out, file.outlook->encoder(), file.outlook->posterior());
  out.put(file.checkpoint);
  out.put<std::uint64_t>(file.learned_ids.size());
  for (const auto& [high, low] : file.learned_ids) {
    out.put(high);
    out.put(low);
  }
  return encode_container(policy_file_kind, out.bytes());
}

PolicyFile decode_policy(std::string_view bytes, std::string source, Purpose purpose) {
  PolicyFile file{.source = std::move(source), .format_version = choose_version(bytes)};
  Reader in(decode_container({policy_file_kind.magic, file.format_version, policy_file_kind.name}, bytes, file.source),
            file.source);
  file.config = parse_yaml(in.text(), "the config in " + file.source);
  Settings::read(file.config, [&](Settings& settings) {
    file.options.read(settings);
    for (const Yaml& for_training : file.config.children) settings.take(for_training.key);
  });
  file.dialogues = in.get(0, 2'000'000'000);
  file.domain = catalogue::load_domain(in);

  const rl::LearnerOptions& learner = file.options.learner;
  const dialogue::Manager manager = dialogue::make_manager(file.domain, file.options.manager);
  auto encoder = std::make_shared<Encoder>(manager, file.options.q_kernel);
  gp::Structure structure = load_model_header(in, *encoder, file);
  std::shared_ptr<const gp::Posterior> posterior;
  if (learner.schedule.method == rl::LearnerOptions::Schedule::Method::refit) {
    posterior = std::make_shared<gp::BatchPosterior>(std::move(structure), in);
  } else {
    posterior = std::make_shared<gp::OnlinePosterior>(std::move(structure), in);
  }
  file.policy = std::make_shared<GpPolicy>(std::move(encoder), std::move(posterior), learner.margin);
  if (in.get<std::uint8_t>(0, 1) == 1) {
    const Encoder value_encoder = make_value_encoder(manager, file.options.outlook.kernel);
    file.outlook = std::make_shared<ValueFunction>(
        value_encoder, std::make_shared<gp::BatchPosterior>(load_model_header(in, value_encoder, file), in));
  }
  const Reader checkpoint = in.section();
  if (purpose == Purpose::resume) {
    file.checkpoint = file.format_version == 1 ? migrate_format_1_checkpoint(checkpoint, file.policy->encoder())
                                               : std::string(checkpoint.rest());
  }
  if (file.format_version >= 2) file.learned_ids.resize(in.count(2 * sizeof(std::uint64_t)));
  for (dialogue::DialogueId& id : file.learned_ids) id = {in.get<std::uint64_t>(), in.get<std::uint64_t>()};
  in.require(in.at_end());
  return file;
}

PolicyFile read_policy(const std::filesystem::path& path, Purpose purpose) {
  return decode_policy(read_file(path, max_policy_bytes), path.string(), purpose);
}

}  // namespace gpdial::policies
