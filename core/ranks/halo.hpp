#pragma once

#include "core/cuda/side_stream.hpp"
#include "core/memory/strided.hpp"
#include "core/ranks/routes.hpp"

namespace krylith::detail {

/// Moves the ghosts of a vector in an executor's memory. It allocates only when it is made.
template <class T>
class Halo {
 public:
  Halo(const Executor& exec, const Routes& routes);

  /// In the executor's memory.
  T* ghosts() { return ghosts_.data(); }

  /// Fills the ghosts in from the ranks' x, and calls `meanwhile` while they travel.
  void fetch(Column<const T> x, const std::function<void()>& meanwhile = nullptr);

  /// The same into x itself, after its `own` entries.
  void extend(T* x, std::int64_t own);

  /// The reverse: adds the ghosts to their owners' y, in the order of the ranks.
  void add_back(T* y);

 private:
  bool is_idle() const { return own_messages_.empty() && ghost_messages_.empty(); }

  /// Fills in `ghost_buffer_`.
  void receive(Column<const T> x, const std::function<void()>& meanwhile);

  /// Memory that both MPI and the executor can use.
  std::shared_ptr<T> buffer(std::int64_t size) const;

  Executor exec_;
  std::shared_ptr<Ranks> ranks_;
  std::shared_ptr<cuda::SideStream> side_;  ///< on a GPU
  bool is_staged_;                          ///< through pinned memory
  std::vector<Segment> outgoing_;
  Array<std::int32_t> wanted_;
  std::shared_ptr<T> own_buffer_;
  std::shared_ptr<T> ghost_buffer_;
  Array<T> ghosts_;  ///< that buffer, unless it is staged
  std::vector<Message> own_messages_;
  std::vector<Message> ghost_messages_;
};

}  // namespace krylith::detail
