#pragma once

#include "krylith/algebra.hpp"
#include "preconditioners/split/rows.hpp"
#include "preconditioners/vectors.hpp"

// The algebra of matrices whose rows may be split over ranks. Each operation fetches what this rank's rows of the
// result need, and is then the one of a single process.

namespace krylith::detail::structure {

/// It shares the arrays.
template <Scalar T>
Matrix<T> matrix_of(const Csr<T>& A, const Ghosts& ghosts) {
  return {{A.rows(), A.cols(), A.row_offsets(), A.columns()}, A.values(), false, ghosts};
}

template <Scalar T>
Matrix<T> product_of(const Matrix<T>& A, const Matrix<T>& B) {
  const Matrix<T> right = with_rows(B, A.ghosts);
  return without_unused_ghosts(matrix_of(multiply(A.csr(), right.csr()), right.ghosts));
}

/// A - B.
template <Scalar T>
Matrix<T> difference_of(const Matrix<T>& A, const Matrix<T>& B) {
  Ghosts both;
  if (A.ghosts.is_split()) {
    std::vector<std::int64_t> numbers;
    std::ranges::set_union(A.ghosts.numbers(), B.ghosts.numbers(), std::back_inserter(numbers));
    both = Ghosts(A.ghosts.owners(), std::move(numbers), A.executor());
  }
  return matrix_of(add<T>(1, renumbered(A, both).csr(), -1, renumbered(B, both).csr()), both);
}

template <Scalar T>
Matrix<T> with_scaled_rows(const Matrix<T>& A, const Dense<T>& d) {
  return matrix_of(scaled_rows(A.csr(), d), A.ghosts);
}

/// `d` is contiguous.
template <Scalar T>
Matrix<T> with_scaled_columns(const Matrix<T>& A, const Dense<T>& d) {
  const Array<T> all = A.ghosts.extended(Array<T>::view(d.executor(), d.data(), d.rows(), Validate::no));
  return matrix_of(scaled_columns(A.csr(), as_dense(all)), A.ghosts);
}

/// Of a rank's own columns, those in a rising list, followed by the ghosts that are in their owners' lists.
inline LocalIndices chosen_columns(const Indices& own, const Ghosts& ghosts) {
  if (!ghosts.is_split()) return {own, ghosts};
  const Executor& exec = own.executor();
  const Partition chosen(ghosts.ranks(), own.size());
  const std::int64_t count = ghosts.owners().count();
  const Indices numbers = scattered(shifted<std::int32_t>(counting(exec, own.size()), chosen.first()), own, count, -1);
  std::vector<std::int32_t> places;
  std::vector<std::int64_t> new_ghosts;
  for (auto place = static_cast<std::int32_t>(count);
       const std::int32_t number : ghosts.extended(numbers).slice(count, ghosts.size()).to_vector()) {
    if (number >= 0) {
      places.push_back(place);
      new_ghosts.push_back(number);
    }
    ++place;
  }
  return {joined(own, std::move(places)), Ghosts(chosen, std::move(new_ghosts), exec)};
}

/// The lists rise, and hold this rank's own. They are often ranges, which need no sorting.
template <Scalar T>
Matrix<T> submatrix_of(const Matrix<T>& A, const Indices& rows, const Indices& own_columns) {
  const auto [columns, ghosts] = chosen_columns(own_columns, A.ghosts);
  const auto range_of = [](const Indices& list) {
    return list.size() == 0 ? Range{} : Range{element(list, 0), last(list) + 1};
  };
  const Range down = range_of(rows);
  const Range across = range_of(columns);
  const bool are_ranges = down.end - down.begin == rows.size() && across.end - across.begin == columns.size();
  return without_unused_ghosts(
      matrix_of(are_ranges ? submatrix(A.csr(), down, across) : submatrix(A.csr(), rows, columns), ghosts));
}

}  // namespace krylith::detail::structure
