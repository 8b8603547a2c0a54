// Reading and writing sparse matrices. The tests of the testers cover the reader's checks.
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "magma/sparse.hpp"
#include "unit/cpp/support.hpp"

namespace tephra::test {
namespace {

namespace fs = std::filesystem;

class SparseFile : public testing::Test {
 protected:
  using Stored = magma::HostSparseMatrix<double>;

  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder); }

  std::string path() const { return folder + "/a.mtx"; }
  std::string saved(const std::string& text) const {
    std::ofstream(path()) << text;
    return path();
  }
  std::string text() const {
    std::ostringstream all;
    all << std::ifstream(path()).rdbuf();
    return all.str();
  }

  std::string folder = fs::temp_directory_path() / "tephra-XXXXXX";
};

TEST_F(SparseFile, AnUntidyFileReadsLikeACleanOne) {
  const std::string clean =
      "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 3 -0.25\n2 2 150\n3 1 -0.25\n";
  for (const char* untidy :
       {"\xEF\xBB\xBF%%matrixmarket MATRIX coordinate real symmetric\r\n% a\r\n\r\n 3\t3 2\r\n"
        "3 1 -.25\r\n2 2 +1.5D2",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n0\n-0.25\n150\n0\n0\n"}) {
    magma::DeviceSparseMatrix<double>::read(saved(untidy)).write(path());
    EXPECT_EQ(text(), clean);
  }
}

TEST_F(SparseFile, RepeatedEntriesAreSummedButMirrorImagesAreRefused) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  Stored::read(saved(banner + "unsigned-integer general\n1 1 2\n1 1 2\n1 1 3\n")).write(path());
  EXPECT_EQ(text(), banner + "real general\n1 1 1\n1 1 5\n");
  Stored::read(saved(banner + "real symmetric\n2 2 2\n2 1 2\n2 1 3\n")).write(path());
  EXPECT_EQ(text(), banner + "real general\n2 2 2\n1 2 5\n2 1 5\n");
  EXPECT_ILLEGAL(Stored::read(saved(banner + "real symmetric\n2 2 2\n2 1 2\n1 2 2\n")),
                 "line 4: entry (1, 2) was already set by line 3");
}

TEST_F(SparseFile, AMatrixTooLargeToBeDenseIsRead) {
  const auto a = Stored::read(
      saved("%%MatrixMarket matrix coordinate pattern general\n9 2000000000 1\n9 2000000000\n"));
  EXPECT_EQ(a.nonzeros(), 1);
  EXPECT_EQ(a.column_indices()[0], 1999999999);
}

TEST_F(SparseFile, NumbersComeBackExactly) {
  const auto check = [&](auto awkward) {
    using Limits = std::numeric_limits<decltype(awkward)>;
    using T = std::complex<decltype(awkward)>;
    const std::vector<magma::Triplet<T>> entries{{0, 0, {Limits::max(), Limits::denorm_min()}},
                                                 {0, 1, {awkward, -Limits::min()}}};
    magma::HostSparseMatrix<T>(1, 2, entries).write(path());
    const auto a = magma::HostSparseMatrix<T>::read(path());
    for (int k = 0; k < 2; ++k) EXPECT_EQ(a.values()[k], entries[k].value);
  };
  check(7.038531e-26F);  // its shortest spelling, read as a double, rounds to another float
  check(0.1 + 0.2);
}

TEST_F(SparseFile, AFailureSaysWhyAndKeepsTheOldFile) {
  const Stored a(1, 1, {{0, 0, 1}});
  EXPECT_ERROR(Stored::read(path()), MAGMA_ERR_NOT_FOUND, "cannot read", "No such file");
  EXPECT_ILLEGAL(Stored::read(saved("old")), "a.mtx, line 1");
  EXPECT_ERROR(a.write(folder + "/absent/a.mtx"), MAGMA_ERR_NOT_FOUND, "cannot write");
  EXPECT_ERROR(a.write(folder), MAGMA_ERR_UNKNOWN, "Is a directory");
  EXPECT_ERROR(Stored(2, 2, {{1, 0, std::nan("")}}).write(path()), MAGMA_ERR_NAN, "row 1");

  // As on a full disk.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{8, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_ERROR(a.write(path()), MAGMA_ERR_UNKNOWN, "File too large");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(text(), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(SparseFile, WritingKeepsALinkAndTheMode) {
  fs::permissions(saved("old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("a.mtx", folder + "/link");
  Stored(2, 3, {}).write(folder + "/link");
  EXPECT_EQ(Stored::read(path()).cols(), 3);
  EXPECT_EQ(fs::status(path()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace tephra::test
