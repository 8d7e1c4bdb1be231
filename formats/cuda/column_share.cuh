#pragma once

#include <cstdint>

#include "core/cuda/launch.cuh"
#include "core/operator/product.hpp"

// One thread's part of the columns in a product with several.

namespace krylith::detail::cuda {

/// The most that a thread can load or store at once, in bytes.
inline constexpr int widest_access = 16;

template <class T, int Width>
struct ColumnValues {
  T of[Width];

  __device__ void operator+=(const ColumnValues& other) {
#pragma unroll
    for (int c = 0; c < Width; ++c) of[c] += other.of[c];
  }

  __device__ void add_multiple(T factor, const ColumnValues& other) {
#pragma unroll
    for (int c = 0; c < Width; ++c) of[c] += factor * other.of[c];
  }
};

template <class T>
inline constexpr int widest_pack = widest_access / sizeof(T);

/// Whether the rows of x and y consist of whole, aligned packs of the widest access.
template <class T>
bool can_pack(const BlockProduct<T>& product) {
  const auto is_packed = [](const auto& block) {
    return block.strides.col == 1 && block.strides.row % widest_pack<T> == 0 &&
           reinterpret_cast<std::uintptr_t>(block.data) % widest_access == 0;
  };
  return product.columns % widest_pack<T> == 0 && is_packed(product.x) && is_packed(product.y);
}

/// `groups` neighbouring threads take turns at the columns until each has `Width`, as far as there are any. At each
/// turn a thread takes one column, or a pack of them if `Packed`. Packing changes no sum, so addresses never change the
/// bits.
template <class T, int Width, bool Packed = false>
class ColumnShare {
 public:
  static constexpr int width = Width;
  static constexpr bool packed = Packed;
  using Values = ColumnValues<T, width>;

  __device__ ColumnShare(const BlockProduct<T>& product, std::int64_t first_column, int group, int groups)
      : product_(product), first_(first_column + std::int64_t{group} * pack_size), step_(groups * pack_size) {}

  /// From row j of x. A negative j gives zeros.
  __device__ __forceinline__ Values load(std::int64_t j) const {
    const auto [data, strides] = product_.x;
    const std::int64_t first = j * strides.row + (Packed ? first_ : first_ * strides.col);
    const std::int64_t stride = Packed ? step_ : step_ * strides.col;
    Values values;
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      const Pack pack = j >= 0 && has(turn) ? *reinterpret_cast<const Pack*>(data + (first + turn * stride)) : Pack{};
#pragma unroll
      for (int e = 0; e < pack_size; ++e) values.of[turn * pack_size + e] = pack.of[e];
    }
    return values;
  }

  /// To row i of y, given that row of A x. With beta = 0, y is not read.
  __device__ __forceinline__ void store(std::int64_t i, const Values& sums) const {
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      if (!has(turn)) continue;
      Pack& target = reinterpret_cast<Pack&>(product_.y(i, column(turn)));
      Pack pack = product_.beta == T{0} ? Pack{} : target;
#pragma unroll
      for (int e = 0; e < pack_size; ++e) {
        pack.of[e] = product_.alpha * sums.of[turn * pack_size + e] + product_.beta * pack.of[e];
      }
      target = pack;
    }
  }

  /// To a contiguous row, as they are.
  __device__ __forceinline__ void copy(const Values& sums, T* row) const {
#pragma unroll
    for (int c = 0; c < width; ++c) {
      if (has(c / pack_size)) row[column(c / pack_size) + c % pack_size] = sums.of[c];
    }
  }

 private:
  static constexpr int pack_size = Packed ? widest_pack<T> : 1;
  static constexpr int turns = Width / pack_size;

  struct alignas(Packed ? widest_access : alignof(T)) Pack {
    T of[pack_size];
  };

  __device__ std::int64_t column(int turn) const { return first_ + std::int64_t{turn} * step_; }
  __device__ bool has(int turn) const { return column(turn) < product_.columns; }

  const BlockProduct<T>& product_;
  std::int64_t first_;
  int step_;
};

}  // namespace krylith::detail::cuda
