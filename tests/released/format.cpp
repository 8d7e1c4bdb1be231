#include <krylith/format.hpp>

#include <cassert>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  assert(kl::formats().front() == kl::Format::csr && kl::to_string(kl::Format::sell) == "sell");
  for (const kl::Format format : {kl::Format::csr, kl::Format::coo, kl::Format::ell, kl::Format::sell, kl::Format::dia,
                                  kl::Format::hyb, kl::Format::bsr}) {
    const kl::Sparse<double> B = kl::to_format(A, format);
    assert(B.name() == kl::to_string(format) && B.nnz() == 3);
    assert(kl::transpose(B).format() == format && kl::conjugate_transpose(B).rows() == 3);
  }
}
