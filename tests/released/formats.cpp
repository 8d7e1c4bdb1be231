// The storage formats, their kernels and their conversions.

#include <cassert>
#include <cstdint>
#include <krylith/bsr.hpp>
#include <krylith/coo.hpp>
#include <krylith/csr.hpp>
#include <krylith/dia.hpp>
#include <krylith/ell.hpp>
#include <krylith/format.hpp>
#include <krylith/gallery.hpp>
#include <krylith/hyb.hpp>
#include <krylith/kernel.hpp>
#include <krylith/mirror.hpp>
#include <krylith/packed.hpp>
#include <krylith/sell.hpp>
#include <krylith/sparse.hpp>
#include <vector>

namespace kl = krylith;

namespace {

/// [1 0 2; 0 3 0]
kl::Csr<double> two_by_three(const kl::Executor& exec) {
  return kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
}

void check_csr(const kl::Executor& exec) {
  const auto A = two_by_three(exec);
  assert(A.row_offsets().to_vector() == std::vector({0, 2, 3}) && A.columns().to_vector() == std::vector({0, 2, 1}));
  assert(A.with_kernel(kl::Kernel::merge).kernel() == kl::Kernel::merge);
  assert(kl::transpose(A).values().to_vector() == std::vector<double>({1, 3, 2}) &&
         kl::conjugate_transpose(A).rows() == 3);

  const kl::Csr<double, std::int64_t> wide = kl::to_csr<std::int64_t>(A);
  assert(wide.columns().to_vector() == std::vector<std::int64_t>({0, 2, 1}));
  assert(kl::Csr<double>::from_arrays(2, 3, A.row_offsets(), A.columns(), A.values()).values().data() ==
         A.values().data());
  assert(kl::Csr<float>::from_vectors(exec, 1, 2, {0, 1}, {1}, {5}).nnz() == 1);

  const int offsets[] = {1, 3, 4};
  const int indices[] = {1, 3, 2};
  double values[] = {1, 2, 3};
  const auto cpu = kl::Executor::cpu();
  const auto view = kl::Csr<double>::view(cpu, 2, 3, offsets, indices, values, kl::IndexBase::one, kl::Validate::yes);
  assert(view.values().data() == values && view.to(exec).columns().to_vector() == A.columns().to_vector());
  assert(kl::Csr<double>::from_csc(cpu, 3, 2, offsets, indices, values, kl::IndexBase::one).columns().to_vector() ==
         std::vector({0, 1, 0}));
}

void check_coo(const kl::Executor& exec) {
  const auto A = kl::Coo<double>::from_vectors(exec, 2, 3, {1, 0, 0}, {1, 0, 2}, {3, 1, 2});
  const kl::Coo<double> sorted = kl::to_coo(A);
  assert(!A.sorted_by_row() && sorted.sorted_by_row() && sorted.row_indices().to_vector() == std::vector({0, 0, 1}));

  const auto shared = kl::Coo<double>::from_arrays(2, 3, A.row_indices(), A.columns(), A.values());
  const auto view = kl::Coo<double>::view(exec, 2, 3, 3, A.row_indices().data(), A.columns().data(), A.values().data());
  assert(shared.values().data() == view.values().data());
  assert(kl::to_csr(kl::transpose(view.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(view).rows() == 3);
}

void check_ell(const kl::Executor& exec) {
  const auto A = two_by_three(exec);
  const kl::Ell<double> E = kl::to_ell(A);
  assert(E.width() == 2 && E.columns().to_vector() == std::vector({0, 1, 2, -1}));
  assert(kl::to_csr(kl::transpose(E.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(E).rows() == 3);
}

void check_sell(const kl::Executor& exec) {
  const auto A = two_by_three(exec);
  const kl::Sell<double> S = kl::to_sell(A, {.slice = 2, .threads_per_row = 1, .sort_window = 1});
  assert(S.options().slice == 2 && S.slice_offsets().to_vector() == std::vector({0, 4}) && S.row_order().size() == 0);
  assert(S.columns().to_vector() == std::vector({0, 1, 2, -1}));
  assert(kl::to_csr(kl::transpose(S.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(S).rows() == 3);
}

void check_dia(const kl::Executor& exec) {
  const auto A = two_by_three(exec);
  const kl::Dia<double> D = kl::to_dia(A);
  assert(D.offsets().to_vector() == std::vector({0, 2}) &&
         D.values().slice(0, 3).to_vector() == std::vector<double>({1, 3, 2}));
  assert(kl::to_csr(kl::transpose(D.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(D).rows() == 3);
}

void check_hyb(const kl::Executor& exec) {
  const auto A = two_by_three(exec);
  const kl::Hyb<double> H = kl::to_hyb(A, {.width = 1});
  assert(H.ell().width() == 1 && H.coo().nnz() == 1 && H.values().to_vector() == std::vector<double>({1, 3, 2}));
  assert(kl::to_csr(kl::transpose(H.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(H).rows() == 3);
}

void check_bsr() {
  const auto exec = kl::Executor::cpu();
  const int block_offsets[] = {1, 2};
  const int block_columns[] = {1};
  const double values[] = {1, 2, 3, 4};
  const auto A = kl::Bsr<double>::view(exec, 2, 2, block_offsets, block_columns, values,
                                       {.block_size = 2, .order = kl::BlockOrder::column_major}, kl::IndexBase::one);
  assert(A.options().block_size == 2 && A.block_offsets().to_vector() == std::vector({0, 1}));

  const kl::Bsr<double> B =
      kl::to_bsr(A.to(kl::Executor::best()), {.block_size = 2, .order = kl::BlockOrder::row_major});
  assert(B.values().to_vector() == std::vector<double>({1, 3, 2, 4}));

  const auto C = kl::Bsr<double>::from_arrays(2, 2, B.block_offsets(), B.block_columns(), B.values(), B.options());
  assert(kl::transpose(C).values().to_vector() == std::vector<double>({1, 2, 3, 4}));
  assert(kl::conjugate_transpose(C).nnz() == 4);
}

void check_packed(const kl::Executor& exec) {
  auto A = two_by_three(exec);
  kl::Packed<double> P = kl::pack(A);
  assert(P.nnz() == 3 && P.bytes() > 0 && P.name() == "packed" && !P.describe().empty());

  kl::scale(2, kl::Dense<double>::view(exec, A.values().data(), A.nnz()));
  P.refresh();
  const auto y = kl::Dense<double>::zeros(exec, 2);
  P.apply(kl::Dense<double>::from_vector(exec, {1, 10, 100}), y);
  assert(y.to_vector() == std::vector<double>({402, 60}));
}

void check_sparse(const kl::Executor& exec) {
  const auto A = two_by_three(exec);
  kl::Sparse<double> any = A;
  assert(any.format() == kl::Format::csr && any.nnz() == 3 && any.bytes() == 48 && !any.describe().empty());

  kl::scale(2, kl::Dense<double>::view(exec, any.values().data(), any.nnz()));
  assert(A.values().to_vector() == std::vector<double>({2, 4, 6}));
}

void check_format(const kl::Executor& exec) {
  const auto A = two_by_three(exec);
  assert(kl::formats().front() == kl::Format::csr && kl::to_string(kl::Format::sell) == "sell");
  for (const kl::Format format : {kl::Format::csr, kl::Format::coo, kl::Format::ell, kl::Format::sell, kl::Format::dia,
                                  kl::Format::hyb, kl::Format::bsr}) {
    const kl::Sparse<double> B = kl::to_format(A, format);
    assert(B.name() == kl::to_string(format) && B.nnz() == 3);
    assert(kl::transpose(B).format() == format && kl::conjugate_transpose(B).rows() == 3);
  }
}

void check_kernel(const kl::Executor& exec) {
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  assert(kl::kernels().front() == kl::Kernel::automatic && kl::to_string(kl::Kernel::automatic) == "auto");
  assert(kl::to_string(kl::Kernel::cusparse) == "cusparse" && kl::to_string(kl::Kernel::merge) == "merge");
  assert(A.with_kernel(kl::Kernel::scalar).kernel() == kl::Kernel::scalar);
  assert(A.with_kernel(kl::Kernel::vector, kl::KernelOptions{.lanes = 8}).kernel() == kl::Kernel::vector);
}

void check_mirror() {
  const auto upper = kl::Csr<double>::from_triplets(kl::Executor::best(), 2, 2, {{0, 0, 4}, {0, 1, 1}, {1, 1, 2}});

  const kl::Csr<double> A = kl::mirrored(upper, kl::Mirror::symmetric);
  assert(A.values().to_vector() == std::vector({4.0, 1.0, 1.0, 2.0}));
  assert(kl::to_string(kl::Mirror::hermitian) == "hermitian");
}

}  // namespace

int main() {
  const auto exec = kl::Executor::best();
  check_csr(exec);
  check_coo(exec);
  check_ell(exec);
  check_sell(exec);
  check_dia(exec);
  check_hyb(exec);
  check_bsr();
  check_packed(exec);
  check_sparse(exec);
  check_format(exec);
  check_kernel(exec);
  check_mirror();
}
