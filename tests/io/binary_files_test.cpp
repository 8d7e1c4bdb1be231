#include <cmath>

#include "packers.hpp"
#include "scratch.hpp"

// SciPy's files, mostly of [1 0 2; 0 3 0].

namespace krylith::test {
namespace {

using Values = std::vector<double>;
using Ints = std::vector<std::int32_t>;

const Values two_rows{1, 0, 2, 0, 3, 0};

std::string npy_of(const Ints& ints) { return npy("<i4", "(" + std::to_string(ints.size()) + ",)", bytes_of(ints)); }

/// The reader takes an archive of either kind.
std::string sparse_arrays(const std::string& format, Files arrays, const std::string& data_shape, const Values& data,
                          const Ints& shape = {2, 3}) {
  arrays.insert(arrays.end(), {{"format.npy", npy("|S3", "()", format)},
                               {"shape.npy", npy_of(shape)},
                               {"data.npy", npy("<f8", data_shape, bytes_of(data))}});
  return tar(arrays);
}

Files compressed(const Ints& offsets, const Ints& indices) {
  return {{"indptr.npy", npy_of(offsets)}, {"indices.npy", npy_of(indices)}};
}

TEST(Npz, ReadsEveryFormat) {
  for (const std::string& file :
       {sparse_arrays("csr", compressed({0, 2, 3}, {2, 0, 1}), "(3,)", {2, 1, 3}),
        sparse_arrays("csc", compressed({0, 1, 2, 3}, {0, 1, 0}), "(3,)", {1, 3, 2}),
        sparse_arrays("bsr", compressed({0, 1}, {0}), "(1, 2, 3)", two_rows),
        sparse_arrays("coo", {{"row.npy", npy_of({1, 0, 0, 1})}, {"col.npy", npy_of({1, 0, 2, 1})}}, "(4,)",
                      {1, 1, 2, 2}),
        sparse_arrays("coo", {{"coords.npy", npy("<i4", "(2, 3)", bytes_of(Ints{0, 0, 1, 0, 2, 1}))}}, "(3,)",
                      {1, 2, 3}),
        sparse_arrays("dia", {{"offsets.npy", npy_of({0, 2, -9})}}, "(3, 3)", {1, 3, 9, 9, 9, 2, 9, 9, 9})}) {
    EXPECT_EQ(by_rows(matrix_from(file)), two_rows);
  }
  EXPECT_EQ(dense_from(sparse_arrays("csr", compressed({0, 1}, {2}), "(1,)", {5}, {3})).to_vector(), (Values{0, 0, 5}));
  EXPECT_EQ(dense_from(tar({{"arr_0.npy", npy_of({4, 5})}})).to_vector(), (Values{4, 5}));
}

TEST(Npz, RefusesArraysThatDoNotFit) {
  const auto csr = [](const Ints& offsets, const Ints& indices, double value = 1) {
    return matrix_from(sparse_arrays("csr", compressed(offsets, indices), "(1,)", {value}));
  };
  EXPECT_ERROR(csr({0, 1}, {0}), FileError, "it has 2 elements, but the other arrays call for 3");
  EXPECT_ERROR(csr({0, 1, 0}, {0}), FileError, "element 2 is 0, but must be from 1 to 1");
  EXPECT_ERROR(csr({0, 2, 2}, {0}), FileError, "element 1 is 2");
  EXPECT_ERROR(csr({0, 1, 1}, {3}), FileError, "\"indices.npy\" in ");
  EXPECT_ERROR(csr({0, 0, 1}, {2}, NAN), FileError, "the value at [1, 2] is nan");
  EXPECT_ERROR(matrix_from(sparse_arrays("csr", {}, "(0,)", {})), FileError, "it has no indptr.npy");
  EXPECT_ERROR(matrix_from(sparse_arrays("lil", {}, "(0,)", {})), FileError, "the format is \"lil\"");
  EXPECT_ERROR(matrix_from(sparse_arrays("bsr", {}, "(0, 2, 2)", {})), FileError, "blocks of 2 x 2 don't fit");
  EXPECT_ERROR(matrix_from(sparse_arrays("bsr", {}, "(1099511627777, 1099511627777, 0)", {})), FileError, "don't fit");
}

SCALAR_TEST(Npz, RoundTripsExactly) {
  const Scratch scratch;
  const auto A = Csr<T>::from_vectors(exec, 3, 5, {0, 2, 2, 6}, {1, 4, 0, 1, 2, 3}, awkward_values<T>());
  for (const char* name : {"A.npz", "A.npz.gz"}) {
    write_matrix(scratch / name, A);
    const auto B = read_matrix<T>(scratch / name, exec);
    EXPECT_EQ(B.cols(), 5);
    EXPECT_EQ(B.row_offsets().to_vector(), A.row_offsets().to_vector());
    EXPECT_EQ(B.columns().to_vector(), A.columns().to_vector());
    EXPECT_EQ(bytes_of(B.values().to_vector()), bytes_of(awkward_values<T>()));
  }
  EXPECT_TRUE(scratch.load("A.npz").starts_with("PK\3\4"));
}

TEST(Npz, DamageNeverChangesTheNumbers) {
  const Scratch scratch;
  write_matrix(scratch / "A.npz", Csr<double>::from_triplets(Executor::cpu(), 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}}));
  const std::string whole = scratch.load("A.npz");
  int refused = 0;
  for (std::size_t byte = 0; byte < whole.size(); byte += 5) {
    std::string damaged = whole;
    damaged[byte] = static_cast<char>(damaged[byte] ^ 1);
    for (const std::string& file : {damaged, whole.substr(0, byte)}) {
      try {
        EXPECT_EQ(by_rows(matrix_from(file)), two_rows) << byte;
      } catch (const FileError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace krylith::test
