#pragma once

#include <cstdint>
#include <string_view>

#include "formats/host_csr.hpp"
#include "io/streams/sink.hpp"

// Each format's writer, for any scalar and index types. Text has the digits of a double even for a float, so that a
// program that reads it in double gets the very same value.

namespace krylith::detail {

/// Column after column.
struct HostTable {
  std::int64_t rows;
  std::int64_t cols;
  HostValues values;
};

// Text is formatted on the executor's threads.
void write_matrix_market(Sink& sink, const Executor& exec, const HostCsr& A);
void write_matrix_market(Sink& sink, const Executor& exec, const HostTable& table);
void write_plain_text(Sink& sink, const Executor& exec, const HostTable& table, std::string_view separator);

/// One column is written as a one-dimensional array.
void write_npy(Sink& sink, const HostTable& table);

/// To a sink that is a zip archive.
void write_npz(Sink& sink, const HostCsr& A);

}  // namespace krylith::detail
