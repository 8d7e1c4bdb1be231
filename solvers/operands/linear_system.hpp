#pragma once

#include <memory>
#include <optional>

#include "formats/conversion/mirror.hpp"
#include "solvers/operands/projector.hpp"
#include "solvers/operands/row_weights.hpp"
#include "solvers/operands/split_matrix.hpp"
#include "solvers/setup/options.hpp"

namespace krylith::detail {

/// What a solver is given, and what it derives from A whatever the method. Operands continues from here.
///
/// The rule for new values: the caller may change A's at any time between solves. So every solve begins with
/// `follow_values`, which renews each copy of them in the order in which they derive from one another. Only a
/// preconditioner may lag, until `refresh`.
template <Scalar T>
class LinearSystem {
  Operator<T> given_;
  std::optional<MirroredCopy<T>> whole_;  ///< if that is one triangle of A

 public:
  /// The options must be settled.
  LinearSystem(const Operator<T>& given, std::optional<Operator<T>> its_M, SolveOptions its_options)
      : given_(given),
        whole_(its_options.mirror == Mirror::none ? std::nullopt
                                                  : std::optional(MirroredCopy<T>(given, its_options.mirror))),
        A(whole_ ? whole_->matrix() : given),
        M(std::move(its_M)),
        options(std::move(its_options)),
        projector(options.null_space.empty() ? nullptr : std::make_unique<Projector<T>>(options.null_space, given)),
        weights(impl(A)) {
    weigh_for_set_up();
  }

  /// An inner iteration only steers by the weights, so it keeps those that would take several products to renew.
  void follow_values(bool is_inner = false) {
    follow_copies();
    if (!is_inner || !has_weighed_ || impl(A).entries() != nullptr) weights.follow_values(impl(A));
    has_weighed_ = true;
  }

  /// The same without the weights.
  void follow_copies() {
    if (SplitMatrix<Native<T>>::behind(A) != nullptr) A.refresh();  // it multiplies by copies
    if (impl(A).entries() == nullptr) impl(A).for_solve();
    if (whole_) whole_->follow_values();
  }

  /// Before the preconditioner's.
  void refresh() {
    given_.refresh();
    if (whole_) whole_->follow_values();
    has_weighed_ = false;
    weigh_for_set_up();
  }

  Operator<T> A;
  std::optional<Operator<T>> M;
  SolveOptions options;                     ///< during a solve, with its own tolerances
  std::int64_t first_column = 0;            ///< of the group of right-hand sides that is being solved for
  std::unique_ptr<Projector<T>> projector;  ///< null without a null space
  RowWeights weights;                       ///< of A's present values, during a solve

 private:
  /// Error control must know whether the values have changed since a preconditioner was made from them.
  void weigh_for_set_up() {
    if (!names_tolerance(options)) weights.follow_values(impl(A));
  }

  bool has_weighed_ = false;  ///< in a solve since the last refresh
};

}  // namespace krylith::detail
