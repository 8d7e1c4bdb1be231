#include "solvers/sequence/guess_history.hpp"

#include <Eigen/Cholesky>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"

namespace krylith::detail {
namespace {

constexpr int most_solutions = 32;

/// The normal equations lose half of the digits.
constexpr double least_noise = 3e-8;

using SmallMatrix =
    Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, 0, most_solutions, most_solutions>;
using SmallVector = Eigen::Matrix<std::complex<double>, Eigen::Dynamic, 1, 0, most_solutions>;

/// The c with the least |b - Y c|^2 + sum |noise_j y_j c_j|^2, given Y^H Y and Y^H b.
SmallVector least_squares(SmallMatrix gram, const SmallVector& dots, const std::vector<double>& noise) {
  const SmallVector scales = gram.diagonal().cwiseSqrt().cwiseInverse();
  gram = scales.asDiagonal() * gram * scales.asDiagonal();
  for (int j = 0; j < gram.rows(); ++j) gram(j, j) += squared(std::max(noise[j], least_noise));
  return scales.cwiseProduct(gram.ldlt().solve(scales.cwiseProduct(dots)));
}

}  // namespace

template <Scalar T>
GuessHistory<T>::GuessHistory(const LinearSystem<T>& system, int capacity)
    : system_(system),
      capacity_(capacity),
      solutions_(Dense<T>::uninitialized(system.A.executor(), system.A.rows(), capacity)),
      images_(Dense<T>::uninitialized(system.A.executor(), system.A.rows(), capacity)),
      guess_(Dense<T>::uninitialized(system.A.executor(), system.A.rows())),
      residual_(Dense<T>::uninitialized(system.A.executor(), system.A.rows())),
      gram_(std::size_t{1} * capacity * capacity),
      noise_(capacity),
      dots_(capacity) {}

template <Scalar T>
void GuessHistory<T>::improve(const Dense<T>& b, Dense<T>& x) {
  follow_values();
  square_of_b_ = take_dots(b, size_);
  if (size_ == 0 || !std::isnormal(square_of_b_)) return;
  const SmallVector dots = Eigen::Map<const Eigen::VectorXcd>(dots_.data(), size_);
  const SmallVector weights = least_squares(
      Eigen::Map<const Eigen::MatrixXcd>(gram_.data(), capacity_, capacity_).topLeftCorner(size_, size_), dots, noise_);
  // Unless it takes the residual below a third of b, it can't save the two products that would show its worth.
  if (!(weights.dot(dots).real() > 0.9 * square_of_b_)) return;

  fill(guess_, T{0});
  for (int j = 0; j < size_; ++j) {
    if constexpr (is_complex<T>) {
      axpy(static_cast<T>(weights[j]), solutions_.column(j), guess_);
    } else {
      axpy(static_cast<T>(weights[j].real()), solutions_.column(j), guess_);
    }
  }
  const double own = squared_residual(b, guess_);
  const double callers = squared_residual(b, x);
  if (own < callers && std::isfinite(callers)) copy(guess_, x);
}

template <Scalar T>
void GuessHistory<T>::add(const Dense<T>& b, const Dense<T>& x, double residual) {
  if (!std::isnormal(square_of_b_)) return;
  const int j = std::exchange(next_, (next_ + 1) % capacity_);
  size_ = std::max(size_, j + 1);
  copy(x, solutions_.column(j));
  copy(b, images_.column(j));
  noise_[j] = residual;
  for (int i = 0; i < size_; ++i) {
    gram_[i + j * capacity_] = i == j ? square_of_b_ : dots_[i];
    gram_[j + i * capacity_] = std::conj(gram_[i + j * capacity_]);
  }
}

template <Scalar T>
void GuessHistory<T>::follow_values() {
  if (std::exchange(values_, system_.weights.statistics()) == system_.weights.statistics()) return;
  for (int j = 0; j < size_; ++j) {
    impl(system_.A).multiply({.x = input(solutions_).column(j), .y = output(images_).column(j)});
    noise_[j] = epsilon<T>;
    gram_[j + j * capacity_] = take_dots(images_.column(j), j);
    for (int i = 0; i < j; ++i) {
      gram_[i + j * capacity_] = dots_[i];
      gram_[j + i * capacity_] = std::conj(dots_[i]);
    }
  }
}

template <Scalar T>
double GuessHistory<T>::take_dots(const Dense<T>& v, int count) {
  using Sums = WeightedDots<Native<T>>;
  Sums sums;
  for (int first = 0; first < std::max(count, 1); first += Sums::most) {
    const int some = std::min(count - first, +Sums::most);
    const TakeWeightedDots<Native<T>> body{
        input(v).column(0), system_.weights.view(), {input(images_).column(first).data, images_.strides()}, some};
    sums = impl(system_.A).distribution().total(reduce(v.executor(), v.rows(), body));
    for (int j = 0; j < some; ++j) dots_[first + j] = to_public(sums.with[j]);
  }
  return sums.square;
}

template <Scalar T>
double GuessHistory<T>::squared_residual(const Dense<T>& b, const Dense<T>& x) {
  impl(system_.A).multiply({.x = input(x).column(0), .y = output(residual_).column(0)});
  axpy(T{-1}, b, residual_);
  return take_dots(residual_, 0);
}

#define KRYLITH_INSTANTIATE(T) template class GuessHistory<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
