// The exchange among ranks that have a device each. It passes through pinned buffers, and occupies
// the calling thread while the update queue works on the panel before.
#pragma once

#include <vector>

#include "schedule/buffers.hpp"
#include "schedule/exchange.hpp"

namespace tephra {

// Every panel must be one block of the layout.
template <Scalar T>
class NetworkExchange final : public Exchange<T> {
 public:
  using typename Exchange<T>::Panels;

  NetworkExchange(DeviceGroup& group, const Plan& plan, const Buffers<T>& buffers);
  NetworkExchange(const NetworkExchange&) = delete;
  NetworkExchange& operator=(const NetworkExchange&) = delete;
  ~NetworkExchange() override;

  int gather(const Panels& panel, Range rows) override;
  void gather_on_all(const Panels& panel, Range rows, QueueRole role) override;
  bool broadcast(int root, const Panels& panel, Range rows, const PerDevice<Extras>& extras,
                 bool succeeded) override;

 private:
  struct Chunk {
    int root;
    Region on_device;
    Index element_bytes;
    Ring::Buffer* buffer;

    Region on_host() const { return buffer->packed(on_device); }
  };

  void add_chunks(int root, const Access& access);
  void relay_chunks();
  void download(const Chunk& chunk);
  void start(const Chunk& chunk, int slot);
  void finish(const Chunk& chunk, int slot);

  Network& network_;
  Queue& queue_;
  Cyclic cyclic_;
  Ring ring_;
  std::vector<Chunk> chunks_;
};

}  // namespace tephra
