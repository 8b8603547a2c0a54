#include "matrix_market/reader.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "matrix_market/line_reader.hpp"

namespace tephra::matrix_market {
namespace {

enum class Format { coordinate, array };
enum class Field { real, integer, complex, pattern };
enum class Symmetry { general, symmetric, skew, hermitian };

struct Header {
  Format format = Format::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index cols = 0;
  Index entries = 0;

  // An array lists only the lower triangle of a matrix with a symmetry.
  Index first_row(Index col) const {
    if (symmetry == Symmetry::general) return 0;
    return symmetry == Symmetry::skew ? col + 1 : col;
  }
};

bool next_data_line(LineReader& lines) {
  while (lines.next()) {
    if (!lines.word(0).starts_with('%')) return true;
  }
  return false;
}

// `names` is in the order of the enumerators.
template <class Enum>
Enum keyword(const LineReader& lines, std::size_t position, const char* meaning,
             std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), lines.word(position));
  if (found == names.end()) {
    std::string accepted;
    for (const auto name : names) accepted.append(accepted.empty() ? "" : ", ").append(name);
    lines.fail("unknown ", meaning, " ", lines.quoted(position), "; expected one of ", accepted);
  }
  return static_cast<Enum>(found - names.begin());
}

Field read_field(const LineReader& lines) {
  if (lines.word(3) == "unsigned-integer") return Field::integer;  // as SciPy writes it
  return keyword<Field>(lines, 3, "field", {"real", "integer", "complex", "pattern"});
}

Header read_banner(LineReader& lines, const Target& target) {
  if (!lines.next()) lines.fail("the file is empty");
  if (lines.size() != 5 || lines.word(0) != "%%matrixmarket" || lines.word(1) != "matrix") {
    lines.fail("expected the header '%%MatrixMarket matrix <format> <field> <symmetry>'");
  }
  const Header header{keyword<Format>(lines, 2, "format", {"coordinate", "array"}),
                      read_field(lines),
                      keyword<Symmetry>(lines, 4, "symmetry",
                                        {"general", "symmetric", "skew-symmetric", "hermitian"})};
  if (header.format == Format::array && header.field == Field::pattern) {
    lines.fail("a pattern needs the coordinate format");
  }
  if (header.field == Field::complex && !target.complex) {
    lines.fail("the matrix is complex and this precision is real; use precision c or z");
  }
  return header;
}

void read_size(LineReader& lines, const Target& target, Header& header) {
  const bool coordinate = header.format == Format::coordinate;
  if (!next_data_line(lines)) lines.fail("the file ends before its size line");
  if (lines.size() != (coordinate ? 3U : 2U)) {
    lines.fail("expected the size line 'rows columns", coordinate ? " entries'" : "'");
  }
  header.rows = lines.integer(0, "the number of rows", 0, std::numeric_limits<int>::max());
  header.cols = lines.integer(1, "the number of columns", 0, std::numeric_limits<int>::max());
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    lines.fail("a matrix with a symmetry must be square, not ", header.rows, " x ", header.cols);
  }
  try {
    if (target.check_size != nullptr) target.check_size(header.rows, header.cols);
  } catch (const Error& error) {
    lines.fail(error.what());
  }
  header.entries = header.rows * header.cols;
  if (coordinate) {
    const Index most = target.sums_repeats ? std::numeric_limits<Index>::max() : header.entries;
    header.entries = lines.integer(2, "the number of entries", 0, most);
  } else if (header.symmetry != Symmetry::general) {
    header.entries =
        (header.entries + (header.symmetry == Symmetry::skew ? -1 : 1) * header.rows) / 2;
  }
}

std::complex<double> read_value(const LineReader& lines, Field field, const Target& target) {
  const auto part = [&](std::size_t position) {
    const double value = lines.number(position);
    if (target.overflows(value)) {
      lines.fail(lines.quoted(position), " overflows this precision");
    }
    if (field == Field::integer && value != std::trunc(value)) {
      lines.fail("the header says integer, but the value is ", lines.quoted(position));
    }
    return value;
  };
  if (field == Field::pattern) return 1;
  if (field == Field::complex) return {part(lines.size() - 2), part(lines.size() - 1)};
  return part(lines.size() - 1);
}

// Nothing is reserved for the announced count, so a broken file fails quickly whatever its size.
std::vector<Entry> read_entries(LineReader& lines, const Header& header, const Target& target) {
  const bool coordinate = header.format == Format::coordinate;
  std::size_t words = coordinate ? 2 : 0;
  if (header.field != Field::pattern) words += header.field == Field::complex ? 2 : 1;

  std::vector<Entry> entries;
  Index col = 0;
  Index row = header.first_row(col);
  while (next_data_line(lines)) {
    if (std::ssize(entries) == header.entries) {
      lines.fail("more entries than the ", header.entries, " that the size line announces");
    }
    if (lines.size() != words) {
      lines.fail("expected ", words, words == 1 ? " number" : " numbers", ", found ", lines.size());
    }
    if (coordinate) {
      row = lines.integer(0, "the row", 1, header.rows) - 1;
      col = lines.integer(1, "the column", 1, header.cols) - 1;
    }
    const auto value = read_value(lines, header.field, target);
    if (row == col && header.symmetry == Symmetry::skew && value != 0.0) {
      lines.fail("the diagonal of a skew-symmetric matrix must be zero");
    }
    if (row == col && header.symmetry == Symmetry::hermitian && value.imag() != 0) {
      lines.fail("the diagonal of a Hermitian matrix must be real");
    }
    entries.push_back({static_cast<int>(row), static_cast<int>(col), lines.line(), value});
    if (++row == header.rows) row = header.first_row(++col);
  }
  if (std::ssize(entries) < header.entries) {
    lines.fail("the file ends after ", entries.size(), " of ", header.entries, " entries");
  }
  return entries;
}

// Some programs add up repeated entries and others keep the last, so the target must choose. An
// entry and its mirror image are always refused: their sum would double a matrix listed in full.
void refuse_repeats(const LineReader& lines, const Header& header, const Target& target,
                    std::vector<Entry>& entries) {
  if (target.sums_repeats && header.symmetry == Symmetry::general) return;
  const auto place = [&](const Entry& entry) {
    const bool mirrored = header.symmetry != Symmetry::general && entry.row < entry.col;
    return mirrored ? std::pair(entry.row, entry.col) : std::pair(entry.col, entry.row);
  };
  std::sort(entries.begin(), entries.end(), [&](const Entry& x, const Entry& y) {
    return std::pair(place(x), x.line) < std::pair(place(y), y.line);
  });
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (place(entry) != place(entries[i - 1])) continue;
    if (target.sums_repeats && entry.row == entries[i - 1].row) continue;
    lines.fail_at(entry.line, "entry (", entry.row + 1, ", ", entry.col + 1,
                  ") was already set by line ", entries[i - 1].line);
  }
}

void add_mirror_images(Symmetry symmetry, std::vector<Entry>& entries) {
  if (symmetry == Symmetry::general) return;
  const std::size_t listed = entries.size();
  entries.reserve(2 * listed);
  for (std::size_t i = 0; i < listed; ++i) {
    auto [row, col, line, value] = entries[i];
    if (symmetry == Symmetry::skew) value = -value;
    if (symmetry == Symmetry::hermitian) value = std::conj(value);
    if (row != col) entries.push_back({col, row, line, value});
  }
}

}  // namespace

Contents read(std::istream& input, const std::string& name, const Target& target) {
  LineReader lines(input, name);
  Header header = read_banner(lines, target);
  read_size(lines, target, header);
  auto entries = read_entries(lines, header, target);
  if (header.format == Format::coordinate) refuse_repeats(lines, header, target, entries);
  add_mirror_images(header.symmetry, entries);
  return {header.rows, header.cols, header.format == Format::array, std::move(entries)};
}

std::ifstream open(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  file.peek();  // a folder opens, and fails only when read
  if (file.fail()) {
    throw Error(Status::not_found, "cannot read ", path, ": ",
                std::generic_category().message(errno));
  }
  return file;
}

}  // namespace tephra::matrix_market
