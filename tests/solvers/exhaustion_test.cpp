// Each allocation fails in turn: the host's in the suite Exhaustion, and the GPU's in DeviceExhaustion.

#include <gmock/gmock.h>

#include <functional>
#include <optional>

#include "io/packers.hpp"
#include "io/scratch.hpp"
#include "krylith/krylith.hpp"
#include "support/errors.hpp"
#include "support/grids.hpp"
#include "support/heap.hpp"
#include "support/solver_test.hpp"

namespace krylith::test {
namespace {

Heap& heap_of(const Executor& exec) { return exec.is_gpu() ? device_heap : host_heap; }

/// Runs the library's part of a trial, and tells whether that came to its end. It may throw only OutOfMemory.
class Trial {
 public:
  Trial(const Executor& exec, std::int64_t granted) : heap_(&heap_of(exec)), granted_(granted) {}

  template <class Work>
  bool survives(const Work& work) {
    std::optional<HeapFault> fault(std::in_place, *heap_, granted_);
    try {
      work();
      was_struck_ = fault->has_struck();
      return true;
    } catch (const OutOfMemory&) {
      was_struck_ = fault->has_struck();
      EXPECT_TRUE(was_struck_);
    } catch (const std::exception& error) {
      fault.reset();
      ADD_FAILURE() << "allocation " << granted_ << " failed, and that came out as: " << error.what();
    }
    return false;
  }

  bool was_struck() const { return was_struck_; }

 private:
  Heap* heap_;
  std::int64_t granted_;
  bool was_struck_ = false;
};

/// Repeats `body` with the first allocation failing, then the second, until one runs through.
void fail_each_allocation(const Executor& exec, const std::function<void(Trial&)>& body) {
  const Heap& heap = heap_of(exec);
  Trial unharmed(exec, 1'000'000'000);
  body(unharmed);  // which makes all that the library makes only once
  ASSERT_GT(heap.requests, 0) << "the heap wasn't replaced";
  for (std::int64_t granted = 0; !testing::Test::HasFailure(); ++granted) {
    Trial trial(exec, granted);
    const std::int64_t held = heap.blocks_held;
    body(trial);
    if (testing::Test::HasFailure()) FAIL() << "when allocation " << granted << " failed";
    EXPECT_EQ(heap.blocks_held, held) << "a leak, when allocation " << granted << " failed";
    if (trial.was_struck()) continue;
    // Some work only shares or reads the GPU's arrays, but all of it needs the host's memory.
    EXPECT_TRUE(granted > 0 || exec.is_gpu()) << "the work allocated nothing";
    return;
  }
}

/// What `make` returns must multiply as `expected` does.
template <class Make>
void fail_making(const Operator<double>& expected, const Make& make) {
  const auto product_by = [](const Operator<double>& A) {
    const auto y = Dense<double>::zeros(A.executor(), A.rows());
    A.apply(dense<double>(A.executor(), small_integers(A.cols(), 1)), y);
    return numbers_in(y);
  };
  const Numbers product = product_by(expected);
  fail_each_allocation(expected.executor(), [&](Trial& trial) {
    std::optional<Operator<double>> made;
    if (!trial.survives([&] { made = make(); })) made = make();
    EXPECT_TRUE(match(product_by(*made), product, 1e-14));
  });
}

/// Its body sees `exec`: the CPU with so many threads, and then the GPU.
#define EXHAUSTION_TEST(name, threads)                     \
  void name(const Executor& exec);                         \
  TEST(Exhaustion, name) { name(Executor::cpu(threads)); } \
  TEST(DeviceExhaustion, name) {                           \
    SKIP_WITHOUT_GPU();                                    \
    name(Executor::cuda());                                \
  }                                                        \
  void name(const Executor& exec)

EXHAUSTION_TEST(InAReadIsACleanError, 2) {
  const Scratch scratch;
  const auto A = csr<double>(exec, convection(3));
  for (const char* name : {"A.mtx", "A.mtx.gz", "A.mtx.xz", "A.npz", "A.npy"}) {
    SCOPED_TRACE(name);
    const std::filesystem::path path = scratch / name;
    write_matrix(path, A);
    fail_making(A, [&] { return read_matrix<double>(path, A.executor()); });
  }
}

TEST(Exhaustion, InAReadOfAMatrixWithItsRightHandSideLeavesTheFileReadable) {
  const Scratch scratch;
  const Executor exec = Executor::cpu();
  const std::string matrix_market = "%%MatrixMarket matrix coordinate real general\n1 1 2\n1 1 1\n1 1 1\n";
  const Files files{{"A.rua", "t\n4 1 1 1 1\nrua 1 1 1 0\n(2I2) (2I2) (1F4.1) (1F4.1)\nF 1 0\n 1 2\n 1\n 2.0\n 6.0\n"},
                    {"A.petsc", big_endian<std::int32_t>({1211216, 1, 1, 1, 1, 0}) + big_endian<double>({2}) +
                                    big_endian<std::int32_t>({1211214, 1}) + big_endian<double>({6})},
                    {"A.tar", tar({{"A/A.mtx", matrix_market}, {"A/A_b.csv", "b\n6\n"}})}};
  for (const auto& [name, bytes] : files) {
    SCOPED_TRACE(name);
    const std::filesystem::path path = scratch.save(name, bytes);
    fail_each_allocation(exec, [&](Trial& trial) {
      std::optional<InputFile> file;
      double quotient = 0;
      const auto read = [&] {
        if (!file) file.emplace(path);
        const auto A = file->read_matrix<double>(exec);
        quotient = *file->right_hand_side().value().read_dense<double>(exec).data() / *A.values().data();
      };
      if (!trial.survives(read)) read();
      EXPECT_EQ(quotient, 3);
    });
  }
}

EXHAUSTION_TEST(InAWriteLeavesTheEarlierFileWhole, 2) {
  const Scratch scratch;
  const auto A = csr<double>(exec, convection(3));
  for (const char* name : {"A.mtx", "A.mtx.gz", "A.npz", "A.csv"}) {
    SCOPED_TRACE(name);
    fail_each_allocation(exec, [&](Trial& trial) {
      const std::filesystem::path path = scratch.save(name, "earlier");
      if (trial.survives([&] { write_matrix(path, A); })) {
        EXPECT_EQ(read_dense<double>(path, Executor::cpu()).transposed().to_vector(), by_rows(A.to(Executor::cpu())));
      } else {
        EXPECT_EQ(scratch.load(name), "earlier");
      }
      std::filesystem::remove(path);
      EXPECT_EQ(scratch.file_count(), 0);
    });
  }
}

TEST(Exhaustion, InOneThreadOfAWriteLeavesNoOtherWaiting) {
  const auto x = Dense<double>::zeros(Executor::cpu(3), 400'000);
  const std::filesystem::path nowhere = "/dev/null";
  fail_each_allocation(x.executor(), [&](Trial& trial) { trial.survives([&] { write_dense(nowhere, x); }); });
}

EXHAUSTION_TEST(InAConversionIsACleanError, 1) {
  const auto A = csr<double>(exec, scrambled(convection(6)));
  for (const Format format : formats()) {
    SCOPED_TRACE(to_string(format));
    const Sparse<double> B = to_format(A, format);
    fail_making(A, [&] { return to_format(A, format); });
    fail_making(A, [&] { return pack(B); });
    if (format != Format::csr) fail_making(A, [&] { return to_csr(B); });
    fail_making(transpose(A), [&] { return transpose(B); });
  }
  fail_making(A, [&] { return A.to(A.executor()); });
  fail_making(A, [&] { return A.with_kernel(Kernel::merge); });
  if (exec.is_gpu()) fail_making(A, [&] { return A.with_kernel(Kernel::cusparse); });
  fail_making(gallery<double>("block3", 2, A.executor()), [&] { return gallery<double>("block3", 2, A.executor()); });
}

EXHAUSTION_TEST(InARefreshOfAPackedMatrixLeavesNoMixOfValues, 1) {
  const Matrix matrix = diffusion(12);
  const Numbers numbers = small_integers(matrix.rows(), 1);
  const auto x = dense<double>(exec, numbers);
  const Numbers new_values = fractions(std::ssize(matrix.values), 2);
  Matrix changed = matrix;
  changed.values = new_values;
  fail_each_allocation(exec, [&](Trial& trial) {
    auto A = csr<double>(exec, matrix);
    Packed<double> P = pack(A);
    copy(dense<double>(exec, new_values), Dense<double>::view(exec, A.values().data(), A.nnz()));
    const auto y = x.clone();
    if (!trial.survives([&] { P.refresh(); })) {
      EXPECT_ERROR(P.apply(x, y), InvalidArgument, "refresh() failed");
      EXPECT_ERROR(P.apply(x, y, Op::transpose), InvalidArgument, "refresh() failed");
      P.refresh();
    }
    if (!trial.survives([&] { P.apply(x, y, Op::transpose); })) P.apply(x, y, Op::transpose);
    EXPECT_TRUE(holds(y, reference_product<double>(transposed(changed), numbers), 1e-14));
  });
}

EXHAUSTION_TEST(InAFirstTransposedProductLeavesTheMatrixWorking, 1) {
  const Matrix matrix = convection(4);
  const Numbers numbers = small_integers(matrix.rows(), 1);
  const auto x = dense<double>(exec, numbers);
  for (const Format format : formats()) {
    SCOPED_TRACE(to_string(format));
    fail_each_allocation(exec, [&](Trial& trial) {
      const Sparse<double> A = to_format(csr<double>(exec, matrix), format);
      const auto y = x.clone();
      if (!trial.survives([&] { A.apply(x, y, Op::transpose); })) A.apply(x, y, Op::transpose);
      EXPECT_TRUE(holds(y, reference_product<double>(transposed(matrix), numbers), 1e-14));
    });
  }
}

EXHAUSTION_TEST(InAPreconditionersSetUpIsACleanError, 1) {
  const auto A = csr<double>(exec, diffusion(6));
  fail_making(jacobi(A), [&] { return jacobi(A); });
  fail_making(identity(A), [&] { return identity(A); });
  fail_making(block_jacobi(A), [&] { return block_jacobi(A); });
  fail_making(chebyshev(A), [&] { return chebyshev(A); });
  fail_making(fsai(A), [&] { return fsai(A); });
  fail_making(ic0(A), [&] { return ic0(A); });
  fail_making(ilu0(A), [&] { return ilu0(A); });
  fail_making(ilut(A), [&] { return ilut(A); });
  fail_making(amg(A), [&] { return amg(A); });
}

/// Every method, every preconditioner, and what else gives a solver more to allocate.
std::vector<SolveOptions> kinds_of_solver() {
  std::vector<SolveOptions> kinds;
  for (const std::string& name : solver_names()) kinds.push_back({.solver = name, .history = true});
  for (const std::string& name : preconditioner_names())
    kinds.push_back({.solver = "gmres", .preconditioner = name, .amg = {.coarsest_rows = 12}});
  kinds.push_back({.preconditioner = "amg", .amg = {.coarsening = AmgCoarsening::aggregation, .coarsest_rows = 12}});
  kinds.push_back({.mixed_precision = true});
  return kinds;
}

void expect_honest_if_ended(const std::optional<Result>& result, const System<double>& system, const Dense<double>& x) {
  EXPECT_TRUE(result ? honest(*result, system.A, system.b, x, default_rtol<double>) : all_finite(numbers_in(x)));
}

void expect_solves(Solver<double>& solver, const System<double>& system) {
  const auto x = system.zeros();
  const Result result = solver.solve(system.b, x);
  EXPECT_TRUE(converged(result));
  EXPECT_TRUE(honest(result, system.A, system.b, x, default_rtol<double>));
}

EXHAUSTION_TEST(InASolversSetUpOrSolveLeavesItWorking, 1) {
  const System<double> system(exec, diffusion(5));
  for (const SolveOptions& options : kinds_of_solver()) {
    SCOPED_TRACE(options.solver + " and " + options.preconditioner);
    fail_each_allocation(exec, [&](Trial& trial) {
      const auto x = system.zeros();
      std::optional<Solver<double>> solver;
      std::optional<Result> result;
      trial.survives([&] { result = solver.emplace(system.A, options).solve(system.b, x); });
      expect_honest_if_ended(result, system, x);
      if (solver) expect_solves(*solver, system);
    });
  }
}

EXHAUSTION_TEST(InARefreshLeavesTheSolverWorking, 1) {
  for (const SolveOptions& options : kinds_of_solver()) {
    SCOPED_TRACE(options.solver + " and " + options.preconditioner);
    fail_each_allocation(exec, [&](Trial& trial) {
      System<double> system(exec, diffusion(5));
      Solver<double> solver(system.A, options);
      kl::scale(3, Dense<double>::view(exec, system.A.values().data(), system.A.nnz()));
      const auto x = system.zeros();
      bool is_refreshed = false;
      trial.survives([&] {
        solver.refresh();
        is_refreshed = true;
        solver.solve(system.b, x);
      });
      const bool has_multigrid =
          std::ranges::count(std::array{"amg", "block", "cpr", "ams"}, options.preconditioner) > 0;
      if (!is_refreshed && has_multigrid) solver.refresh();  // or it refuses to work
      expect_solves(solver, system);
    });
  }
}

EXHAUSTION_TEST(InPackingLeavesTheSolverWithTheMatrixAndSaysSo, 2) {
  const System<double> system(exec, worth_packing(exec));
  int unpacked = 0;
  fail_each_allocation(exec, [&](Trial& trial) {
    const auto x = system.zeros();
    std::optional<Result> result;
    trial.survives([&] { result = Cg<double>(system.A, {.time_limit = 0}).solve(system.b, x); });
    if (!result || result->format() == "packed") return;
    ++unpacked;
    EXPECT_THAT(result->warnings(), testing::ElementsAre(testing::HasSubstr("too little memory for a packed copy")));
  });
  EXPECT_GT(unpacked, 0);
}

EXHAUSTION_TEST(InAChosenMultigridLeadsToJacobiAndSaysSo, 2) {
  const System<double> system(exec, matrix_of({.side = exec.is_gpu() ? 600 : 150}));
  const std::int64_t before = heap_of(exec).requests;
  const Solver<double> unharmed(system.A);
  const std::int64_t halfway = (heap_of(exec).requests - before) / 2;
  const auto x = system.zeros();
  std::optional<Solver<double>> solver;
  std::optional<Result> result;
  // The memory budget reads its limits again by the clock, and gets over a fault that falls into that.
  for (std::int64_t granted = halfway; granted < halfway + 100; granted += 5) {
    ASSERT_TRUE(Trial(exec, granted).survives([&] { solver.emplace(system.A); }));
    ASSERT_TRUE(Trial(exec, granted).survives([&] { result = solver->solve(system.b, x); }));  // which tries it again
    fill(x, 0);
    if (result->attempts().size() > 1) break;
  }
  EXPECT_TRUE(converged(*result));
  EXPECT_EQ(result->preconditioner(), "jacobi");
  EXPECT_THAT(result->attempts().at(0).ending, testing::ContainsRegex("could not be set up: out of .*memory"));
}

EXHAUSTION_TEST(OnTheWayToAStrongerMethodLeavesTheSolverWorking, 1) {
  Matrix cycle{.cols = 40};
  for (std::int64_t i = 0; i < cycle.cols; ++i) {
    cycle.add((i + 1) % cycle.cols, static_cast<double>(1 + i));
    cycle.end_row();
  }
  const System<double> system(exec, cycle);
  const SolveOptions options{.max_iterations = 4};
  ASSERT_GT(kl::solve(system.A, system.b, system.zeros(), options).attempts().size(), 1);
  fail_each_allocation(exec, [&](Trial& trial) {
    Solver<double> solver(system.A, options);
    const auto x = system.zeros();
    std::optional<Result> result;
    trial.survives([&] { result = solver.solve(system.b, x); });
    expect_honest_if_ended(result, system, x);
    expect_solves(solver, system);
  });
}

}  // namespace
}  // namespace krylith::test
