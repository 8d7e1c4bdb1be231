#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "krylith/csr.hpp"

namespace krylith {

/// A way of your own to multiply by the matrix that is benchmarked.
template <Scalar T>
struct Contender {
  std::string name;
  Operator<T> product;

  /// The size of its arrays. 0 stands for its own `bytes()` if it is a matrix, and otherwise for CSR's.
  std::int64_t bytes = 0;
};

struct BenchmarkOptions {
  /// Whether to time CSR's other kernels, and the other formats. The baseline and the automatic kernel always run.
  bool kernels = true;
  bool formats = true;
};

struct Benchmark {
  /// One way to compute y = A x.
  struct Timing {
    /// A format's name. For a contender, the `name()` of its operator.
    std::string format;

    /// A CSR kernel's name, "eigen", "default" for another format, or a contender's name.
    std::string kernel;

    /// Of CSR's vector kernel on a GPU, and otherwise 0.
    int lanes = 0;

    double microseconds = 0;
    std::int64_t bytes = 0;

    /// Counts x, y and the arrays that the product reads, once each.
    double gigabytes_per_second = 0;

    /// The baseline's time over this one's.
    double speed_up = 0;

    /// Whether this is what A would choose by itself.
    bool automatic = false;

    /// Which entry of y was wrong. Empty if all were right.
    std::string fault = {};
  };

  /// A format that wasn't timed, because the conversion was refused or ran out of memory. Also "cusparse",
  /// for a matrix that it doesn't take.
  struct Skipped {
    std::string format;
    std::string reason;
  };

  /// The baseline comes first: cuSPARSE on a GPU, unless skipped, and otherwise Eigen on one thread. The contenders
  /// come last.
  std::vector<Timing> timings = {};
  std::vector<Skipped> skipped = {};

  /// Whether every product was right.
  bool passed() const;
};

/// Times y = A x on A's executor, in each of Krylith's ways and yours, and checks each y. Each takes about 0.1 s.
template <Scalar T, Index I>
Benchmark benchmark(const Csr<T, I>& A, const std::vector<Contender<T>>& contenders = {},
                    BenchmarkOptions options = {});

/// A table, followed by the faults and the formats that were skipped.
std::ostream& operator<<(std::ostream& stream, const Benchmark& benchmark);

}  // namespace krylith
