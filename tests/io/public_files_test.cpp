#include <cmath>
#include <map>

#include "scratch.hpp"
#include "support/test_data.hpp"

namespace krylith::test {
namespace {

using Complex = std::complex<double>;
using Record = std::map<std::string, std::string>;

/// The rows of a tab-separated file, keyed by its first line.
std::vector<Record> read_records(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string heading;
  std::getline(file, heading);
  std::vector<Record> records;
  for (std::string line; std::getline(file, line);) {
    std::istringstream keys(heading);
    std::istringstream cells(line);
    Record& record = records.emplace_back();
    for (std::string key; std::getline(keys, key, '\t');) std::getline(cells, record[key], '\t');
  }
  EXPECT_FALSE(records.empty()) << path;
  return records;
}

void expect_shape(const Csr<Complex>& A, const Record& record) {
  EXPECT_EQ(A.rows(), std::stoll(record.at("rows")));
  EXPECT_EQ(A.cols(), std::stoll(record.at("cols")));
  EXPECT_EQ(A.nnz(), std::stoll(record.at("nnz")));
}

void expect_sums(const std::vector<Complex>& values, const Record& record) {
  std::complex<long double> wide_sum = 0;
  long double squares = 0;
  for (const std::complex<long double> value : values) {
    wide_sum += value;
    squares += std::norm(value);
  }
  const auto sum = static_cast<Complex>(wide_sum);
  const auto norm = static_cast<double>(std::sqrt(squares));
  EXPECT_NEAR(sum.real(), std::stod(record.at("sum")), 1e-14 * norm);
  EXPECT_NEAR(sum.imag(), std::stod(record.at("sum_imag")), 1e-14 * norm);
  EXPECT_NEAR(norm, std::stod(record.at("frobenius")), 1e-14 * norm);
}

TEST(PublicFiles, EachProgramsFormOfOneSystemGivesIt) {
  SKIP_WITHOUT_TEST_DATA("inputs");
  const auto read = [](const char* name) {
    const InputFile file(test_data() / "inputs" / name);
    EXPECT_EQ(by_rows(file.read_matrix<double>(Executor::cpu())), (std::vector<double>{4, 1, 0, 1, 3, 1, 0, 1, 2}))
        << name;
    return file.right_hand_side();
  };
  for (const char* name :
       {"triplets.dat", "triplets_from_0.csv", "triplets_sized.dat", "octave.txt", "dense.csv", "no_field.mtx"})
    EXPECT_FALSE(read(name)) << name;
  for (const char* name : {"workspace.mat", "problem.mat", "amgx.mtx", "IJ.A"})
    EXPECT_EQ(read(name).value().read_dense<double>(Executor::cpu()).to_vector(), (std::vector<double>{6, 10, 8}))
        << name;
}

TEST(PublicFiles, OtherProjectsFilesAreReadOrRefusedAsListed) {
  SKIP_WITHOUT_TEST_DATA("files");
  for (const Record& record : read_records(test_data() / "files/expected.tsv")) {
    const std::string& name = record.at("file");
    const auto path = test_data() / "files" / name;
    SCOPED_TRACE(name);
    if (record.at("frobenius").empty() || record.at("frobenius") == "inf") {
      EXPECT_ERROR(read_matrix<Complex>(path, Executor::cpu()), FileError, name + ", line ");
      EXPECT_ERROR(read_dense<Complex>(path, Executor::cpu()), FileError, name + ", line ");
    } else {
      const auto A = read_matrix<Complex>(path, Executor::cpu());
      expect_shape(A, record);
      expect_sums(A.values().to_vector(), record);
      if (A.rows() * A.cols() < 200'000) expect_sums(read_dense<Complex>(path, Executor::cpu()).to_vector(), record);
    }
  }
}

TEST(PublicFiles, StoredRightHandSidesAreThoseOfTheCollection) {
  SKIP_WITHOUT_TEST_DATA("files");
  SKIP_WITHOUT_TEST_DATA("matrices");
  for (const std::string name : {"illc1033", "well1850"}) {
    const InputFile file(test_data() / "files/HarwellRutherfordBoeing.jl" / (name + ".rra"));
    EXPECT_EQ(file.right_hand_side().value().read_dense<double>(Executor::cpu()).to_vector(),
              read_dense<double>(test_data() / "matrices" / (name + "_b.mtx.gz"), Executor::cpu()).to_vector());
  }
}

TEST(PublicFiles, RealMatricesHaveTheirListedShapes) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  for (const Record& record : read_records(test_data() / "matrices/index.tsv")) {
    const std::string stem = test_data() / "matrices" / record.at("name");
    SCOPED_TRACE(stem);
    const InputFile file(stem + ".mtx.gz");
    EXPECT_EQ(file.is_complex(), record.at("kind") == "complex");
    const auto A = file.read_matrix<Complex>(Executor::cpu());
    expect_shape(A, record);
    if (std::filesystem::exists(stem + "_b.mtx.gz")) {
      EXPECT_EQ(read_dense<double>(stem + "_b.mtx.gz", Executor::cpu()).rows(), A.rows());
    }
    if (A.rows() != A.cols()) continue;

    std::int64_t zero_diagonal = A.rows();
    for (std::int64_t i = 0; i < A.rows(); ++i) {
      for (auto entry = A.row_offsets().data()[i]; entry < A.row_offsets().data()[i + 1]; ++entry) {
        if (A.columns().data()[entry] == i && A.values().data()[entry] != 0.0) --zero_diagonal;
      }
    }
    EXPECT_EQ(zero_diagonal, std::stoll(record.at("zero_diagonal")));
  }
}

}  // namespace
}  // namespace krylith::test
