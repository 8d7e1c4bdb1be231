#include "race.hpp"

#include <fmt/format.h>

#include <limits>

namespace bench {

void race(Row& row, const kl::Operator<double>& ours, const std::vector<Algorithm>& algorithms, const Vector& x,
          Vector& y, const std::function<std::string()>& check) {
  const auto time = [&](const Algorithm& algorithm) {
    kl::fill(y, std::numeric_limits<double>::quiet_NaN());  // so that a row left unwritten fails the check
    const double seconds = median_seconds_back_to_back(x.executor(), [&] { algorithm.product(x, y); });
    if (const std::string fault = check(); !fault.empty())
      row.fault += fmt::format("with {}, {}. ", algorithm.name, fault);
    return seconds;
  };
  const double seconds = time({"Krylith", [&](const Vector& input, Vector& output) { ours.apply(input, output); }});

  std::string best;
  for (const Algorithm& algorithm : algorithms) {
    const double speed_up = time(algorithm) / seconds;
    if (row.speed_up && *row.speed_up <= speed_up) continue;
    row.speed_up = speed_up;
    best = algorithm.name;
  }
  row.cells.insert(row.cells.end(), {fmt::format("{:.1f}", 1e6 * seconds),
                                     row.speed_up ? fmt::format("{:.1f}", 1e6 * seconds * *row.speed_up) : "", best});
}

}  // namespace bench
