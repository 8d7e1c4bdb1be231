#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>
#include <exception>
#include <utility>

#include "krylith/error.hpp"
#include "krylith/executor.hpp"

// How long work shares the process with the interpreter.

namespace krylith::python {

namespace nb = nanobind;

/// For a call that may take the GIL. Before Python 3.14, an interpreter that is exiting ends a daemon thread by
/// unwinding it, which C++ would turn into an abort. The thread sleeps instead, as it does in later versions.
/// That unwinding has no object, so the handler binds a null reference.
template <class Call>
[[gnu::no_sanitize("null")]] auto or_sleep_at_exit(const Call& call) {
  try {
    return call();
  } catch (abi::__forced_unwind&) {
    while (true) pause();
  }
}

template <class... Arguments>
nb::object call(nb::handle function, const Arguments&... arguments) {
  return or_sleep_at_exit([&] { return function(arguments...); });
}

/// While this thread has given up the GIL. Null in the library's own threads.
inline thread_local PyThreadState* detached_state = nullptr;

inline void detach() { detached_state = PyEval_SaveThread(); }

inline void attach() {
  or_sleep_at_exit([] { PyEval_RestoreThread(std::exchange(detached_state, nullptr)); });
}

/// Gives up the GIL while it lives. Before it takes that again, even for an exception, it waits for the executor:
/// Python may free the arrays next, or read them on another stream.
class Detached {
 public:
  explicit Detached(Executor exec) : exec_(std::move(exec)) { detach(); }
  Detached(const Detached&) = delete;
  Detached& operator=(const Detached&) = delete;

  ~Detached() noexcept(false) {
    std::exception_ptr failure;
    try {
      exec_.synchronize();
    } catch (const DeviceError&) {
      failure = std::current_exception();
    }
    attach();
    if (failure && std::uncaught_exceptions() == 0) std::rethrow_exception(failure);
  }

 private:
  Executor exec_;
};

/// Holds the GIL again while it lives, for a callback within a Detached.
class Attached {
 public:
  Attached() { attach(); }
  Attached(const Attached&) = delete;
  Attached& operator=(const Attached&) = delete;
  ~Attached() { detach(); }
};

/// Lets Ctrl-C interrupt work that has given up the GIL.
class Signals {
 public:
  /// Throws what a signal's handler raises.
  void check() {
    if (detached_state == nullptr || Clock::now() < next_) return;
    const Attached attached;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    next_ = Clock::now() + interval;
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Taking the GIL from a busy thread takes 5 ms.
  static constexpr std::chrono::milliseconds interval{100};

  Clock::time_point next_ = Clock::now() + interval;
};

/// A progress callback of any kind that only looks for signals.
inline auto interruptible() {
  return [signals = Signals()](const auto& /*progress*/) mutable {
    signals.check();
    return true;
  };
}

}  // namespace krylith::python
