#pragma once

#include "direct/dense/dense_product.hpp"
#include "krylith/executor.hpp"

namespace krylith::detail::multifrontal::on_gpu {

/// Enqueues it through cuBLAS, for a native scalar. All of C is written.
template <class F>
void subtract_product(const Executor& exec, const DenseProduct<F>& product);

}  // namespace krylith::detail::multifrontal::on_gpu
