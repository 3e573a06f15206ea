// The functions that declare the subcommands, and the helpers that the `gp` subcommands share.
#pragma once

#include "app/command.hpp"
#include "support/yaml.hpp"

namespace gpdial::app {

void add_train(Command& root);
void add_eval(Command& root);
void add_serve(Command& root);
void add_simulate(Command& root);
void add_chat(Command& root);
void add_inspect(Command& root);
void add_import(Command& root);
void add_track(Command& root);
void add_calibrate(Command& root);
void add_benchmark(Command& root);
void add_gp(Command& root);
void add_gp_predict(Command& gp);
void add_gp_sample(Command& gp);

void add_gp_flags(Command& command, CommonArguments& common);
// A kernel in YAML, or the name of a file that holds one.
Yaml read_kernel_spec(const std::string& argument);

}  // namespace gpdial::app
