// Assigns a role to each column of a catalogue, and formats the result as a domain file.
#pragma once

#include <string>
#include <vector>

#include "catalogue/domain.hpp"
#include "catalogue/domain_spec.hpp"
#include "catalogue/loading/column_profile.hpp"
#include "catalogue/shops/shop_export.hpp"

namespace gpdial::catalogue {

struct ImportOptions {
  std::string name;                 // The name column. If empty, it is chosen.
  std::vector<std::string> search;  // The search columns. If empty, they are chosen.
  std::string type;                 // What one row is. If empty, it comes from the file's name.
  std::string table;                // See read_source.
  std::string dates;                // The `dates` of a sale. If empty, the cells may show it.
  std::string price;                // The column that customers pay, or "none". If empty, it is chosen.
  std::string encoding;             // See decode_text.
  std::string decimal;              // The decimal mark in numbers like 1.299. If empty, the cells may show it.
};

struct ImportPlan {
  struct Column {
    std::string heading;
    Role role = Role::detail;
    std::string reason;
    Yaml settings;  // Its entry under `slots`.
  };

  std::string type;
  std::string_view shop;  // These two as in ShopExport.
  std::vector<std::string> internal_columns;
  std::vector<Column> columns;  // The search slots first, the best of them first. Empty columns are left out.
  std::vector<std::string> blanks;
  std::string stock;  // These three as in a domain file.
  std::vector<std::string> sold_out;
  std::vector<std::string> published;
  std::vector<std::pair<std::string, std::string>> hidden;  // Headings that are no slots, and why.
  std::string encoding;                                     // Of the source, unless it is UTF-8.
  std::vector<std::string> assumptions;  // Sentences on what the owner should check, and how to overrule it.

  // The text of a domain file whose catalogue is `catalogue`.
  std::string to_text(const std::string& catalogue) const;
};

// `encoding` is the one that `source` was decoded from, if it was not UTF-8.
ImportPlan plan_import(const ShopExport& source, const ImportOptions& options, const std::string& encoding = "");
// The plan that reproduces an existing `domain`, such as one of PyDial's.
ImportPlan plan_from_domain(const Domain& domain, const ImportOptions& options);

// Throws if the headings of a delimited file resemble the cells below them.
void check_header(const Table& table, const std::vector<ColumnProfile>& profiles);

// Throws if the column `price` mixes currencies, or has a currency sign that decoding from `encoding` has garbled.
void check_currency(const Table& table, const ColumnProfile& price, const std::string& encoding);

}  // namespace gpdial::catalogue
