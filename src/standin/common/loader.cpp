#include "standin/common/loader.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "standin/common/driver.hpp"
#include "standin/common/message.hpp"
#include "standin/common/process.hpp"
#include "standin/common/settings.hpp"
#include "standin/common/symbols.hpp"

namespace tephra::standin {
namespace {

using Path = std::array<char, PATH_MAX>;

constinit pthread_once_t start_once = PTHREAD_ONCE_INIT;
constinit LoadedLibrary library;
constinit std::atomic<bool> is_running = false;
constinit std::atomic<bool> has_begun_start = false;
constinit thread_local bool forks_after_start = false;
constinit bool is_forked_during_start = false;
constinit std::atomic_flag has_declined;
constinit std::array<char, PATH_MAX + NAME_MAX + 1> library_path{};

// Beside this library's own file, even if the program reached that through a link, or through a
// relative path from a folder that it has since left.
void locate_library() {
  Dl_info self{};
  void* handle = nullptr;
  Path folder{};
  dladdr1(kLibraryName, &self, &handle, RTLD_DL_LINKMAP);
  dlinfo(handle, RTLD_DI_ORIGIN, folder.data());
  const auto join = [&](const char* file) {
    return std::snprintf(library_path.data(), library_path.size(), "%s/%s", folder.data(), file);
  };
  join(basename(self.dli_fname));
  if (Path resolved{}; realpath(library_path.data(), resolved.data()) != nullptr) {
    folder = resolved;
    *std::strrchr(folder.data(), '/') = '\0';
  }
  join(TEPHRA_LIBRARY_NAME);
}

void* open_library(void* /*unused*/ = nullptr) { return dlopen(library_path.data(), RTLD_LAZY); }

// Nobody waits for this thread, which could not go on if the caller held the loader's lock.
void open_library_meanwhile() {
  if (pthread_t thread{}; pthread_create(&thread, nullptr, open_library, nullptr) == 0) {
    pthread_detach(thread);
  }
}

template <class Routine>
bool look_up(Routine*& routine, const char* name) {
  routine = reinterpret_cast<Routine*>(dlsym(library.handle, name));
  return routine != nullptr;
}

// Returns false.
bool do_without(const char* reason, const char* remedy = "") {
  say("all calls go to the usual %s: %s%s", kUsualName, reason, remedy);
  return false;
}

bool succeeds(magma_int_t (*step)()) {
  library.hold_errors();
  const magma_int_t result = step();
  const bool has_reported = library.release_errors() != MAGMA_SUCCESS;
  return result == MAGMA_SUCCESS || do_without(has_reported ? library.last_error() : dlerror());
}

bool load() {
  const ForkGuard fork_guard(ForkGuard::loading);
  has_begun_start = true;
  locate_library();
  const char* const setting = std::getenv("MAGMA_DEVICES");
  const std::string_view devices = setting != nullptr ? setting : "";
  const bool needs_gpu = (devices.empty() || devices == "auto") && !settings().crossover.is_chosen;
  if (!devices.starts_with("host")) {
    Driver driver;
    if (driver.absence() == nullptr) {
      // Loading cuBLAS and starting the driver each take a good part of a second.
      open_library_meanwhile();
      driver.start();
      open_library();  // so that the program cannot end in the middle of it
    }
    if (needs_gpu && driver.absence() != nullptr) {
      return do_without(driver.absence(), "; MAGMA_DEVICES=host runs Tephra on the CPU");
    }
  }

  library.handle = open_library();
  if (library.handle == nullptr || !look_up(library.hold_errors, "magma_hold_errors") ||
      !look_up(library.release_errors, "magma_release_errors") ||
      !look_up(library.last_error, "magma_last_error") ||
      !look_up(library.call_writes, "magma_private_call_writes") ||
      !look_up(library.describe_device, "magma_private_describe_device")) {
    return do_without(dlerror());
  }
  return true;
}

magma_int_t describe_card() {
  Card& card = library.card;
  return library.describe_device(&card.architecture, &card.multiprocessors, &card.double_slowdown);
}

void start() {
  if (is_forked_during_start) {
    do_without("this process was forked from one that had loaded Tephra only in part",
               "; fork before the first large call, or after it");
    return;
  }
  wait_before_present_exit_handlers();
  if (load()) {
    const ForkGuard fork_guard(ForkGuard::calling);
    is_running = succeeds([] { return initialize(library.handle); }) && succeeds(describe_card);
  }
  wait_before_present_exit_handlers();  // which now include CUDA's
  // A fork runs only the handlers that existed when it began. If it runs this one, it runs the
  // library's too.
  pthread_atfork([] { forks_after_start = true; }, nullptr, nullptr);
}

}  // namespace

bool LoadedLibrary::pays_for(const Problem& problem, char precision, int cores) const {
  if (settings().crossover.is_chosen) return true;
  const std::optional<int> order = crossover_for(card, precision, cores);
  return order && problem.reaches(*order);
}

const LoadedLibrary* running_library() {
  pthread_once(&start_once, start);
  return is_running ? &library : nullptr;
}

void decline(const char* reason) {
  if (has_declined.test_and_set()) return;
  say("the usual %s does this call, and any other that Tephra cannot start: %s", kUsualName,
      reason);
}

void retire_after_loss(const char* routine, magma_int_t info, const char* reason) {
  is_running = false;
  if (reason == nullptr) return;
  say("%s failed and its matrices are lost, so it returns NaNs and info = %d, and later calls go "
      "to the usual %s: %s",
      routine, static_cast<int>(info), kUsualName, reason);
}

bool fork_reaches_library() { return forks_after_start; }

void inherit_library() {
  has_declined.clear();
  if (!has_begun_start || forks_after_start) return;
  is_forked_during_start = true;
  is_running = false;
  start_once = PTHREAD_ONCE_INIT;
}

}  // namespace tephra::standin
