#include "learn/skip_gram.h"

#include <algorithm>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/skip_gram.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "nn/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {

// kWidth is the tables' width, or 0 for any: the usual one is much faster when it is known.
template <size_t kWidth>
void learn_at_width(const Lessons& lessons, float rate, Matrix& embeddings, Matrix& targets) {
  constexpr size_t kAhead = 6;
  const hn::CappedTag<float, kSkipGramLanes> d;
  const size_t width = kWidth > 0 ? kWidth : embeddings.cols();
  const size_t places = lessons.nodes.size();
  const size_t negatives = lessons.negatives.size() / places;
  const size_t choices = negatives + 1;
  std::vector<float*> inputs;
  std::vector<float*> outputs(choices);
  std::vector<float> errors;
  std::vector<float> moves;
  const auto target = [&](size_t place, size_t choice) {
    return targets.data() + width * (choice == 0
                                         ? lessons.nodes[place]
                                         : lessons.negatives[place * negatives + choice - 1]);
  };
  for (size_t place = 0; place < places; ++place) {
    const size_t ahead = std::min(place + kAhead, places - 1);
    hwy::Prefetch(embeddings.data() + width * lessons.nodes[ahead]);
    for (size_t k = 0; k < choices; ++k) {
      hwy::Prefetch(target(ahead, k));
      outputs[k] = target(place, k);
    }
    const auto [begin, end] = lessons.windows[place];
    const size_t count = end - begin - 1;
    if (inputs.size() < count) {
      inputs.resize(count);
      errors.resize(count * choices + hn::Lanes(Tag()));
      moves.resize(count * width);
    }
    for (size_t i = 0; i < count; ++i) {
      inputs[i] = embeddings.data() + width * lessons.nodes[begin + i + (begin + i >= place)];
      for (size_t k = 0; k < choices; ++k) {
        auto sum = hn::Zero(d);
        for (size_t c = 0; c < width; c += hn::Lanes(d)) {
          sum = hn::MulAdd(hn::LoadU(d, inputs[i] + c), hn::LoadU(d, outputs[k] + c), sum);
        }
        errors[i * choices + k] = hn::ReduceSum(d, sum);
      }
    }
    for (size_t i = 0; i < count * choices; i += hn::Lanes(Tag())) {
      hn::StoreU(all(-rate) * sigmoid_of(hn::LoadU(Tag(), &errors[i])), Tag(), &errors[i]);
    }
    for (size_t i = 0; i < count; ++i) errors[i * choices] += rate;
    for (size_t c = 0; c < width; c += hn::Lanes(d)) {
      for (size_t i = 0; i < count; ++i) {
        auto move = hn::Zero(d);
        for (size_t k = 0; k < choices; ++k) {
          move =
              hn::MulAdd(hn::Set(d, errors[i * choices + k]), hn::LoadU(d, outputs[k] + c), move);
        }
        hn::StoreU(move, d, &moves[i * width + c]);
      }
      for (size_t k = 0; k < choices; ++k) {
        auto output = hn::LoadU(d, outputs[k] + c);
        for (size_t i = 0; i < count; ++i) {
          output =
              hn::MulAdd(hn::Set(d, errors[i * choices + k]), hn::LoadU(d, inputs[i] + c), output);
        }
        hn::StoreU(output, d, outputs[k] + c);
      }
      for (size_t i = 0; i < count; ++i) {
        hn::StoreU(hn::LoadU(d, inputs[i] + c) + hn::LoadU(d, &moves[i * width + c]), d,
                   inputs[i] + c);
      }
    }
  }
}

void learn_lessons_kernel(const Lessons& lessons, float rate, Matrix& embeddings, Matrix& targets) {
  const bool usual = embeddings.cols() == kSkipGramLanes;
  (usual ? learn_at_width<kSkipGramLanes> : learn_at_width<0>)(lessons, rate, embeddings, targets);
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(learn_lessons_kernel);

void learn_lessons(const Lessons& lessons, float rate, Matrix& embeddings, Matrix& targets) {
  if (lessons.nodes.empty()) return;
  HWY_DYNAMIC_DISPATCH(learn_lessons_kernel)(lessons, rate, embeddings, targets);
}

}  // namespace chainsift
#endif
