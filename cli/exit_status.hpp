#pragma once

namespace krylith::cli {

/// Scripts rely on these numbers.
enum class ExitStatus {
  done = 0,
  no_answer = 1,  ///< a solve that has not converged, or a benchmarked product that is wrong
  bad_input = 2,
  system_failure = 3,  ///< out of memory, a failed write or a device error
  interrupted = 130,
};

}  // namespace krylith::cli
