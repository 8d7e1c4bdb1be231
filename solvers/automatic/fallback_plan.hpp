#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/operator/operator_impl.hpp"
#include "krylith/result.hpp"
#include "krylith/structure.hpp"
#include "solvers/methods/method.hpp"
#include "solvers/setup/solver_config.hpp"

namespace krylith::detail {

/// What the automatic choice goes by.
struct MatrixTraits {
  Shape shape{};
  bool has_entries = true;
  std::int64_t nnz = 0;
  std::optional<Profile> profile = std::nullopt;  ///< none if it wasn't taken
  bool is_complex = false;
  bool on_gpu = false;
  bool is_split = false;  ///< over ranks
  double default_rtol = 0;

  /// What is known of the caller's preconditioner.
  enum class Given { none, definite, general, variable };
  Given given = Given::none;

  bool has_empty_rows = false;  ///< known only with the profile

  /// None where it could change nothing, or would cost much of the solve.
  std::optional<MatrixStructure> structure = std::nullopt;
};

/// The profile costs a pass over a square matrix, and the structure about as much again.
template <Scalar T>
MatrixTraits traits_of(const Operator<T>& A, bool with_profile = true, bool with_structure = true);

/// How an attempt has fared.
struct Trial {
  SolverConfig config = {};
  std::optional<Status> status = std::nullopt;  ///< none if it couldn't be set up
  bool abandoned = false;
  bool finds_singular = false;
  double residual = 0;

  bool ran_direct() const { return status && config.is_direct(); }
};

/// The attempts to make on one matrix, from the one that is likely to finish soonest. Options that name a solver or a
/// preconditioner are kept to, and only the rest is chosen.
class FallbackPlan {
 public:
  FallbackPlan(const MatrixTraits& traits, const SolveOptions& options);

  const SolverConfig& first() const { return steps_.front().config; }

  /// The next that is worth trying, if any.
  std::optional<SolverConfig> next(std::span<const Trial> trials);

 private:
  enum class When {
    always,
    after_fault,   ///< the last trial did worse than run out of iterations
    after_float,   ///< the same, and it was in mixed precision
    after_set_up,  ///< the last trial got that far
    unless_indefinite,
    if_indefinite,
    whatever_it_costs,
    resumption,  ///< stands for the most promising of the abandoned trials
  };

  struct Step {
    SolverConfig config;
    When when;
  };

  SolverConfig& add(When when, const MethodInfo* method, const PreconditionerInfo* preconditioner, std::string reason,
                    double allowance = 0);
  void add_least_squares();
  void add_methods(const PreconditionerInfo* preconditioner);
  void add_proposal();
  void add_cheap_attempts(const MethodInfo* method);
  void add_direct(When when, const std::string& reason, const factor::Limits& limits);
  void add_direct_if_sooner(const std::string& reason, double iterations);
  void add_cheap_direct();
  void add_factorisations(When first);
  void add_last_resorts();
  void mix_precision();

  double share_of_classical_cost() const;
  bool has_no_settings() const;
  bool may_factorise() const;
  bool seems_definite() const;
  bool seems_complex_symmetric() const;
  std::string finding() const;

  MatrixTraits traits_;
  const SolveOptions& options_;
  const MethodInfo* named_method_;
  const PreconditionerInfo* named_preconditioner_;
  std::vector<Step> steps_;
  std::size_t taken_ = 0;
};

}  // namespace krylith::detail
