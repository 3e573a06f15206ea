// The product exports of Shopify, WooCommerce and Magento, which are known by their headings.
#pragma once

#include <string>
#include <vector>

#include "support/table/table.hpp"

namespace gpdial::catalogue {

struct ShopExport {
  Table table;                                // One row for each product variant.
  std::string_view shop;                      // Empty if the table is not a shop export, and so is unchanged.
  std::vector<std::string> internal_columns;  // The headings that are not meant for customers.
  std::vector<std::string> options;           // Those of the columns that were made from options and attributes.
  std::vector<std::string> choices;           // The options in which the variants of some product differ.
  std::string_view separator;                 // Between the values of an option that has several.
};

// An option among the `expected` headings gets a column even if no product has it.
ShopExport read_shop_export(Table table, std::vector<std::string> expected = {});

}  // namespace gpdial::catalogue
