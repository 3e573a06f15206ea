// The extension module gpdial._core. Bindings, and the handling of the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "support/interrupt.hpp"
#include "support/stopwatch.hpp"

namespace gpdial::python {

namespace nb = nanobind;

// Releases the GIL for its lifetime. Python terminates a daemon thread that reacquires the GIL after finalisation by a
// forced unwind, which aborts in a destructor. So such a thread blocks forever instead, as from Python 3.14 on.
class GilRelease {
 public:
  GilRelease() : state_(release()) {}
  ~GilRelease() { acquire(); }
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

  template <class Work>
  auto run_with_gil(const Work& work) const {
    acquire();
    const std::unique_ptr<PyThreadState, void (*)(PyThreadState*)> again(state_, [](PyThreadState*) { release(); });
    return work();
  }

 private:
  static PyThreadState* release();
  void acquire() const;

  PyThreadState* state_;
};

// Held during a long computation. It releases the GIL, and keeps OpenBLAS, which NumPy may share, to one thread until
// the last such computation ends: results can then be repeated exactly.
class ComputeScope : public GilRelease {
 public:
  ComputeScope();
  ~ComputeScope();
  ComputeScope(const ComputeScope&) = delete;
  ComputeScope& operator=(const ComputeScope&) = delete;
};

// The same for a computation that has nothing to save, and that an exception from a signal's handler ends.
class InterruptibleScope : public ComputeScope {
 public:
  InterruptibleScope();

 private:
  Stopwatch watch_;
  InterruptCheck check_;
};

// How often a computation takes the GIL to look for signals.
inline constexpr double signal_check_seconds = 0.05;

void add_agents(nb::module_& module);
void add_jobs(nb::module_& module);
void add_regression(nb::module_& module);

}  // namespace gpdial::python
