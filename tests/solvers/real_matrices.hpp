#pragma once

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "krylith/krylith.hpp"
#include "support/solver_test.hpp"
#include "support/test_data.hpp"

namespace krylith::test {

inline std::vector<std::string> matrices_of_kind(const std::vector<std::string>& kinds) {
  std::ifstream index(test_data() / "matrices/index.tsv");
  std::vector<std::string> names;
  for (std::string line, name, kind; std::getline(index, line);) {
    std::istringstream(line) >> name >> kind;
    if (std::ranges::count(kinds, kind) > 0) names.push_back(name);
  }
  return names;
}

inline std::vector<std::string> real_square_matrices() { return matrices_of_kind({"spd", "symmetric", "general"}); }

/// On the CPU.
template <class T>
Csr<T> real_matrix(const std::string& name) {
  return read_matrix<T>(test_data() / "matrices" / (name + ".mtx.gz"), Executor::cpu());
}

class RealMatrices : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cpu") return;
    SKIP_WITHOUT_GPU();
    exec = Executor::cuda();
  }

  Executor exec = Executor::cpu();
};

}  // namespace krylith::test
