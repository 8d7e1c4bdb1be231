#include "formats/packed/in_tiles.hpp"

#include <fmt/format.h>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/cpu/tiled_product.hpp"
#include "formats/packed/remainder_matrix.hpp"
#include "formats/tiles/listing.hpp"
#include "formats/tiles/product.hpp"

namespace krylith::detail::packed {
namespace {

/// Its hubs are the remainder.
template <class T>
class InTiles final : public PackedImpl<T> {
 public:
  InTiles(const Sparse<Public<T>>& A, CanonicalPattern source, tiles::Tiling tiling, TileOptions options)
      : PackedImpl<T>(A),
        source_(std::move(source)),
        options_(options),
        layout_(lay_out(std::move(tiling))),
        values_(A.executor(), options.room == Room::as_needed ? 0 : layout_.codes.size()),
        hubs_(find_hubs(source_), columns_a_pass) {
    if (!A.executor().is_gpu()) on_cpu_.emplace(A.executor(), layout_.view());
  }

  static tiles::Geometry geometry(const Executor& exec) { return tiles::geometry_for(exec, sizeof(T)); }

  std::int64_t bytes() const override {
    const auto of = []<class E>(const Array<E>& array) { return array.size() * std::int64_t{sizeof(E)}; };
    return layout_.codes.size() * values_.get().bytes_each() + of(layout_.codes) + of(layout_.ids) +
           of(layout_.streams) + of(layout_.slices) + of(layout_.tiles) + hubs_.bytes();
  }

  std::optional<tiles::TiledMatrix<T>> as_tiles() const override {
    return hubs_.nnz() == 0 ? std::optional(tiles::TiledMatrix<T>{layout_.view(), values_.get()}) : std::nullopt;
  }

  void multiply(const Product<T>& product) const override { run(BlockProduct<T>::of(product), {}, product.control); }
  void multiply_block(const BlockProduct<T>& product) const override {
    for (std::int64_t first = 0; first < product.columns; first += columns_a_pass) {
      run(product.some_columns(first, columns_a_pass), {}, nullptr);
    }
  }

  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    const std::int64_t parts = this->executor().is_gpu() ? layout_.tiles.size() : cpu::max_chunks;
    return parts <= dots.capacity ? run(BlockProduct<T>::of(product), dots, product.control) : 0;
  }
  int multiply_block_with_dots(const BlockProduct<T>& product, const FusedDots<T>& dots) const override {
    return this->executor().is_gpu() && layout_.tiles.size() <= dots.capacity ? run(product, dots, nullptr) : 0;
  }

  const OperatorImpl<T>* for_columns(std::int64_t /*columns*/) const override { return this; }

 private:
  int run(const BlockProduct<T>& product, const FusedDots<T>& dots, const Control* control) const {
    const Executor& exec = this->executor();
    const tiles::TiledMatrix<T> A{layout_.view(), values_.get()};
    return hubs_.with_sums(product.x, product.columns, control, [&](const RemainderSums<T>& sums) {
      if constexpr (has_cuda) {
        if (exec.is_gpu()) return tiles::multiply_on_gpu(exec, A, sums, product, dots, control);
      }
      return on_cpu_->multiply(A, sums, product, dots);
    });
  }

  /// `roundings` is how far apart a pair may be, unless the copy is exact.
  tiles::PairRule<T> rule(double roundings) const {
    return {source_.rows(), source_.values(as_native(this->original().values().data())), options_.mirror,
            options_.pairing == Pairing::exact ? 0 : roundings * epsilon<T>};
  }

  tiles::Layout lay_out(tiles::Tiling tiling) const {
    Indices partners = filled(this->executor(), source_.pattern().nnz(), tiles::unpaired);
    if (options_.mirror != Mirror::none) {
      for_each_team(this->executor(), this->rows(), tiling.lanes(),
                    tiles::FindPairs<T>{tiling.view(), rule(4), partners.data()});
    }
    return tiles::lay_out(std::move(tiling), partners, options_.mirror);
  }

  /// A pair is kept on easier terms than it was made, so that new values with new rounding don't break it.
  void store_values() override {
    tiles::Misfits misfits;
    values_.store(layout_.codes.size(), [&]<class Values>(const Values& values) {
      misfits = reduce(this->executor(), layout_.codes.size(),
                       tiles::StoreSlots<T, Values>{rule(16), layout_.entries.data(), layout_.images.data(),
                                                    layout_.codes.data(), values});
      return misfits.values == 0;
    });
    if (misfits.pairs == 0) return hubs_.store(rule(0).values);
    // The pattern gives the same tiles again.
    layout_ = with_host_memory(
        "packing", [&] { return lay_out(tiles::tile(source_.pattern(), geometry(this->executor())).value()); });
    store_values();
  }

  AnyCsrPattern stored_pattern() const override { return source_.pattern(); }

  Array<Public<T>> stored_values() const override {
    auto values = Array<Public<T>>::uninitialized(this->executor(), source_.pattern().nnz());
    T* const to = as_native(values.data());
    for_each(this->executor(), layout_.codes.size(),
             tiles::LoadSlots<T>{layout_.view(), layout_.entries.data(), layout_.images.data(), values_.get(), to});
    hubs_.load(to);
    return values;
  }

  std::string encoding() const override { return name_of("tiles", options_.mirror, values_.get().storage); }
  std::string reason() const override {
    return fmt::format("its rows form {} compact cluster{}{}", layout_.tiles.size(),
                       layout_.tiles.size() == 1 ? "" : "s", held_apart(hubs_.nnz()));
  }

  CanonicalPattern source_;
  TileOptions options_;
  tiles::Layout layout_;
  NarrowValues<T> values_;
  RemainderMatrix<T> hubs_;
  std::optional<tiles::CpuProduct<T>> on_cpu_;
};

}  // namespace

template <Scalar T>
PackedPtr<Native<T>> in_tiles(const Sparse<T>& A, const CanonicalPattern& source, TileOptions options) {
  const CsrPattern32& pattern = source.pattern();
  std::optional<tiles::Tiling> tiling = tiles::tile(pattern, InTiles<Native<T>>::geometry(A.executor()));
  // With a larger halo, a tile would fetch x about as often as CSR does.
  if (!tiling || 5 * (tiling->ids.size() - pattern.rows) > pattern.nnz()) return nullptr;
  const auto packed = std::make_shared<InTiles<Native<T>>>(A, source, *std::exchange(tiling, std::nullopt), options);
  packed->store();
  return packed;
}

#define KRYLITH_INSTANTIATE(T) \
  template PackedPtr<Native<T>> in_tiles(const Sparse<T>&, const CanonicalPattern&, TileOptions);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::packed
