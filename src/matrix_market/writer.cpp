#include "matrix_market/writer.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace tephra::matrix_market {
namespace {

// A regular file is written beside its place and then renamed. A pipe or a device is written as is.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path) : path_(path), target_(path) {
    struct stat old = {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
      file_ = std::fopen(path.c_str(), "we");
      check(file_ != nullptr);
      return;
    }
    if (exists) {  // a link stays a link, and a read-only file is not replaced
      std::array<char, PATH_MAX> resolved{};
      check(access(path.c_str(), W_OK) == 0 && realpath(path.c_str(), resolved.data()) != nullptr);
      target_ = resolved.data();
    }
    static std::atomic<unsigned> serial{0};
    const std::string folder = target_.substr(0, target_.rfind('/') + 1);
    for (int attempt = 0; attempt < 100 && file_ == nullptr; ++attempt) {
      draft_ = folder + ".tephra-" + std::to_string(getpid()) + "-" + std::to_string(serial++);
      file_ = std::fopen(draft_.c_str(), "wxe");
      if (file_ == nullptr && errno != EEXIST) break;
    }
    check(file_ != nullptr);
    if (exists) fchmod(fileno(file_), old.st_mode & 0777);  // not every file system has modes
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (file_ != nullptr) std::fclose(file_);
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  void put(std::string_view text) {
    check(std::fwrite(text.data(), 1, text.size(), file_) == text.size());
  }

  // The shortest spelling that gives the number back, whatever the locale.
  template <class Number>
  void put(Number number, char separator) {
    std::array<char, 32> text{};
    char* end = std::to_chars(text.data(), &text.back(), number).ptr;
    *end = separator;
    put({text.data(), end + 1});
  }

  void commit() {
    check(std::fflush(file_) == 0 && (draft_.empty() || fsync(fileno(file_)) == 0));
    check(std::fclose(std::exchange(file_, nullptr)) == 0);
    check(draft_.empty() || std::rename(draft_.c_str(), target_.c_str()) == 0);
    draft_.clear();
  }

 private:
  void check(bool succeeded) const {
    if (succeeded) return;
    const int cause = errno;
    throw Error(cause == ENOENT ? Status::not_found : Status::unknown, "cannot write ", path_, ": ",
                std::generic_category().message(cause));
  }

  std::string path_;
  std::string target_;
  std::string draft_;
  std::FILE* file_ = nullptr;
};

// The reader rounds twice, through a double, which changes the shortest spelling of a few floats.
bool survives_as_float(float value) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), &text.back(), value).ptr;
  double wide = 0;
  std::from_chars(text.data(), end, wide);
  return static_cast<float>(wide) == value;
}

}  // namespace

void write(const std::string& path, const Contents& contents, bool complex, bool single) {
  for (const Entry& entry : contents.entries) {
    if (std::isfinite(entry.value.real()) && std::isfinite(entry.value.imag())) continue;
    throw Error(Status::not_finite, "cannot write ", path, ": the entry in row ", entry.row,
                " and column ", entry.col, " is not finite");
  }

  OutputFile file(path);
  const auto put_part = [&](double part, char separator) {
    if (single && survives_as_float(static_cast<float>(part))) {
      file.put(static_cast<float>(part), separator);
    } else {
      file.put(part, separator);
    }
  };
  file.put("%%MatrixMarket matrix coordinate ");
  file.put(complex ? "complex general\n" : "real general\n");
  file.put(contents.rows, ' ');
  file.put(contents.cols, ' ');
  file.put(contents.entries.size(), '\n');
  for (const Entry& entry : contents.entries) {
    file.put(entry.row + 1, ' ');
    file.put(entry.col + 1, ' ');
    put_part(entry.value.real(), complex ? ' ' : '\n');
    if (complex) put_part(entry.value.imag(), '\n');
  }
  file.commit();
}

}  // namespace tephra::matrix_market
