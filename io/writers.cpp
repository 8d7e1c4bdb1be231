#include "io/writers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/formats/npy.hpp"
#include "io/text/numbers.hpp"
#include "io/text/pipeline.hpp"

namespace krylith::detail {
namespace {

/// Writes what `format(begin, end, text)` appends for each range of [0, count).
void write_items(Sink& sink, const Executor& exec, std::int64_t count,
                 const std::function<void(std::int64_t, std::int64_t, std::string&)>& format) {
  struct Range {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    std::string text;
  };
  std::int64_t next = 0;
  const auto fetch = [&](Range& range) {
    range.begin = next;
    range.end = next = std::min(count, next + (1 << 13));
    range.text.clear();
    return range.begin < range.end;
  };
  const auto commit = [&](const Range& range) {
    sink.write(range.text);
    sink.report(static_cast<double>(range.end) / static_cast<double>(count));
  };
  run_pipeline<Range>(exec, fetch, [&](Range& range) { format(range.begin, range.end, range.text); }, commit);
}

/// They are `whole` bytes together with those before and after them.
void write_bytes(Sink& sink, std::string_view bytes, std::size_t before, std::size_t whole) {
  constexpr std::size_t block = 1U << 20U;
  for (std::size_t done = 0; done < bytes.size(); done += block) {
    sink.write(bytes.substr(done, block));
    sink.report(static_cast<double>(before + std::min(done + block, bytes.size())) / static_cast<double>(whole));
  }
}

std::string numpy_type(const HostIndices& indices) { return fmt::format("<i{}", indices.element_size()); }

std::string numpy_type(const HostValues& values) {
  return fmt::format("<{}{}", values.is_complex() ? 'c' : 'f', values.element_size());
}

std::string banner_for(std::string_view layout, const HostValues& values) {
  return fmt::format("%%MatrixMarket matrix {} {} general\n", layout, values.is_complex() ? "complex" : "real");
}

void finish_line(std::string& text, const HostValues& values, std::int64_t k) {
  append_number(text, values[k].real());
  if (values.is_complex()) append_number(text += ' ', values[k].imag());
  text += '\n';
}

}  // namespace

void write_matrix_market(Sink& sink, const Executor& exec, const HostCsr& A) {
  sink.write(fmt::format("{}{} {} {}\n", banner_for("coordinate", A.values), A.rows, A.cols, A.values.size()));
  write_items(sink, exec, A.values.size(), [&](std::int64_t begin, std::int64_t end, std::string& text) {
    std::int64_t row = A.offsets.lower_bound(0, A.rows, begin + 1) - 1;
    for (std::int64_t k = begin; k < end; ++k) {
      while (A.offsets[row + 1] <= k) ++row;
      append_number(text, row + 1);
      append_number(text += ' ', A.columns[k] + 1);
      finish_line(text += ' ', A.values, k);
    }
  });
}

void write_matrix_market(Sink& sink, const Executor& exec, const HostTable& table) {
  sink.write(fmt::format("{}{} {}\n", banner_for("array", table.values), table.rows, table.cols));
  write_items(sink, exec, table.values.size(), [&](std::int64_t begin, std::int64_t end, std::string& text) {
    for (std::int64_t k = begin; k < end; ++k) finish_line(text, table.values, k);
  });
}

void write_plain_text(Sink& sink, const Executor& exec, const HostTable& table, std::string_view separator) {
  write_items(sink, exec, table.values.size(), [&](std::int64_t begin, std::int64_t end, std::string& text) {
    for (std::int64_t k = begin; k < end; ++k) {
      const std::int64_t col = k % table.cols;
      const Value value = table.values[col * table.rows + k / table.cols];
      append_number(text, value.real());
      if (table.values.is_complex()) {
        append_number(text += std::signbit(value.imag()) ? "" : "+", value.imag());
        text += 'j';
      }
      text += col + 1 < table.cols ? separator : "\n";
    }
  });
}

void write_npy(Sink& sink, const HostTable& table) {
  const auto shape = table.cols == 1 ? std::vector{table.rows} : std::vector{table.rows, table.cols};
  sink.write(npy_header(numpy_type(table.values), shape));
  write_bytes(sink, table.values.bytes(), 0, table.values.bytes().size());
}

void write_npz(Sink& sink, const HostCsr& A) {
  struct Part {
    const char* name;
    std::string header;
    std::string_view bytes;
  };
  const auto part = [](const char* name, const auto& array) {
    return Part{name, npy_header(numpy_type(array), {array.size()}), array.bytes()};
  };
  const std::array shape{A.rows, A.cols};
  const std::array parts{Part{"format.npy", npy_header("|S3", {}), "csr"},
                         part("shape.npy", HostIndices(std::span<const std::int64_t>(shape))),
                         part("indptr.npy", A.offsets), part("indices.npy", A.columns), part("data.npy", A.values)};
  std::size_t whole = 0;
  for (const Part& each : parts) whole += each.bytes.size();
  for (std::size_t before = 0; const auto& [name, header, bytes] : parts) {
    sink.begin_member(name, std::ssize(header) + std::ssize(bytes));
    sink.write(header);
    write_bytes(sink, bytes, std::exchange(before, before + bytes.size()), whole);
  }
}

}  // namespace krylith::detail
