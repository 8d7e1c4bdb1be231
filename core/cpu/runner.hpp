#pragma once

#include <array>
#include <span>

#include "core/cpu/chunks.hpp"
#include "core/cpu/strips.hpp"
#include "core/cpu/vector_width.hpp"
#include "core/loops/runner.hpp"

namespace krylith::detail::cpu {

/// Steps as OpenMP loops. They work on the host's states directly.
template <class T, class State>
class Steps {
 public:
  static constexpr std::string_view name = "cpu";
  static constexpr int default_batch = 1;
  static constexpr bool sums_in_registers = false;

  Steps(Executor exec, const RowDistribution& distribution, const Vectors<T>& vectors, std::int64_t /*max_columns*/)
      : exec_(std::move(exec)), distribution_(distribution), vectors_(vectors) {}

  void upload(std::span<const State> /*states*/) {}
  void download(std::span<State> /*states*/) {}
  const Control* control(std::int64_t /*column*/) const { return nullptr; }

  template <class Step>
  void run(std::span<State> states, const Step& step) {
    using Sums = Step::Sums;
    for (std::int64_t j = 0; j < std::ssize(states); ++j) {
      if (states[j].stopped()) continue;
      [[maybe_unused]] const Sums sums =
          sum_chunks<Sums>(exec_, vectors_.rows, [&](std::int64_t begin, std::int64_t end) {
            return vectorised<T>([&] { return sum_rows(step, states[j], vectors_, j, begin, end); });
          });
      if constexpr (HasFinish<Step, State>) step.finish(states[j], distribution_.total(sums));
    }
  }

  FusedDots<T> dots_with(const T* w, bool /*is_shared*/) { return {w, dots_.data(), max_chunks}; }

  /// No CPU kernel fuses the dots of several columns.
  template <class Use>
  void finish_dots(std::span<State> states, std::int64_t column, std::int64_t /*columns*/, int parts, Use use) {
    for (int part = 1; part < parts; ++part) dots_[0] += dots_[part];
    use.finish(states[column], distribution_.total(dots_[0]));
  }

 private:
  /// The arguments are copies, so that the compiler knows that a store to a vector leaves them alone.
  template <class Step, class Sums = Step::Sums>
  static Sums sum_rows(const Step step, const State state, const Vectors<T> vectors, std::int64_t column,
                       std::int64_t begin, std::int64_t end) {
    if constexpr (requires { &Step::on_strip; }) {
      Sums sums{};
      for (std::int64_t i = begin; i < end; i += strip_length<T>) {
        step.on_strip(state, vectors.row(column, i), static_cast<int>(std::min<std::int64_t>(end - i, strip_length<T>)),
                      sums);
      }
      return sums;
    } else {
      const auto body = [=](std::int64_t i, Sums& sums) { step(state, vectors.row(column, i), sums); };
      if constexpr (!std::is_empty_v<Sums> && sizeof(Sums) <= 32) {
        return sum_doubles<Sums>(begin, end, body);
      } else {
        return sum_range<Sums>(begin, end, body);
      }
    }
  }

  Executor exec_;
  RowDistribution distribution_;
  Vectors<T> vectors_;
  std::array<Dots<T>, max_chunks> dots_;
};

template <class T, class State>
using Runner = HostRunner<T, State, Steps<T, State>>;

}  // namespace krylith::detail::cpu
