#pragma once

// The library's only parallel region. Others must go through it, or they would miss its limit on the threads.

namespace krylith::detail::cpu {

using ThreadWork = void (*)(const void* context, int thread, int threads);

void run_on_threads(int most, ThreadWork work, const void* context);

/// Calls work(thread, threads) on each thread of a team of at most `most`: fewer while other work holds some of the
/// cores. It must not throw.
template <class Work>
void on_threads(int most, const Work& work) {
  run_on_threads(
      most, [](const void* context, int thread, int threads) { (*static_cast<const Work*>(context))(thread, threads); },
      &work);
}

}  // namespace krylith::detail::cpu
