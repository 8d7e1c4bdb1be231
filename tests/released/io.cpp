#include <krylith/io.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  kl::check_writable("A.mtx");
  kl::write_text("A.mtx", "%%MatrixMarket matrix coordinate real symmetric\n%a note\n2 2 2\n1 1 4\n2 1 -1\n");

  const kl::InputFile file("A.mtx", {.max_line_length = 80, .max_order = 2, .max_decompressed_bytes = 1000});
  assert(file.format() == "Matrix Market" && file.comments().find("a note") != std::string::npos);
  assert(!file.is_complex() && !file.is_dense() && file.size()->rows == 2 && file.size()->cols == 2);

  const auto go_on = [](const kl::FileProgress& progress) { return progress.bytes >= 0 && progress.fraction <= 1; };
  kl::write_matrix("A.npz", file.read_matrix<double>(exec), {.progress = go_on});
  assert(kl::read_matrix<double>("A.npz", exec, {.progress = go_on}).values().to_vector() ==
         std::vector<double>({4, -1, -1}));
  assert(!file.right_hand_side());

  kl::write_dense("dense.npy.gz", file.read_dense<float>(exec));
  assert(kl::read_dense<float>("dense.npy.gz", exec).to_vector() == std::vector<float>({4, -1, -1, 0}));
}
