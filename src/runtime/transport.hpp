// How data travels between devices, and between them and the host.
#pragma once

#include "core/ranks.hpp"
#include "runtime/settings.hpp"

namespace tephra {

struct Transport {
  bool peer_access = true;
  Index chunk_bytes = Index{16} << 20;  // of what passes through a pinned buffer at once
  bool may_stream = true;               // which takes all the memory that is left
  Network* network = nullptr;           // if the other devices are those of other processes
  Index tile_bytes = 0;                 // of what a rank redistributes at once
};

inline Transport choose_transport(const Overrides& overrides) {
  Transport transport{.peer_access = overrides.peer_access};
  if (const auto nb = overrides.block_size) {
    transport.chunk_bytes = std::min(transport.chunk_bytes, 256 * *nb * *nb);
  }
  return transport;
}

}  // namespace tephra
