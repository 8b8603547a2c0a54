#include "routines/common/placed_operand.hpp"

#include <sys/mman.h>

#include <cstring>
#include <numeric>
#include <random>

#include "core/cyclic.hpp"
#include "support/c_interface.hpp"
#include "support/parallel.hpp"

namespace tephra::catalogue {
namespace {

constexpr Index kPatternBytes = 4096;

// A signalling NaN spoils what reads it, and any arithmetic changes it. No pivot is so large.
const char* sentinels_of(char type) {
  static constexpr auto kPatterns = [] {
    std::array<std::array<std::uint64_t, kPatternBytes / 8>, 2> patterns{};
    patterns[0].fill(0x7fa5a5a57fa5a5a5);
    patterns[1].fill(0x7ff5a5a57fa5a5a5);
    return patterns;
  }();
  return reinterpret_cast<const char*>(kPatterns.at(bytes_of(real_type(type)) / 8).data());
}

// The step at which the last of `count` starts past entry 2^31.
Index far_step(Index count) { return (Index{1} << 31) / std::max<Index>(count - 1, 2) + 1; }

}  // namespace

std::ostream& operator<<(std::ostream& out, const Layout& layout) {
  constexpr std::array names{"in turn", "stacked", "exact", "far members", "far columns"};
  return out << names.at(static_cast<int>(layout.arrangement)) << ", alignment "
             << layout.row_alignment << ", padding " << layout.padding << ", gap " << layout.gap
             << (layout.shuffled ? ", shuffled" : "") << (layout.pinned ? ", pinned" : "")
             << (layout.shared_inputs ? ", shared inputs" : "");
}

PlacedOperand::PlacedOperand(Operand operand, const Form& form, const Layout& layout)
    : operand_(std::move(operand)),
      form_(form),
      entry_bytes_(bytes_of(form.type)),
      stacked_(form.has_ld && (layout.arrangement == Arrangement::stacked ||
                               layout.arrangement == Arrangement::far_columns)),
      pinned_(layout.pinned && (form.is_batched ? !form.has_ld : form.has_ld) &&
              (form.is_batched || form.home == Home::host)),
      far_(form.has_ld && layout.arrangement >= Arrangement::far_members),
      slot_of_(form.members) {
  place_.length = operand_.rows * operand_.cols;
  place_.bytes = place_.length * entry_bytes_;
  if (place_.length > 0) slots_ = form.shared ? std::min<Index>(form.members, 1) : form.members;
  if (!form.shared) std::iota(slot_of_.begin(), slot_of_.end(), 0);
  if (form.home == Home::distributed) {
    distribute(layout);
    return;
  }
  const std::vector<char*> starts = lay_out(layout);
  if (slots_ == 0) return;
  if (form.shared) place_.stride = 0;
  place_.address = starts[0];
  if (form.listed) list_members(starts, layout);
}

char* PlacedOperand::allocate(Index bytes, Home home, bool pinned, int device) {
  void* data = nullptr;
  const support::CurrentDevice current(device);
  if (far_ && home == Home::host && !pinned) {
    data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
    if (data == MAP_FAILED) throw Error(Status::host_alloc, "cannot map ", bytes, " bytes");
    owners_.emplace_back(data, [bytes](void* mapped) { munmap(mapped, bytes); });
  } else if (pinned) {
    support::require_success("magma_malloc_pinned", magma_malloc_pinned(&data, bytes));
    owners_.emplace_back(data, magma_free_pinned);
  } else if (home == Home::host) {
    support::require_success("magma_malloc_cpu", magma_malloc_cpu(&data, bytes));
    owners_.emplace_back(data, magma_free_cpu);
  } else {
    support::require_success("magma_malloc", magma_malloc(&data, bytes));
    owners_.emplace_back(data, magma_free);
  }
  allocations_.push_back({static_cast<char*>(data), bytes, device});
  return static_cast<char*>(data);
}

// The manual's rule spelled out, so that it shares nothing with the library's block-cyclic copies.
// A device without blocks gets a null pointer. The rows below each part are rows of the image too.
void PlacedOperand::distribute(const Layout& layout) {
  const auto [rows, cols, nb] = std::array{operand_.rows, operand_.cols, operand_.nb};
  const bool by_rows = operand_.blocks == support::Blocks::rows;
  const Range all{0, by_rows ? rows : cols};
  const Cyclic cyclic{nb, form_.devices};
  const Index tallest = std::max<Index>(by_rows ? cyclic.count(0, rows) : rows, 1);
  const Index ld = place_.ld = round_up(tallest, layout.row_alignment) + layout.padding;
  const Index holders = slots_ > 0 ? std::min<Index>(ceil_div(all.end, nb), form_.devices) : 0;
  image_ld_ = by_rows ? std::max<Index>(holders * ld, 1) : ld;
  image_entries_ = slots_ * image_ld_ * cols;
  list_.resize(MagmaMaxGPUs);
  place_.address = static_cast<void*>(list_.data());

  Index spare_row = rows;
  for (int device = 0; device < holders; ++device) {
    const Index held = cyclic.count(device, all.end);
    char* const part = list_[device] =
        allocate(ld * (by_rows ? cols : held) * entry_bytes_, Home::device, false, device);
    for (Index j = device; j * nb < all.end; j += form_.devices) {
      const Index size = all.piece(j * nb, nb).size();
      const Index local = j / form_.devices * nb * entry_bytes_;
      windows_.push_back(by_rows ? Window{j * nb, part + local, size, cols, ld, device}
                                 : Window{j * nb * ld, part + local * ld, ld, size, ld, device});
    }
    if (!by_rows) continue;
    windows_.push_back({spare_row, part + held * entry_bytes_, ld - held, cols, ld, device});
    spare_row += ld - held;
  }
}

// Returns where each slot starts.
std::vector<char*> PlacedOperand::lay_out(const Layout& layout) {
  const Index rows = operand_.rows;
  const Index alignment = form_.has_ld ? layout.row_alignment : 1;
  gap_ = layout.arrangement == Arrangement::exact ? 0 : layout.gap;
  const Index height = stacked_ ? slots_ * (rows + gap_) + rows : rows;
  image_ld_ = round_up(std::max<Index>(height, 1), alignment) + (form_.has_ld ? layout.padding : 0);
  if (operand_.increment != 0) image_ld_ = std::abs(operand_.increment);
  const Index extent = image_ld_ * std::max<Index>(operand_.cols - 1, 0) + rows;
  image_stride_ = stacked_ ? rows + gap_ : round_up(extent, alignment) + gap_;
  place_.ld = image_ld_;
  place_.stride = image_stride_;
  std::vector<char*> starts(slots_);
  if (slots_ == 0) return starts;

  image_entries_ = 2 * gap_ + (slots_ - 1) * image_stride_ + extent;
  if (layout.arrangement == Arrangement::exact && form_.listed) {
    for (Index slot = 0; slot < slots_; ++slot) {
      starts[slot] = allocate(extent * entry_bytes_, form_.home, pinned_, -1);
      windows_.push_back({slot * image_stride_, starts[slot], extent});
    }
    return starts;
  }

  // The image is cut into runs, which are spread out. What lies between them is never touched.
  Index runs = 1;
  Index run = image_entries_;
  Index step = run;
  if (far_ && layout.arrangement == Arrangement::far_members) {
    runs = slots_;
    run = image_stride_;
    step = place_.stride = far_step(runs);
  } else if (far_) {
    runs = operand_.cols;
    run = image_ld_;
    step = place_.ld = layout.far_ld > 0 ? layout.far_ld : far_step(runs);
  }
  const Index entries = image_entries_ + (runs - 1) * (step - run);
  char* const base = allocate(entries * entry_bytes_, form_.home, pinned_, -1);
  for (Index i = 0; i < runs; ++i) {
    windows_.push_back(
        {i * run, base + i * step * entry_bytes_, i + 1 < runs ? run : image_entries_ - i * run});
  }
  for (Index slot = 0; slot < slots_; ++slot) {
    starts[slot] = base + (gap_ + slot * place_.stride) * entry_bytes_;
  }
  return starts;
}

void PlacedOperand::list_members(const std::vector<char*>& starts, const Layout& layout) {
  if (layout.shuffled) std::shuffle(slot_of_.begin(), slot_of_.end(), std::minstd_rand(slots_));
  for (const Index slot : slot_of_) list_.push_back(starts[slot]);
  place_.address = allocate(form_.members * Index{sizeof(char*)}, form_.home, layout.pinned, -1);
  support::require_success(
      "magma_setvector",
      magma_setvector(support::narrow(form_.members), sizeof(char*),
                      static_cast<void*>(list_.data()), 1, place_.address, 1, nullptr));
}

char* PlacedOperand::image() {
  if (image_.rows() != image_entries_) image_ = Array(form_.type, image_entries_, 1);
  return image_.address();
}

char* PlacedOperand::in_image(Index slot, Index col) const {
  return image_.address(gap_ + slot * image_stride_ + col * image_ld_);
}

void PlacedOperand::transfer(const Window& window, char* host, Index host_ld,
                             bool to_library) const {
  const Index ld = window.cols > 1 ? window.ld : window.rows;
  if (window.cols == 1) host_ld = window.rows;
  if (form_.home == Home::host || pinned_) {
    for (Index j = 0; j < window.cols; ++j) {
      char* const here = host + j * host_ld * entry_bytes_;
      char* const there = window.address + j * ld * entry_bytes_;
      std::memcpy(to_library ? there : here, to_library ? here : there, window.rows * entry_bytes_);
    }
    return;
  }
  // In pieces whose length fits in magma_int_t.
  constexpr Index kPiece = Index{1} << 26;
  const support::CurrentDevice current(window.device);
  for (Index done = 0; done < window.rows; done += kPiece) {
    const Index rows = std::min(kPiece, window.rows - done);
    const auto [m, n, size] = std::array{support::narrow(rows), support::narrow(window.cols),
                                         support::narrow(entry_bytes_)};
    char* const here = host + done * entry_bytes_;
    char* const there = window.address + done * entry_bytes_;
    const magma_int_t lda = n > 1 ? support::narrow(host_ld) : m;
    const magma_int_t ldda = n > 1 ? support::narrow(ld) : m;
    support::require_success(
        "a transfer", to_library ? magma_setmatrix(m, n, size, here, lda, there, ldda, nullptr)
                                 : magma_getmatrix(m, n, size, there, ldda, here, lda, nullptr));
  }
}

void PlacedOperand::load(bool guarded) {
  if (slots_ == 0) return;
  const bool is_read = operand_.read.columns > 0;
  if (!guarded && !form_.is_batched && form_.has_ld && form_.home != Home::distributed) {
    const Window all{0, static_cast<char*>(place_.address), operand_.rows, operand_.cols,
                     place_.ld};
    if (is_read) transfer(all, inputs_[0]->address(), inputs_[0]->ld(), true);
    return;
  }

  char* const begin = image();
  const Index bytes = image_entries_ * entry_bytes_;
  support::parallel_for(ceil_div(bytes, kPatternBytes), kPatternBytes / 8, [&](Range pieces) {
    for (Index at = pieces.begin * kPatternBytes; at < pieces.end * kPatternBytes;
         at += kPatternBytes) {
      std::memcpy(begin + at, sentinels_of(form_.type), std::min(kPatternBytes, bytes - at));
    }
  });
  const Index columns = is_read ? slots_ * operand_.cols : 0;
  support::parallel_for(columns, operand_.rows, [&](Range range) {
    for (Index at = range.begin; at < range.end; ++at) {
      const Index member = at / operand_.cols;
      const Index col = at % operand_.cols;
      const Range rows = operand_.read.rows(col, operand_.rows);
      std::memcpy(in_image(slot_of_[member], col) + rows.begin * entry_bytes_,
                  inputs_[member]->address(rows.begin, col), rows.size() * entry_bytes_);
    }
  });
  for (const Window& window : windows_) {
    transfer(window, image_.address(window.offset), image_ld_, true);
  }
}

void PlacedOperand::fetch() {
  if (slots_ == 0) return;
  image();
  for (const Window& window : windows_) {
    transfer(window, image_.address(window.offset), image_ld_, false);
  }
  if (!form_.listed) return;
  std::vector<char*> list(list_.size());
  support::require_success(
      "magma_getvector",
      magma_getvector(support::narrow(form_.members), sizeof(char*), place_.address, 1,
                      static_cast<void*>(list.data()), 1, nullptr));
  list_is_intact_ = list == list_;
}

Array PlacedOperand::result(Index member) const {
  return {form_.type, slots_ > 0 ? in_image(slot_of_[member], 0) : nullptr, operand_.rows,
          operand_.cols, image_ld_};
}

bool PlacedOperand::are_sentinels(const char* begin, const char* end) const {
  for (Index left = end - begin; left > 0; left -= kPatternBytes) {
    if (std::memcmp(end - left, sentinels_of(form_.type), std::min(kPatternBytes, left)) != 0) {
      return false;
    }
  }
  return true;
}

bool PlacedOperand::holds_its_input(Index member, Entries except) const {
  if (slots_ == 0 || (except.part == Part::all && except.columns >= operand_.cols)) return true;
  for (Index col = 0; col < operand_.cols; ++col) {
    const char* const column = in_image(slot_of_[member], col);
    const auto at = [&](Index row) { return column + row * entry_bytes_; };
    const Range read = operand_.read.rows(col, operand_.rows);
    const Range changed = except.rows(col, operand_.rows);
    for (const Range kept : {Range{0, changed.begin}, Range{changed.end, operand_.rows}}) {
      if (kept.empty()) continue;
      const Range given = kept.common(read).empty() ? Range{kept.end, kept.end} : kept.common(read);
      if (!are_sentinels(at(kept.begin), at(given.begin)) ||
          !are_sentinels(at(given.end), at(kept.end)) ||
          (!given.empty() &&
           std::memcmp(at(given.begin), inputs_[member]->address(given.begin, col),
                       given.size() * entry_bytes_) != 0)) {
        return false;
      }
    }
  }
  return true;
}

bool PlacedOperand::has_intact_guards() const {
  if (slots_ == 0) return true;
  const char* done = image_.address();
  // The columns, in the order of their addresses.
  for (Index i = 0; i < slots_ * operand_.cols; ++i) {
    const char* const start = stacked_ ? in_image(i % slots_, i / slots_)
                                       : in_image(i / operand_.cols, i % operand_.cols);
    if (!are_sentinels(done, start)) return false;
    done = start + operand_.rows * entry_bytes_;
  }
  return are_sentinels(done, image_.address(image_entries_)) && list_is_intact_;
}

}  // namespace tephra::catalogue
