#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/operator.hpp"

namespace krylith {

/// What `SolveOptions::solver` and `SolveOptions::preconditioner` accept, "auto" first.
std::vector<std::string> solver_names();
std::vector<std::string> preconditioner_names();

enum class BlockForm { automatic, jacobi, gauss_seidel, schur };
enum class SchurApproximation { automatic, simple, mass, lsc };

/// As the options spell them, such as "auto" and "gauss-seidel".
std::string_view to_string(BlockForm form);
std::string_view to_string(SchurApproximation approximation);

/// One field, and what stands for the inverse of its block.
struct FieldOptions {
  std::int64_t size = 0;
  std::string solver = "auto";
  std::string preconditioner = "auto";
  double rtol = 1e-2;
  std::int64_t max_iterations = 20;

  template <class Table>
  void describe(const Table& table) {
    table.add("size", size, {0}, "Its consecutive unknowns; if the sizes add up to less than A's rows, they repeat");
    table.add("solver", solver, solver_names, "Its inner iteration; auto only applies the preconditioner");
    table.add("preconditioner", preconditioner, preconditioner_names, "Its preconditioner; auto is amg");
    table.add("rtol", rtol, {0, 1}, "Of its inner iteration");
    table.add("max_iterations", max_iterations, {1}, "Of its inner iteration");
  }
};

struct BlockOptions {
  static constexpr int most_fields = 4;

  /// The field of each unknown, from 0, on any executor. Without these or sizes, the fields are found from A.
  std::optional<Array<std::int32_t>> fields = std::nullopt;

  FieldOptions field0 = {};
  FieldOptions field1 = {};
  FieldOptions field2 = {};
  FieldOptions field3 = {};
  BlockForm form = BlockForm::automatic;
  SchurApproximation schur = SchurApproximation::automatic;

  template <class Table>
  void describe(const Table& table) {
    table.add("form", form, {BlockForm::automatic, BlockForm::jacobi, BlockForm::gauss_seidel, BlockForm::schur},
              "auto is gauss-seidel; schur is that with the last field taken for constraints, if none is seen to be");
    table.add(
        "schur", schur,
        {SchurApproximation::automatic, SchurApproximation::simple, SchurApproximation::mass, SchurApproximation::lsc},
        "What stands for the Schur complement; auto is lsc under advection, and otherwise mass");
    table.nest("field0", field0);
    table.nest("field1", field1);
    table.nest("field2", field2);
    table.nest("field3", field3);
  }
};

/// The field-split preconditioner. It solves for each field in turn, from the last. Unaided, it finds a saddle point's
/// constraints, or else takes each kind of unknown for a field.
template <Scalar T>
Operator<T> block(const Operator<T>& A, const BlockOptions& options = {});

}  // namespace krylith
