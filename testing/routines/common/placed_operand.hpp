// An operand in the memory that its entry point takes, with sentinels wherever the routine must not
// read: around it, between its columns and members, and in its unread entries.
#pragma once

#include <memory>
#include <ostream>
#include <vector>

#include "routines/common/entry.hpp"
#include "routines/common/operand.hpp"

namespace tephra::catalogue {

enum class Arrangement {
  in_turn,      // one member of a batch after another
  stacked,      // one above another, as the blocks of a tall matrix
  exact,        // no allocation is longer than it must be, and a listed member has its own
  far_members,  // in turn, and the last of three or more starts past entry 2^31
  far_columns,  // stacked, and the last of three or more columns starts past entry 2^31
};

struct Layout {
  Arrangement arrangement = Arrangement::in_turn;
  Index row_alignment = 1;     // ld is rounded up to a multiple of this
  Index padding = 0;           // and then made this much larger
  Index gap = 0;               // entries before, between and after the members, unless distributed
  Index far_ld = 0;            // that of far_columns, if it is to be larger than it must be
  bool shuffled = false;       // the lists are not in the order of the addresses
  bool pinned = false;         // the memory of host matrices, and of a batch's lists and vectors
  bool shared_inputs = false;  // all members have the same A, if that is only read
};

std::ostream& operator<<(std::ostream& out, const Layout& layout);

// Needs magma_init, and may outlive it. It keeps one image of its memory on the host.
class PlacedOperand {
 public:
  struct Form {
    char type;
    Home home;
    Index members = 1;
    int devices = 1;      // of a distributed one
    bool listed = false;  // or else strided
    bool shared = false;  // by all members
    bool has_ld = false;
    bool is_batched = false;
  };

  // Consecutive bytes of the library's memory.
  struct Allocation {
    char* address;
    Index bytes;
    int device;
  };

  PlacedOperand(Operand operand, const Form& form, const Layout& layout);

  const Operand& operand() const { return operand_; }
  const Form& form() const { return form_; }
  const std::vector<Allocation>& allocations() const { return allocations_; }

  // What to pass. The address is null if there is no entry.
  const Place& place() const { return place_; }
  char* listed_address(Index member) const { return list_.empty() ? nullptr : list_[member]; }

  // `inputs` has an array for each member, which must outlive the calls below. It is never used
  // for an operand that is not read.
  void set_inputs(std::vector<const Array*> inputs) { inputs_ = std::move(inputs); }

  // No call may be at work on the operand. Without guards, load copies the input alone if it can.
  void load(bool guarded);
  void fetch();
  void forget_result() { image_ = {}; }

  // These look at what was fetched.
  Array result(Index member) const;
  bool holds_its_input(Index member, Entries except = kNoEntries) const;
  bool has_intact_guards() const;

 private:
  // `cols` runs of `rows` entries, in the image and in the library's memory.
  struct Window {
    Index offset;
    char* address;
    Index rows;
    Index cols = 1;
    Index ld = 0;
    int device = -1;  // the current one
  };

  char* allocate(Index bytes, Home home, bool pinned, int device);
  void distribute(const Layout& layout);
  std::vector<char*> lay_out(const Layout& layout);
  void list_members(const std::vector<char*>& starts, const Layout& layout);
  char* in_image(Index slot, Index col) const;
  char* image();
  void transfer(const Window& window, char* host, Index host_ld, bool to_library) const;
  bool are_sentinels(const char* begin, const char* end) const;

  Operand operand_;
  Form form_;
  Index entry_bytes_;
  bool stacked_;
  bool pinned_;
  bool far_;
  Index slots_ = 0;  // members that have memory of their own
  std::vector<Index> slot_of_;
  Index gap_ = 0;
  Index image_ld_ = 1;
  Index image_stride_ = 0;
  Index image_entries_ = 0;
  Array image_;
  Place place_;
  std::vector<Window> windows_;
  std::vector<Allocation> allocations_;
  std::vector<std::shared_ptr<void>> owners_;
  std::vector<char*> list_;  // of the members, or of the devices' parts
  bool list_is_intact_ = true;
  std::vector<const Array*> inputs_;
};

}  // namespace tephra::catalogue
