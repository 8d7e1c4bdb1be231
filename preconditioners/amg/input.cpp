#include "preconditioners/amg/input.hpp"

#include <fmt/core.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "krylith/error.hpp"
#include "preconditioners/amg/input_steps.hpp"
#include "preconditioners/amg/magnitude.hpp"

namespace krylith::detail::multigrid {
namespace {

constexpr int most_vectors = 32;

void require_within(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InvalidArgument(fmt::format("{} is {}, but must be {} to {}", name, value, least, most));
}

template <class T>
const SparseImpl<T>& matrix_behind(const OperatorImpl<T>& A) {
  const auto* matrix = dynamic_cast<const SparseImpl<T>*>(A.entries());
  if (matrix == nullptr) {
    throw InvalidArgument(fmt::format(
        "amg needs the entries of a matrix, but A is a {} operator; give it a matrix that resembles A", A.name()));
  }
  if (const std::int64_t nnz = matrix->structure().nnz;
      std::max(nnz, A.rows()) >= std::numeric_limits<std::int32_t>::max()) {
    throw InvalidArgument(
        fmt::format("amg takes fewer than 2^31 rows and entries, but A has {} and {}", A.rows(), nnz));
  }
  return *matrix;
}

template <Scalar T>
Array<double> real_vectors(const Dense<T>& vectors, const Executor& exec, std::int64_t rows) {
  check_same_executor("near_null_space", vectors.executor(), "A", exec);
  const std::int64_t count = vectors.cols();
  if (vectors.rows() != rows || count < 1 || count > most_vectors) {
    throw InvalidArgument(fmt::format("near_null_space is {} x {}, but must have A's {} rows and 1 to {} columns",
                                      vectors.rows(), count, rows, most_vectors));
  }
  auto copy = Array<double>::uninitialized(exec, rows * count);
  auto magnitude = Array<Magnitude>::uninitialized(exec, 1);
  bool all_are_zero = rows > 0;
  for (std::int64_t c = 0; c < count && rows > 0; ++c) {
    const Column<const Native<T>> vector = input(vectors).column(c);
    reduce_into(exec, rows, MeasureInput<Native<T>>{vector}, magnitude.data());
    const int exponent = magnitude.to_vector()[0].exponent;
    all_are_zero &= exponent == Magnitude{}.exponent;
    const Flagged bad =
        reduce(exec, rows, TakeRealVector<Native<T>>{vector, power_of_two(-exponent), {copy.data() + c, count}});
    if (bad.count == 0) continue;
    throw InvalidArgument(
        fmt::format("near_null_space must be real and finite, but its entry ({}, {}) isn't", bad.first, c));
  }
  if (all_are_zero) throw InvalidArgument("near_null_space is all zeros; fill it, or leave it out");
  return copy;
}

}  // namespace

void check_options(const AmgOptions& options, std::int64_t rows) {
  require_within("block_size", options.block_size, 0, most_vectors);
  require_within("strength", options.strength.value_or(0), 0, 0.99);
  require_within("smoothing_steps", options.smoothing_steps, 0, 100);
  require_within("coarsest_rows", options.coarsest_rows, 1, 2000);
  if (options.block_size > 0 && rows % options.block_size != 0) {
    throw InvalidArgument(fmt::format("block_size is {}, which doesn't divide A's {} rows", options.block_size, rows));
  }
  if (options.near_null_space && options.coarsening == AmgCoarsening::classical) {
    throw InvalidArgument("classical coarsening can't use near_null_space; drop it, or choose aggregation");
  }
}

std::optional<Array<double>> near_null_vectors(const AmgOptions& options, const Executor& exec, std::int64_t rows) {
  if (!options.near_null_space) return std::nullopt;
  return std::visit([&](const auto& vectors) { return real_vectors(vectors, exec, rows); }, *options.near_null_space);
}

template <class T>
RealMatrix<T>::RealMatrix(const OperatorImpl<T>& A)
    : A_(matrix_behind(A)), source_(with_index_type<std::int32_t>(A_.pattern())) {}

template <class T>
Matrix<double> RealMatrix<T>::values() const {
  const CsrPattern32& pattern = source_.pattern();
  const packed::SourceValues<T> from = source_.values(as_native(A_.values().data()));
  if constexpr (std::is_same_v<T, double>) {
    if (from.places == nullptr && from.runs == nullptr) return {pattern, A_.values().slice(0, pattern.nnz())};
  }
  double of_imaginary = 0;
  if constexpr (is_complex<T>) {
    const std::int64_t agreeing = reduce(A_.executor(), pattern.rows, CompareParts<T>{source_.rows(), from}).value;
    if (agreeing != 0) of_imaginary = agreeing > 0 ? 1 : -1;
  }
  auto values = Array<double>::uninitialized(A_.executor(), pattern.nnz());
  for_each(A_.executor(), pattern.nnz(), TakeRealValues<T>{from, of_imaginary, values.data()});
  return {pattern, values};
}

#define KRYLITH_INSTANTIATE(T) template class RealMatrix<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multigrid
