#include "nn/activation.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/activation.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "nn/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {

template <class Function>
HWY_INLINE void combine(std::span<const float> others, std::span<float> values, Function function) {
  const Tag d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    hn::StoreU(function(hn::LoadU(d, &values[i]), hn::LoadU(d, &others[i])), d, &values[i]);
  }
  if (const size_t left = values.size() - i; left > 0) {
    hn::StoreN(function(hn::LoadN(d, &values[i], left), hn::LoadN(d, &others[i], left)), d,
               &values[i], left);
  }
}

void leaky_relu_backward_kernel(std::span<const float> outputs, std::span<float> gradients,
                                float slope) {
  combine(outputs, gradients, [slope](Lanes gradient, Lanes y) HWY_ATTR {
    return hn::IfThenElse(y > all(0), gradient, gradient * all(slope));
  });
}

void sigmoid_kernel(std::span<float> values) {
  combine(values, values, [](Lanes x, Lanes) HWY_ATTR { return sigmoid_of(x); });
}

void sigmoid_backward_kernel(std::span<const float> outputs, std::span<float> gradients) {
  combine(outputs, gradients,
          [](Lanes gradient, Lanes y) HWY_ATTR { return gradient * y * (all(1) - y); });
}

void elu_kernel(std::span<float> values) {
  combine(values, values, [](Lanes x, Lanes) HWY_ATTR {
    return hn::IfThenElse(x > all(0), x, exp_of(x) - all(1));
  });
}

void elu_backward_kernel(std::span<const float> outputs, std::span<float> gradients) {
  combine(outputs, gradients,
          [](Lanes gradient, Lanes y) HWY_ATTR { return gradient * hn::Min(y + all(1), all(1)); });
}

void exponential_kernel(std::span<float> values) {
  combine(values, values, [](Lanes x, Lanes) HWY_ATTR { return exp_of(x); });
}

void signed_log_kernel(std::span<float> values) {
  combine(values, values, [](Lanes x, Lanes) HWY_ATTR {
    return hn::CopySign(hn::Log1p(Tag(), hn::Min(hn::Abs(x), all(1e37F))), x);
  });
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(leaky_relu_backward_kernel);
HWY_EXPORT(sigmoid_kernel);
HWY_EXPORT(sigmoid_backward_kernel);
HWY_EXPORT(elu_kernel);
HWY_EXPORT(elu_backward_kernel);
HWY_EXPORT(exponential_kernel);
HWY_EXPORT(signed_log_kernel);

// Both directions scale by the slope where the value is not positive.
void leaky_relu(std::span<float> values, float slope) {
  leaky_relu_backward(values, values, slope);
}
void leaky_relu_backward(std::span<const float> outputs, std::span<float> gradients, float slope) {
  HWY_DYNAMIC_DISPATCH(leaky_relu_backward_kernel)(outputs, gradients, slope);
}
void sigmoid(std::span<float> values) { HWY_DYNAMIC_DISPATCH(sigmoid_kernel)(values); }
void sigmoid_backward(std::span<const float> outputs, std::span<float> gradients) {
  HWY_DYNAMIC_DISPATCH(sigmoid_backward_kernel)(outputs, gradients);
}
void elu(std::span<float> values) { HWY_DYNAMIC_DISPATCH(elu_kernel)(values); }
void elu_backward(std::span<const float> outputs, std::span<float> gradients) {
  HWY_DYNAMIC_DISPATCH(elu_backward_kernel)(outputs, gradients);
}
void exponential(std::span<float> values) { HWY_DYNAMIC_DISPATCH(exponential_kernel)(values); }
void signed_log(std::span<float> values) { HWY_DYNAMIC_DISPATCH(signed_log_kernel)(values); }

}  // namespace chainsift
#endif
