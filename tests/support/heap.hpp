#pragma once

#include <cstdint>

// For a program that links heap.cpp, which stands in for operator new and for the source of the CPU's arrays.

namespace krylith::test {

/// Requests so far, on any thread.
std::int64_t heap_requests();

/// What operator new has given and operator delete hasn't taken. Each array's owner is among them.
std::int64_t heap_blocks_held();

/// While it lives, the heap grants so many requests, refuses one, and grants the rest.
class HeapFault {
 public:
  explicit HeapFault(std::int64_t granted);
  HeapFault(const HeapFault&) = delete;
  HeapFault& operator=(const HeapFault&) = delete;
  ~HeapFault();

  bool has_struck() const { return heap_requests() > request_; }

 private:
  std::int64_t request_;
};

}  // namespace krylith::test
