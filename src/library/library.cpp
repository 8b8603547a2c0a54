#include "library/library.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <ranges>

#include "backend/host/host_memory.hpp"
#include "core/error.hpp"
#include "library/boundary.hpp"
#include "library/fork_gate.hpp"
#include "runtime/after_fork.hpp"
#include "runtime/trace.hpp"

namespace tephra::api {
namespace {

struct Lifetime {
  std::mutex mutex;
  std::int64_t open_count = 0;
  // One for each back end that was ever open, to free the memory that outlives a library.
  std::map<Backend, std::shared_ptr<MemoryOwner>> owners;
  AfterFork after_fork{[this] { abandon(mutex); }};
};

// Neither is ever destroyed: programs call the library from static destructors, and a program that
// exits without magma_finalize must make no CUDA call while CUDA unloads.
constinit std::atomic<Library*> open_library = nullptr;

Lifetime& lifetime() {
  static auto* const instance = new Lifetime;
  return *instance;
}

struct Choice {
  std::uint64_t generation = 0;
  int index = 0;
};

constinit thread_local Choice thread_choice;
constinit std::atomic<std::uint64_t> last_generation = 0;

Error not_initialized() {
  return Error(Status::not_initialized, "the library is not initialized; call magma_init first");
}

}  // namespace

Library::Library(Devices devices, const Settings& settings)
    : generation_(++last_generation),
      is_passed_over_(devices.size()),
      devices_(std::move(devices)) {
  if (!settings.trace_path.empty()) trace_ = std::make_unique<Trace>(settings.trace_path);
  for (const auto& device : devices_) {
    pools_.emplace_back(*device, settings.device_memory);
    card_locks_.add(*device);
  }
}

void Library::open_for_rank(std::optional<int> rank_on_node) {
  Lifetime& state = lifetime();
  const std::scoped_lock lock(state.mutex);
  if (state.open_count == 0) {
    const Settings settings = read_settings();
    auto library = std::make_unique<Library>(open_devices(settings), settings);
    library->start_first_device(rank_on_node);
    const DeviceProperties& started = library->current().properties();
    const bool on_host = started.backend == Backend::host;
    state.owners[started.backend] =
        on_host ? host::open_memory_owner() : cuda::open_memory_owner(started.ordinal);
    ForkGate::enable(on_host);
    open_library = library.release();
  } else if (Library* library = find(); library->devices_[library->first_device_]->is_lost()) {
    library->devices_[library->first_device_]->make_current();  // throws, with the cause
  }
  ++state.open_count;
}

void Library::close() {
  Lifetime& state = lifetime();
  const std::scoped_lock lock(state.mutex);
  if (state.open_count == 0) throw not_initialized();
  if (--state.open_count == 0) delete open_library.exchange(nullptr);
}

Library* Library::find() { return open_library; }

Library& Library::get() {
  if (Library* library = find()) return *library;
  throw not_initialized();
}

std::shared_ptr<MemoryOwner> Library::owner_of(const void* pointer) {
  Lifetime& state = lifetime();
  const std::scoped_lock lock(state.mutex);
  if (state.owners.empty()) throw not_initialized();
  // The host's goes first, since in the child of a fork CUDA's takes every pointer for its own.
  for (const auto& [backend, owner] : std::views::reverse(state.owners)) {
    if (owner->locate(pointer) != Residence::pageable) return owner;
  }
  throw Error(Status::invalid_pointer, "pointer is ", pointer,
              ", which is neither device nor pinned memory, or was freed already");
}

const Devices& Library::devices() const {
  return devices_[0]->caller_has_own_context() ? devices_in_callers_context() : devices_;
}

const Devices& Library::devices_in_callers_context() const {
  const std::scoped_lock lock(own_contexts_mutex_);
  for (const OwnContext& known : own_contexts_) {
    if (known.pools.front().device().is_current()) return known.devices;
  }
  own_contexts_.remove_if(
      [](const OwnContext& known) { return known.pools.front().device().is_lost(); });

  std::list<OwnContext> added(1);
  auto& [devices, pools] = added.front();
  for (const auto& device : devices_) {
    const std::shared_ptr<Device> twin = device->open_in_callers_context();
    devices.push_back(twin ? twin : device);
    if (twin) pools.emplace_back(*twin, pools_.front().memory_cap());
  }
  if (pools.empty()) return devices_;  // MAGMA_DEVICES leaves out the context's card
  own_contexts_.splice(own_contexts_.end(), added);
  return devices;
}

ContextPool& Library::pool(const Device& device) {
  if (device.properties().context != 0) {
    const std::scoped_lock lock(own_contexts_mutex_);
    for (OwnContext& known : own_contexts_) {
      for (ContextPool& pool : known.pools) {
        if (&pool.device() == &device) return pool;
      }
    }
  }
  return pools_[device.index()];
}

Device& Library::current() const {
  const Devices& all = devices();
  Device& chosen =
      *all[thread_choice.generation == generation_ ? thread_choice.index : first_device_];
  if (all.size() == 1 || chosen.is_current()) return chosen;
  for (const auto& device : all) {
    if (!is_passed_over_[device->index()] && device->is_current()) return *device;
  }
  return chosen;  // CUDA's current card is unusable, or one that MAGMA_DEVICES leaves out
}

void Library::start_first_device(std::optional<int> rank_on_node) {
  const int count = narrow(std::ssize(devices_));
  const int wanted = rank_on_node ? *rank_on_node % count : current().index();
  std::vector<Error> failures;
  for (int tried = 0; tried < count; ++tried) {
    const int index = (wanted + tried) % count;
    try {
      devices()[index]->start();
    } catch (const Error& failure) {
      is_passed_over_[index] = true;
      failures.push_back(failure);
      continue;
    }
    if (!failures.empty()) {
      first_device_ = index;
      notify("magma_init", concat("using device ", index, " in place of device ", wanted,
                                  ", because ", failures.front().what()));
    }
    if (rank_on_node) take_device(*rank_on_node);
    return;
  }
  throw Error(failures.front());
}

void Library::make_current(Device& device) const {
  device.make_current();
  thread_choice = {generation_, device.index()};
}

Device& Library::take_device(int rank_on_node) const {
  const std::size_t index = rank_on_node % devices_.size();
  Device& device = *devices()[is_passed_over_[index] ? first_device_ : index];
  make_current(device);
  return device;
}

}  // namespace tephra::api
