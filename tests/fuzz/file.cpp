// The content decides a file's format, so the seeds decide which parser is fuzzed.

#include <cstddef>

#include "fuzz/reading.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  krylith::test::read_every_way({data, size});
  return 0;
}
