#include "krylith/amg.hpp"

#include <mutex>

#include "core/option_table.hpp"
#include "preconditioners/amg/hierarchy.hpp"
#include "preconditioners/amg/input.hpp"
#include "preconditioners/amg/rotations.hpp"
#include "preconditioners/split/repartitioned.hpp"

namespace krylith {
namespace detail::multigrid {
namespace {

/// A real hierarchy as an operator on T. A complex vector goes through the cycle part by part.
template <class T>
class Multigrid final : public Preconditioner<T> {
 public:
  Multigrid(const CanonicalRows<T>& A, const AmgOptions& options, const std::optional<Array<double>>& vectors)
      : Preconditioner<T>(A.executor(), A.pattern().rows),
        A_(A),
        hierarchy_(structure::real_matrix(A_), epsilon<T>, options, vectors),
        scaling_(no_scalings(A.executor())) {}

  const Hierarchy& hierarchy() const { return hierarchy_; }

  std::string_view name() const override { return "amg"; }
  RowDistribution distribution() const override { return A_.ghosts().distribution(this->rows()); }
  OperatorTraits traits() const override { return hierarchy_.traits(); }

  // The hierarchy is real, so its adjoint is its transpose.
  void multiply(const Product<T>& product) const override { apply(product, /*transposed=*/false); }
  void multiply_adjoint(const Product<T>& product) const override { apply(product, /*transposed=*/true); }

  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    if constexpr (!is_complex<T>) {
      with_cycle(product, [&]<class V>(Cycle<V>& cycle) {
        reduce_into(this->executor(), this->rows(),
                    StoreOutputWithDots<T, V>{run(cycle, product, 0), product.y.data, dots.w}, dots.partials);
      });
    }
    return is_complex<T> ? 0 : 1;
  }

  const OperatorImpl<T>* for_columns(std::int64_t columns) const override {
    if (columns < 3 || !is_usable_ || hierarchy_.annihilates_constants()) return nullptr;
    const std::lock_guard lock(cycle_mutex_);
    return std::visit([](auto& cycle) { return cycle.prepare_for_columns(); }, hierarchy_.cycle()) ? this : nullptr;
  }

  void multiply_block(const BlockProduct<T>& product) const override {
    if (for_columns(product.columns) == nullptr) return OperatorImpl<T>::multiply_block(product);
    const std::lock_guard lock(cycle_mutex_);
    const auto run_all = [&]<class V>(Cycle<V>& cycle) {
      for (std::int64_t first = 0; first < product.columns; first += columns_a_cycle<T, V>)
        run_on_columns(cycle, product.some_columns(first, columns_a_cycle<T, V>));
    };
    std::visit(run_all, hierarchy_.cycle());
  }

  void keep_packed(bool wanted) override {
    if (is_usable_) std::visit([=](auto& cycle) { cycle.keep_packed(wanted); }, hierarchy_.cycle());
  }

  void refresh() override {
    is_usable_ = false;
    A_.refresh();
    with_host_memory("refreshing amg", [&] { hierarchy_.refresh(structure::real_matrix(A_)); });
    scaling_ = no_scalings(this->executor());
    is_usable_ = true;
  }

 private:
  void apply(const Product<T>& product, bool transposed) const {
    with_cycle(product, [&]<class V>(Cycle<V>& cycle) {
      if (transposed && A_.ghosts().is_split()) cycle.prepare_transposed();
      for_each(this->executor(), this->rows(), StoreOutput<T, V>{run(cycle, product, 0, transposed), product});
      if constexpr (is_complex<T>) {
        const Product<T> times_i{product.x, product.y, T{0, 1} * product.alpha, 1};
        for_each(this->executor(), this->rows(), StoreOutput<T, V>{run(cycle, product, 1, transposed), times_i});
      }
    });
  }

  template <class Use>
  void with_cycle(const Product<T>& product, const Use& use) const {
    if (!is_usable_) throw InvalidArgument("the last refresh of this amg failed; refresh it again before using it");
    const std::lock_guard lock(cycle_mutex_);
    reduce_into(this->executor(), this->rows(), MeasureInput<T>{product.x}, &scaling_.data()->magnitude);
    agree([&](InputScaling& own) {
      own.magnitude.exponent = static_cast<int>(A_.ghosts().ranks().largest(own.magnitude.exponent));
    });
    std::visit(use, hierarchy_.cycle());
  }

  /// Lets `combine` replace a part of the scaling by that of all ranks.
  template <class Combine>
  void agree(const Combine& combine) const {
    if (!A_.ghosts().is_split()) return;
    const Executor& exec = this->executor();
    InputScaling scaling;
    backend(exec).copy(scaling_.data(), &scaling, sizeof scaling);
    exec.synchronize();
    combine(scaling);
    backend(exec).copy(&scaling, scaling_.data(), sizeof scaling);
  }

  template <class Vector>
  void average(const Vector& x, double InputScaling::* mean) const {
    const RowDistribution all = distribution();
    reduce_into(this->executor(), this->rows(), Average<Vector>{x, 1 / static_cast<double>(all.all_rows)},
                &(scaling_.data()->*mean));
    agree([&](InputScaling& own) { own.*mean = all.total(own.*mean); });
  }

  /// The cycle on the real part of x, or for 1 its imaginary part.
  template <class V>
  Output<V> run(Cycle<V>& cycle, const Product<T>& product, int part, bool transposed = false) const {
    const Column<const Real<T>> x{reinterpret_cast<const Real<T>*>(product.x.data) + part,
                                  product.x.stride * (is_complex<T> ? 2 : 1)};
    const Executor& exec = this->executor();
    const std::int64_t n = this->rows();
    InputScaling* const scaling = scaling_.data();
    const Input<Real<T>> input{x, scaling, hierarchy_.numbering()};
    const bool centres = hierarchy_.annihilates_constants();
    if (centres) average(input, &InputScaling::input_mean);
    for_each(exec, n, LoadInput<Real<T>, V>{input, cycle.first_step()});
    Output<V> output = cycle.run(transposed, scaling, product.control);
    output.numbering = hierarchy_.numbering();
    if (centres) average(output.x, &InputScaling::output_mean);
    return output;
  }

  template <class V>
  void run_on_columns(Cycle<V>& cycle, const BlockProduct<T>& product) const {
    const Executor& exec = this->executor();
    InputScaling* const scalings = scaling_.data();
    for (std::int64_t j = 0; j < product.columns; ++j)
      reduce_into(exec, this->rows(), MeasureInput<T>{product.x.column(j)}, &scalings[j].magnitude);
    for_each(exec, this->rows(),
             LoadColumns<T, V>{product, scalings, hierarchy_.numbering(), cycle.template first_step<Columns<V>>()});
    for_each(exec, this->rows(), StoreColumns<T, V>{cycle.run_on_columns(scalings), hierarchy_.numbering(), product});
  }

  static Array<InputScaling> no_scalings(const Executor& exec) {
    return Array<InputScaling>::from_vector(exec, std::vector<InputScaling>(Columns<float>::width));
  }

  CanonicalRows<T> A_;
  bool is_usable_ = true;

  mutable std::mutex cycle_mutex_;  ///< guards the cycle's work vectors and transposes
  mutable Hierarchy hierarchy_;
  mutable Array<InputScaling> scaling_;  ///< for each column
};

template <Scalar T>
Operator<T> make_multigrid(const Operator<T>& A, AmgOptions options) {
  using Rows = CanonicalRows<Native<T>>;
  const RowDistribution distribution = impl(A).distribution();
  check_amg_options(options, A.executor(), A.rows(), distribution);
  require_square(impl(A));
  const Rows rows = rows_here(A, "amg");
  std::optional<Array<double>> vectors = near_null_vectors(options, A.executor(), A.rows(), distribution);
  std::shared_ptr<const structure::Repartition> repartition;
  if (const auto* split = SplitRows<Native<T>>::behind(A)) {
    const structure::Nodes nodes = options.block_size > 0
                                       ? structure::interleaved_nodes(distribution.all_rows, options.block_size)
                                       : structure::find_nodes(structure::real_matrix(rows)).nodes;
    if (vectors)
      turn_about_common_centre(structure::real_matrix(rows), *vectors, static_cast<int>(near_null_count(options)));
    options.block_size = nodes.kinds;
    repartition = split->repartition(nodes);
    if (repartition && vectors) vectors = repartition->moved_vectors(*vectors, near_null_count(options));
  }
  return make_repartitioned(rows, repartition, "amg", [&](const Rows& own) {
    return Access::make<Operator<T>>(std::make_shared<Multigrid<Native<T>>>(own, options, vectors));
  });
}

/// Null unless M is multigrid.
template <Scalar T>
const Hierarchy* hierarchy_of(const Operator<T>& M) {
  if (const auto* moved = dynamic_cast<const Repartitioned<Native<T>>*>(&impl(M))) return hierarchy_of(moved->inner());
  const auto* cycle = dynamic_cast<const Multigrid<Native<T>>*>(&impl(M));
  return cycle != nullptr ? &cycle->hierarchy() : nullptr;
}

}  // namespace
}  // namespace detail::multigrid

template <Scalar T>
Amg<T>::Amg(std::shared_ptr<detail::OperatorImpl<detail::Native<T>>> impl,
            const detail::multigrid::Hierarchy& hierarchy)
    : Operator<T>(impl), hierarchy_(impl, &hierarchy) {}

template <Scalar T>
AmgSummary Amg<T>::summary() const {
  return hierarchy_->summary();
}

template <Scalar T>
Amg<T> amg(const Operator<T>& A, const AmgOptions& options) {
  using namespace detail;
  const RowDistribution distribution = impl(A).distribution();
  return distribution.together([&] {
    if (distribution.is_split()) {
      distribution.require_same(
          {{"the set of amg's options", changed_from_defaults(options)},
           {"coarsest_solver", options.coarsest_solver ? "given" : "empty"},
           {"the number of near-null vectors", std::to_string(multigrid::near_null_count(options))}});
    }
    const Operator<T> M = with_host_memory("setting up amg", [&] { return multigrid::make_multigrid(A, options); });
    return Access::make<Amg<T>>(Access::shared_impl(M), *multigrid::hierarchy_of(M));
  });
}

template <Scalar T>
std::optional<AmgSummary> amg_summary(const Operator<T>& M) {
  const detail::multigrid::Hierarchy* const hierarchy = detail::multigrid::hierarchy_of(M);
  return hierarchy != nullptr ? std::optional(hierarchy->summary()) : std::nullopt;
}

#define KRYLITH_INSTANTIATE(T)                                \
  template class Amg<T>;                                      \
  template Amg<T> amg(const Operator<T>&, const AmgOptions&); \
  template std::optional<AmgSummary> amg_summary(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
