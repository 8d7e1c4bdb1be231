#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include "direct/factorisation.hpp"
#include "krylith/solve_options.hpp"

namespace krylith::detail {

template <Scalar T>
struct MadePreconditioner {
  Operator<T> M;
  std::optional<AmgSummary> amg = std::nullopt;
  const FactorSummary* factors = nullptr;  ///< of complete ones, which live within M
};

/// What a preconditioner needs and suits, and how to make it.
struct PreconditionerInfo {
  enum class Symmetry {
    needed,  ///< it is only for a Hermitian definite A, and is then so itself
    kept,    ///< it takes any A, and is Hermitian and definite if that is
    lost,
  };

  /// What it is made from, if A's rows are split over ranks.
  enum class Basis { all_rows, own_block, subdomain };

  /// One function for each scalar type, from a generic lambda that takes A, the options and the limits.
  class Makers {
   public:
    template <Scalar T>
    using Make = MadePreconditioner<T> (*)(const Operator<T>&, const SolveOptions&, const factor::Limits&);

    template <class Lambda>
    constexpr Makers(Lambda /*stateless*/)  // NOLINT(*-explicit-*): so that the table can hold lambdas
        : all_{call<Lambda, float>, call<Lambda, double>, call<Lambda, std::complex<float>>,
               call<Lambda, std::complex<double>>} {}

    template <Scalar T>
    Make<T> of() const {
      return std::get<Make<T>>(all_);
    }

   private:
    template <class Lambda, Scalar T>
    static MadePreconditioner<T> call(const Operator<T>& A, const SolveOptions& options, const factor::Limits& limits) {
      const auto M = Lambda{}(A, options, limits);
      MadePreconditioner<T> made{M};
      if constexpr (requires { M.summary(); }) made.amg = M.summary();
      made.factors = factor::summary_of<T>(M);
      return made;
    }

    std::tuple<Make<float>, Make<double>, Make<std::complex<float>>, Make<std::complex<double>>> all_;
  };

  std::string_view name;
  Symmetry symmetry;
  Basis basis;
  Makers make;

  bool suits_cg() const { return symmetry != Symmetry::lost; }
};

/// Those that the library's own code asks for.
namespace preconditioners {
extern const PreconditionerInfo* const none;
extern const PreconditionerInfo* const jacobi;
extern const PreconditionerInfo* const fsai;
extern const PreconditionerInfo* const ic0;
extern const PreconditionerInfo* const ilu0;
extern const PreconditionerInfo* const ilut;
extern const PreconditionerInfo* const amg;
extern const PreconditionerInfo* const direct;
extern const PreconditionerInfo* const block;
extern const PreconditionerInfo* const cpr;
extern const PreconditionerInfo* const ams;
}  // namespace preconditioners

std::span<const PreconditionerInfo> all_preconditioners();

/// Null for "auto", and for any other name that isn't in the table.
const PreconditionerInfo* preconditioner_named(std::string_view name);

inline std::string_view name_of(const PreconditionerInfo* info) { return info != nullptr ? info->name : "auto"; }

/// Whether it costs next to nothing, and is definite whatever A is.
inline bool is_diagonal(const PreconditionerInfo* info) {
  return info == preconditioners::none || info == preconditioners::jacobi;
}

/// Whether it is for one class of problems, and only repeats another on the rest.
inline bool needs_structure(const PreconditionerInfo* info) {
  return info == preconditioners::block || info == preconditioners::cpr || info == preconditioners::ams;
}

template <Scalar T>
MadePreconditioner<T> make_preconditioner(const PreconditionerInfo& info, const Operator<T>& A,
                                          const SolveOptions& options, const factor::Limits& limits);

/// Complete factors of all of A. Over ranks, A is gathered onto the first.
template <Scalar T>
MadePreconditioner<T> make_complete_factors(const Operator<T>& A, const SolveOptions& options,
                                            const factor::Limits& limits);

}  // namespace krylith::detail
