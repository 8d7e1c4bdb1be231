#pragma once

#include <cstdint>
#include <utility>

namespace krylith::detail {

/// When a configuration packs its matrices: before its second solve. A refresh makes some preconditioners anew, so it
/// packs again whenever one has served a whole solve and is about to serve another.
class PackingSchedule {
 public:
  /// Before a solve. If it is, the caller must pack.
  bool is_due() {
    if (!std::exchange(is_due_, false)) return false;
    return has_packed_ = is_packed_ = true;
  }

  /// With few iterations, products are a small part of a solve.
  void note_solve(std::int64_t iterations) { is_due_ = !is_packed_ && iterations >= 8; }

  void note_refresh() {
    is_packed_ = false;
    if (has_packed_) is_due_ = false;
  }

 private:
  bool is_due_ = false;
  bool is_packed_ = false;   ///< since the last refresh
  bool has_packed_ = false;  ///< at any time
};

}  // namespace krylith::detail
