#include "krylith/benchmark.hpp"

#include <fmt/format.h>

#include <complex>
#include <limits>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/checks.hpp"
#include "core/memory/host_memory.hpp"
#include "core/numbers/hash.hpp"
#include "core/numbers/number.hpp"
#include "core/timing.hpp"
#include "formats/conversion/pattern.hpp"
#include "formats/csr_impl.hpp"
#include "formats/host_csr.hpp"
#include "formats/packed/packed_impl.hpp"
#include "krylith/error.hpp"
#include "krylith/format.hpp"
#include "krylith/packed.hpp"

namespace krylith {
namespace {

using namespace detail;

/// A random x, and how far each entry of A x may lie from its exact value, whatever the order of its additions.
template <Scalar T>
class KnownProduct {
 public:
  /// A is on the host. About one entry of x in `spacing` is not zero.
  template <Index I>
  KnownProduct(const Csr<T, I>& A, std::int64_t spacing) : x_(A.cols()), y_(A.rows()), tolerances_(A.rows()) {
    // Between 1/2 and 1 in size, so that every entry of A counts.
    const auto random = [](std::uint64_t stream, std::int64_t j) {
      const std::uint64_t bits = hash(stream, j);
      return (bits % 2 == 0 ? 0.5 : -0.5) * (1 + to_unit_interval(bits));
    };
    for (std::int64_t j = 0; j < A.cols(); ++j) {
      if (hash(2, j) % spacing != 0) continue;
      x_[j] = static_cast<Real<T>>(random(0, j));
      if constexpr (is_complex<T>) x_[j].imag(static_cast<Real<T>>(random(1, j)));
    }

    const I* offsets = A.row_offsets().data();
    const I* columns = A.columns().data();
    const T* values = A.values().data();
    for (std::int64_t i = 0; i < std::ssize(y_); ++i) {
      double size = 0;
      double terms = 0;
      for (I k = offsets[i]; k < offsets[i + 1]; ++k) {
        const Wide<N> term = wide(to_native(values[k])) * wide(to_native(x_[columns[k]]));
        y_[i] += term;
        if (x_[columns[k]] != T{0}) ++terms;
        size += std::abs(real(term)) + std::abs(imag(term));
      }
      // The textbook bound for a sum, with room for complex products, for underflow and for the rounding of y_ itself.
      const double steps = terms + 4;
      const bool may_overflow = !(size < std::numeric_limits<Real<T>>::max());
      tolerances_[i] = may_overflow ? unchecked : steps * (epsilon<T> * size + std::numeric_limits<Real<T>>::min());
    }
  }

  const std::vector<T>& x() const { return x_; }

  /// Names the first wrong entry, if there is one.
  std::string fault_in(const std::vector<T>& y) const {
    for (std::size_t i = 0; i < y_.size(); ++i) {
      const Wide<N> found = wide(to_native(y[i]));
      if (tolerances_[i] == unchecked || magnitude(found - y_[i]) <= tolerances_[i]) continue;
      return fmt::format("y[{}] is {}, but should be {}", i, text(found), text(y_[i]));
    }
    return "";
  }

 private:
  using N = Native<T>;
  static constexpr double unchecked = -1;

  static std::string text(Wide<N> z) {
    return is_complex<T> ? fmt::format("{}{:+}i", real(z), imag(z)) : fmt::format("{}", real(z));
  }

  std::vector<T> x_;
  std::vector<Wide<N>> y_;
  std::vector<double> tolerances_;
};

/// A full x, then ever sparser ones. The bound grows with the square of a row's terms, and would pass y = 0 in a long
/// row of floats. Adding a zero is exact, so under one of these each row has few terms, and a tight bound.
template <Scalar T, Index I>
std::vector<KnownProduct<T>> known_products(const Csr<T, I>& A) {
  constexpr std::int64_t few_terms = 256;
  const std::int64_t longest = row_lengths(CsrPattern<I>{A.rows(), A.cols(), A.row_offsets(), A.columns()}).longest;

  std::vector<KnownProduct<T>> products;
  products.emplace_back(A, 1);
  for (std::int64_t spacing = 1; spacing * few_terms < longest;) products.emplace_back(A, spacing *= 16);
  return products;
}

template <class T>
void check_contender(const Contender<T>& contender, const Operator<T>& A) {
  const Operator<T>& product = contender.product;
  check_same_executor(contender.name, product.executor(), "A", A.executor());
  if (product.rows() == A.rows() && product.cols() == A.cols()) return;
  throw InvalidArgument(fmt::format("{} is {} x {} but A is {} x {}; they must have the same shape", contender.name,
                                    product.rows(), product.cols(), A.rows(), A.cols()));
}

/// Null unless A is one of Krylith's matrices.
template <class T>
const SparseImpl<Native<T>>* as_matrix(const Operator<T>& A) {
  return dynamic_cast<const SparseImpl<Native<T>>*>(&impl(A));
}

template <class T>
std::int64_t bytes_of(const Contender<T>& contender, const Sparse<T>& A) {
  if (contender.bytes > 0) return contender.bytes;
  if (const auto* packed = dynamic_cast<const PackedImpl<Native<T>>*>(&impl(contender.product))) return packed->bytes();
  const auto* matrix = as_matrix(contender.product);
  return matrix != nullptr ? matrix->bytes() : A.bytes();
}

/// A product reads the matrix and x, and writes y.
template <class T>
std::int64_t traffic(const Operator<T>& A, std::int64_t bytes) {
  const auto* matrix = as_matrix(A);
  if (matrix != nullptr && bytes == matrix->bytes()) bytes -= matrix->structure().idle_bytes();
  return bytes + (A.rows() + A.cols()) * std::int64_t{sizeof(T)};
}

/// Times and checks one operator after another. The first is the baseline.
template <class T>
class ProductTimer {
 public:
  explicit ProductTimer(std::vector<KnownProduct<T>> known) : known_(std::move(known)) {}

  void run(Benchmark::Timing timing, const Operator<T>& A) {
    const auto x = Dense<T>::from_vector(A.executor(), known_[0].x());
    // NaNs show a row that is left unwritten, and the check after many products shows one that is added to.
    const auto y = Dense<T>::filled(A.executor(), A.rows(), std::numeric_limits<Real<T>>::quiet_NaN());
    const double seconds = median_seconds_back_to_back(A.executor(), [&] { A.apply(x, y); });
    timing.microseconds = 1e6 * seconds;
    timing.gigabytes_per_second = 1e-9 * static_cast<double>(traffic(A, timing.bytes)) / seconds;
    timing.speed_up = (results_.timings.empty() ? timing : results_.timings[0]).microseconds / timing.microseconds;
    timing.fault = known_[0].fault_in(y.to_vector());
    for (std::size_t k = 1; k < known_.size() && timing.fault.empty(); ++k) {
      A.apply(Dense<T>::from_vector(A.executor(), known_[k].x()), y);
      timing.fault = known_[k].fault_in(y.to_vector());
    }
    results_.timings.push_back(std::move(timing));
  }

  template <class Convert>
  void run_format(std::string_view format, const Convert& convert) {
    std::optional<decltype(convert())> copy;
    try {
      copy = convert();
    } catch (const InvalidArgument& refusal) {
      return skip(format, refusal.what());
    } catch (const OutOfMemory& shortage) {
      return skip(format, shortage.what());
    }
    run({.format = copy->name(), .kernel = "default", .bytes = copy->bytes()}, *copy);
  }

  void skip(std::string_view name, std::string reason) {
    results_.skipped.push_back({std::string(name), std::move(reason)});
  }

  const Benchmark& results() const { return results_; }

 private:
  std::vector<KnownProduct<T>> known_;  ///< the first is timed
  Benchmark results_;
};

/// The kernels that differ on this executor, the baseline first. Only a GPU has lanes.
std::vector<std::pair<Kernel, int>> distinct_kernels(const Executor& exec) {
  if (is_reference(exec)) return {};
  if (!exec.is_gpu()) return {{Kernel::scalar, 0}, {Kernel::vector, 0}, {Kernel::merge, 0}};
  std::vector<std::pair<Kernel, int>> list{{Kernel::cusparse, 0}, {Kernel::scalar, 0}};
  for (int lanes = 2; lanes <= max_lanes; lanes *= 2) list.emplace_back(Kernel::vector, lanes);
  list.emplace_back(Kernel::merge, 0);
  return list;
}

template <class T, class I>
void run_kernels(ProductTimer<T>& timer, const Csr<T, I>& A, bool all) {
  const Executor& exec = A.executor();
  if (!exec.is_gpu()) {
    const auto by_eigen = Csr<T, I>::view(Executor::reference(), A.rows(), A.cols(), A.row_offsets().data(),
                                          A.columns().data(), A.values().data(), IndexBase::zero, Validate::no);
    timer.run({.format = "csr", .kernel = "eigen", .bytes = A.bytes(), .automatic = is_reference(exec)}, by_eigen);
  }
  const RowLengths lengths = static_cast<const CsrImpl<Native<T>, I>&>(sparse_impl(A)).lengths();
  const KernelChoice chosen = choose_kernel(exec, lengths, Kernel::automatic, {});
  for (const auto& [kernel, lanes] : distinct_kernels(exec)) {
    const bool automatic = kernel == chosen.kernel && (lanes == 0 || lanes == chosen.lanes);
    if (!all && !automatic && kernel != Kernel::cusparse) continue;
    if (kernel == Kernel::cusparse && !cusparse_takes(A.rows(), A.cols(), A.nnz())) {
      timer.skip(to_string(kernel), "cuSPARSE doesn't take this number of entries, so the first row is the baseline");
      continue;
    }
    timer.run({.format = "csr",
               .kernel = std::string(to_string(kernel)),
               .lanes = lanes,
               .bytes = A.bytes(),
               .automatic = automatic},
              A.with_kernel(kernel, {.lanes = lanes}));
  }
}

}  // namespace

template <Scalar T, Index I>
Benchmark benchmark(const Csr<T, I>& A, const std::vector<Contender<T>>& contenders, BenchmarkOptions options) {
  for (const Contender<T>& contender : contenders) check_contender(contender, A);
  ProductTimer<T> timer(with_host_memory("preparing a benchmark", [&] { return known_products(on_host(A)); }));
  run_kernels(timer, A, options.kernels);
  for (const Format format : formats()) {
    if (options.formats && format != Format::csr)
      timer.run_format(to_string(format), [&] { return to_format(A, format); });
  }
  if (options.formats) timer.run_format("packed", [&] { return pack(A); });
  for (const Contender<T>& contender : contenders) {
    timer.run({.format = contender.product.name(), .kernel = contender.name, .bytes = bytes_of(contender, A)},
              contender.product);
  }
  return timer.results();
}

#define KRYLITH_INSTANTIATE(T, I) \
  template Benchmark benchmark(const Csr<T, I>&, const std::vector<Contender<T>>&, BenchmarkOptions);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith
