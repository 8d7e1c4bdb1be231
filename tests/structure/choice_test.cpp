#include "structure/systems.hpp"

namespace krylith::test {
namespace {

/// With the direct solver left out, since it is sooner on systems so small.
template <class T = double>
std::string first_and_only_attempt(const Executor& exec, const Matrix& matrix) {
  const System<T> system(exec, matrix);
  const auto x = system.zeros();
  const Result result = solve(system.A, system.b, x, {.allow_direct = false});
  EXPECT_TRUE(converged(result));
  EXPECT_LT(relative_error(numbers_in(x), system.answer), 1e-5);
  EXPECT_EQ(result.attempts().size(), 1);
  EXPECT_TRUE(same_course(solve(system.A, system.b, system.zeros(), result.options()), result));
  return result.solver() + " " + result.preconditioner() + (result.options().reduce ? " reduced" : "");
}

DEVICE_TEST(ChoiceByStructure, IsRightTheFirstTime) {
  EXPECT_EQ(first_and_only_attempt(exec, from_gallery("heat_p2", 6)), "cg amg");
  EXPECT_EQ(first_and_only_attempt(exec, in_units(from_gallery("solid_p2", 4), {1e3, 1, 0.1})), "cg amg reduced");
  EXPECT_EQ(first_and_only_attempt(exec, from_gallery("power_grid", 40)), "cg amg reduced");
  EXPECT_EQ(first_and_only_attempt(exec, from_gallery("stokes", 4)), "fgmres block");
  EXPECT_EQ(first_and_only_attempt(exec, from_gallery("eddy", 6)), "cg ams");
  EXPECT_EQ(first_and_only_attempt(exec, from_gallery("transport", 12)), "bicgstab amg");
  EXPECT_EQ(first_and_only_attempt<std::complex<double>>(
                exec, arrays_of(gallery<std::complex<double>>("acoustics", 10, exec))),
            "cocg jacobi");
  const Choice of_reservoir = choose(csr<double>(exec, from_gallery("reservoir", 10)), {.allow_direct = false});
  EXPECT_EQ(of_reservoir.preconditioner, "cpr");
}

DEVICE_TEST(ChoiceByStructure, ThatIsWrongCostsOnlyTime) {
  // Higher-order elements, but with a shift that makes them indefinite, and with one entry that no sample will see.
  const Matrix heat = from_gallery("heat_p2", 6);
  const Matrix lopsided =
      changed(with_identity_rows(heat, 50), [](auto i, auto j, Number a) { return i == 777 && j > i ? 0.5 * a : a; });
  for (const Matrix& matrix : {shifted_by(heat, -0.1), lopsided}) {
    const System<double> system(exec, matrix);
    const auto x = system.zeros();
    EXPECT_TRUE(converged(solve(system.A, system.b, x)));
    EXPECT_LT(relative_error(numbers_in(x), system.answer), 1e-5);
  }
}

}  // namespace
}  // namespace krylith::test
