#include "catalogue/domain_spec.hpp"

#include <algorithm>

#include "support/settings.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

int find_catalogue_column(const std::string& name, const Yaml& source_node, const Table& catalogue) {
  if (const std::optional<int> column = catalogue.find_column(name)) return *column;
  source_node.fail("the catalogue {} has no column \"{}\".{}", catalogue.source(), name,
                   suggest(name, catalogue.columns()));
}

void add_slots(std::vector<SlotSpec>& slots, Role role, const std::vector<std::string>& names, const Yaml& source_node,
               const Table& catalogue) {
  for (const std::string& name : names) {
    const int column = find_catalogue_column(name, source_node, catalogue);
    if (std::ranges::contains(slots, column, &SlotSpec::column)) {
      source_node.fail("the column \"{}\" is named twice; keep it once in \"name\", \"search\" or \"details\"", name);
    }
    slots.push_back({role, column});
  }
}

void read_roles(Settings& settings, std::vector<SlotSpec>& slots, const Table& catalogue) {
  std::vector<std::string> search;
  settings.texts("search", search);
  if (search.empty() || std::ssize(search) > Ontology::max_search_slots) {
    settings.get_source_node("search").fail(
        "\"search\" must list from 1 to {} columns that users search by, such as [{}]", Ontology::max_search_slots,
        catalogue.columns().back());
  }
  add_slots(slots, Role::search, search, settings.get_source_node("search"), catalogue);

  const auto is_unused = [&](int column) { return !std::ranges::contains(slots, column, &SlotSpec::column); };
  const std::optional<int> default_column = catalogue.find_column("name");
  std::string name = default_column && is_unused(*default_column) ? "name" : "";
  settings.text("name", name);
  settings.record("name", Yaml::scalar(name));
  if (name.empty()) {
    slots.push_back({Role::name, -1});
  } else {
    add_slots(slots, Role::name, {name}, settings.get_source_node("name"), catalogue);
  }

  std::vector<std::string> details;
  for (int column = 0; column < std::ssize(catalogue.columns()); ++column) {
    if (is_unused(column)) details.push_back(catalogue.columns()[column]);
  }
  settings.texts("details", details);
  add_slots(slots, Role::detail, details, settings.get_source_node("details"), catalogue);
}

void read_stock(Settings& settings, Stock& stock, const Table& catalogue) {
  std::string name;
  settings.text("stock", name);
  settings.texts("sold_out", stock.sold_out);
  // resolve_stock replaces "auto" once it finds a column.
  if (!name.empty() && (name != "auto" || catalogue.find_column(name)))
    stock.column = find_catalogue_column(name, settings.get_source_node("stock"), catalogue);
  if (name.empty() && !stock.sold_out.empty())
    settings.get_source_node("sold_out")
        .fail(R"("sold_out" needs the column that holds these cells, such as "stock: Status")");
  std::vector<std::string> published;
  settings.texts("published", published);
  for (const std::string& heading : published)
    stock.published.push_back(find_catalogue_column(heading, settings.get_source_node("published"), catalogue));
}

// Records `keys` unchecked. The code that reads them validates them.
void pass_through(Settings& settings, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const Yaml* node = settings.take(key)) settings.record(key, *node);
  }
}

void read_ranges(Settings& settings, SlotSpec& slot) {
  std::string decimal;
  settings.texts("ranges", slot.boundaries);
  settings.text("decimal", decimal);
  slot.numeric = !slot.boundaries.empty();
  if (slot.numeric && fold(slot.boundaries.front()) == "auto") slot.boundaries.clear();
  if (slot.numeric && !(slot.values.empty() && slot.separator.empty())) {
    settings.get_source_node("ranges").fail("a slot with \"ranges\" can have neither \"values\" nor a \"separator\"");
  }
  if (!decimal.empty() && decimal != "." && decimal != ",")
    settings.get_source_node("decimal").fail(R"("decimal" must be "." or ",")");
  slot.decimal = decimal[0];
}

Sale read_sale(Settings& settings, const Table& catalogue, double now) {
  const auto column = [&](std::string_view key) {
    std::string name;
    settings.text(key, name);
    return name.empty() ? -1 : find_catalogue_column(name, settings.get_source_node(key), catalogue);
  };
  Sale::Columns columns{column("sale"), column("sale_from"), column("sale_to")};
  if (columns.price >= 0) {
    settings.choice("dates", columns.order, {"auto", "day_first", "month_first"});
    return {catalogue, columns, now};
  }
  if (columns.from >= 0 || columns.to >= 0)
    settings.get_source_node("sale").fail(
        R"(the dates of a sale need its column of prices, such as "sale: Sale price")");
  return {};
}

void read_slot(Settings& settings, SlotSpec& slot, const Table& catalogue, double now) {
  settings.texts("values", slot.values);
  settings.texts("blanks", slot.blanks);
  if (slot.role != Role::name) settings.text("separator", slot.separator);
  if (slot.role == Role::search) read_ranges(settings, slot);
  if (slot.role != Role::name) slot.sale = read_sale(settings, catalogue, now);
  if (const Yaml* former = slot.role == Role::name ? nullptr : settings.take("former")) {
    slot.former_column = find_catalogue_column(former->as_text(), *former, catalogue);
    settings.record("former", *former);
  }
  pass_through(settings, {"label", "question", "synonyms"});
}

Yaml read_slots(const Yaml& node, std::vector<SlotSpec>& slots, const Table& catalogue, double now) {
  if (node.kind == Yaml::Kind::scalar || node.kind == Yaml::Kind::list) {
    node.fail("\"slots\" must hold a column's name, then its settings, such as food: {{values: [thai]}}");
  }
  Yaml resolved = Yaml::map();
  for (const Yaml& entry : node.children) {
    const auto slot = std::ranges::find(slots, find_catalogue_column(entry.key, entry, catalogue), &SlotSpec::column);
    if (slot == slots.end()) entry.fail("\"{}\" is not in \"name\", \"search\" or \"details\"", entry.key);
    resolved.set(entry.key,
                 Settings::read(entry, [&](Settings& settings) { read_slot(settings, *slot, catalogue, now); }));
  }
  return resolved;
}

}  // namespace

DomainSpec::DomainSpec(const Yaml& node, const Table& catalogue, double now) {
  std::vector<std::string> blanks;
  resolved = Settings::read(node, [&](Settings& settings) {
    settings.take("catalogue");
    settings.text("type", type);
    read_roles(settings, slots, catalogue);
    settings.texts("blanks", blanks);
    settings.flag("shared_names", shared_names);
    read_stock(settings, stock, catalogue);
    stock.name = std::ranges::find(slots, Role::name, &SlotSpec::role)->column;
    pass_through(settings, {"texts", "rasa", "encoding"});
    if (const Yaml* entries = settings.take("slots"))
      settings.record("slots", read_slots(*entries, slots, catalogue, now));
  });
  for (SlotSpec& slot : slots) {
    slot.blanks.append_range(blanks);
    for (std::string& blank : slot.blanks) blank = fold(blank);
  }
  std::ranges::stable_partition(slots,
                                [](const SlotSpec& slot) { return slot.role != Role::detail || !slot.values.empty(); });
}

}  // namespace gpdial::catalogue
