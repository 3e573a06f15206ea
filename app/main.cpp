#include "app/commands.hpp"

int main(int argc, char** argv) {
  using namespace gpdial::app;
  return run_command_line(argc, argv, [](Command& root) {
    add_import(root);
    add_train(root);
    add_eval(root);
    add_track(root);
    add_calibrate(root);
    add_serve(root);
    add_simulate(root);
    add_chat(root);
    add_inspect(root);
    add_benchmark(root);
    add_gp(root);
  });
}
