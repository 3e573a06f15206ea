// Converts a catalogue into a directory that is ready for training.
#pragma once

#include <filesystem>
#include <memory>

#include "catalogue/import/plan.hpp"

namespace gpdial::catalogue {

struct ImportResult {
  ImportPlan plan;
  std::shared_ptr<const Domain> domain;
};

// Writes catalogue.csv, domain.yaml and train.yaml into `output_directory`. Throws if one exists, unless `overwrite`.
ImportResult import_catalogue(const std::filesystem::path& source, const std::filesystem::path& output_directory,
                              const ImportOptions& options, bool overwrite);

}  // namespace gpdial::catalogue
