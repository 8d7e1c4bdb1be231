#pragma once

#include <memory>
#include <string>

#include "krylith/scalar.hpp"

struct CUstream_st;  // cudaStream_t points to one

namespace krylith {
namespace detail {
class Backend;
}

/// Where data lives and work runs: a cheap shared handle to a device, a stream and an allocator.
class Executor {
 public:
  /// The first GPU that this build has code for, and otherwise the CPU.
  static Executor best();

  /// Why `best` is the CPU although a GPU is present, and the remedy. Otherwise empty.
  static std::string note_on_best();

  /// The CPU, through OpenMP. With `threads` = 0, OpenMP chooses the number. Results don't depend on it.
  static Executor cpu(int threads = 0);

  /// A GPU, on its default stream or on the caller's. Throws InvalidArgument if that GPU isn't there, or if this
  /// build has no code for it.
  /// Keep a handle while a stream of your own is in use: when the last one goes, it waits for the whole device.
  static Executor cuda(int device = 0, CUstream_st* stream = nullptr);

  /// One CPU thread and Eigen's sparse product: the plain answer that the other executors are tested against.
  static Executor reference();

  /// How many GPUs `cuda` can name. 0 without a driver, in a CPU-only build, and if all are too old for this build.
  static int gpu_count();

  /// "cpu", "reference" or "cuda:N".
  std::string name() const;

  bool is_gpu() const;

  /// The CUDA device number, or -1 on the host.
  int device() const;

  /// The stream that all of this executor's work is enqueued on. Null on the host and for the default stream.
  CUstream_st* stream() const;

  /// The most CPU threads at work, of which some rest while other work holds their cores. 1 on a GPU.
  int threads() const;

  /// Waits for this executor's stream, and for no other.
  void synchronize() const;

  /// Equal executors may share operands: they have the same name and the same stream.
  friend bool operator==(const Executor& left, const Executor& right);

 private:
  friend struct detail::Access;
  explicit Executor(std::shared_ptr<detail::Backend> backend);

  std::shared_ptr<detail::Backend> impl_;
};

}  // namespace krylith
