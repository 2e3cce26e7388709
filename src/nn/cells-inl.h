// One time step of a GRU or LSTM for a vector of sequences. Highway includes this once for each
// instruction set.
#if defined(CHAINSIFT_NN_CELLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CHAINSIFT_NN_CELLS_INL_H
#undef CHAINSIFT_NN_CELLS_INL_H
#else
#define CHAINSIFT_NN_CELLS_INL_H
#endif

#include "nn/lanes-inl.h"
#include "nn/recurrent.h"

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {

constexpr size_t kLanes = hn::MaxLanes(Tag());

// An aligned array of vectors.
struct Vectors {
  float* data;

  Lanes operator[](size_t i) const { return hn::Load(Tag(), data + i * kLanes); }
  void set(size_t i, Lanes value) const { hn::Store(value, Tag(), data + i * kLanes); }
  float& lane(size_t i, size_t which) const { return data[i * kLanes + which]; }
  Vectors operator+(size_t i) const { return {data + i * kLanes}; }
};

template <size_t kTile>
HWY_INLINE void add_tile(const float* weights, size_t in_stride, size_t out_stride, Vectors in,
                         size_t inputs, Vectors out) {
  Lanes sum[kTile];
  HWY_UNROLL(8)
  for (size_t j = 0; j < kTile; ++j) sum[j] = out[j];
  for (size_t i = 0; i < inputs; ++i, weights += in_stride) {
    const Lanes x = in[i];
    HWY_UNROLL(8)
    for (size_t j = 0; j < kTile; ++j) sum[j] = hn::MulAdd(all(weights[j * out_stride]), x, sum[j]);
  }
  HWY_UNROLL(8)
  for (size_t j = 0; j < kTile; ++j) out.set(j, sum[j]);
}

// out[j] += the sum over i of weights[i, j] in[i]
HWY_INLINE void add_product(const float* weights, size_t in_stride, size_t out_stride, Vectors in,
                            size_t inputs, Vectors out, size_t outputs) {
  size_t j = 0;
  for (; j + 8 <= outputs; j += 8) {
    add_tile<8>(weights + j * out_stride, in_stride, out_stride, in, inputs, out + j);
  }
  for (; j < outputs; ++j) {
    add_tile<1>(weights + j * out_stride, in_stride, out_stride, in, inputs, out + j);
  }
}

// Each is kept by lane, and summed only at the end.
struct Gradients {
  Vectors weight, slope, state, memory, reset_state, gates;
};

// A step keeps all that its backward pass needs in one slot of the tape: 1, the inputs, the state
// before it, the gates, then the GRU's reset state or the LSTM's memory and its new tanh. It leaves
// its own state in the next slot. A first step has a state of zero, and skips those products: most
// pairs of accounts have only one transfer.
struct Cells {
  explicit Cells(const Recurrent::State& layer)
      : cell(layer.cell),
        width(layer.width),
        gate_count(layer.weight.value.cols()),
        state(1 + layer.inputs),
        gates(state + width),
        extra(gates + gate_count),
        slot_size(extra + 2 * width),
        weights(layer.weight.value.data()),
        slope(layer.slope.value(0, 0)) {}

  void forward(Vectors now, Vectors next, bool first) const {
    for (size_t j = 0; j < gate_count; ++j) now.set(gates + j, all(0));
    add_product(weights, gate_count, 1, now, state, now + gates, gate_count);
    cell == Cell::kLstm ? lstm_forward(now, next, first) : gru_forward(now, next, first);
  }

  // Turns d.state and d.memory into those of the step before.
  void backward(Vectors now, Vectors next, bool first, const Gradients& d) const {
    cell == Cell::kLstm ? lstm_backward(now, first, d) : gru_backward(now, next, first, d);
    add_outer(now, 0, state, 0, gate_count, d);
  }

  const Cell cell;
  const size_t width, gate_count;
  const size_t state, gates, extra, slot_size;  // Places in a slot.
  const float* const weights;
  const float slope;

 private:
  // The state's share of gates [from, from + count), and its way back.
  void add_recurrence(Vectors in, Vectors now, size_t from, size_t count) const {
    add_product(weights + state * gate_count + from, gate_count, 1, in, width, now + (gates + from),
                count);
  }
  void recurrence_backward(Vectors in, Vectors d_in, size_t from, size_t count,
                           const Gradients& d) const {
    add_product(weights + state * gate_count + from, 1, gate_count, d.gates + from, count, d_in,
                width);
    add_outer(in, state, width, from, count, d);
  }

  void add_outer(Vectors in, size_t first_row, size_t rows, size_t from, size_t count,
                 const Gradients& d) const {
    const Vectors d_gates = d.gates + from;
    for (size_t i = 0; i < rows; ++i) {
      const Lanes x = in[i];
      const Vectors sums = d.weight + ((first_row + i) * gate_count + from);
      HWY_UNROLL(4)
      for (size_t j = 0; j < count; ++j) sums.set(j, hn::MulAdd(x, d_gates[j], sums[j]));
    }
  }

  // The tape holds a sigmoid gate's output, but a PReLU gate's input.
  Lanes gate(Lanes kept) const {
    return cell == Cell::kGru ? kept : hn::IfThenElse(kept > all(0), kept, kept * all(slope));
  }
  Lanes gate_backward(Lanes kept, Lanes d_gate, const Gradients& d) const {
    if (cell == Cell::kGru) return d_gate * kept * (all(1) - kept);
    d.slope.set(0, hn::MulAdd(d_gate, hn::Min(kept, all(0)), d.slope[0]));
    return hn::IfThenElse(kept > all(0), d_gate, d_gate * all(slope));
  }

  void gru_forward(Vectors now, Vectors next, bool first) const {
    const Vectors reset = now + gates, update = reset + width, candidate = update + width;
    if (!first) add_recurrence(now + state, now, 0, 2 * width);
    if (cell == Cell::kGru) {
      for (size_t j = first ? width : 0; j < 2 * width; ++j) reset.set(j, sigmoid_of(reset[j]));
    }
    if (!first) {
      for (size_t j = 0; j < width; ++j) now.set(extra + j, gate(reset[j]) * now[state + j]);
      add_recurrence(now + extra, now, 2 * width, width);
    }
    for (size_t j = 0; j < width; ++j) {
      const Lanes before = first ? all(0) : now[state + j];
      candidate.set(j, tanh_of(candidate[j]));
      const Lanes after = hn::MulAdd(gate(update[j]), candidate[j] - before, before);
      next.set(state + j, hn::Clamp(after, all(-kPreluStateLimit), all(kPreluStateLimit)));
    }
  }

  void gru_backward(Vectors now, Vectors next, bool first, const Gradients& d) const {
    const Vectors reset = now + gates, update = reset + width, candidate = update + width;
    for (size_t j = 0; j < width; ++j) {
      const Lanes before = first ? all(0) : now[state + j];
      const Lanes d_after =
          hn::IfThenElseZero(hn::Abs(next[state + j]) < all(kPreluStateLimit), d.state[j]);
      const Lanes d_candidate = d_after * gate(update[j]);
      d.gates.set(j, all(0));
      d.gates.set(width + j, gate_backward(update[j], d_after * (candidate[j] - before), d));
      d.gates.set(2 * width + j, d_candidate * (all(1) - candidate[j] * candidate[j]));
      d.state.set(j, d_after - d_candidate);
      d.reset_state.set(j, all(0));
    }
    if (first) return;
    recurrence_backward(now + extra, d.reset_state, 2 * width, width, d);
    for (size_t j = 0; j < width; ++j) {
      d.gates.set(j, gate_backward(reset[j], d.reset_state[j] * now[state + j], d));
      d.state.set(j, hn::MulAdd(d.reset_state[j], gate(reset[j]), d.state[j]));
    }
    recurrence_backward(now + state, d.state, 0, 2 * width, d);
  }

  void lstm_forward(Vectors now, Vectors next, bool first) const {
    const Vectors in = now + gates, forget = in + width, out = forget + width;
    const Vectors candidate = out + width;
    if (!first) add_recurrence(now + state, now, 0, gate_count);
    for (size_t j = 0; j < 3 * width; ++j) in.set(j, sigmoid_of(in[j]));
    for (size_t j = 0; j < width; ++j) {
      candidate.set(j, tanh_of(candidate[j]));
      const Lanes kept = first ? all(0) : forget[j] * now[extra + j];
      const Lanes memory = hn::MulAdd(in[j], candidate[j], kept);
      now.set(extra + width + j, tanh_of(memory));
      next.set(extra + j, memory);
      next.set(state + j, out[j] * now[extra + width + j]);
    }
  }

  void lstm_backward(Vectors now, bool first, const Gradients& d) const {
    const Vectors in = now + gates, forget = in + width, out = forget + width;
    const Vectors candidate = out + width;
    for (size_t j = 0; j < width; ++j) {
      const Lanes squashed = now[extra + width + j];
      const Lanes before = first ? all(0) : now[extra + j];
      const Lanes d_memory =
          hn::MulAdd(d.state[j] * out[j], all(1) - squashed * squashed, d.memory[j]);
      d.gates.set(j, d_memory * candidate[j] * in[j] * (all(1) - in[j]));
      d.gates.set(width + j, d_memory * before * forget[j] * (all(1) - forget[j]));
      d.gates.set(2 * width + j, d.state[j] * squashed * out[j] * (all(1) - out[j]));
      d.gates.set(3 * width + j, d_memory * in[j] * (all(1) - candidate[j] * candidate[j]));
      d.memory.set(j, d_memory * forget[j]);
      d.state.set(j, all(0));
    }
    if (!first) recurrence_backward(now + state, d.state, 0, gate_count, d);
  }
};

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
