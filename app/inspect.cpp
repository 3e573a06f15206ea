#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/jobs/json.hpp"
#include "app/output.hpp"
#include "policies/policy_file.hpp"
#include "support/text.hpp"

namespace gpdial::app {
namespace {

struct InspectArguments : CommonArguments {
  std::string policy;
  bool schema = false;
};

int inspect(const InspectArguments& arguments) {
  const policies::PolicyFile file = policies::read_policy(arguments.policy);
  const catalogue::Domain& domain = *file.domain;
  if (arguments.schema) return print_json(build_turn_schema(domain));
  std::vector<std::string> search;
  std::vector<std::string> search_with_counts;
  std::vector<std::string> details;
  for (const catalogue::SlotId slot : domain.slots()) {
    if (slot != domain.name_slot()) (domain.is_search(slot) ? search : details).push_back(domain[slot].name);
    if (domain.is_search(slot))
      search_with_counts.push_back(fmt::format("{} ({})", domain[slot].name, domain[slot].ontology_value_count));
  }
  JsonValue groups = JsonValue::make_object();
  std::vector<std::string> features;
  for (const gp::InputGroup& group : file.policy->encoder().inputs().groups) {
    groups[group.name] = group.size;
    features.push_back(fmt::format("{} ({})", group.name, group.size));
  }
  if (arguments.json) {
    return print_json({{"format_version", file.format_version},
                       {"type", domain.type()},
                       {"rows", domain.inventory().table().row_count()},
                       {"sold_out", domain.inventory().sold_out_count()},
                       {"search_slots", search},
                       {"details", details},
                       {"dialogues", file.dialogues},
                       {"logged_dialogues", file.learned_ids.size()},
                       {"dictionary", file.policy->dictionary_size()},
                       {"features", groups},
                       {"kernel", to_json(to_yaml(file.policy->kernel()))},
                       {"config", to_json(file.config)}});
  }
  fmt::print("Format version  {}\n", file.format_version);
  fmt::print("Catalogue       {}\n", describe_rows(domain));
  fmt::print("Search slots    {}\nDetails         {}\n", make_printable(join(search_with_counts, ", ")),
             make_printable(join(details, ", ")));
  fmt::print("Trained on      {} dialogues{}\n", file.dialogues,
             file.learned_ids.empty() ? "" : fmt::format(", {} of them from logs", file.learned_ids.size()));
  fmt::print("Features        {}\nDictionary      {} points\n", join(features, ", "), file.policy->dictionary_size());
  fmt::print("Kernel in use   {}\n", to_text(to_yaml(file.policy->kernel()), YamlStyle::one_line));
  fmt::print("\n{}\n", to_text(file.config));
  return 0;
}

}  // namespace

void add_inspect(Command& root) {
  Command command = root.add_subcommand("inspect", "Show what is in a policy file, and how it was trained",
                                        "gpdial inspect restaurants.gpd");
  InspectArguments& arguments = command.set_action(inspect);
  command.add_text("POLICY", "", arguments.policy, "A policy file");
  command.add_flag("--schema", arguments.schema, "Print a JSON Schema of a user's turn, for an outside understander");
  command.add_json(arguments);
}

}  // namespace gpdial::app
