#include "schedule/exchange.hpp"

#include "runtime/ops.hpp"

namespace tephra {

template <Scalar T>
Exchange<T>::Exchange(Team& team, const Plan& plan, const PerDevice<Buffers<T>>& buffers)
    : team_(team), plan_(plan), links_(team) {
  for (int device = 0; device < team.size(); ++device) {
    links_.open(device, buffers.at(device).relay_ring);
  }
}

// A panel that one device holds stays there. The devices take turns at the others.
template <Scalar T>
int Exchange<T>::choose_root(Range cols) {
  const Cyclic& cyclic = plan_.layout.cyclic;
  const bool one_block = cols.begin / cyclic.block == (cols.end - 1) / cyclic.block;
  const int root =
      plan_.layout.deals_columns() && one_block ? cyclic.owner(cols.begin) : next_root_;
  next_root_ = (root + 1) % team_.size();
  return root;
}

template <Scalar T>
int Exchange<T>::gather(const Panels& panel) {
  // A replica is free once the panel that it held has been sent on.
  for (int device = 0; device < team_.size(); ++device) {
    team_[device].panel_queue().follow(links_.departure(device));
  }
  const Range cols = panel[0].cols;
  const Range rows = plan_.rows_from(cols.begin);
  const int root = choose_root(cols);
  const Share<T>& whole = panel.at(root).whole;
  Queue& collector = team_[root].panel_queue();

  const Mark vacant = collector.mark();
  PerDevice<Mark> arrived;
  for (int device = 0; device < team_.size(); ++device) {
    const Share<T>& own = panel.at(device).own;
    if (device == root || own.block(rows, cols).empty()) continue;
    links_.departure(device).wait(vacant);
    links_.departure(device).follow(team_[device].panel_queue());
    plan_.layout.for_each_piece(device, rows, cols, [&](Range i, Range j) {
      links_.copy(device, own.block(i, j), root, whole.block(i, j));
    });
    arrived.at(device) = links_.arrival(device, root).mark();
  }
  plan_.layout.for_each_piece(root, rows, cols, [&](Range i, Range j) {
    Ops<T>(collector).copy(Part::all, panel.at(root).own.block(i, j), whole.block(i, j));
  });
  for (const Mark& mark : arrived) collector.wait(mark);
  return root;
}

// The devices that have the panel double in each round. The next root is served first.
template <Scalar T>
void Exchange<T>::broadcast(int root, const Panels& panel, const PerDevice<Extras>& extras) {
  const Range cols = panel[0].cols;
  const Range rows = plan_.rows_from(cols.begin);
  const int devices = team_.size();
  PerDevice<Mark> arrived;
  arrived.at(root) = team_[root].panel_queue().mark();
  for (int served = 1; served < devices; served *= 2) {
    for (int rank = 0; rank < served && rank + served < devices; ++rank) {
      const int from = (root + rank) % devices;
      const int to = (from + served) % devices;
      links_.departure(from).wait(arrived.at(from));
      links_.departure(from).follow(team_[to].panel_queue());
      links_.copy(from, panel.at(from).whole.block(rows, cols), to,
                  panel.at(to).whole.block(rows, cols));
      for (std::size_t i = 0; i < extras[0].size(); ++i) {
        links_.copy(from, extras.at(from).at(i), to, extras.at(to).at(i));
      }
      arrived.at(to) = links_.arrival(from, to).mark();
      team_[to].panel_queue().wait(arrived.at(to));
    }
  }
}

template <Scalar T>
void Exchange<T>::scatter(int device, const Panel<T>& panel) {
  Ops<T> ops(team_[device].panel_queue());
  plan_.layout.for_each_part(device, plan_.rows_from(panel.cols.begin), panel.cols,
                             [&](Range i, Range j, Part part) {
                               ops.copy(part, panel.whole.block(i, j), panel.own.block(i, j));
                             });
}

#define TEPHRA_INSTANTIATE(T) template class Exchange<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
