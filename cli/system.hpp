#pragma once

#include <optional>
#include <string>

#include "arguments.hpp"
#include "krylith/amg.hpp"
#include "krylith/csr.hpp"
#include "krylith/dense.hpp"
#include "krylith/io.hpp"
#include "matrix.hpp"

namespace krylith::cli {

template <Scalar T>
struct System {
  Csr<T> A;
  Dense<T> b;
  Dense<T> guess;
  NullSpace null_space;
  AmgOptions amg;
};

/// The files of a system, opened before the scalar type is chosen, since that depends on what they hold.
class SystemFiles {
 public:
  explicit SystemFiles(const SolveArguments& arguments);

  bool is_complex() const;

  /// Without a file for it, b is A times the known solution.
  template <Scalar T>
  System<T> read(const Executor& exec) const;

 private:
  AmgOptions read_amg_options(const Executor& exec, std::int64_t rows) const;

  const SolveArguments& arguments_;
  MatrixSource matrix_;
  std::optional<InputFile> rhs_;
  std::optional<InputFile> guess_;
  std::optional<InputFile> null_space_;
  std::optional<InputFile> near_null_space_;
  std::optional<InputFile> coordinates_;
};

inline constexpr const char* known_solution_formula = "x*[i] = 1 + sin(i + 1)/2";

/// |x - x*| / |x*|, for the known solution x*. x's part in a null space is arbitrary, and is taken to be x*'s.
template <Scalar T>
double solution_error(const System<T>& system, const Dense<T>& x);

}  // namespace krylith::cli
