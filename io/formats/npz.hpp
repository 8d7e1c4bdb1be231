#pragma once

#include <map>
#include <string>

#include "io/formats/npy.hpp"

namespace krylith::detail {

/// A sparse matrix as scipy.sparse.save_npz stores it, from its arrays by name.
Reader read_npz(std::string name, std::map<std::string, NpyArray> arrays);

}  // namespace krylith::detail
