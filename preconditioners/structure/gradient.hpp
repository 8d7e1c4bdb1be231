#pragma once

#include <array>
#include <limits>

#include "core/loops/shared_words.hpp"
#include "core/numbers/hash.hpp"
#include "preconditioners/structure/real_matrix.hpp"

// The mesh behind lowest-order edge elements. The edges at a vertex, with their signs, are the gradient of its hat
// function, which the curl annihilates. So a vertex is grown edge by edge, until A nearly annihilates it.

namespace krylith::detail::structure {

/// From a sample of rows.
bool has_edge_elements(const Matrix<double>& A);

/// The discrete gradient: a row for each edge, with 1 and -1 at the vertices that were found and verified. Nothing if
/// those are too few.
std::optional<Matrix<double>> find_gradient(const Matrix<double>& A);

/// The ends of an edge, in rising order. Each is twice a vertex, plus 1 if the edge counts as negative there.
using Ends = std::array<std::int32_t, 2>;
inline constexpr std::int32_t no_end = std::numeric_limits<std::int32_t>::max();

/// A vertex while it grows: a vector x of 1 and -1, and A x.
struct Star {
  static constexpr int most_edges = 48;
  static constexpr int most_candidates = 240;

  /// An edge that is coupled to a member.
  struct Candidate {
    std::int32_t edge;
    float residual;  ///< of A x, over the edge's diagonal
    std::int8_t couplings;
    bool is_member;
    bool is_barred;
  };

  int size;  ///< 0 if it has failed
  int candidate_count;
  int couplings;                                 ///< between members
  std::int32_t lowest;                           ///< of the members
  std::array<std::int32_t, most_edges> members;  ///< twice the edge, plus 1 if it is negative
  std::array<std::uint8_t, 512> table;           ///< hashed edges: one more than the candidate's place, or 0
  std::array<Candidate, most_candidates> candidates;

  /// Null if there is no room.
  KRYLITH_PORTABLE Candidate* candidate(std::int32_t edge) {
    std::size_t slot = static_cast<std::uint32_t>(edge) * 0x9e3779b1U >> 23U;
    for (; table[slot] != 0; slot = (slot + 1) % table.size()) {
      if (candidates[table[slot] - 1].edge == edge) return &candidates[table[slot] - 1];
    }
    if (candidate_count == most_candidates) return nullptr;
    candidates[candidate_count] = {edge, 0, 0, false, false};
    table[slot] = static_cast<std::uint8_t>(++candidate_count);
    return &candidates[candidate_count - 1];
  }
};

/// Over seeds. It counts the stars that it completes.
struct GrowStars {
  using Sums = Total;
  Rows<double> A;
  const double* diagonal;
  const Ends* ends;
  Column<const std::int32_t> seeds;
  int passed_over;  ///< of the seed's strongest neighbours, so that another attempt starts differently
  float tolerance;
  Star* stars;

  KRYLITH_PORTABLE bool add(Star& star, std::int32_t edge, bool is_negative) const {
    if (star.size == Star::most_edges || A.row(edge).length > Star::most_candidates) return false;
    star.members[star.size++] = 2 * edge + (is_negative ? 1 : 0);
    star.lowest = std::min(star.lowest, edge);
    for (std::int32_t k = A.offsets[edge]; k < A.offsets[edge + 1]; ++k) {
      const std::int32_t j = A.columns[k];
      Star::Candidate* const other = star.candidate(j);
      if (other == nullptr) return false;
      other->residual += static_cast<float>((is_negative ? -A.values[k] : A.values[k]) / diagonal[j]);
      star.couplings += other->is_member ? 1 : 0;
      other->is_member |= j == edge;
      ++other->couplings;
    }
    return true;
  }

  /// Two edges meet at only one vertex, and that is to be a new one.
  KRYLITH_PORTABLE bool may_join(const Star& star, std::int32_t edge) const {
    const Ends own = ends[edge];
    if (own[0] == no_end || own[1] != no_end) return own[0] == no_end;
    for (int m = 0; m < star.size; ++m) {
      if (ends[star.members[m] / 2][0] / 2 == own[0] / 2) return false;
    }
    return true;
  }

  /// Around an inner vertex, m edges are coupled as a triangulated sphere is. A vertex on a free boundary has fewer
  /// couplings, but so have mere fragments where the mass dominates, which only a loose tolerance lets through.
  KRYLITH_PORTABLE bool is_complete(const Star& star, float residual) const {
    const int of_sphere = 3 * star.size - 6;
    return residual < tolerance && star.size > 2 &&
           (star.couplings == of_sphere || (star.couplings < of_sphere && residual < 0.01F));
  }

  KRYLITH_PORTABLE bool grow(Star& star, std::int32_t seed) const {
    if (!add(star, seed, false)) return false;
    for (int passes = passed_over;;) {
      Star::Candidate* best = nullptr;
      float residual = 0;
      float strongest = 0;
      int most_couplings = 0;
      for (int c = 0; c < star.candidate_count; ++c) {
        Star::Candidate& other = star.candidates[c];
        const float size = other.is_member ? 0 : std::abs(other.residual);
        residual = std::max(residual, size);
        most_couplings = std::max<int>(most_couplings, other.is_member ? 0 : other.couplings);
        if (size <= strongest || other.is_barred || other.couplings < std::min(star.size, 2)) continue;
        strongest = size;
        best = &other;
      }
      // An edge opposite a vertex shares two elements with it, and so four edges. One with more joins two vertices.
      if (is_complete(star, residual)) return most_couplings <= 4;
      // The couplings within a true star are a planar graph.
      if (best == nullptr || (star.size > 2 && star.couplings > 3 * star.size - 6)) return false;
      if (!may_join(star, best->edge)) {
        best->is_barred = true;
      } else if (passes > 0) {
        --passes;
        best->is_barred = true;
      } else if (!add(star, best->edge, best->residual > 0)) {
        return false;
      } else if (star.size == 2) {
        for (int c = 0; c < star.candidate_count; ++c) star.candidates[c].is_barred = false;
      }
    }
  }

  KRYLITH_PORTABLE void operator()(std::int64_t s, Sums& sums) const {
    Star& star = stars[s];
    star.size = star.candidate_count = star.couplings = 0;
    star.lowest = seeds[s];
    if (ends[seeds[s]][1] != no_end) return;
    star.table = {};
    if (!grow(star, seeds[s])) star.size = 0;
    sums.value += star.size > 0 ? 1 : 0;
  }
};

/// Over stars. Of those that have the same lowest edge, and so are probably one vertex, only the first is kept.
struct ClaimLowestEdges {
  const Star* stars;
  std::int32_t* claims;

  KRYLITH_PORTABLE void operator()(std::int64_t s) const {
    if (stars[s].size > 0) lower_shared(claims[stars[s].lowest], static_cast<std::int32_t>(s));
  }
};

struct HoldsClaim {
  const Star* stars;
  const std::int32_t* claims;

  constexpr std::int32_t operator()(std::int32_t s) const { return stars[s].size > 0 && claims[stars[s].lowest] == s; }
};

/// Over stars. An edge keeps its two lowest ends, in whatever order they come.
struct RecordVertices {
  const Star* stars;
  const std::int32_t* kept_before;
  std::int32_t earlier_vertices;
  std::int32_t* claims;
  Ends* ends;

  KRYLITH_PORTABLE void operator()(std::int64_t s) const {
    if (kept_before[s + 1] == kept_before[s]) return;
    claims[stars[s].lowest] = no_end;
    for (int m = 0; m < stars[s].size; ++m) {
      const std::int32_t member = stars[s].members[m];
      const std::int32_t end = 2 * (earlier_vertices + kept_before[s]) + member % 2;
      Ends& own = ends[member / 2];
      lower_shared(own[1], std::max(end, lower_shared(own[0], end)));
    }
  }
};

struct CountEnds {
  const Ends* ends;

  constexpr std::int32_t operator()(std::int32_t edge) const {
    return (ends[edge][0] != no_end ? 1 : 0) + (ends[edge][1] != no_end ? 1 : 0);
  }
};

struct LacksEnd {
  const Ends* ends;

  constexpr std::int32_t operator()(std::int32_t edge) const { return ends[edge][1] == no_end ? 1 : 0; }
};

struct RandomRow {
  std::int64_t rows;

  KRYLITH_PORTABLE std::int32_t operator()(std::int32_t k) const { return static_cast<std::int32_t>(mix(k) % rows); }
};

/// Over entries of the gradient.
struct ListEnds {
  const Ends* ends;
  const std::int32_t* offsets;
  std::int32_t* columns;
  double* values;

  constexpr void operator()(std::int32_t edge, std::int32_t k) const {
    const std::int32_t end = ends[edge][k - offsets[edge]];
    columns[k] = end / 2;
    values[k] = end % 2 == 0 ? 1 : -1;
  }
};

}  // namespace krylith::detail::structure
