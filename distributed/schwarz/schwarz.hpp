#pragma once

#include "distributed/matrix/split_csr.hpp"

namespace krylith::detail::distributed {

template <class T>
Operator<Public<T>> make_schwarz(std::shared_ptr<SplitCsr<T>> A, const typename SplitMatrix<T>::MakeLocal& make_local,
                                 const SolveOptions& options);

}  // namespace krylith::detail::distributed
