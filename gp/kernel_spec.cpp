// Kernels from YAML and back, and the list of the parameters that a spec names.
#include <algorithm>

#include "gp/hyperparameters.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

namespace gpdial::gp {
namespace {

std::vector<const InputGroup*> read_groups(Settings& settings, const Inputs& inputs) {
  std::vector<std::string> all(inputs.groups.size());
  std::ranges::transform(inputs.groups, all.begin(), &InputGroup::name);
  std::vector<std::string> names = all;
  settings.texts("over", names);
  const Yaml& source_node = settings.get_source_node("over");
  if (names.empty()) source_node.fail("\"over\" is empty: name a {}, or leave it out to read them all", inputs.noun);
  std::vector<const InputGroup*> groups;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(inputs.groups, fold(name), [](const InputGroup& g) { return fold(g.name); });
    if (found == inputs.groups.end()) source_node.fail("unknown {} \"{}\".{}", inputs.noun, name, suggest(name, all));
    if (std::ranges::contains(groups, &*found)) source_node.fail("\"over\" names \"{}\" twice", name);
    groups.push_back(&*found);
  }
  return groups;
}

std::vector<double> expand_by_column(std::span<const InputGroup* const> groups, double InputGroup::* field) {
  std::vector<double> values;
  for (const InputGroup* group : groups) values.insert(values.end(), group->size, group->*field);
  return values;
}

void set_units(Kernel& leaf, const std::vector<double>& scales) {
  if (std::ranges::count(scales, 1.0) < std::ssize(scales)) leaf.units = scales;
}

void read_lengthscales(Settings& settings, std::span<const InputGroup* const> groups, Kernel& leaf) {
  std::vector<double> given;
  bool ard = false;
  settings.numbers("lengthscale", given, scale_limits.low, scale_limits.high);
  settings.flag("ard", ard);
  // A periodic kernel's length scale is a fraction of the period, and so is dimensionless.
  const std::vector<double> scales = leaf.type->measure == Measure::phase
                                         ? std::vector(leaf.columns.size(), 1.0)
                                         : expand_by_column(groups, &InputGroup::scale);
  const bool one_for_many = !ard && leaf.columns.size() > 1;
  if (settings.take("lengthscale") == nullptr) given = one_for_many ? std::vector{1.0} : scales;
  if (given.size() == 1) {
    leaf.lengthscales.assign(ard ? leaf.columns.size() : 1, given[0]);
    if (one_for_many) set_units(leaf, scales);
  } else if (given.size() == leaf.columns.size()) {
    leaf.lengthscales = given;
  } else if (given.size() == groups.size()) {
    leaf.lengthscales.clear();
    for (std::size_t i = 0; i < groups.size(); ++i) {
      leaf.lengthscales.insert(leaf.lengthscales.end(), groups[i]->size, given[i]);
      if (!ard) leaf.tied.push_back(groups[i]->size);
    }
  } else {
    settings.get_source_node("lengthscale")
        .fail(
            "\"lengthscale\" lists {} numbers: give one, one for each name in \"over\" ({}), or one for each input "
            "({})",
            given.size(), groups.size(), leaf.columns.size());
  }
}

void read_profile(Settings& settings, const Inputs& inputs, Kernel& leaf) {
  const std::vector<const InputGroup*> groups = read_groups(settings, inputs);
  for (const InputGroup* group : groups) {
    leaf.over.push_back(group->name);
    for (int i = 0; i < group->size; ++i) leaf.columns.push_back(group->first + i);
  }
  if (leaf.type->has_lengthscale) read_lengthscales(settings, groups, leaf);
  if (leaf.type->measure == Measure::overlap) {
    leaf.origins = expand_by_column(groups, &InputGroup::origin);
    // Over one column, the variance is the growth for each unit of it.
    if (leaf.columns.size() == 1) leaf.variance /= groups.front()->scale;
    if (leaf.columns.size() > 1) set_units(leaf, expand_by_column(groups, &InputGroup::scale));
  }
  for (const ShapeParameter& parameter : leaf.type->shape) {
    const bool is_period = leaf.type->measure == Measure::phase && leaf.shape.empty();
    double& value = leaf.shape.emplace_back(is_period ? groups.front()->period : parameter.initial);
    settings.number(parameter.name, value, parameter.low, parameter.high);
    if (parameter.is_integer && value != static_cast<int>(value)) {
      settings.get_source_node(parameter.name).fail("\"{}\" must be a whole number", parameter.name);
    }
  }
}

// A value that was given must lie within its bounds. A default moves into them.
void read_bounds(Settings& settings, Kernel& leaf) {
  settings.section("bounds", [&](Settings& section) {
    for (const Hyperparameter& parameter : hyperparameters(leaf)) {
      if (section.take(parameter.name) == nullptr) continue;
      Range& bounds = leaf.bounds[parameter.name];
      section.range(parameter.name, bounds, parameter.limits.low, parameter.limits.high);
      const double inside = std::clamp(parameter.value(), bounds.low, bounds.high);
      if (const Yaml* given = settings.take(parameter.name); given != nullptr && inside != parameter.value()) {
        given->fail("\"{}\" is {}, outside its bounds: it must be from {} to {}", parameter.name, parameter.value(),
                    bounds.low, bounds.high);
      }
      parameter.set(inside);
    }
  });
}

void read_fixed(Settings& settings, Kernel& leaf) {
  std::vector<std::string> names;
  for (const Hyperparameter& parameter : hyperparameters(leaf)) {
    if (names.empty() || names.back() != parameter.name) names.push_back(parameter.name);
  }
  settings.texts("fixed", leaf.fixed);
  for (std::string& name : leaf.fixed) {
    name = fold(name);
    if (std::ranges::contains(names, name)) continue;
    settings.get_source_node("fixed").fail("{} learns no \"{}\", so it cannot be fixed.{}", leaf.type->name, name,
                                           suggest(name, names));
  }
}

Kernel parse_leaf(const KernelType& type, const Yaml& options, const Inputs& inputs, double variance) {
  Kernel leaf{.type = &type, .variance = variance};
  Settings::read(options, [&](Settings& settings) {
    if (type.measure != Measure::nothing) read_profile(settings, inputs, leaf);
    settings.number("variance", leaf.variance, scale_limits.low, scale_limits.high);
    read_bounds(settings, leaf);
    read_fixed(settings, leaf);
  });
  return leaf;
}

bool gives_variance(const Yaml& spec) {
  return fold(spec.key) == "variance" ||
         (fold(spec.key) != "bounds" && std::ranges::any_of(spec.children, gives_variance));
}

// `variance` is the default for the whole tree. In a product, one factor carries it.
Kernel parse_tree(const Yaml& spec, const Inputs& inputs, double variance, int& leaves) {
  const bool bare = spec.kind == Yaml::Kind::scalar;
  if (!bare && (spec.kind != Yaml::Kind::map || spec.children.size() != 1)) {
    spec.fail(
        "a kernel is one name with its settings, such as {{rbf: {{lengthscale: 2}}}}; join several in a "
        "\"sum\" or \"product\" list");
  }
  const Yaml body = bare ? Yaml{.key = spec.text, .source = spec.source, .line = spec.line} : spec.children.front();
  const std::string name = fold(body.key);
  if (name == "sum" || name == "product") {
    if (body.kind != Yaml::Kind::list || body.children.empty()) body.fail("\"{}\" needs a list of kernels", name);
    Kernel node{.form = name == "sum" ? Kernel::Form::sum : Kernel::Form::product};
    for (const Yaml& child : body.children) {
      const bool carries = name == "sum" || (node.children.empty() && !gives_variance(body));
      node.children.push_back(parse_tree(child, inputs, carries ? variance : 1, leaves));
    }
    return node;
  }
  if (++leaves > max_kernel_leaves) body.fail("a kernel may have at most {} leaves", max_kernel_leaves);
  if (const KernelType* type = find_kernel_type(name)) return parse_leaf(*type, body, inputs, variance);
  std::vector<std::string> names = {"sum", "product"};
  for (const KernelType& type : kernel_types()) names.push_back(type.name);
  body.fail("unknown kernel \"{}\".{}", body.key, suggest(body.key, names));
}

}  // namespace

std::vector<Hyperparameter> hyperparameters(Kernel& kernel) {
  std::vector<Hyperparameter> all;
  for (Kernel& child : kernel.children) all.append_range(hyperparameters(child));
  if (kernel.form != Kernel::Form::leaf) return all;
  const auto add = [&](const std::string& name, std::span<double> storage, Range limits) {
    Hyperparameter parameter{name, storage, limits};
    if (const auto bounds = kernel.bounds.find(name); bounds != kernel.bounds.end()) parameter.bounds = bounds->second;
    parameter.fixed = parameter.value() == 0 || std::ranges::contains(kernel.fixed, name);
    all.push_back(std::move(parameter));
  };
  add("variance", {&kernel.variance, 1}, scale_limits);
  if (kernel.type->has_lengthscale) {
    for (int first = 0; const int run : kernel.get_lengthscale_runs()) {
      add("lengthscale", std::span(kernel.lengthscales).subspan(first, run), scale_limits);
      first += run;
    }
  }
  for (std::size_t i = 0; i < kernel.shape.size(); ++i) {
    const ShapeParameter& shape = kernel.type->shape[i];
    if (!shape.is_integer) add(shape.name, {&kernel.shape[i], 1}, {std::max(shape.low, scale_limits.low), shape.high});
  }
  return all;
}

Kernel parse_kernel(const Yaml& spec, const Inputs& inputs) {
  int leaves = 0;
  return parse_tree(spec, inputs, inputs.variance, leaves);
}

Yaml to_yaml(const Kernel& kernel) {
  Yaml spec = Yaml::map();
  if (kernel.form != Kernel::Form::leaf) {
    Yaml terms = Yaml::list();
    for (const Kernel& child : kernel.children) terms.children.push_back(to_yaml(child));
    spec.set(kernel.form == Kernel::Form::sum ? "sum" : "product", std::move(terms));
    return spec;
  }
  Yaml& options = spec[kernel.type->name];
  if (!kernel.over.empty()) options.set("over", Yaml::list(kernel.over));
  options.set("variance", gpdial::to_yaml(kernel.variance));
  if (kernel.type->has_lengthscale) {
    std::vector<double> lengths;
    for (int first = 0; const int run : kernel.get_lengthscale_runs()) {
      lengths.push_back(kernel.lengthscales[first]);
      first += run;
    }
    options.set("lengthscale", lengths.size() == 1 ? gpdial::to_yaml(lengths.front()) : to_yaml_list(lengths));
  }
  for (std::size_t i = 0; i < kernel.shape.size(); ++i) {
    options.set(kernel.type->shape[i].name, gpdial::to_yaml(kernel.shape[i]));
  }
  for (const auto& [name, bounds] : kernel.bounds) options["bounds"].set(name, to_yaml_list({bounds.low, bounds.high}));
  if (!kernel.fixed.empty()) options.set("fixed", Yaml::list(kernel.fixed));
  return spec;
}

}  // namespace gpdial::gp
