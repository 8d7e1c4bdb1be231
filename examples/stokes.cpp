// A block preconditioner for the saddle point [F G; B 0], whose first unknowns are the velocities:
//
//     stokes examples/data/channel.mtx examples/data/channel_b.mtx 42

#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;

int main(int argc, char** argv) try {
  if (argc != 4) throw kl::InvalidArgument("usage: stokes MATRIX RHS VELOCITIES");
  const auto exec = kl::Executor::best();
  const auto A = kl::read_matrix<double>(argv[1], exec);
  const auto b = kl::read_dense<double>(argv[2], exec);

  const kl::Range u{0, std::stoll(argv[3])};
  const kl::Range p{u.end, A.rows()};
  const auto F = kl::submatrix(A, u, u);
  const auto G = kl::submatrix(A, u, p);
  const auto B = kl::submatrix(A, p, u);

  // The least-squares commutator (Elman, 1999) stands for the inverse of the Schur complement B F^-1 G.
  const auto D = kl::inverse_diagonal(F);
  const auto L = kl::amg(kl::multiply(B, kl::multiply(D, G)));
  const auto S = L * B * D * F * D * G * L;

  // The inverse of the upper block triangle: first the pressure, and then the velocity.
  const auto M = kl::block_operator<double>({{kl::amg(F), {}}, {{}, kl::identity(L)}}) *
                 kl::block_operator<double>({{kl::identity(F), -G}, {{}, kl::identity(L)}}) *
                 kl::block_operator<double>({{kl::identity(F), {}}, {{}, -S}});

  const auto x = kl::Dense<double>::zeros(exec, A.cols());
  const kl::Result result = kl::Gmres(A, M, {.restart = 100}).solve(b, x);
  std::cout << result << '\n';
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
