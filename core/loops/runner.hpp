#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/loops/vectors.hpp"
#include "core/operator/operator_impl.hpp"

// A step is one pass over the work vectors:
//
//   struct Step {
//     using Sums = ...;                                        // see core/numbers/sums.hpp; doubles alone
//     void operator()(const State&, Row<T>, Sums&) const;      // for each row, in any order
//     void finish(State&, const Sums&) const;                  // optional; once, with the total
//     static constexpr bool backwards = true;                  // optional; see `runs_backwards`
//     Slots reads() const;                                     // optional; a GPU then fetches these ahead
//     void on_strip(const State&, Row<T>, int rows, Sums&) const;  // optional; see core/cpu/strips.hpp
//   };
//
// A runner executes steps and products for every right-hand side whose State hasn't stopped. If A's rows are split
// over ranks, it adds up their sums before each `finish`, so all ranks have the same states.

namespace krylith::detail {

template <class Step, class State>
concept HasFinish = requires(const Step& step, State& state) { step.finish(state, typename Step::Sums{}); };

/// A pass that starts where the one before has ended finds some of its vectors in a GPU's cache. Products run forwards.
template <class Step>
concept runs_backwards = Step::backwards;

/// What a runner works on.
template <class T>
struct System {
  const OperatorImpl<T>& A;
  const OperatorImpl<T>& M;
  Vectors<T> vectors;
  const OperatorImpl<T>* adjoint = nullptr;  ///< A^H, for least squares
};

/// The dots of a product as a step of their own, for an operator that can't fuse them.
template <class T, class Use>
struct TakeDots {
  using Sums = Dots<T>;
  int w;
  int y;
  Use use;

  KRYLITH_PORTABLE void operator()(const Control& /*state*/, Row<T> v, Sums& sums) const { sums.add(v[w], v[y]); }

  template <class State>
  KRYLITH_PORTABLE void finish(State& state, const Sums& sums) const {
    use.finish(state, sums);
  }
};

/// A runner that the host drives, call by call. `Steps` holds the states and executes steps on the CPU or on a stream.
template <class T, class State, class Steps>
class HostRunner {
 public:
  static std::string_view name(const OperatorImpl<T>& /*A*/, std::int64_t /*columns*/) { return Steps::name; }

  /// Ranks end each batch with an all-reduce of its own, to agree on whether to go on.
  static int default_batch(const OperatorImpl<T>& A, std::int64_t /*columns*/) {
    return std::max(Steps::default_batch, A.distribution().is_split() ? 8 : 1);
  }

  static constexpr bool sums_in_registers = Steps::sums_in_registers;

  HostRunner(const System<T>& system, std::int64_t max_columns)
      : system_(system),
        steps_(system.A.executor(), system.A.distribution(), system.vectors, max_columns),
        states_(max_columns) {}

  /// The host's copy of the states, and its exchange with the executor's. `download` waits for the work enqueued.
  std::span<State> states() { return states_; }
  void reset(std::int64_t columns) { states_.assign(columns, State{}); }
  void upload() { steps_.upload(states_); }
  void download() { steps_.download(states_); }

  template <class Step>
  void operator()(const Step& step) {
    steps_.run(states_, step);
  }

  /// y = A x.
  void multiply(int x, int y) { apply(system_.A, x, y); }

  /// The same, then use.finish(state, dots) with w^H y and y^H y.
  template <class Use>
  void multiply(int x, int y, int w, Use use) {
    apply(system_.A, x, y, w, use);
  }

  /// y = A^H x.
  void multiply_adjoint(int x, int y) { apply(*system_.adjoint, x, y); }

  /// y = M x, unless the step before has already done that with Row::preconditioned.
  void precondition(int x, int y) {
    if (!system_.M.as_scaling()) apply(system_.M, x, y);
  }

  template <class Use>
  void precondition(int x, int y, int w, Use use) {
    if (!system_.M.as_scaling()) apply(system_.M, x, y, w, use);
  }

  /// y = A x, in twice the precision if A can, which then takes the vector after y too. Returns whether it could.
  bool multiply_precisely(const OperatorImpl<T>& A, int x, int y) {
    bool precise = true;
    for_each_product(x, y, [&](std::int64_t /*column*/, const Product<T>& product) {
      precise = A.multiply_precisely({.x = product.x, .y = {reinterpret_cast<Precise<T>*>(product.y.data)}});
      if (!precise) A.multiply(product);
    });
    return precise;
  }

  /// A batch of the method's iterations, counted from its start.
  template <class Method>
  void iterate(const Method& method, std::int64_t first, int count) {
    for (int k = 0; k < count; ++k) method.iterate(*this, first + k);
  }

 protected:
  Steps& steps() { return steps_; }

 private:
  template <class Work>
  void for_each_product(int x, int y, const Work& work) {
    for (std::int64_t j = 0; j < std::ssize(states_); ++j) {
      if (!states_[j].wants_products()) continue;
      work(j,
           Product<T>{
               .x = {system_.vectors.vector(j, x)}, .y = {system_.vectors.vector(j, y)}, .control = steps_.control(j)});
    }
  }

  /// What all columns share their products by, if anything. The groups of columns are fixed, so no batch changes the
  /// bits.
  const OperatorImpl<T>* shared(const OperatorImpl<T>& A) const {
    return states_.size() > 1 ? A.for_columns(std::min(std::ssize(states_), columns_a_pass)) : nullptr;
  }

  template <class Work>
  void for_each_shared_product(int x, int y, const Work& work) {
    const Vectors<T>& vectors = system_.vectors;
    const Strides strides{.col = vectors.slots * vectors.pitch};
    const BlockProduct<T> all{
        {vectors.vector(0, x), strides}, {vectors.vector(0, y), strides}, std::ssize(states_), 1, 0};
    for (std::int64_t first = 0; first < all.columns; first += columns_a_pass) {
      const BlockProduct<T> some = all.some_columns(first, columns_a_pass);
      if (std::ranges::any_of(states().subspan(first, some.columns), &Control::wants_products)) work(first, some);
    }
  }

  void apply(const OperatorImpl<T>& A, int x, int y) {
    if (const OperatorImpl<T>* matrix = shared(A)) {
      for_each_shared_product(
          x, y, [&](std::int64_t /*first*/, const BlockProduct<T>& some) { matrix->multiply_block(some); });
    } else {
      for_each_product(x, y, [&](std::int64_t /*column*/, const Product<T>& product) { A.multiply(product); });
    }
  }

  template <class Use>
  void apply(const OperatorImpl<T>& A, int x, int y, int w, Use use) {
    bool fused = true;
    const OperatorImpl<T>* matrix = shared(A);
    const auto dots_of = [&](std::int64_t j) {
      return steps_.dots_with(system_.vectors.vector(j, w), matrix != nullptr);
    };
    if (matrix != nullptr) {
      for_each_shared_product(x, y, [&](std::int64_t first, const BlockProduct<T>& some) {
        const int parts = matrix->multiply_block_with_dots(some, dots_of(first));
        fused = parts > 0;
        fused ? steps_.finish_dots(states_, first, some.columns, parts, use) : matrix->multiply_block(some);
      });
    } else {
      for_each_product(x, y, [&](std::int64_t j, const Product<T>& product) {
        const int parts = A.multiply_with_dots(product, dots_of(j));
        fused = parts > 0;
        fused ? steps_.finish_dots(states_, j, 1, parts, use) : A.multiply(product);
      });
    }
    if (!fused) (*this)(TakeDots<T, Use>{w, y, use});
  }

  System<T> system_;
  Steps steps_;
  std::vector<State> states_;
};

}  // namespace krylith::detail
