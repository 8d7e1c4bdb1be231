#include <fmt/format.h>

#include <array>
#include <ostream>

#include "krylith/amg.hpp"

namespace krylith {

std::string_view to_string(AmgCoarsening coarsening) {
  constexpr std::array names{"auto", "classical", "aggregation", "heaviest-neighbour"};
  return names.at(static_cast<std::size_t>(coarsening));
}

std::string_view to_string(AmgSmoother smoother) {
  constexpr std::array names{"auto", "l1-jacobi", "chebyshev", "ilu0"};
  return names.at(static_cast<std::size_t>(smoother));
}

std::string_view to_string(AmgPrecision precision) {
  constexpr std::array names{"auto", "float", "double"};
  return names.at(static_cast<std::size_t>(precision));
}

std::ostream& operator<<(std::ostream& stream, const AmgSummary& summary) {
  stream << fmt::format("{} coarsening, block size {}, {} smoothing, cycle in {}{}{}{}\n",
                        to_string(summary.coarsening), summary.block_size, to_string(summary.smoother),
                        to_string(summary.precision), summary.has_vertex_level ? ", a vertex level" : "",
                        summary.has_recovered_rotations ? ", recovered rotations" : "",
                        summary.is_upwinded ? ", upwinded" : "")
         << fmt::format("{:>5} {:>11} {:>12}\n", "level", "rows", "entries");
  for (int index = 0; const AmgSummary::Level& level : summary.levels) {
    stream << fmt::format("{:>5} {:>11} {:>12}\n", index++, level.rows, level.nnz);
  }
  return stream << fmt::format("complexity {:.2f} in rows and {:.2f} in entries; {:.1f} MB", summary.grid_complexity,
                               summary.operator_complexity, static_cast<double>(summary.bytes) / 1e6);
}

}  // namespace krylith
