#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <cstdint>

#include "krylith/dense.hpp"
#include "krylith/error.hpp"

// Python's arrays as the library's. The package has checked their shapes, and on a GPU has ordered them before the
// default stream, which is the only one in use here.

namespace krylith::python {

namespace nb = nanobind;

/// A NumPy array or a DLPack capsule. It keeps its memory alive.
using Buffer = nb::ndarray<nb::ro>;

inline Executor executor_of(const Buffer& buffer) {
  const int type = buffer.device_type();
  const bool is_on_gpu = type == nb::device::cuda::value || type == nb::device::cuda_managed::value;
  return is_on_gpu ? Executor::cuda(buffer.device_id()) : Executor::cpu();
}

/// Writable, since the package passes only arrays of its own as outputs.
template <class T>
T* entries_of(const Buffer& buffer) {
  if (buffer.dtype() != nb::dtype<T>()) throw InvalidArgument("an array has the wrong dtype");
  return static_cast<T*>(const_cast<void*>(buffer.data()));
}

/// On `exec` itself if that is where the buffer is, so that its number of threads applies.
inline Executor home_of(const Buffer& buffer, const Executor& exec) {
  const Executor home = executor_of(buffer);
  return home.device() == exec.device() ? exec : home;
}

/// A contiguous buffer, where it is.
template <class T>
Array<T> array_of(const Buffer& buffer, const Executor& exec) {
  return Array<T>::view(home_of(buffer, exec), entries_of<T>(buffer), std::ssize(buffer), Validate::no);
}

/// A vector or a block of them, where it is.
template <Scalar T>
Dense<T> view_of(const Buffer& buffer, const Executor& exec) {
  const auto rows = static_cast<std::int64_t>(buffer.shape(0));
  const auto cols = static_cast<std::int64_t>(buffer.ndim() == 2 ? buffer.shape(1) : 1);
  // The stride of an axis with one entry can be anything.
  const std::int64_t row = rows > 1 && cols > 0 ? buffer.stride(0) : 1;
  const std::int64_t col = cols > 1 && rows > 0 ? buffer.stride(1) : rows * row;
  return Dense<T>::view(home_of(buffer, exec), entries_of<T>(buffer), rows, cols, Strides{row, col}, Validate::no);
}

template <Scalar T>
Dense<T> on(const Executor& exec, const Dense<T>& x) {
  return x.executor() == exec ? x : x.to(exec);
}

/// A view, or a copy if the buffer is on another device.
template <Scalar T>
Dense<T> dense_on(const Executor& exec, const Buffer& buffer) {
  return on(exec, view_of<T>(buffer, exec));
}

template <Scalar T>
void store(const Dense<T>& x, const Buffer& buffer) {
  const Dense<T> target = view_of<T>(buffer, x.executor());
  copy(on(target.executor(), x), target);
  target.executor().synchronize();
}

/// Has `write` fill the target: in place, or through a copy if it isn't on `exec`.
template <Scalar T, class Write>
void write_on(const Executor& exec, const Dense<T>& target, const Write& write) {
  if (target.executor() == exec) return write(target);
  const auto staged = Dense<T>::uninitialized(exec, target.rows(), target.cols());
  write(staged);
  copy(staged.to(target.executor()), target);
  target.executor().synchronize();
}

}  // namespace krylith::python
