#pragma once

#include "formats/packed/product.hpp"
#include "formats/tiles/layout.hpp"

namespace krylith::detail::tiles {

template <class T>
struct TiledMatrix {
  LayoutView layout;
  packed::AnyValues<T> values;
};

/// The same entry of several vectors.
template <class X, int Count>
struct alignas(std::min<std::size_t>(sizeof(X) * Count, 16)) Lanes {
  X of[Count];

  constexpr void operator+=(const Lanes& other) {
    for (int c = 0; c < Count; ++c) of[c] += other.of[c];
  }
};

/// A stream on its way through a tile's vectors.
template <class X, int Count>
class StreamSum {
 public:
  using Entry = Lanes<X, Count>;

  KRYLITH_PORTABLE StreamSum(Stream stream, const Entry* x) : row_(stream.row), x_row_(x[stream.row]) {}

  /// `x_column` is the x of the slot's column. It selects in place of branching, since a warp meets all kinds at once.
  template <class T>
  KRYLITH_PORTABLE void step(T value, Code code, Mirror mirror, const Entry& x_column, Entry* y) {
    const bool starts = code.starts_row();
    const auto image = static_cast<X>(mirror_image(value, code.correction(), mirror));
    const std::uint32_t target = starts ? row_ : code.column();
    if (code.kind() != Code::once) {
      Entry total = y[target];
      for (int c = 0; c < Count; ++c) total.of[c] += starts ? sum_.of[c] : image * x_row_.of[c];
      y[target] = total;
    }
    if (starts) {
      row_ = code.column();
      x_row_ = x_column;
      sum_ = {};
    }
    const Entry factor = code.kind() == Code::bare_start ? Entry{} : x_column;  // which may be infinite
    for (int c = 0; c < Count; ++c) sum_.of[c] += static_cast<X>(value) * factor.of[c];
  }

  /// Streams that end in the same row must take turns.
  KRYLITH_PORTABLE void finish(Entry* y) const {
    if (row_ != 0) y[row_] += sum_;
  }

 private:
  std::uint32_t row_;
  Entry x_row_;
  Entry sum_{};
};

/// The whole product, for any strides. If `dots` has partials, it fills them and returns their number.
template <class T>
int multiply_on_gpu(const Executor& exec, const TiledMatrix<T>& A, const packed::RemainderSums<T>& hubs,
                    const BlockProduct<T>& product, const FusedDots<T>& dots, const Control* control);

}  // namespace krylith::detail::tiles
