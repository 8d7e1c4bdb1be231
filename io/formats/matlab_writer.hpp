#pragma once

#include "formats/host_csr.hpp"
#include "io/streams/sink.hpp"

// A .mat file with one variable of doubles: in version 5, or in 7.3 if that is too large for it.

namespace krylith::detail {

/// From the transpose, which has sorted rows without repeats. The variable is A.
void write_matlab(Sink& sink, const HostCsr& transpose);

/// Column after column. The variable is x.
void write_matlab(Sink& sink, std::int64_t rows, std::int64_t cols, const HostValues& values);

}  // namespace krylith::detail
