#include <cstdlib>
#include <memory>

#include "calls.hpp"
#include "krylith/io.hpp"

namespace kl = krylith;
using namespace kl::c;

namespace {

kl::InputFile open_file(const char* path, const char* settings) {
  kl::ReadOptions options;
  for_each_setting(settings, [&](const auto& name, const auto& value) { kl::set_option(options, name, value); });
  return kl::InputFile(&present(path, "path"), options);
}

template <class Element>
auto copy_for_caller(const kl::Array<Element>& array, Element shift) {
  std::unique_ptr<Element, decltype(&std::free)> copy(
      static_cast<Element*>(std::malloc((array.size() + 1) * sizeof(Element))), std::free);
  if (!copy) throw std::bad_alloc();
  std::ranges::transform(std::span<const Element>(array), copy.get(),
                         [=](Element element) { return shift == Element{0} ? element : element + shift; });
  return copy;
}

}  // namespace

krylith_code krylith_read_matrix(krylith_csr* A, const char* path, const char* options) {
  return guarded([&] {
    if (present(A, "A").executor != KRYLITH_CPU) refuse("executor", A->executor, "KRYLITH_CPU to read a file");
    return with_types(*A, [&]<class T, class I>(T, I) {
      const auto read = open_file(path, options).read_matrix<T, I>(kl::Executor::cpu(A->threads));
      auto offsets = copy_for_caller<I>(read.row_offsets(), A->index_base);
      auto columns = copy_for_caller<I>(read.columns(), A->index_base);
      A->values = copy_for_caller(read.values(), T{0}).release();
      A->row_offsets = offsets.release();
      A->columns = columns.release();
      A->rows = read.rows();
      A->cols = read.cols();
      return KRYLITH_OK;
    });
  });
}

krylith_code krylith_read_vector(const krylith_csr* A, void* b, const char* path, const char* options) {
  return guarded([&] {
    return with_types(present(A, "A"), [&]<class T, class I>(T, I) {
      T* const target = &present(static_cast<T*>(b), "b");
      const kl::InputFile given = open_file(path, options);
      const kl::InputFile file = given.right_hand_side().value_or(given);
      const auto check = [&](std::int64_t rows, std::int64_t cols) {
        if ((rows == A->rows && cols == 1) || (rows == 1 && cols == A->rows)) return;
        throw kl::FileError(
            fmt::format("{} is {} x {}, but b must be one vector of {} rows", path, rows, cols, A->rows));
      };
      if (const auto stated = file.size()) check(stated->rows, stated->cols);
      const kl::Dense<T> read = file.read_dense<T>(kl::Executor::cpu(A->threads));
      check(read.rows(), read.cols());
      std::ranges::copy(read.to_vector(), target);
      return KRYLITH_OK;
    });
  });
}

void krylith_free_matrix(krylith_csr* A) {
  if (A == nullptr) return;
  for (const void** array : {&A->row_offsets, &A->columns, &A->values})
    std::free(const_cast<void*>(std::exchange(*array, nullptr)));
}
