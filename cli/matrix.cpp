#include "matrix.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <string_view>

#include "console.hpp"
#include "interrupt.hpp"
#include "krylith/error.hpp"
#include "krylith/gallery.hpp"
#include "ranks.hpp"
#include "wording.hpp"

namespace krylith::cli {
namespace {

constexpr std::string_view gallery_prefix = "gallery:";

/// The whole number after the last colon, if that is all there is.
template <class Integer>
std::optional<Integer> last_field(std::string_view text) {
  text.remove_prefix(text.rfind(':') + 1);
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string_view all_but_last_field(std::string_view text) { return text.substr(0, text.rfind(':')); }

template <Scalar T>
Csr<T> generate(std::string_view matrix, const Executor& exec) {
  const std::string_view name_and_size = matrix.substr(gallery_prefix.size());
  const auto size = last_field<std::int64_t>(name_and_size);
  if (!size) {
    throw InvalidArgument(fmt::format("'{}' is not gallery:NAME:SIZE, with a whole number for SIZE and one of {}",
                                      matrix, fmt::join(gallery_names(), ", ")));
  }
  progress::show(fmt::format("generating {}", matrix));
  const std::string_view name = all_but_last_field(name_and_size);
  try {
    return ranks::gallery<T>(name, *size, exec);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(error.what() + suggestion(name, gallery_names()));
  }
}

Executor automatic_executor(const MatrixArguments& arguments) {
  Executor best = ranks::best_executor(arguments.threads);
  const std::string cause = best.is_gpu() || arguments.quiet ? "" : Executor::note_on_best();
  if (!cause.empty()) note("using the CPU, since " + cause);
  return best;
}

InputFile open_with_progress(const std::string& path, ReadOptions options) {
  const std::string activity = "reading " + std::filesystem::path(path).filename().string();
  options.progress = [activity](const FileProgress& so_far) {
    progress::show(activity, so_far);
    return true;
  };
  return InputFile(path, options);
}

}  // namespace

Executor choose_executor(const MatrixArguments& arguments) {
  const std::string& name = arguments.device;
  if (name == "auto") return automatic_executor(arguments);
  if (name == "cpu") return ranks::cpu_executor(arguments.threads);
  if (name == "reference") return Executor::reference();
  if (name == "cuda") {
    const Executor best = ranks::best_executor(0);
    return best.is_gpu() ? best : Executor::cuda();  // which says why there is none
  }
  if (const auto number = last_field<int>(name); number && all_but_last_field(name) == "cuda") {
    return Executor::cuda(*number);
  }
  throw InvalidArgument(
      fmt::format("--device: '{}' is not one of auto, cpu, cuda, cuda:N, reference{}", name,
                  name == "gpu" ? "; did you mean 'cuda'?" : suggestion(name, {"auto", "cpu", "cuda", "reference"})));
}

InputFile open_file(const std::string& path, const MatrixArguments& arguments) {
  ReadOptions options = arguments.reading;
  options.variable.clear();
  options.layout = "auto";
  options.index_base.reset();
  return open_with_progress(path, options);
}

void check_height(const std::string& path, InputFile::Size size, std::int64_t rows, const std::string& needs) {
  if (size.rows == rows || (size.rows == 1 && size.cols == rows)) return;
  throw InvalidArgument(fmt::format("{} is {} x {}, but {}", path, size.rows, size.cols, needs));
}

WriteOptions writing(const std::string& path, bool may_cancel) {
  const std::string activity = "writing " + std::filesystem::path(path).filename().string();
  defer_interrupt_to_write(path);
  progress::show(activity);
  return {[=](const FileProgress& so_far) {
    progress::show(activity, so_far);
    return !(may_cancel && interrupted());
  }};
}

MatrixSource::MatrixSource(const MatrixArguments& arguments) : arguments_(arguments) {
  if (arguments.matrix.starts_with(gallery_prefix) && arguments.mirror != Mirror::none)
    throw InvalidArgument("--mirror is for a file that holds one triangle, but the gallery's matrices are whole");
  if (arguments.matrix.starts_with(gallery_prefix) || !ranks::is_first()) return;
  ReadOptions options = arguments.reading;
  options.may_be_triangle = arguments.mirror != Mirror::none;
  file_ = open_with_progress(arguments.matrix, options);
  if (options.variable.empty() && !file_->variable().empty() && !arguments.quiet)
    note(fmt::format("using the variable {} of {}", file_->variable(), arguments.matrix));
}

bool MatrixSource::has_right_hand_side() const try {
  return file_ && file_->right_hand_side();
} catch (const FileError&) {
  return true;
}

template <Scalar T>
Csr<T> MatrixSource::read_on_host(const Executor& exec) const {
  const Executor host = host_for(exec, arguments_);
  if (arguments_.matrix.starts_with(gallery_prefix)) return generate<T>(arguments_.matrix, host);
  const Csr<T> stored = file_ ? file_->read_matrix<T>(host) : Csr<T>::from_triplets(host, 0, 0, {});
  return ranks::balance(arguments_.mirror == Mirror::none ? stored : mirrored(stored, arguments_.mirror), 1);
}

template <Scalar T>
Subject MatrixSource::subject(const Csr<T>& A) const {
  const Executor& exec = A.executor();
  Subject subject{arguments_.matrix,
                  ranks::total_count(A.rows()),
                  A.cols(),
                  ranks::total_count(A.nnz()),
                  arguments_.precision,
                  krylith::is_complex<T>,
                  exec.name(),
                  exec.threads(),
                  A.describe(),
                  file_ ? file_->format() : "",
                  file_ ? file_->comments() : ""};
  if (ranks::have_started()) subject.ranks = ranks::count();
  if (arguments_.report.empty() || ranks::count() > 1) return subject;
  progress::show("surveying the matrix");
  subject.survey = survey(A);
  return subject;
}

bool MatrixSource::is_complex() const {
  if (file_) return file_->is_complex();
  return std::ranges::any_of(gallery_names(), [&](const std::string& name) {
    return all_but_last_field(arguments_.matrix) == "gallery:" + name && gallery_is_complex(name);
  });
}

std::optional<Dense<double>> MatrixSource::coordinates(const Executor& exec) const {
  if (all_but_last_field(arguments_.matrix) != "gallery:elasticity" || !ranks::is_first()) return std::nullopt;
  return gallery_coordinates<double>("elasticity", last_field<std::int64_t>(arguments_.matrix).value_or(0), exec);
}

#define KRYLITH_INSTANTIATE(T)                                       \
  template Csr<T> MatrixSource::read_on_host(const Executor&) const; \
  template Subject MatrixSource::subject(const Csr<T>&) const

KRYLITH_INSTANTIATE(float);
KRYLITH_INSTANTIATE(double);
KRYLITH_INSTANTIATE(std::complex<float>);
KRYLITH_INSTANTIATE(std::complex<double>);

}  // namespace krylith::cli
