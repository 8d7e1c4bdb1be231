#include "preconditioners/structure/nodes.hpp"

#include <span>

#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/split/rows.hpp"
#include "preconditioners/structure/vertices.hpp"

namespace krylith::detail::structure {
namespace {

template <class Holds>
double share_of(std::span<const KindVote> votes, const Holds& holds) {
  return static_cast<double>(std::ranges::count_if(votes, holds)) / static_cast<double>(votes.size());
}

std::optional<int> pressure_among(std::span<const KindVote> votes, int kinds) {
  std::optional<int> pressure;
  for (int kind = 0; kind < kinds; ++kind) {
    const double share = share_of(votes, [=](KindVote vote) { return (vote.cancelling >> kind & 1) != 0; });
    if (share < 0.3) continue;
    if (pressure || share < 0.6) return std::nullopt;
    pressure = kind;
  }
  return pressure;
}

/// Each half of a stacked kind would pass for a kind too, but few rows reach from one half of a mesh to the other.
bool are_all_coupled(std::span<const KindVote> votes, int kinds) {
  const auto usually_meets = [&](int kind, int other) {
    return share_of(votes, [=](KindVote vote) { return vote.own == kind && (vote.met >> other & 1) != 0; }) >
           0.75 * share_of(votes, [=](KindVote vote) { return vote.own == kind && vote.met != 0; });
  };
  std::vector reached{0};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (int kind = 0; kind < kinds; ++kind) {
      const bool is_coupled = usually_meets(reached[next], kind) || usually_meets(kind, reached[next]);
      if (is_coupled && std::ranges::count(reached, kind) == 0) reached.push_back(kind);
    }
  }
  return std::ssize(reached) == kinds;
}

CsrPattern32 within_first_kinds(const CsrPattern32& A, int kinds, int last_kind) {
  auto flags = Indices::uninitialized(A.executor(), A.nnz());
  for_each_entry(A.offsets, A.nnz(), FlagWithinKinds{A.columns.data(), kinds, last_kind, flags.data()});
  return filtered(A, flags);
}

}  // namespace

NodeFinding find_nodes(const Matrix<double>& A) {
  const std::int64_t rows = A.all_rows();
  const NodeFinding scalar{interleaved_nodes(rows, 1)};
  if (A.ghosts.sum(A.nnz()) == 0) return scalar;
  auto cast = Array<KindVote>::uninitialized(A.executor(), A.share_of(VoteOnKinds::samples) * VoteOnKinds::numberings);
  const VoteOnKinds voting{A.view(), A.ghosts.global_numbers(), rows, cast.data()};
  for_each(A.executor(), cast.size(), voting);

  std::vector<KindVote> all = cast.to_vector();
  if (A.ghosts.is_split()) all = all_gathered(A.ghosts.ranks(), all);
  std::vector<KindVote> votes(all.size() / VoteOnKinds::numberings);
  for (int index = 0; index < VoteOnKinds::numberings; ++index) {
    for (std::size_t sample = 0; sample < votes.size(); ++sample)
      votes[sample] = all[sample * VoteOnKinds::numberings + index];
    const Nodes nodes = voting.numbering(index);
    if (nodes.are_stacked && !are_all_coupled(votes, nodes.kinds)) continue;
    const bool share_nodes = share_of(votes, &KindVote::shares_nodes) > 0.6;
    if (const auto pressure = pressure_among(votes, nodes.kinds); pressure && share_nodes) return {nodes, pressure};
    if (share_of(votes, &KindVote::is_balanced) > 0.25 && (share_nodes || !nodes.are_stacked)) return {nodes};
    // In a hierarchical basis, to shift all the unknowns is no rigid motion, and only the pattern shows the nodes.
    if (share_nodes && share_of(votes, &KindVote::is_unlike) == 0 && has_higher_order_nodes(with_ghost_rows(A), nodes))
      return {nodes};
  }
  return scalar;
}

CsrPattern32 interleaved(const CsrPattern32& A, Nodes nodes) {
  const Executor& exec = A.executor();
  const Indices offsets = prefix_sums(tabulated(exec, A.rows, StackedRowLength{rows_of(A), nodes}));
  auto columns = Indices::uninitialized(exec, A.nnz());
  auto sources = Indices::uninitialized(exec, A.nnz());
  for_each_entry(A.offsets, A.nnz(),
                 InterleaveEntries{rows_of(A), nodes, offsets.data(), columns.data(), sources.data()});
  return {A.rows, A.cols, offsets, columns, sources};
}

CsrPattern32 within_kinds(const CsrPattern32& A, int kinds) { return within_first_kinds(A, kinds, kinds - 1); }

CsrPattern32 node_graph(const CsrPattern32& A, int kinds) {
  if (kinds == 1) return A;
  const Executor& exec = A.executor();
  const CsrPattern32 first = within_first_kinds(A, kinds, 0);
  const std::int64_t nodes = A.rows / kinds;
  return {nodes, A.cols / kinds, tabulated(exec, nodes + 1, EveryNth{first.offsets.data(), kinds}),
          tabulated(exec, first.nnz(), Quotient{first.columns.data(), kinds}), first.sources};
}

}  // namespace krylith::detail::structure
