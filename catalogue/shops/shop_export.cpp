#include "catalogue/shops/shop_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "catalogue/stock.hpp"
#include "catalogue/word_lists.hpp"
#include "support/error.hpp"
#include "support/table/quantity.hpp"
#include "support/text.hpp"

namespace gpdial::catalogue {
namespace {

// Whether `heading` matches one of `patterns`, such as "sku", "meta *" or "*metafields*". Ignores case.
bool has_heading(const WordList& patterns, std::string_view heading) {
  const std::string folded = fold(heading);
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    if (pattern.starts_with('*')) return folded.contains(pattern.substr(1, pattern.size() - 2));
    return pattern.ends_with('*') ? folded.starts_with(pattern.substr(0, pattern.size() - 1)) : folded == pattern;
  });
}

// The same for `patterns` separated by "|".
bool has_heading(std::string_view patterns, std::string_view heading) {
  return has_heading(split(patterns, "|"), heading);
}

struct ProductVariant {
  int row;
  int product;  // The row of the parent product, or `row` if there is none.
};

// A variant's cells by folded heading. `finish` also writes the `added` columns here.
using Cells = std::map<std::string, std::string, std::less<>>;
// Names and values, such as Size and M. A later value replaces an earlier one, unless it is empty.
using Options = std::vector<std::pair<std::string_view, std::string>>;

// How to join the rows of one export.
struct Layout {
  std::vector<ProductVariant> variants;
  std::function<Options(const ProductVariant&)> options;
  std::function<void(const ProductVariant&, Cells&)> finish;

  // Patterns for has_heading. In all other columns, a variant's empty cell inherits the product's.
  WordList variant_headings;   // Never inherited.
  WordList product_headings;   // Always inherited.
  WordList consumed_headings;  // Left out of the result.

  std::vector<std::string> added;
};

struct JoinedRows {
  Table table;
  int first_option = 0;              // Each option has a column, after all the others.
  std::vector<std::string> choices;  // The options in which the variants of some product differ.
};

// Maps option names to column indices, and appends a heading for each new option.
class OptionColumns {
 public:
  explicit OptionColumns(std::vector<std::string>& headings) : headings_(headings), first_(headings.size()) {}

  int get_or_add(std::string_view name) {
    const auto [spelling, is_new] = by_spelling_.try_emplace(name);
    if (!is_new) return spelling->second;
    const auto [entry, added] = by_key_.try_emplace(get_key(name), static_cast<int>(headings_.size()));
    if (added) {
      const bool is_taken = std::ranges::contains(std::span(headings_).first(first_), fold(name), fold);
      headings_.push_back(std::string(name) + (is_taken ? name_suffix : ""));
    }
    return spelling->second = entry->second;
  }

  void expect(const std::string& heading) {
    const std::string_view name = std::string_view(heading).substr(0, heading.rfind(name_suffix));
    if (by_key_.try_emplace(get_key(name), static_cast<int>(headings_.size())).second) headings_.push_back(heading);
  }

 private:
  static constexpr const char* name_suffix = " option";  // Appended to a name that is already a heading.

  static std::string get_key(std::string_view name) { return fold(name) == "colour" ? "color" : fold(name); }

  std::vector<std::string>& headings_;
  std::size_t first_;
  std::unordered_map<std::string_view, int> by_spelling_;
  std::unordered_map<std::string, int> by_key_;
};

bool is_given(const Options::value_type& option) { return !option.first.empty() && !option.second.empty(); }

std::vector<std::string> find_choices(const JoinedRows& joined, const std::vector<ProductVariant>& variants) {
  const Table& table = joined.table;
  std::unordered_map<int, int> first_rows;
  std::vector<int> first_variant_rows(table.row_count());
  for (int row = 0; row < table.row_count(); ++row)
    first_variant_rows[row] = first_rows.try_emplace(variants[row].product, row).first->second;
  std::vector<std::string> choices;
  for (int column = joined.first_option; column < std::ssize(table.columns()); ++column) {
    const auto differs = [&](int row) {
      return table.cell(row, column) != table.cell(first_variant_rows[row], column);
    };
    if (std::ranges::any_of(std::views::iota(0, table.row_count()), differs))
      choices.push_back(table.columns()[column]);
  }
  return choices;
}

// The `expected` options get their columns even if no variant has them.
JoinedRows join_variants(const Table& source, const Layout& layout, std::span<const std::string> expected) {
  struct Input {
    std::string* cell;
    bool is_variant_only;
    bool is_product_only;
  };
  Cells cells;
  std::vector<Input> inputs;
  std::vector<std::string> headings;
  for (const std::string& heading : source.columns()) {
    inputs.push_back({&cells[fold(heading)], has_heading(layout.variant_headings, heading),
                      has_heading(layout.product_headings, heading)});
    if (!has_heading(layout.consumed_headings, heading) && !std::ranges::contains(layout.added, fold(heading), fold))
      headings.push_back(heading);
  }
  headings.append_range(layout.added);
  std::vector<const std::string*> outputs(headings.size());
  std::ranges::transform(headings, outputs.begin(), [&](const std::string& heading) { return &cells[fold(heading)]; });

  OptionColumns option_columns(headings);
  for (const std::string& heading : expected) {
    if (!std::ranges::contains(headings, fold(heading), fold)) option_columns.expect(heading);
  }
  for (const ProductVariant& variant : layout.variants) {
    for (const auto& option : layout.options(variant)) {
      if (is_given(option)) option_columns.get_or_add(option.first);
    }
  }
  JoinedRows joined{Table(source.source(), headings, source.separator()), static_cast<int>(outputs.size())};
  std::vector<std::string_view> row;
  for (const ProductVariant& variant : layout.variants) {
    for (auto& entry : cells) entry.second.clear();
    for (int column = 0; const auto& [cell, is_variant_only, is_product_only] : inputs) {
      const bool inherits = is_product_only || (!is_variant_only && source.cell(variant.row, column).empty());
      *cell = source.cell(inherits ? variant.product : variant.row, column++);
    }
    layout.finish(variant, cells);
    row.assign(headings.size(), {});
    std::ranges::transform(outputs, row.begin(), [](const std::string* cell) { return std::string_view(*cell); });
    const Options options = layout.options(variant);
    for (const auto& option : options) {
      if (is_given(option)) row[option_columns.get_or_add(option.first)] = option.second;
    }
    joined.table.add_row(row, source.line(variant.row));
  }
  joined.choices = find_choices(joined, layout.variants);
  return joined;
}

// The first column that matches the patterns in `headings`. If none does, every cell is empty.
class Column {
 public:
  Column(const Table& table, std::string_view headings) : table_(&table) {
    const auto is_match = [&](const std::string& heading) { return has_heading(headings, heading); };
    index_ = static_cast<int>(std::ranges::find_if(table.columns(), is_match) - table.columns().begin());
  }
  bool exists() const { return index_ < std::ssize(table_->columns()); }
  std::string_view operator[](int row) const { return exists() ? table_->cell(row, index_) : ""; }

 private:
  const Table* table_;
  int index_;
};

struct OptionColumnPair {
  Column name;
  Column value;
  Column visible;
};

// The columns "Option1 Name", "Option1 Value", "Option2 Name" and so on, for the `stem` "option".
std::vector<OptionColumnPair> find_option_columns(const Table& table, std::string_view stem) {
  std::vector<OptionColumnPair> columns;
  for (int number = 1;; ++number) {
    const auto column = [&](std::string_view part) {
      return Column(table, fmt::format("{}{} {}", stem, number, part));
    };
    if (!column("name").exists()) return columns;
    columns.push_back({column("name"), column("value*"), column("visible")});
  }
}

// Removes escaped commas from `list`, except that the decimal comma in "41\,5" becomes a point.
std::string remove_escaped_commas(std::string_view list) {
  std::string text;
  for (const std::string_view part : split(list, "\\,")) {
    if (!text.empty() && !part.empty() && is_digit(text.back()) && is_digit(part.front())) text += '.';
    text += part;
  }
  return text;
}

double parse_amount(std::string_view cell) { return parse_quantity(cell).value_or(Quantity()).number; }

// Splits `text` at each `separator` that no backslash escapes, and removes those backslashes.
std::vector<std::string> split_unescaped(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter != separator) {
      parts.back() += letter;
    } else if (parts.back().ends_with('\\')) {
      parts.back().back() = letter;
    } else {
      parts.emplace_back();
    }
  }
  return parts;
}

// Turns the paths "Men > Tops" and "Sale" into "Tops, Men, Sale", so that a row is in each parent category too. A
// category that contains a comma is quoted, as split_list expects.
std::string list_categories(const std::vector<std::string>& paths, char separator) {
  std::vector<std::string> categories;
  std::unordered_set<std::string> seen{"", "Default Category", "Uncategorized"};
  for (const std::string& path : paths) {
    for (const std::string& step : split_unescaped(path, separator) | std::views::reverse) {
      const std::string category(trim(step));
      if (seen.insert(category).second) categories.push_back(category.contains(',') ? '"' + category + '"' : category);
    }
  }
  return join(categories, ", ");
}

// Shopify's standard metafields describe a product to customers: "Color (product.metafields.shopify.color-pattern)".
// Returns the name and the column index of each.
std::vector<std::pair<std::string_view, int>> find_standard_metafields(const Table& table) {
  std::vector<std::pair<std::string_view, int>> metafields;
  for (int column = 0; column < std::ssize(table.columns()); ++column) {
    const std::string_view heading = table.columns()[column];
    if (const std::size_t end = heading.find("(product.metafields.shopify."); end != std::string_view::npos)
      metafields.emplace_back(trim(heading.substr(0, end)), column);
  }
  return metafields;
}

// The `rows` other than parent products. `get_product` returns a row's parent, or the row itself if it has none.
std::vector<ProductVariant> find_variants(const std::vector<int>& rows, const std::function<int(int)>& get_product) {
  std::vector<ProductVariant> variants;
  std::unordered_set<int> products;
  for (const int row : rows) {
    if (variants.emplace_back(row, get_product(row)).product != row) products.insert(variants.back().product);
  }
  std::erase_if(variants, [&](const ProductVariant& variant) { return products.contains(variant.row); });
  return variants;
}

// A product's first row is also its first variant. Further rows with no option hold only pictures.
Layout read_shopify_layout(const Table& table) {
  const Column handle(table, "handle|url handle");
  const Column title(table, "title");
  const Column price(table, "variant price|price");
  const Column former_price(table, "variant compare at price|compare-at price");
  const Column tracker(table, "variant inventory tracker|inventory tracker");
  const Column count(table, "variant inventory qty|inventory quantity");
  const Column policy(table, "variant inventory policy|continue selling when out of stock");
  const Column sku(table, "variant sku|sku");
  const Column description(table, "body (html)|description");
  const std::vector<OptionColumnPair> options = find_option_columns(table, "option");
  Layout layout{.variant_headings = get_words("shopify_variant"),
                .consumed_headings = get_words("shopify_consumed"),
                .added = {"Description", "SKU", "Price", "Sale price"}};
  // The export of a shop with several locations has no counts.
  if (count.exists()) layout.added.emplace_back("In stock");
  std::unordered_map<std::string_view, int> products;
  for (int row = 0; row < table.row_count(); ++row) {
    if (!title[row].empty()) products.try_emplace(handle[row], row);
  }
  for (int row = 0; row < table.row_count(); ++row) {
    const auto product = handle[row].empty() ? products.end() : products.find(handle[row]);
    if (!title[row].empty() || !price[row].empty() || !options[0].value[row].empty())
      layout.variants.push_back({row, product == products.end() ? row : product->second});
  }
  layout.options = [options, &table, metafields = find_standard_metafields(table)](const ProductVariant& variant) {
    Options result;
    for (const auto& [name, column] : metafields) result.emplace_back(name, table.cell(variant.product, column));
    for (const auto& [name, value, visible] : options) {
      if (value[variant.row] != "Default Title") result.emplace_back(name[variant.product], value[variant.row]);
    }
    return result;
  };
  layout.finish = [=](const ProductVariant& variant, Cells& cells) {
    const int row = variant.row;
    const bool is_reduced = cells["sale price"].empty() && parse_amount(price[row]) > 0 &&
                            parse_amount(former_price[row]) > parse_amount(price[row]);
    const bool is_counted = !count[row].empty() && (!tracker.exists() || !tracker[row].empty());
    const bool can_sell_out = is_counted && !has_heading("continue|true", policy[row]);
    cells["description"] = description[variant.product];
    cells["sku"] = sku[row];
    // The exporter's apostrophe keeps a spreadsheet from dropping leading zeros.
    for (const char* heading : {"sku", "barcode", "variant barcode"}) {
      if (cells[heading].starts_with('\'')) cells[heading].erase(0, 1);
    }
    cells["product category"] = list_categories({cells["product category"]}, '>');
    cells["price"] = is_reduced ? former_price[row] : price[row];
    if (is_reduced) cells["sale price"] = price[row];
    if (cells["in stock"].empty()) cells["in stock"] = can_sell_out && means_sold_out(count[row]) ? "no" : "yes";
  };
  return layout;
}

// A variation names its product by SKU, or as id:123. An attribute that it leaves empty may be any of the product's.
Layout read_woocommerce_layout(const Table& table) {
  const Column id(table, "id");
  const Column sku(table, "sku");
  const Column parent(table, "parent");
  const Column published(table, "published");
  const Column visibility(table, "visibility in catalog|visibility in catalogue");
  Layout layout{.variant_headings = get_words("woocommerce_variant"),
                .product_headings = {"name"},
                .consumed_headings = get_words("woocommerce_consumed"),
                .added = {"Published"}};
  std::unordered_map<std::string, int> products;
  for (int row = 0; row < table.row_count(); ++row) {
    if (!parent[row].empty()) continue;
    if (!sku[row].empty()) products.try_emplace(std::string(sku[row]), row);
    // A spreadsheet may have saved 123 as 123.0.
    products.try_emplace(fmt::format("id:{}", id[row].substr(0, id[row].find('.'))), row);
  }
  layout.variants =
      find_variants(std::views::iota(0, table.row_count()) | std::ranges::to<std::vector>(), [&](int row) {
        const auto product = products.find(std::string(parent[row]));
        return product == products.end() ? row : product->second;
      });
  layout.options = [attributes = find_option_columns(table, "attribute ")](const ProductVariant& variant) {
    Options result;
    for (const int row : {variant.product, variant.row}) {
      for (const auto& [name, value, visible] : attributes) {
        if (!means_unpublished(visible[row]) || row != variant.product)
          result.emplace_back(name[row], remove_escaped_commas(value[row]));
      }
    }
    return result;
  };
  layout.finish = [=](const ProductVariant& variant, Cells& cells) {
    const bool is_hidden = fold(visibility[variant.product]) == "hidden" ||
                           means_unpublished(published[variant.product]) || means_unpublished(published[variant.row]);
    const bool lacks_price = cells["regular price"].empty() && cells["sale price"].empty();
    cells["published"] = is_hidden || lacks_price ? "no" : "yes";
    cells["categories"] = list_categories(split_unescaped(cells["categories"], ','), '>');
    if (cells["in stock?"] == "backorder") cells["in stock?"] = "1";
    for (const char* heading : {"description", "short description"})
      cells[heading] = fmt::to_string(fmt::join(split(cells[heading], "\\n"), "\n"));
  };
  return layout;
}

// Removes the quotes that Magento's "fields enclosure" puts around each member of a value, and keeps an inch mark.
std::string remove_enclosure(std::string_view value) {
  std::vector<std::string> members;
  for (const std::string_view member : split(value, "|")) {
    const bool is_enclosed = member.size() > 1 && member.starts_with('"') && member.ends_with('"');
    std::string& text = members.emplace_back(is_enclosed ? member.substr(1, member.size() - 2) : member);
    for (std::size_t index = 0; is_enclosed && (index = text.find("\"\"", index)) != std::string::npos;)
      text.erase(++index, 1);
  }
  return join(members, "|");
}

// Appends the pairs of `color=Blue,note=Light, but warm`.
void read_pairs(std::string_view text, Options& pairs) {
  const auto is_key = [](std::string_view key) {
    return !key.empty() &&
           std::ranges::all_of(key, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
  };
  const std::size_t first = pairs.size();
  for (const std::string_view part : split(text, ",")) {
    if (const std::size_t equals = part.find('='); equals != std::string_view::npos && is_key(part.substr(0, equals))) {
      pairs.emplace_back(part.substr(0, equals), part.substr(equals + 1));
    } else if (pairs.size() > first) {
      (pairs.back().second += ',') += part;
    }
  }
  for (auto& [name, value] : std::span(pairs).subspan(first)) value = remove_enclosure(value);
}

// "39.500000" as "39.50", and "2.0000" as "2".
void trim_zeros(std::string& cell) {
  const std::size_t point = cell.find_last_not_of("0123456789");
  if (point == std::string::npos || point == 0 || (cell[point] != '.' && cell[point] != ',') || cell.size() < point + 5)
    return;
  const std::size_t last = cell.find_last_not_of('0');
  cell.resize(last == point ? point : std::max(last, point + 2) + 1);
}

// A product lists its variants as sku=A,size=S|sku=B,size=M. A row with a store view repeats one for another language.
Layout read_magento_layout(const Table& table) {
  const Column sku(table, "sku");
  const Column view(table, "store_view_code");
  const Column online(table, "product_online");
  const Column visibility(table, "visibility");
  const Column in_stock(table, "is_in_stock");
  const Column variations(table, "configurable_variations");
  const Column attributes(table, "additional_attributes");
  Layout layout{.variant_headings = get_words("magento_variant"),
                .product_headings = {"name"},
                .consumed_headings = get_words("magento_consumed"),
                .added = {"Published"}};
  std::unordered_map<std::string_view, int> first_rows;
  std::vector<int> rows;
  for (const bool has_view : {false, true}) {
    for (int row = 0; row < table.row_count(); ++row) {
      if (view[row].empty() != has_view && first_rows.try_emplace(sku[row], row).second) rows.push_back(row);
    }
  }
  std::unordered_map<int, int> products;
  std::unordered_map<int, Options> choices;
  for (const int row : rows) {
    for (const std::string_view variation : split(variations[row], "|")) {
      Options pairs;
      read_pairs(variation, pairs);
      const auto variant =
          pairs.empty() || pairs[0].first != "sku" ? first_rows.end() : first_rows.find(pairs[0].second);
      if (variant != first_rows.end() && products.try_emplace(variant->second, row).second)
        choices[variant->second].assign(pairs.begin() + 1, pairs.end());
    }
  }
  layout.variants = find_variants(rows, [&](int row) { return products.contains(row) ? products[row] : row; });
  layout.options = [=, choices = std::move(choices)](const ProductVariant& variant) {
    Options result;
    for (const int row : {variant.product, variant.row}) read_pairs(attributes[row], result);
    if (choices.contains(variant.row)) result.append_range(choices.at(variant.row));
    return result;
  };
  layout.finish = [=](const ProductVariant& variant, Cells& cells) {
    const bool is_hidden = has_heading("not visible*", visibility[variant.product]) ||
                           means_unpublished(online[variant.product]) || means_unpublished(online[variant.row]);
    cells["published"] = is_hidden ? "no" : "yes";
    cells["categories"] = list_categories(split_unescaped(cells["categories"], ','), '/');
    if (means_sold_out(in_stock[variant.product])) cells["is_in_stock"] = "0";
    if (means_sold_out(cells["manage_stock"]) && parse_amount(cells["use_config_manage_stock"]) == 0)
      cells["is_in_stock"] = "1";
    // The shop computes the price of these from their parts.
    if (has_heading("bundle|grouped", cells["product_type"]) && parse_amount(cells["price"]) == 0)
      cells["price"].clear();
    for (const char* heading : {"price", "special_price", "weight", "qty"}) trim_zeros(cells[heading]);
  };
  return layout;
}

struct Format {
  std::string_view shop;
  std::string_view required_headings;  // The required columns, separated by commas.
  Layout (*read_layout)(const Table&);
  std::string_view public_list;  // The word list of the columns that customers may see, besides the options.
  std::string_view separator;
};

constexpr Format formats[] = {
    {"Shopify", "handle|url handle, title, option1 name, option1 value, variant price|price", read_shopify_layout,
     "shopify_public", ";"},
    {"WooCommerce", "type, name, regular price, parent", read_woocommerce_layout, "woocommerce_public", ","},
    {"Magento", "sku, name, product_type, attribute_set_code, price", read_magento_layout, "magento_public", "|"},
};

}  // namespace

ShopExport read_shop_export(Table table, std::vector<std::string> expected) {
  const auto has = [&](std::string_view headings) { return Column(table, headings).exists(); };
  const Format* format = std::ranges::find_if(
      formats, [&](const Format& candidate) { return std::ranges::all_of(split(candidate.required_headings), has); });
  if (format == std::end(formats)) return {std::move(table)};
  const Layout layout = format->read_layout(table);
  if (format->read_layout == read_shopify_layout && std::ranges::contains(expected, "In stock") && !has("in stock") &&
      !std::ranges::contains(layout.added, "In stock"))
    fail("{} has no column \"Variant Inventory Qty\", which tells the domain what is in stock", table.source());
  // A missing standard column must be reported, not added as an empty option.
  for (const Format& candidate : formats) {
    std::erase_if(expected, [&](const std::string& heading) {
      return has_heading(get_words(candidate.public_list), heading) &&
             !has_heading(get_words("magento_optional"), heading);
    });
  }
  auto [joined, first_option, choices] = join_variants(table, layout, expected);
  ShopExport result{.shop = format->shop, .choices = std::move(choices), .separator = format->separator};
  // A count is the stock only if the export has no in-stock status.
  const std::string_view counts = Column(joined, "in stock*|is_in_stock").exists() ? "" : "stock|qty";
  for (int column = 0; const std::string& heading : joined.columns()) {
    const bool is_option = column++ >= first_option;
    const bool is_internal =
        is_option ? format->read_layout == read_magento_layout && has_heading(get_words("magento_setting"), heading)
                  : !has_heading(get_words(format->public_list), heading) && !has_heading(counts, heading);
    if (is_internal) result.internal_columns.push_back(heading);
    if (is_option && !is_internal) result.options.push_back(heading);
  }
  result.table = std::move(joined);
  return result;
}

}  // namespace gpdial::catalogue
