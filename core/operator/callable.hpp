#pragma once

#include <cstdint>
#include <memory>

#include "krylith/operator.hpp"

namespace krylith::detail {

template <Scalar T>
std::shared_ptr<OperatorImpl<Native<T>>> make_callable(const Executor& exec, std::int64_t rows, std::int64_t cols,
                                                       typename Operator<T>::Function function,
                                                       typename Operator<T>::Hooks hooks);

}  // namespace krylith::detail
