// Importing, training, and the simulator.
#include <nanobind/ndarray.h>

#include "app/jobs/train.hpp"
#include "catalogue/loading/domain_file.hpp"
#include "dialogue/act_syntax.hpp"
#include "python/core/module.hpp"
#include "support/binary.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "training/benchmark.hpp"
#include "training/gym_environment.hpp"

namespace gpdial::python {
namespace {

using training::Config;
using training::GymEnvironment;
using Texts = std::vector<std::string>;

// A config by its file or name, or with `data` a task of the benchmark. With `for_test`, settings of the users are
// about the test users, as in `eval`.
Config load_config(const std::string& name, const std::string& data, const std::string& rules, const Texts& settings,
                   bool for_test) {
  if (!data.empty())
    return training::make_task_config(name,
                                      {.data = data, .rules = rules.empty() ? "default" : rules, .settings = settings});
  Yaml document = training::read_config(name);
  if (!rules.empty()) training::apply_setting(document, "rules=" + rules);
  if (for_test) training::apply_for_test(document, settings);
  for (const std::string& setting : for_test ? Texts() : settings) training::apply_setting(document, setting);
  return Config(document);
}

constexpr FileKind config_pickle_kind{"GPDENV\x1a\n", 1, "pickled environment"};

// Stores the settings and the first domain, which an environment simulates, so that its pickle refers to no file.
nb::bytes encode_config(const Config& config) {
  Writer out;
  out.put(to_text(config.resolved));
  catalogue::save_domain(out, *config.domain);
  const std::string bytes = encode_container(config_pickle_kind, out.bytes());
  return nb::bytes(bytes.data(), bytes.size());
}

Config decode_config(const nb::bytes& bytes) {
  Reader in(decode_container(config_pickle_kind, {bytes.c_str(), bytes.size()}, "the pickle"), "the pickle");
  const ComputeScope computing;
  const Yaml document = parse_yaml(in.text(), "the pickled config");
  return Config(document, catalogue::load_domain(in));
}

// An exception from a signal or the callback stops training, and is raised once what was learned has been saved.
std::pair<std::string, nb::bytes> train(const app::TrainRequest& request, const nb::callable& progress) {
  std::optional<nb::python_error> raised;
  std::optional<app::TrainingRun> run;
  {
    const ComputeScope computing;
    run.emplace(request);
    Stopwatch watch;
    run->train([&](int done, int total, double recent) {
      if (done < total && watch.seconds() < signal_check_seconds) return true;
      return computing.run_with_gil([&] {
        try {
          if (PyErr_CheckSignals() != 0) throw nb::python_error();
          const nb::object answer = progress(done, total, recent);
          watch = Stopwatch();
          return answer.is_none() || nb::cast<bool>(nb::bool_(answer));
        } catch (nb::python_error& error) {
          raised.emplace(std::move(error));
          return false;
        }
      });
    });
  }
  if (raised) throw nb::python_error(std::move(*raised));
  {
    const InterruptibleScope computing;
    run->test();
  }
  return {run->result().dump(), nb::bytes(run->file().data(), run->file().size())};
}

template <class Number>
nb::ndarray<nb::numpy, const Number, nb::ndim<1>> make_array_view(std::span<const Number> values) {
  return {values.data(), {values.size()}};
}

std::tuple<double, bool, bool> make_step_result(const GymEnvironment& gym, double reward) {
  const simulator::Environment& environment = gym.rollout().environment();
  return {reward, environment.done() && !environment.truncated(), environment.truncated()};
}

// Its steps are too short to be worth releasing the GIL, which also serialises access.
void add_gym_environment(nb::module_& module) {
  nb::class_<GymEnvironment>(module, "Playground")
      .def(nb::init<const Config&, bool, Texts>(), nb::call_guard<ComputeScope>())
      .def_ro_static("largest_feature", &GymEnvironment::max_feature)
      .def("context", [](const GymEnvironment& self) { return self.context(); })
      .def("start", &GymEnvironment::start)
      .def("step", [](GymEnvironment& self, int action) { return make_step_result(self, self.step(action)); })
      .def("say", [](GymEnvironment& self, std::string_view act) { return make_step_result(self, self.step(act)); })
      .def(
          "features", [](const GymEnvironment& self) { return make_array_view(self.features()); },
          nb::rv_policy::reference_internal)
      .def(
          "mask", [](const GymEnvironment& self) { return make_array_view(self.mask()); },
          nb::rv_policy::reference_internal)
      .def("action_names", &GymEnvironment::action_names)
      .def("advice", &GymEnvironment::get_baseline_action)
      .def("ending",
           [](const GymEnvironment& self) {
             return simulator::termination_reason_names[static_cast<int>(
                 self.rollout().environment().get_termination_reason())];
           })
      .def("said", [](const GymEnvironment& self) { return to_text(self.domain(), self.rollout().system_acts()); })
      .def("heard", [](const GymEnvironment& self) {
        std::vector<std::pair<std::string, double>> all;
        for (const auto& [acts, score] : self.rollout().environment().nbest())
          all.emplace_back(to_text(self.domain(), acts), score);
        return all;
      });
}

void add_config(nb::module_& module) {
  nb::class_<Config>(module, "Config")
      .def(
          "__init__",
          [](Config* self, const std::string& name, const std::string& data, const std::string& rules,
             const Texts& settings,
             bool for_test) { new (self) Config(load_config(name, data, rules, settings, for_test)); },
          nb::call_guard<ComputeScope>())
      .def("digest", &Config::compute_digest)
      .def(
          "run",
          [](const Config& self, std::uint64_t seed, std::optional<int> dialogues, std::optional<int> tests) {
            const training::Run run =
                run_once(self, seed, dialogues.value_or(self.dialogues), tests.value_or(self.test_dialogues));
            JsonValue result = app::to_json(run.score);
            result["train_seconds"] = run.train_seconds;
            return result.dump();
          },
          nb::arg(), nb::arg().none(), nb::arg().none(), nb::call_guard<InterruptibleScope>());
}

}  // namespace

void add_jobs(nb::module_& module) {
  module.def(
      "train",
      [](const std::array<std::string, 7>& names, std::optional<int> dialogues, std::optional<std::uint64_t> seed,
         const Texts& settings, int threads, const nb::callable& progress) {
        const auto& [config, out, resume, log, catalogue, report, curve] = names;
        return train({config, out, resume, log, catalogue, report, curve, dialogues, seed, settings, threads},
                     progress);
      },
      nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  module.def(
      "import_catalogue",
      [](const std::string& file, const std::string& out, const std::string& name, const Texts& search,
         const std::string& type, const std::string& table, const std::string& dates, const std::string& price,
         const std::string& encoding, const std::string& decimal, bool force) {
        const catalogue::ImportResult imported =
            catalogue::import_catalogue(file, out, {name, search, type, table, dates, price, encoding, decimal}, force);
        return app::to_json(imported).dump();
      },
      nb::call_guard<ComputeScope>());
  module.def("mean_interval", [](const std::vector<double>& values) {
    training::RunningStatistics statistics;
    for (const double value : values) statistics.add(value);
    return std::tuple(statistics.mean(), statistics.student_t_interval().low, statistics.student_t_interval().high);
  });
  module.def("save_table", [](const std::string& path, const std::vector<Texts>& rows) {
    std::string csv;
    for (const Texts& row : rows) {
      for (const std::string& cell : row) {
        append_csv_cell(csv, escape_formula(cell));
        csv += ',';
      }
      if (!row.empty()) csv.back() = '\n';
    }
    write_file(path, csv);
  });
  module.def("available_threads", count_available_threads);
  module.def("benchmark_tasks", training::list_benchmark_tasks);
  module.def("encode_config", encode_config);
  module.def("decode_config", decode_config);
  add_config(module);
  add_gym_environment(module);
}

}  // namespace gpdial::python
