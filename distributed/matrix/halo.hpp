#pragma once

#include "core/memory/strided.hpp"
#include "distributed/matrix/routes.hpp"

namespace krylith::detail::distributed {

/// Moves the ghosts of a vector in an executor's memory. It allocates only when it is made.
template <class T>
class Halo {
 public:
  Halo(const Executor& exec, const Routes& routes);

  /// In the executor's memory.
  T* ghosts() { return ghosts_.data(); }

  /// Fills the ghosts in from the ranks' x, and calls `meanwhile` while they travel.
  void fetch(Column<const T> x, const std::function<void()>& meanwhile = nullptr);

  /// The reverse: adds the ghosts to their owners' y, in the order of the ranks.
  void add_back(T* y);

 private:
  /// Memory that both MPI and the executor can use.
  std::shared_ptr<T> buffer(std::int64_t size) const;

  Executor exec_;
  Communicator& comm_;
  bool is_staged_;  ///< through pinned memory
  std::vector<Segment> outgoing_;
  Array<std::int32_t> wanted_;
  std::shared_ptr<T> own_buffer_;
  std::shared_ptr<T> ghost_buffer_;
  Array<T> ghosts_;  ///< that buffer, unless it is staged
  std::vector<Message> own_messages_;
  std::vector<Message> ghost_messages_;
};

}  // namespace krylith::detail::distributed
