#include "matrix.hpp"

#include <fmt/format.h>

#include <charconv>
#include <string_view>

#include "krylith/error.hpp"
#include "krylith/gallery.hpp"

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
  return gallery<T>(all_but_last_field(name_and_size), *size, exec);
}

}  // namespace

Executor choose_executor(const MatrixArguments& arguments) {
  const std::string& name = arguments.device;
  if (name == "auto") return Executor::gpu_count() > 0 ? Executor::cuda() : Executor::cpu(arguments.threads);
  if (name == "cpu") return Executor::cpu(arguments.threads);
  if (name == "reference") return Executor::reference();
  if (name == "cuda") return Executor::cuda();
  if (const auto number = last_field<int>(name); number && all_but_last_field(name) == "cuda") {
    return Executor::cuda(*number);
  }
  throw InvalidArgument(fmt::format("--device: '{}' is not one of auto, cpu, cuda, cuda:N, reference", name));
}

MatrixSource::MatrixSource(const MatrixArguments& arguments) : arguments_(arguments) {
  if (!arguments.matrix.starts_with(gallery_prefix)) file_.emplace(arguments.matrix);
}

template <Scalar T>
Csr<T> MatrixSource::read_on_host(const Executor& exec) const {
  const Executor host = exec.is_gpu() ? Executor::cpu(arguments_.threads) : exec;
  return file_ ? file_->read_matrix<T>(host) : generate<T>(arguments_.matrix, host);
}

std::optional<Dense<double>> MatrixSource::coordinates(const Executor& exec) const {
  if (all_but_last_field(arguments_.matrix) != "gallery:elasticity") return std::nullopt;
  return gallery_coordinates<double>("elasticity", last_field<std::int64_t>(arguments_.matrix).value_or(0), exec);
}

template Csr<float> MatrixSource::read_on_host(const Executor&) const;
template Csr<double> MatrixSource::read_on_host(const Executor&) const;
template Csr<std::complex<float>> MatrixSource::read_on_host(const Executor&) const;
template Csr<std::complex<double>> MatrixSource::read_on_host(const Executor&) const;

}  // namespace krylith::cli
