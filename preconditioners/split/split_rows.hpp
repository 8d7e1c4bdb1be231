#pragma once

#include "preconditioners/split/repartition.hpp"

namespace krylith::detail {

/// An operator that is a matrix whose rows are split over ranks, as a preconditioner sees it.
template <class T>
class SplitRows {
 public:
  /// Null unless A is one.
  static const SplitRows* behind(const Operator<Public<T>>& A) { return dynamic_cast<const SplitRows*>(&impl(A)); }

  /// This rank's rows as an ordinary matrix, whose last columns are the ghosts.
  virtual Operator<Public<T>> own_rows() const = 0;
  virtual const Ghosts& ghosts() const = 0;

  /// They are kept, since a solver asks several times and the ghosts' columns must be sorted.
  const CanonicalRows<T>& canonical_rows(std::string_view user) const {
    return canonical_ ? *canonical_ : canonical_.emplace(own_rows(), user, ghosts());
  }

  /// Repartition::if_needed for the canonical pattern. The last is kept too.
  std::shared_ptr<const structure::Repartition> repartition(structure::Nodes nodes) const {
    if (!repartitioned_for_ || *repartitioned_for_ != nodes) {
      repartition_ = ghosts().owners().distribution().together([&] {
        return structure::Repartition::if_needed(canonical_rows("a repartition").pattern(), ghosts(), nodes);
      });
      repartitioned_for_ = nodes;
    }
    return repartition_;
  }

  /// Takes over the repartition of a matrix with the same pattern.
  void share_repartition(const SplitRows& other) const {
    repartitioned_for_ = other.repartitioned_for_;
    repartition_ = other.repartition_;
  }

 protected:
  ~SplitRows() = default;

 private:
  mutable std::optional<CanonicalRows<T>> canonical_;
  mutable std::optional<structure::Nodes> repartitioned_for_;
  mutable std::shared_ptr<const structure::Repartition> repartition_;
};

/// Whether `rows_here` takes A.
template <Scalar T>
bool has_rows_here(const Operator<T>& A);

/// A's rows, or over ranks this one's. Throws, in the name of `user`, if A is no matrix or too large.
template <Scalar T>
CanonicalRows<Native<T>> rows_here(const Operator<T>& A, std::string_view user);

/// It shares the values. Over ranks it is a SplitRows, and its products exchange the ghosts.
template <Scalar T>
Operator<T> as_operator(const structure::Matrix<T>& A);

}  // namespace krylith::detail
