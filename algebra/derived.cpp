#include "algebra/derived.hpp"

#include <fmt/format.h>

#include <limits>

#include "algebra/steps.hpp"
#include "formats/csr_impl.hpp"

namespace krylith::detail {

template <Scalar T>
Csr<T> derived(const CsrPattern32& pattern, const std::vector<Sparse<T>>& inputs,
               std::function<void(Array<T>)> compute) {
  using Impl = CsrImpl<Native<T>, std::int32_t>;
  const auto values = Array<T>::uninitialized(pattern.executor(), pattern.nnz());
  const auto derivation = std::make_shared<Derivation>();
  for (const Sparse<T>& input : inputs) {
    const auto* csr = dynamic_cast<const Impl*>(&sparse_impl(input));
    if (csr != nullptr && csr->derivation()) derivation->inputs.push_back(csr->derivation());
  }
  derivation->compute = [values, compute = std::move(compute)] { compute(values); };
  Csr<T> result = csr_around(pattern, values);
  derivation->compute();
  static_cast<Impl&>(impl(result)).set_derivation(derivation);
  return result;
}

void check_result_fits(std::int64_t count, std::string_view user) {
  if (count < std::numeric_limits<std::int32_t>::max()) return;
  throw InvalidArgument(
      fmt::format("{} gives a matrix with 32-bit indices, but this one would have to count to {}", user, count));
}

Indices offsets_from(const Indices& lengths, std::string_view user) {
  check_result_fits(reduce(lengths.executor(), lengths.size(), SumLengths{lengths.data()}).value, user);
  return prefix_sums(lengths);
}

#define KRYLITH_INSTANTIATE(T) \
  template Csr<T> derived(const CsrPattern32&, const std::vector<Sparse<T>>&, std::function<void(Array<T>)>);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
