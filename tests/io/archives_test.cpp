#include "packers.hpp"
#include "scratch.hpp"

namespace krylith::test {
namespace {

using Values = std::vector<double>;

std::string one_by_one(int value) {
  return "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 " + std::to_string(value) + "\n";
}

std::string gzipped(const std::string& bytes) {
  const Scratch scratch;
  write_text(scratch / "bytes.gz", bytes);
  return scratch.load("bytes.gz");
}

/// The matrix's value, and the right-hand side's if there is one.
Values system_in(const Files& files) {
  const Scratch scratch;
  const InputFile file(scratch.save("download", gzipped(tar(files))));
  Values values = by_rows(file.read_matrix<double>(Executor::cpu()));
  if (const auto b = file.right_hand_side()) values.push_back(b->read_dense<double>(Executor::cpu()).to_vector().at(0));
  return values;
}

TEST(Archives, GiveTheMatrixAndItsRightHandSideInAnyOrder) {
  for (const std::string folder : {"A_1/", "./A_1/", "", "data/"}) {
    Files files{{folder + "._A_1.mtx", "\5\26\7"},
                {folder + "A_1.mtx", one_by_one(1)},
                {folder + "A_1_b.mtx", one_by_one(2)},
                {folder + "A_1_coord.mtx", one_by_one(3)},
                {folder + "A_1_rowname.txt", "first"}};
    for (std::size_t turn = 0; turn < files.size(); ++turn) {
      EXPECT_EQ(system_in(files), (Values{1, 2})) << folder << turn;
      std::ranges::rotate(files, files.begin() + 1);
    }
  }
  EXPECT_EQ(system_in({{"b.txt", "2"}, {"A.mtx", one_by_one(1)}}), (Values{1, 2}));
  EXPECT_EQ(system_in({{"m/m_b.png", "?"}, {"m/m.mtx", one_by_one(1)}, {"m/m_rhs1.mtx", one_by_one(2)}}),
            (Values{1, 2}));
  EXPECT_EQ(system_in({{"b.mtx", one_by_one(1)}}), Values{1});
  EXPECT_EQ(system_in({{"A_b/A_b.mtx", one_by_one(1)}}), Values{1});
  EXPECT_EQ(system_in({{"A.mtx.gz", gzipped(one_by_one(1))}, {"A_b.txt", "2"}}), (Values{1, 2}));
}

TEST(Archives, MayBeAskedForTheRightHandSideFirst) {
  const Scratch scratch;
  const InputFile file(scratch.save("A.tar", tar({{"A/A.mtx", one_by_one(1)}, {"A/A_b.mtx", one_by_one(2)}})));
  EXPECT_EQ(file.format(), "Matrix Market, \"A/A.mtx\" in a tar archive");
  EXPECT_EQ(file.right_hand_side().value().read_dense<double>(Executor::cpu()).to_vector(), Values{2});
  EXPECT_EQ(by_rows(file.read_matrix<double>(Executor::cpu())), Values{1});
}

TEST(Archives, NameWhatIsWrong) {
  EXPECT_ERROR(matrix_from("B" + tar({{"A.mtx", one_by_one(1)}}).substr(1)), FileError, "cut short or damaged");
  EXPECT_ERROR(system_in({{"README", "1"}}), FileError, "has no Matrix Market");
  EXPECT_ERROR(system_in({{"A.petsc", "?"}, {"b.mtx", one_by_one(2)}}), FileError, "has no Matrix Market");
  EXPECT_ERROR(system_in({{"[Content_Types].xml", "<"}}), FileError, "a spreadsheet");
  for (const Files& two : {Files{{"A.mtx", one_by_one(1)}, {"B.mtx", one_by_one(2)}},
                           Files{{"A/A.mtx", one_by_one(1)}, {"B/B.mtx", one_by_one(2)}}}) {
    EXPECT_ERROR(system_in(two), FileError, "several matrices, such as \"" + two[0].first + "\", \"" + two[1].first);
  }
  EXPECT_ERROR(system_in({{"A/A.mtx", one_by_one(1) + "1 1 1\n"}}), FileError, "download, line 4: too many");
}

TEST(Archives, AreCheckedToTheirEnd) {
  // So much follows the matrix that it has been read long before the checksum.
  std::string bytes = gzipped(tar({{"A/A.mtx", one_by_one(1)}, {"A/A_notes.txt", std::string(2'000'000, 'x')}}));
  EXPECT_EQ(by_rows(matrix_from(gzipped(bytes) + std::string(100, '\0'))), Values{1});
  EXPECT_ERROR(matrix_from(bytes.substr(0, bytes.size() - 1)), FileError, "cut short or damaged");
  ++bytes[bytes.size() - 6];
  EXPECT_ERROR(matrix_from(bytes), FileError, "cut short or damaged");
}

}  // namespace
}  // namespace krylith::test
