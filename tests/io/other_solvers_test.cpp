#include "io/scratch.hpp"

namespace krylith::test {
namespace {

const std::vector<double> S{4, 1, 0, 1, 3, 1, 0, 1, 2};
const std::vector<double> its_b{6, 10, 8};

void expect_system(const std::filesystem::path& path, const ReadOptions& options = {}) {
  SCOPED_TRACE(path.filename());
  const InputFile file(path, options);
  EXPECT_EQ(by_rows(file.read_matrix<double>(Executor::cpu())), S);
  for (const InputFile& again : {file, InputFile(path, options)})
    EXPECT_EQ(again.right_hand_side().value().read_dense<double>(Executor::cpu()).to_vector(), its_b);
}

void read_file(const std::filesystem::path& path, const ReadOptions& options = {}) {
  read_matrix<double>(path, Executor::cpu(), options);
}

TEST(Amgx, ReadsTextWithOrWithoutLengthsAndASeparateDiagonal) {
  const Scratch scratch;
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  const std::string apart = banner + "%%AMGX rhs diagonal base0\n3 3 4\n0 1 1\n1 0 1\n1 2 1\n2 1 1\n4\n3\n2\n";
  expect_system(scratch.save("A.mtx", apart + "6\n10\n8\n"));
  expect_system(scratch.save("A.mtx", apart + "3\n6\n10\n8\n"));
  expect_system(
      scratch.save("A.mtx", banner + "%%NVAMG 3 3 diagonal rhs solution\n3 3 0\n4 1 0 1 3 1 0 1 2\n3 6 10 8 3 0 0 0"));
  EXPECT_ERROR(read_file(scratch.save("A.mtx", apart + "6\n10\n")), FileError, "5 numbers follow the entries");
}

TEST(Amgx, ReadsItsBinaryForm) {
  const Scratch scratch;
  const std::string bytes = "%%NVAMGBinary\n" +
                            bytes_of<std::uint32_t>({1, 1, 0, 0, 1, 1, 1, 3, 4, /*offsets*/ 0, 1, 3, 4, 1, 0, 2, 1}) +
                            bytes_of<double>({1, 1, 1, 1, 4, 3, 2, 6, 10, 8});
  expect_system(scratch.save("A.bin", bytes));
  EXPECT_ERROR(read_file(scratch.save("A.bin", bytes.substr(0, bytes.size() - 8))), FileError, "cut short");
  EXPECT_ERROR(read_file(scratch.save("A.bin", bytes), {.max_order = 2}), FileError, "max-order");
}

TEST(Hypre, ReadsAllPartsFromTheNameOfAnyOrOfNone) {
  const Scratch scratch;
  scratch.save("IJ.A.00000", "1 2 1 2\n1 1 4\n1 2 1\n2 1 1\n2 2 3\n2 3 1\n");
  EXPECT_ERROR(read_file(scratch / "IJ.A"), FileError, "parts may be missing");
  scratch.save("IJ.A.00001", "3 2 3 2\n");
  scratch.save("IJ.A.00002", "3 3 3 3\r\n3 2 1\r\n3 3 2\r\n");
  scratch.save("IJ.b.00000", "1 3\n1 6\n2 10\n3 8\n");
  for (const char* name : {"IJ.A", "IJ.A.00000", "IJ.A.00002"}) expect_system(scratch / name);
  EXPECT_ERROR(read_file(scratch / "IJ.A", {.max_order = 2}), FileError, "max-order");
  EXPECT_ERROR(read_file(scratch / "IJ.A", {.max_decompressed_bytes = 50}), FileError, "max-decompressed-bytes");
  scratch.save("IJ.A.00003", "2 3 2 3\n2 2 1\n");
  EXPECT_ERROR(read_file(scratch / "IJ.A"), FileError, "left from another run");
  EXPECT_ERROR(read_file(scratch.save("x.00000", "0 2\n0 6\n1 10\n")), FileError, "cut short");
  EXPECT_EQ(dense_from("5 7\n1 2\n", "table.00100").to_vector(), (std::vector<double>{5, 1, 7, 2}));
}

TEST(Hypre, ReadsItsBinaryForm) {
  const Scratch scratch;
  using Words = std::vector<std::int64_t>;
  scratch.save("IJ.A.00000.bin", bytes_of(Words{1, 4, 8, 3, 3, 7, 5, 0, 1, 0, 1}) +
                                     bytes_of<int>({0, 0, 1, 1, 1, 0, 1, 1, 0, 2}) + bytes_of<double>({4, 1, 3, 1, 1}));
  EXPECT_ERROR(read_file(scratch / "IJ.A"), FileError, "2 of its 3 rows");
  scratch.save("IJ.A.00001.bin",
               bytes_of(Words{1, 8, 4, 3, 3, 7, 2, 2, 2, 2, 2, 2, 2, 2, 1}) + bytes_of<float>({2, 1}));
  scratch.save("IJ.b.00000.bin", bytes_of(Words{1, 8, 0, 3, 3, 3, 1, 0}) + bytes_of(its_b));
  expect_system(scratch / "IJ.A");
}

const std::string octave_matrix =
    "# type: sparse matrix\n# nnz: 7\n# rows: 3\n# columns: 3\n"
    "1 1 4\n2 1 1\n1 2 1\n2 2 3\n3 2 1\n2 3 1\n3 3 2\n\n\n";
const std::string octave_vector = "# type: matrix\n# rows: 3\n# columns: 1\n 6\n 10\n 8\n\n\n";

TEST(Workspaces, GiveTheVariablesThatAreMeantOrNamed) {
  const Scratch scratch;
  const std::string K =
      "# Created by Octave\n# name: title\n# type: string\n# elements: 1\n# length: 2\nhi\n\n# name: K\n" +
      octave_matrix;
  expect_system(scratch.save("saved", K + "# name: x\n" + octave_vector + "# name: f\n" + octave_vector));
  EXPECT_EQ(read_dense<double>(scratch / "saved", Executor::cpu()).to_vector(), its_b);
  EXPECT_ERROR(read_file(scratch / "saved", {.variable = "Q"}), FileError, "\"K\" (3 x 3)");

  const auto several = scratch.save("saved", K + "# name: M\n" + octave_matrix + "# name: load\n" + octave_vector);
  EXPECT_ERROR(read_file(several), FileError, "--variable NAME");
  EXPECT_FALSE(InputFile(several, {.variable = "M"}).right_hand_side());
  expect_system(several, {.variable = "M", .rhs_variable = "load"});
  EXPECT_ERROR(read_file(scratch.save("saved", K.substr(0, K.size() - 8))), FileError, "cut short");
}

TEST(Workspaces, KeepAStructsFieldsApart) {
  const Scratch scratch;
  const std::string old = "# name: old\n# type: scalar struct\n# ndims: 2\n 1 1\n# length: 2\n# name: A\n" +
                          octave_matrix + "# name: b\n" + octave_vector;
  const std::string range = "# name: b\n# type: double_range\n# base, limit, increment\n1 3 1\n";
  const auto path = scratch.save("saved", old + "# name: A\n" + octave_matrix + range);
  expect_system(path, {.variable = "old.A"});
  EXPECT_EQ(InputFile(path).variable(), "A");
  EXPECT_EQ(read_dense<double>(path, Executor::cpu()).to_vector(), (std::vector<double>{1, 2, 3}));
  EXPECT_ERROR(read_file(scratch.save("saved", old + "# name: K\n" + octave_matrix)), FileError, "--variable NAME");
}

TEST(Workspaces, AreWrittenForMatlabExactly) {
  using Z = std::complex<double>;
  const Scratch scratch;
  const std::vector<Z> values = awkward_values<Z>();
  for (const char* name : {"x.mat", "x.mat.gz"}) {
    write_dense(scratch / name, Dense<Z>::from_vector(Executor::cpu(), values, 2));
    EXPECT_EQ(bytes_of(read_dense<Z>(scratch / name, Executor::cpu()).to_vector()), bytes_of(values));
  }
  write_matrix(scratch / "A.mat", Csr<float>::from_vectors(Executor::cpu(), 2, 3, {0, 3, 3}, {2, 0, 2}, {1, 2, 3}));
  EXPECT_EQ(by_rows(read_matrix<double>(scratch / "A.mat", Executor::cpu())), (std::vector<double>{2, 0, 4, 0, 0, 0}));
  EXPECT_ERROR(read_file(scratch / "A.mat", {.max_order = 2}), FileError, "max-order");
  const std::string bytes = scratch.load("A.mat");
  EXPECT_ERROR(read_file(scratch.save("A.mat", bytes.substr(0, bytes.size() - 8))), FileError, "cut short");
  for (const std::size_t tag : {136, 152}) {  // of the flags, and of the shape
    const std::string damaged = std::string(bytes).replace(tag, 4, "\1\0\1\0", 4);
    EXPECT_ERROR(read_file(scratch.save("A.mat", damaged)), FileError, "damaged");
  }
  write_matrix(scratch / "A.mat", Csr<double>::from_triplets(Executor::cpu(), 2, 2, {}));
  EXPECT_EQ(read_matrix<double>(scratch / "A.mat", Executor::cpu()).nnz(), 0);
}

}  // namespace
}  // namespace krylith::test
