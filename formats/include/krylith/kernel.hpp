#pragma once

#include <string_view>
#include <vector>

namespace krylith {

/// The ways to multiply a CSR matrix. The reference executor always uses Eigen's product.
enum class Kernel {
  automatic,  ///< chosen from the row lengths
  scalar,     ///< a thread a row
  vector,     ///< several lanes a row
  merge,      ///< equal shares of rows plus entries, for very uneven rows
  cusparse,   ///< NVIDIA's, on a GPU only. Its last bits may differ from run to run
};

struct KernelOptions {
  /// For `Kernel::vector`: 2, 4, 8, 16 or 32 lanes a row. 0 chooses from the row lengths.
  int lanes = 0;
};

/// "auto", "scalar", "vector", "merge" or "cusparse".
std::string_view to_string(Kernel kernel);

/// Every kernel, `automatic` first.
std::vector<Kernel> kernels();

}  // namespace krylith
