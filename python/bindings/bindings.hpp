#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>

#include "buffers.hpp"
#include "krylith/csr.hpp"
#include "krylith/operator.hpp"
#include "krylith/sparse.hpp"
#include "scalars.hpp"

// The module krylith._core, which only the package calls. krylith/_core.pyi lists what it has.

namespace krylith::python {

namespace nb = nanobind;

struct AnyOperator {
  OfAnyScalar<Operator> of_scalar;

  const Executor& executor() const {
    return std::visit([](const auto& A) -> const Executor& { return A.executor(); }, of_scalar);
  }
};

template <class T>
using CsrOfAnyIndex = std::variant<Csr<T, std::int32_t>, Csr<T, std::int64_t>>;

struct AnyMatrix : AnyOperator {
  OfAnyScalar<Sparse> csr;
  OfAnyScalar<CsrOfAnyIndex> typed_csr;   ///< the same
  std::function<std::string()> describe;  ///< a refresh may change what it says
  std::vector<Buffer> viewed;
  std::optional<OfAnyScalar<Sparse>> triplets = std::nullopt;  ///< that `csr` is assembled from

  /// What holds the values in the caller's order.
  OfAnyScalar<Sparse> as_given() const { return triplets.value_or(csr); }
};

void bind_batches(nb::module_& core);
void bind_operators(nb::module_& core);
void bind_ranks(nb::module_& core);
void bind_results(nb::module_& core);
void bind_solvers(nb::module_& core);
void bind_sources(nb::module_& core);

}  // namespace krylith::python
