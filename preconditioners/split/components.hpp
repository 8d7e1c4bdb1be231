#pragma once

#include <vector>

#include "core/ranks/ghosts.hpp"
#include "formats/conversion/pattern.hpp"

namespace krylith::detail::structure {

/// A Forest whose trees may reach over ranks. Both arrays cover this rank's vertices and its ghosts.
struct Components {
  Indices roots;  ///< as numbers over all ranks
  Array<double> factors;
};

/// Joins the graph's edges by each set of ratios in turn.
Components find_components(const CsrPattern32& graph, const Ghosts& ghosts, const std::vector<Array<double>>& ratios);

}  // namespace krylith::detail::structure
