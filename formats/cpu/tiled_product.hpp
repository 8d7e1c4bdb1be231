#pragma once

#include <mutex>

#include "core/cpu/chunks.hpp"
#include "formats/tiles/product.hpp"

namespace krylith::detail::tiles {

/// The host's product for one layout, with room for each thread's tile of x and y. That is too large for some stacks.
template <class T>
class CpuProduct {
 public:
  CpuProduct(const Executor& exec, const LayoutView& layout);

  /// As `multiply_on_gpu`, but with dots only for one column.
  int multiply(const TiledMatrix<T>& A, const packed::RemainderSums<T>& hubs, const BlockProduct<T>& product,
               const FusedDots<T>& dots) const;

 private:
  static constexpr int columns_at_once = std::min<int>(32 / sizeof(T), 4);

  cpu::Ranges ranges_;  ///< of tiles
  int threads_;
  std::int64_t pitch_;
  mutable Array<T> vectors_;
  mutable std::mutex vectors_mutex_;
};

}  // namespace krylith::detail::tiles
