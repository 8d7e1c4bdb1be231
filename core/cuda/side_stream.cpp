#include "core/cuda/side_stream.hpp"

#include "core/cuda/backend.hpp"

namespace krylith::detail::cuda {

std::shared_ptr<SideStream> SideStream::beside(const Executor& exec) {
  const int device = exec.device();
  const DeviceScope scope(device);
  auto made = std::make_shared<SideStream>();
  made->main_ = exec.stream();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  made->side_ = {stream, [=](cudaStream_t own) { free_on(device, [=] { cudaStreamDestroy(own); }); }};
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  made->event_ = {event, [=](cudaEvent_t own) { free_on(device, [=] { cudaEventDestroy(own); }); }};
  return made;
}

void SideStream::mark() { check(cudaEventRecord(event_.get(), main_), "marking the stream"); }

void SideStream::await_mark() { check(cudaEventSynchronize(event_.get()), "waiting for the stream"); }

void SideStream::copy(const void* source, void* target, std::size_t bytes) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, side_.get()), "copying memory");
  check(cudaEventRecord(event_.get(), side_.get()), "marking a copy");
  check(cudaStreamWaitEvent(main_, event_.get(), 0), "ordering work after a copy");
}

}  // namespace krylith::detail::cuda
