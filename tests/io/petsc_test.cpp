#include <bit>
#include <cmath>
#include <random>

#include "packers.hpp"
#include "scratch.hpp"
#include "support/test_data.hpp"

namespace krylith::test {
namespace {

using Complex = std::complex<double>;
using Complexes = std::vector<Complex>;
using Values = std::vector<double>;
using Ints = std::vector<std::int32_t>;

const Values two_petsc_rows{1, 0, 2, 0, 3, 0};

template <class I, class R>
std::string petsc_matrix(const std::vector<R>& values, const std::vector<I>& structure = {2, 1, 0, 2, 1}) {
  return big_endian<I>({1211216, 2, 3, 3}) + big_endian(structure) + big_endian(values);
}

template <class I, class R>
std::string petsc_vector(I length, const std::vector<R>& values) {
  return big_endian<I>({1211214, length}) + big_endian(values);
}

TEST(Petsc, FindsTheSizesOfItsNumbers) {
  EXPECT_EQ(by_rows(matrix_from(petsc_matrix<std::int32_t, double>({1, 2, 3}))), two_petsc_rows);
  EXPECT_EQ(by_rows(matrix_from(petsc_matrix<std::int64_t, double>({1, 2, 3}))), two_petsc_rows);
  EXPECT_EQ(by_rows(matrix_from(petsc_matrix<std::int32_t, float>({1, 2, 3}))), two_petsc_rows);
  EXPECT_EQ(by_rows(matrix_from<Complex>(petsc_matrix<std::int32_t, double>({1, 4, 2, 5, 3, 6}))),
            (std::vector<Complex>{{1, 4}, 0, {2, 5}, 0, {3, 6}, 0}));
  EXPECT_EQ(by_rows(matrix_from(big_endian(Ints{1211216, 2, 3, -1}) + big_endian(two_petsc_rows))), two_petsc_rows);
}

TEST(Petsc, TakesTheFirstVectorThatFitsForTheRightHandSide) {
  const Scratch scratch;
  const std::string A = petsc_matrix<std::int32_t, double>({1, 2, 3});
  const std::string b = petsc_vector(2, Values{7, 8});
  const std::string x = petsc_vector(3, Values{1, 1, 1});
  const std::array files{A + b + petsc_vector(2, Values{0, 0}), A + x + b, b + A};
  for (const std::string& bytes : files) {
    const InputFile file(scratch.save("system", bytes));
    EXPECT_EQ(by_rows(file.read_matrix<double>(Executor::cpu())), two_petsc_rows);
    EXPECT_EQ(file.right_hand_side().value().read_dense<double>(Executor::cpu()).to_vector(), (Values{7, 8}));
  }
  EXPECT_FALSE(InputFile(scratch.save("system", A + x)).right_hand_side());
  EXPECT_EQ(dense_from(b).to_vector(), (Values{7, 8}));
}

TEST(Petsc, RefusesWhatIsWrong) {
  const std::string A = petsc_matrix<std::int32_t, double>({1, 2, 3});
  EXPECT_ERROR(matrix_from(A.substr(0, A.size() - 1)), FileError, "cut short or damaged");
  EXPECT_ERROR(matrix_from(big_endian<std::int64_t>({1211216, 1 << 29, 1 << 29, 1LL << 62})), FileError, "cut short");
  EXPECT_ERROR(matrix_from(petsc_matrix(Values{1, 2, 3}, Ints{2, 2, 0, 2, 1})), FileError, "don't add up to the 3");
  EXPECT_ERROR(matrix_from(petsc_matrix(Values{1, 2, 3}, Ints{2, 1, 0, 3, 1})), FileError, "row 0 has the column 3");
}

/// A normal number or zero, which must fit.
std::string ieee_bytes(double number, int size) {
  if (size == 4) return big_endian<float>({static_cast<float>(number)});
  if (size == 8) return big_endian<double>({number});
  if (number == 0) return std::string(size, '\0');
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const std::uint64_t sign = bits >> 63U;
  const std::uint64_t exponent = std::ilogb(number) + (size == 2 ? 15 : 16383);
  if (size == 16) return big_endian<std::uint64_t>({sign << 63U | exponent << 48U | bits << 12U >> 16U, bits << 60U});
  return big_endian<std::uint16_t>({static_cast<std::uint16_t>(sign << 15U | exponent << 10U | bits << 12U >> 54U)});
}

/// Writes as one configuration of PETSc does.
struct PetscWriter {
  std::string scalar;
  int real_size;
  int index_size = 4;

  bool is_complex() const { return scalar.starts_with("complex"); }
  PetscWriter real() const { return {"float", real_size, index_size}; }

  std::string indices(const Ints& ints) const {
    return index_size == 4 ? big_endian(ints) : big_endian(std::vector<std::int64_t>(ints.begin(), ints.end()));
  }

  std::string values(const Complexes& all) const {
    std::string bytes;
    for (const Complex z : all)
      bytes += ieee_bytes(z.real(), real_size) + (is_complex() ? ieee_bytes(z.imag(), real_size) : "");
    return bytes;
  }

  std::string vec(const Complexes& all) const { return indices({1211214, static_cast<int>(all.size())}) + values(all); }

  /// A Mat of one row.
  std::string mat(const Complexes& all) const {
    const int n = static_cast<int>(all.size());
    Ints columns(n);
    std::iota(columns.begin(), columns.end(), 0);
    return indices({1211216, 1, n, n, n}) + indices(columns) + values(all);
  }
};

const std::array<PetscWriter, 7> petsc_writers{{{"float16", 2},
                                                {"float32", 4},
                                                {"float64", 8},
                                                {"float128", 16},
                                                {"complex64", 4},
                                                {"complex128", 8},
                                                {"complex256", 16}}};

Complexes petsc_values(const std::string& bytes, const std::string& scalar = "auto") {
  return read_dense<Complex>(Scratch().save("A", bytes), Executor::cpu(), {.petsc_scalar = scalar}).to_vector();
}

TEST(Petsc, EveryBuildIsReadRightOrRefusedByName) {
  for (PetscWriter writer : petsc_writers) {
    for (const int index_size : {4, 8}) {
      writer.index_size = index_size;
      for (const Complexes& values :
           {Complexes{4, 1, 1, 3, 1, 1, 2}, {4, -1, -1, 4}, {1, 1, 1}, {4, {-1, 1}, {-1, -1}}}) {
        if (!writer.is_complex() && values[1].imag() != 0) continue;
        for (const std::string& file : {writer.mat(values), writer.mat(values) + writer.vec({1}), writer.vec(values)}) {
          SCOPED_TRACE(writer.scalar + " " + testing::PrintToString(values));
          EXPECT_EQ(petsc_values(file, writer.scalar), values);
          if (writer.scalar == "complex64" || writer.scalar == "float128") {
            EXPECT_ERROR(petsc_values(file), FileError, "look like " + writer.scalar);
            EXPECT_ERROR(petsc_values(file), FileError, "--petsc-scalar");
          } else {
            EXPECT_EQ(petsc_values(file), values);
          }
        }
      }
    }
  }
}

TEST(Petsc, TheUsualBuildsAreReadWhateverTheirUnits) {
  for (const PetscWriter& writer : {PetscWriter{"float64", 8}, {"complex128", 8}}) {
    for (int n = 3; n < 1100; n += 53) {
      for (const double c : {1.0 * n * n, 1.0 / n / n, std::pow(10, n % 31 - 15)}) {
        for (const Complexes& values : {Complexes{4 * c, -c}, {1, 2 * c, -c}, {c, c}, {1e30, -c, 6 * c}}) {
          SCOPED_TRACE(writer.scalar + " " + testing::PrintToString(values));
          EXPECT_NO_THROW(EXPECT_EQ(petsc_values(writer.mat(values)), values));
        }
      }
    }
  }
}

TEST(Petsc, RandomValuesShowTheirType) {
  for (int trial = 0; trial < 60; ++trial) {
    std::mt19937 engine(trial);
    const auto draw = [&] {
      const double decades = std::uniform_real_distribution<>(-1, 1)(engine) * (trial % 3) * 3;
      return std::normal_distribution<>()(engine) * std::pow(10, decades);
    };
    Complexes real(40);
    Complexes complex(40);
    std::ranges::generate(real, draw);
    std::ranges::generate(complex, [&] { return Complex{draw(), draw()}; });
    EXPECT_EQ(petsc_values(PetscWriter{"float64", 8}.mat(real)), real);
    EXPECT_EQ(petsc_values(PetscWriter{"complex128", 8}.mat(complex)), complex);
    EXPECT_ERROR(petsc_values(PetscWriter{"float128", 16}.mat(real)), FileError, "look like float128") << trial;
    for (const Complexes& values : {real, complex})
      EXPECT_ERROR(petsc_values(PetscWriter{"complex64", 4}.mat(values)), FileError, "look like complex64") << trial;
  }
}

TEST(Petsc, ValuesMayFadeToNothing) {
  Complexes pulse;
  Complexes absorbed;
  for (int i = 1; i < 200; ++i) {
    pulse.push_back(std::polar(std::exp(-0.017 * i * i), 0.3 * i));
    absorbed.emplace_back(2 + std::sin(i), std::exp(-0.017 * i * i));
  }
  for (Complexes values : {pulse, absorbed}) {
    EXPECT_EQ(petsc_values(PetscWriter{"complex128", 8}.vec(values)), values);
    EXPECT_ERROR(petsc_values(PetscWriter{"complex64", 4}.vec(values)), FileError, "look like complex64");
    for (Complex& value : values) value.imag(0);
    EXPECT_EQ(petsc_values(PetscWriter{"float64", 8}.vec(values)), values);
    EXPECT_ERROR(petsc_values(PetscWriter{"float128", 16}.vec(values)), FileError, "look like float128");
  }
}

TEST(Petsc, RealVectorsShowThatTheSystemIsComplex) {
  const Scratch scratch;
  const Complexes row{4, {-1, 1}};
  for (const PetscWriter& writer : petsc_writers) {
    if (!writer.is_complex()) continue;
    // In complex64 the first real Vec, taken for complex, would end just where the second does.
    const std::string labels = writer.real().vec({1, 2, 3, 4, 5, 6, 7}) + writer.real().vec({1, 2, 3, 4, 5});
    const auto b_of = [&](const std::string& rest, const std::string& scalar = "auto") {
      const InputFile file(scratch.save("A", writer.mat(row) + rest), {.petsc_scalar = scalar});
      EXPECT_EQ(file.read_dense<Complex>(Executor::cpu()).to_vector(), row) << writer.scalar;
      return file.right_hand_side().value().read_dense<Complex>(Executor::cpu()).to_vector().at(0);
    };
    EXPECT_EQ(b_of(writer.vec({{3, 1}}) + labels), Complex(3, 1));
    EXPECT_EQ(b_of(writer.real().vec({3}) + labels), Complex(3));
    EXPECT_ERROR(b_of(writer.real().vec({3})), FileError, "it is real or cut short");
    EXPECT_EQ(b_of(writer.real().vec({3}), writer.scalar), Complex(3));
  }
}

TEST(Petsc, QuadruplePrecisionIsRoundedToTheNearestDouble) {
  const auto one_plus = [](std::uint64_t low) {
    return petsc_values(big_endian(Ints{1211214, 1}) + big_endian<std::uint64_t>({0x3FFFULL << 48U, low}), "float128");
  };
  EXPECT_EQ(one_plus(1ULL << 59U), Complexes{1});  // a tie
  EXPECT_EQ(one_plus((1ULL << 59U) + 1), Complexes{1 + 0x1p-52});
  const std::string huge = big_endian(Ints{1211214, 1}) + big_endian<std::uint64_t>({0x7000ULL << 48U, 0});
  EXPECT_ERROR(petsc_values(huge, "float128"), FileError, "not finite");
}

TEST(Petsc, AFileOfDoublesThatIsCutAnywhereIsRefused) {
  const PetscWriter writer{"float64", 8};
  const std::string A = writer.mat({4, 1, 3, 2, -1, 5, 7, 6});
  const std::string whole = A + writer.vec({1, 2, 3, 4});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    if (size == A.size()) continue;
    EXPECT_THROW(petsc_values(whole.substr(0, size)), FileError) << size;
  }
}

TEST(Petsc, AStatedScalarMustFit) {
  const std::string A = PetscWriter{"float64", 8}.mat({512});
  EXPECT_EQ(petsc_values(A, "float64"), Complexes{512});
  EXPECT_EQ(petsc_values(A, "complex64"), Complexes{4});
  EXPECT_ERROR(petsc_values(A, "float32"), FileError, "8 bytes for each value, but float32 takes 4");
  EXPECT_ERROR(petsc_values("1\n", "quad"), InvalidArgument, "\"quad\", but must be one of auto, float16");
}

TEST(Petsc, ItsOwnDataFilesHoldTheSameMatrix) {
  SKIP_WITHOUT_TEST_DATA("inputs/petsc");
  const auto folder = test_data() / "inputs/petsc";
  EXPECT_ERROR(InputFile{folder / "spd-real-int32-float128"}, FileError, "float128 (real, quadruple precision)");
  for (const std::string name : {"hpd-complex-int32-float32", "hpd-complex-int32-float64", "hpd-complex-int64-float32",
                                 "spd-real-int32-float128"}) {
    const bool is_real = name.starts_with("spd");
    const InputFile file(folder / name, {.petsc_scalar = is_real ? "float128" : "auto"});
    const Complexes A = by_rows(file.read_matrix<Complex>(Executor::cpu()));
    ASSERT_EQ(A.size(), 144) << name;
    EXPECT_EQ(A[0], Complex(4)) << name;
    EXPECT_EQ(A[1], Complex(-1, is_real ? 0 : 1)) << name;
    EXPECT_EQ(std::accumulate(A.begin(), A.end(), Complex()), Complex(14)) << name;
    const Complexes b = file.right_hand_side().value().read_dense<Complex>(Executor::cpu()).to_vector();
    EXPECT_EQ(b.at(0), is_real ? Complex(2) : Complex(-1, 2)) << name;
  }
}

TEST(Petsc, RealMatricesShowTheirType) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  for (const auto& entry : std::filesystem::directory_iterator(test_data() / "matrices")) {
    if (entry.path().extension() != ".gz") continue;
    SCOPED_TRACE(entry.path());
    Complexes values = read_matrix<Complex>(entry.path(), Executor::cpu()).values().to_vector();
    values.resize(std::min<std::size_t>(values.size(), 5000));
    EXPECT_NO_THROW(EXPECT_TRUE(petsc_values(PetscWriter{"complex128", 8}.vec(values)) == values));
    EXPECT_ERROR(petsc_values(PetscWriter{"complex64", 4}.vec(values)), FileError, "look like complex64");
    for (Complex& value : values) value.imag(0);
    EXPECT_TRUE(petsc_values(PetscWriter{"float64", 8}.vec(values)) == values);
    EXPECT_ERROR(petsc_values(PetscWriter{"float128", 16}.vec(values)), FileError, "look like float128");
  }
}

}  // namespace
}  // namespace krylith::test
