#include "commands/info.hpp"

#include "krylith/structure.hpp"
#include "matrix.hpp"
#include "paths.hpp"
#include "stopwatch.hpp"

namespace krylith::cli {
namespace {

template <Scalar T>
std::string packing_of(const Csr<T>& A) try {
  return pack(A).describe();
} catch (const OutOfMemory&) {
  return "there is no room for a packed copy";
}

}  // namespace

InfoReport run_info(const InfoArguments& arguments) {
  check_output("--report", arguments.report, {arguments.matrix});
  const Executor exec = choose_executor(arguments);
  Stopwatch stopwatch(exec);
  const MatrixSource source(arguments);
  return with_scalar(arguments, source.is_complex(), [&]<class T>(std::type_identity<T>) {
    const Csr<T> on_host = source.read_on_host<T>(exec);
    const Csr<T> A = moved_to(exec, on_host);
    const double read_seconds = stopwatch.lap();
    Subject subject = source.subject(A);
    progress::show("surveying the matrix");
    if (!subject.survey) subject.survey = survey(on_host);
    return InfoReport{subject,
                      source.has_right_hand_side(),
                      store(A, arguments).kernel,
                      packing_of(A),
                      A.rows() == A.cols() ? structure_of(A).describe() : std::vector<std::string>(),
                      choose(A),
                      read_seconds,
                      stopwatch.lap()};
  });
}

}  // namespace krylith::cli
