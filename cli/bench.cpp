#include "bench.hpp"

#include "matrix.hpp"

namespace krylith::cli {

BenchReport run_bench(const BenchArguments& arguments) {
  const Executor exec = choose_executor(arguments);
  const MatrixSource source(arguments);
  return with_scalar(arguments, source.is_complex(), [&]<class T>(std::type_identity<T>) {
    const Csr<T> A = moved_to(exec, source.read_on_host<T>(exec));
    return BenchReport{subject_of(A, arguments), benchmark(A)};
  });
}

}  // namespace krylith::cli
