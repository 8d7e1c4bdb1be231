#include "core/ranks/halo.hpp"

#include "core/backend.hpp"
#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "core/ranks/steps.hpp"
#include "krylith/detail/device_scope.hpp"

namespace krylith::detail {
namespace {

bool needs_staging(const Executor& exec, const Ranks& ranks) {
  const DeviceScope scope(exec.device());  // MPI may start its CUDA support when it is asked
  return exec.is_gpu() && !ranks.takes_device_memory();
}

}  // namespace

template <class T>
Halo<T>::Halo(const Executor& exec, const Routes& routes)
    : exec_(exec),
      ranks_(routes.ranks().shared_from_this()),
      is_staged_(needs_staging(exec, *ranks_)),
      outgoing_(routes.outgoing()),
      wanted_(Array<std::int32_t>::from_vector(exec, routes.wanted())),
      own_buffer_(buffer(wanted_.size())),
      ghost_buffer_(buffer(routes.ghost_count())),
      ghosts_(is_staged_ ? Array<T>::uninitialized(exec, routes.ghost_count())
                         : Array<T>::view(exec, ghost_buffer_.get(), routes.ghost_count(), Validate::no)),
      own_messages_(messages_along(routes.outgoing(), own_buffer_.get())),
      ghost_messages_(messages_along(routes.incoming(), ghost_buffer_.get())) {
  if constexpr (has_cuda) {
    if (exec.is_gpu() && !is_idle()) side_ = cuda::SideStream::beside(exec);
  }
}

template <class T>
std::shared_ptr<T> Halo<T>::buffer(std::int64_t size) const {
  if constexpr (has_cuda) {
    if (is_staged_) return std::static_pointer_cast<T>(cuda::allocate_pinned(exec_, size * sizeof(T)));
    if (exec_.is_gpu()) return std::static_pointer_cast<T>(cuda::allocate_unpooled(exec_, size * sizeof(T)));
  }
  return std::static_pointer_cast<T>(allocate(exec_, size, sizeof(T)));
}

// MPI knows nothing of streams. Waiting for the executor also frees the buffers from the kernels that read them last.
// A CUDA-aware MPI works on whichever GPU is current.

template <class T>
void Halo<T>::receive(Column<const T> x, const std::function<void()>& meanwhile) {
  for_each(exec_, wanted_.size(), GatherAt<T>{x, wanted_.data(), own_buffer_.get()});
  if constexpr (has_cuda) {
    if (side_) {
      // The GPU has its next work before the host begins to wait.
      side_->mark();
      if (meanwhile) meanwhile();
      side_->await_mark();
      return ranks_->exchange(own_messages_, ghost_messages_, nullptr);
    }
  }
  ranks_->exchange(own_messages_, ghost_messages_, meanwhile);
}

template <class T>
void Halo<T>::fetch(Column<const T> x, const std::function<void()>& meanwhile) {
  const DeviceScope scope(exec_.device());
  receive(x, meanwhile);
  if constexpr (has_cuda) {
    if (is_staged_ && ghosts_.size() > 0) side_->copy(ghost_buffer_.get(), ghosts(), ghosts_.size() * sizeof(T));
  }
}

template <class T>
void Halo<T>::extend(T* x, std::int64_t own) {
  if (is_idle()) return;
  const DeviceScope scope(exec_.device());
  receive({x}, nullptr);
  if (ghosts_.size() > 0) backend(exec_).copy(ghost_buffer_.get(), x + own, ghosts_.size() * sizeof(T));
}

template <class T>
void Halo<T>::add_back(T* y) {
  if (is_idle()) return;
  const DeviceScope scope(exec_.device());
  if (is_staged_ && ghosts_.size() > 0) backend(exec_).copy(ghosts(), ghost_buffer_.get(), ghosts_.size() * sizeof(T));
  exec_.synchronize();
  ranks_->exchange(ghost_messages_, own_messages_, nullptr);
  for (const Segment& segment : outgoing_)
    for_each(exec_, segment.count, AddAt<T>{own_buffer_.get() + segment.first, wanted_.data() + segment.first, y});
}

#define KRYLITH_INSTANTIATE(T) template class Halo<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
