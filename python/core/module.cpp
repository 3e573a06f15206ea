#include "python/core/module.hpp"

#include <unistd.h>

#include <atomic>
#include <mutex>

#include "gp/linalg.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"

namespace gpdial::python {
namespace {

std::mutex computing_mutex;
int computation_count = 0;
int saved_thread_count = 1;
std::atomic<int> active_worker_count = 0;  // Threads that have released the GIL and are not yet reacquiring it.

// The library's tables are destroyed at exit, so this waits up to 10 s for daemon threads to block.
void wait_for_workers() {
  for (int tries = 0; active_worker_count > 0 && tries < 10'000; ++tries) usleep(1000);
}

}  // namespace

PyThreadState* GilRelease::release() {
  ++active_worker_count;
  return PyEval_SaveThread();
}

void GilRelease::acquire() const {
  --active_worker_count;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    for (;;) pause();
  }
}

ComputeScope::ComputeScope() {
  const std::lock_guard lock(computing_mutex);
  if (computation_count++ == 0) saved_thread_count = gp::set_linear_algebra_threads(1);
}

ComputeScope::~ComputeScope() {
  const std::lock_guard lock(computing_mutex);
  if (--computation_count == 0) gp::set_linear_algebra_threads(saved_thread_count);
}

InterruptibleScope::InterruptibleScope()
    : check_([this] {
        if (watch_.seconds() < signal_check_seconds) return;
        run_with_gil([] {
          if (PyErr_CheckSignals() != 0) throw nb::python_error();
        });
        watch_ = Stopwatch();
      }) {}

}  // namespace gpdial::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's macro.
NB_MODULE(_core, module) {
  using namespace gpdial::python;
  nb::set_leak_warnings(false);
  Py_AtExit(wait_for_workers);
  const nb::handle error = PyErr_NewException("gpdial.Error", PyExc_ValueError, nullptr);
  module.attr("Error") = error;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const gpdial::Error& input_error) {
          // A message that quotes part of a user's text may have split a multi-byte character.
          PyErr_SetString(static_cast<PyObject*>(type), gpdial::sanitise_utf8(input_error.what()).c_str());
        }
      },
      error.ptr());
  module.attr("version") = GPDIAL_VERSION;
  // Otherwise the library would settle on one thread at its first use.
  gpdial::gp::set_linear_algebra_threads(gpdial::gp::set_linear_algebra_threads(1));
  add_agents(module);
  add_jobs(module);
  add_regression(module);
}
