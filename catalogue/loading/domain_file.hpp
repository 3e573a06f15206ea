// Domains from their YAML files, and inside stored files.
#pragma once

#include <memory>
#include <string>

#include "catalogue/domain.hpp"
#include "catalogue/shops/shop_export.hpp"
#include "support/binary.hpp"

namespace gpdial::catalogue {

// `spec` names its CSV file under `catalogue`.
std::shared_ptr<const Domain> read_domain(const Yaml& spec);

// The domain of `source` without its drafts. Settings that `spec` leaves out default to hiding private columns.
std::shared_ptr<const Domain> build_domain(Yaml spec, ShopExport source);

// The domain's `encoding` for catalogue files that are not UTF-8, or "" to detect it.
std::string get_encoding(const Yaml& spec);

// The same domain with the rows of `catalogue`. Removed values and names stay in the ontology, so that the system can
// report them as unavailable, unless only drafts have them.
std::shared_ptr<const Domain> replace_catalogue(const Domain& domain, Table catalogue);

void save_domain(Writer& out, const Domain& domain);
std::shared_ptr<const Domain> load_domain(Reader& in);

}  // namespace gpdial::catalogue
