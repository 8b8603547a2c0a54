#include "schedule/streaming.hpp"

#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

template <class T>
bool repays_threads(const DeviceGroup& group, const Plan& plan) {
  const Index bytes = plan.layout.rows * plan.layout.cols * Index{sizeof(T)};
  return bytes > group.transport().chunk_bytes / 8 || plan.out_of_core();
}

}  // namespace

template <Scalar T>
void Streaming<T>::prepare(DeviceGroup& group, const Plan& plan) {
  group[0].pool().thread_pool();
  for (int device = 0; device < group.size(); ++device) {
    for (const QueueRole role : {QueueRole::upload, QueueRole::download}) {
      group[device].queue(role);
      if (repays_threads<T>(group, plan)) group[device].copy_thread(role);
    }
  }
}

template <Scalar T>
Streaming<T>::Route::Route(Context& context, ThreadPool& threads, const Buffers<T>& buffers,
                           StagedCopier::Options options)
    : up(context, QueueRole::upload, threads, buffers.upload_ring, options),
      down(context, QueueRole::download, threads, buffers.download_ring, options) {}

template <Scalar T>
Streaming<T>::Streaming(DeviceGroup& group, const Plan& plan, const PerDevice<Buffers<T>>& buffers,
                        HostView<T> a)
    : group_(group), plan_(plan), buffers_(buffers), host_(undivided(a, plan.layout)) {
  const StagedCopier::Options options{is_pinned(group[0].device(), a),
                                      repays_threads<T>(group, plan)};
  Queue& first = group[0].panel_queue();
  for (int device = 0; device < group.size(); ++device) {
    routes_.emplace_back(group[device], group[0].pool().thread_pool(), buffers.at(device), options);
    // The caller's work on any of the devices may still be writing the matrix.
    if (device > 0) first.follow(group[device].panel_queue());
  }
  for (int device = 0; device < group.size(); ++device) {
    Queue& queue = group[device].panel_queue();
    if (device > 0) queue.follow(first);
    const FutureMark caller_done = future_of(queue.mark());
    for (Index begin = 0; begin < plan.capacity; begin = plan.slab_at(begin).end) {
      load(device, plan.slab_at(begin), caller_done);
    }
  }
}

template <Scalar T>
LocalPart<T> Streaming<T>::local_part(int device, Index col) const {
  return {buffers_.at(device).columns, plan_.layout, device, 0, col - col % plan_.capacity};
}

// A triangle goes by panels, so that little of the other one travels.
template <Scalar T>
std::vector<Copy> Streaming<T>::copies(const LocalPart<T>& local, Range rows, Range cols) const {
  std::vector<Copy> list;
  for (Index begin = cols.begin; begin < cols.end;) {
    const Range piece = plan_.layout.form == Part::all ? cols : plan_.panel_at(begin);
    plan_.layout.for_each_part(local.device, rows, piece, [&](Range i, Range j, Part part) {
      list.push_back({host_.block(i, j).region(), local.block(i, j).region(), sizeof(T), part});
    });
    begin = piece.end;
  }
  return list;
}

template <Scalar T>
void Streaming<T>::load(int device, Range cols, const FutureMark& after) {
  Route& route = routes_[device];
  FutureMark loaded =
      route.up.submit(copies(local_part(device, cols.begin), plan_.rows_from(0), cols), after);
  // Out of core the last slab may be short, and still waits for all of the one before to leave.
  const bool continues_slab = plan_.out_of_core() && cols.begin % plan_.capacity != 0;
  if (continues_slab) route.slabs.pop_back();
  route.slabs.push_back(std::move(loaded));
}

template <Scalar T>
void Streaming<T>::await_slab() {
  for (int device = 0; device < group_.size(); ++device) {
    std::deque<FutureMark>& slabs = routes_[device].slabs;
    group_[device].panel_queue().wait(slabs.front().get());
    slabs.pop_front();
  }
}

template <Scalar T>
void Streaming<T>::reload_panel(const PerDevice<Panel<T>>& panel, Range rows) {
  const Range cols = panel[0].cols;
  PerDevice<FutureMark> loaded;
  for (int device = 0; device < group_.size(); ++device) {
    loaded.at(device) = routes_[device].up.submit(copies(panel.at(device).own, rows, cols),
                                                  future_of(group_[device].panel_queue().mark()));
  }
  for (int device = 0; device < group_.size(); ++device) {
    group_[device].panel_queue().wait(loaded.at(device).get());
  }
}

template <Scalar T>
void Streaming<T>::store(Range rows, Range cols) {
  for (int device = 0; device < group_.size(); ++device) {
    Route& route = routes_[device];
    Queue& last = group_[device].update_queue();
    last.follow(group_[device].panel_queue());
    route.stores.push_back(route.down.submit(copies(local_part(device, cols.begin), rows, cols),
                                             future_of(last.mark())));
    if (!plan_.out_of_core()) continue;
    const Range successors{cols.begin + plan_.capacity,
                           std::min(cols.end + plan_.capacity, plan_.layout.cols)};
    load(device, successors, route.stores.back());
  }
}

template <Scalar T>
void Streaming<T>::await_stores() {
  for (int device = 0; device < group_.size(); ++device) {
    for (const FutureMark& stored : std::exchange(routes_[device].stores, {})) {
      group_[device].panel_queue().wait(stored.get());
    }
  }
}

template <Scalar T>
void Streaming<T>::finish() {
  while (!routes_[0].slabs.empty()) await_slab();  // loads that were not needed can fail too
  await_stores();
  for (int device = 0; device < group_.size(); ++device) group_[device].panel_queue().sync();
}

#define TEPHRA_INSTANTIATE(T) template class Streaming<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
