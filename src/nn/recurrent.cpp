#include "nn/recurrent.h"

#include <algorithm>
#include <numeric>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/recurrent.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "nn/cells-inl.h"

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {

using Starts = std::span<const uint32_t>;

Vectors aligned_room(std::vector<float>& memory, size_t vectors) {
  memory.resize(std::max(memory.size(), (vectors + 1) * kLanes));
  const size_t past = reinterpret_cast<uintptr_t>(memory.data()) / sizeof(float) % kLanes;
  return {memory.data() + (kLanes - past) % kLanes};
}

// The sequences that share the lanes of one vector.
struct LaneGroup {
  const Recurrent::State& layer;
  Starts starts;
  size_t first;

  size_t count() const { return std::min(kLanes, layer.order.size() - first); }
  size_t length(size_t lane) const {
    return starts[layer.order[first + lane] + 1] - starts[layer.order[first + lane]];
  }
  size_t step_row(size_t lane, size_t t) const { return starts[layer.order[first + lane]] + t; }

  // Calls visit(lane, row of the layer's output) for the lanes that give an output at step t.
  template <class Visit>
  void for_outputs(size_t t, Visit visit) const {
    for (size_t lane = 0; lane < count() && t < length(lane); ++lane) {
      if (layer.output == Recurrent::Output::kEveryState) {
        visit(lane, step_row(lane, t));
      } else if (t + 1 == length(lane)) {
        visit(lane, layer.order[first + lane]);
      }
    }
  }
};

size_t tape_steps(const Recurrent::State& layer, Starts starts) {
  size_t steps = 0;
  for (size_t first = 0; first < layer.order.size(); first += kLanes) {
    steps += LaneGroup{layer, starts, first}.length(0);
  }
  return steps;
}

void recurrent_forward(Recurrent::State& layer, const Matrix& steps, Starts starts, bool learning) {
  const Cells cells(layer);
  const Vectors tape =
      aligned_room(layer.tape, (learning ? tape_steps(layer, starts) + 1 : 2) * cells.slot_size);
  size_t position = 0;
  const auto slot = [&](size_t i) { return tape + (learning ? i : i % 2) * cells.slot_size; };
  for (size_t first = 0; first < layer.order.size(); first += kLanes) {
    const LaneGroup group{layer, starts, first};
    for (size_t t = 0; t < group.length(0); ++t, ++position) {
      const Vectors now = slot(position);
      const Vectors next = slot(position + 1);
      now.set(0, all(1));
      for (size_t i = 0; i < layer.inputs; ++i) now.set(1 + i, all(0));
      for (size_t lane = 0; lane < group.count() && t < group.length(lane); ++lane) {
        const std::span<const float> x = steps.row(group.step_row(lane, t));
        for (size_t i = 0; i < x.size(); ++i) now.lane(1 + i, lane) = x[i];
      }
      cells.forward(now, next, t == 0);
      group.for_outputs(t, [&](size_t lane, size_t row) {
        for (size_t j = 0; j < layer.width; ++j) {
          layer.states(row, j) = next.lane(cells.state + j, lane);
        }
      });
    }
  }
}

// A lane whose sequence has ended runs on, but no gradient enters it until its last step.
void recurrent_backward(Recurrent::State& layer, Starts starts, const Matrix& d_states) {
  const Cells cells(layer);
  const size_t weights = layer.weight.value.values().size();
  const size_t room = weights + 1 + 3 * layer.width + cells.gate_count;
  const Vectors scratch = aligned_room(layer.scratch, room);
  std::fill_n(scratch.data, room * kLanes, 0.0F);
  const Gradients d{.weight = scratch,
                    .slope = scratch + weights,
                    .state = scratch + (weights + 1),
                    .memory = scratch + (weights + 1 + layer.width),
                    .reset_state = scratch + (weights + 1 + 2 * layer.width),
                    .gates = scratch + (weights + 1 + 3 * layer.width)};

  Vectors tape = aligned_room(layer.tape, 0);
  for (size_t first = 0; first < layer.order.size(); first += kLanes) {
    const LaneGroup group{layer, starts, first};
    std::fill_n(d.state.data, 2 * layer.width * kLanes, 0.0F);
    for (size_t t = group.length(0); t-- > 0;) {
      group.for_outputs(t, [&](size_t lane, size_t row) {
        for (size_t j = 0; j < layer.width; ++j) d.state.lane(j, lane) += d_states(row, j);
      });
      cells.backward(tape + t * cells.slot_size, tape + (t + 1) * cells.slot_size, t == 0, d);
    }
    tape = tape + group.length(0) * cells.slot_size;
  }
  for (size_t i = 0; i < weights; ++i) {
    layer.weight.gradient.data()[i] += hn::ReduceSum(Tag(), d.weight[i]);
  }
  layer.slope.gradient(0, 0) += hn::ReduceSum(Tag(), d.slope[0]);
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {
namespace {

void order_by_length(std::span<const uint32_t> starts, std::vector<uint32_t>& order) {
  order.resize(starts.size() - 1);
  const auto length = [&](size_t s) { return starts[s + 1] - starts[s]; };
  uint32_t longest = 0;
  for (size_t s = 0; s < order.size(); ++s) longest = std::max(longest, length(s));
  std::vector<uint32_t> next(longest + 2);
  for (size_t s = 0; s < order.size(); ++s) ++next[longest - length(s) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (uint32_t s = 0; s < order.size(); ++s) order[next[longest - length(s)]++] = s;
}

}  // namespace

HWY_EXPORT(recurrent_forward);
HWY_EXPORT(recurrent_backward);

Recurrent::Recurrent(Cell cell, size_t inputs, size_t width, Output output, Random& random)
    : state_{cell,
             inputs,
             width,
             output,
             Parameter(1 + inputs + width, (cell == Cell::kLstm ? 4 : 3) * width, width, random),
             Parameter(1, 1)} {
  state_.slope.value(0, 0) = 0.25F;
}

Parameters Recurrent::parameters() {
  if (state_.cell == Cell::kPreluGru) return {&state_.weight, &state_.slope};
  return {&state_.weight};
}

const Matrix& Recurrent::forward(const Matrix& steps, std::span<const uint32_t> starts,
                                 bool learning) {
  order_by_length(starts, state_.order);
  state_.states.reset(state_.output == Output::kEveryState ? steps.rows() : starts.size() - 1,
                      state_.width);
  HWY_DYNAMIC_DISPATCH(recurrent_forward)(state_, steps, starts, learning);
  return state_.states;
}

void Recurrent::backward(std::span<const uint32_t> starts, const Matrix& d_states) {
  HWY_DYNAMIC_DISPATCH(recurrent_backward)(state_, starts, d_states);
}

}  // namespace chainsift
#endif
