#include "solvers/operands/preconditioner_adapters.hpp"

#include "core/instantiate.hpp"
#include "formats/csr_impl.hpp"
#include "formats/inspection.hpp"
#include "preconditioners/simple/diagonal_operator.hpp"

namespace krylith::detail {
namespace {

template <class T>
class GivenDiagonal final : public DiagonalOperator<T> {
 public:
  GivenDiagonal(const Operator<Public<T>>& M, const T* values)
      : DiagonalOperator<T>(M.executor(), M.rows(), impl(M).name(),
                            Array<T>::view(M.executor(), values, M.rows(), Validate::no)),
        M_(M) {}

  void refresh() override { M_.refresh(); }

 private:
  Operator<Public<T>> M_;
};

/// Null unless M is a diagonal CSR matrix with these indices.
template <class T, class I>
const T* diagonal_values(const OperatorImpl<T>& M) {
  const auto* csr = dynamic_cast<const CsrImpl<T, I>*>(&M);
  if (csr == nullptr || csr->lengths().longest != 1 || csr->lengths().total != M.rows()) return nullptr;
  const CsrView<T, I> view = csr->view();
  return reduce(M.executor(), M.rows(), FindDisplaced<I>{view.columns}).count == 0 ? view.values : nullptr;
}

}  // namespace

template <Scalar T>
Operator<T> folded_if_diagonal(const Operator<T>& M) {
  const Native<T>* values = diagonal_values<Native<T>, std::int32_t>(impl(M));
  if (values == nullptr) values = diagonal_values<Native<T>, std::int64_t>(impl(M));
  return values == nullptr ? M : Access::make<Operator<T>>(std::make_shared<GivenDiagonal<Native<T>>>(M, values));
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> folded_if_diagonal(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
