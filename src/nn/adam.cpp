#include "nn/adam.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/adam.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace chainsift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void adam_kernel(const AdamSettings& settings, int step, Parameter& parameter, float* means,
                 float* squares) {
  const hn::ScalableTag<float> d;
  const auto set = [d](double value) HWY_ATTR { return hn::Set(d, static_cast<float>(value)); };
  const auto rate = set(settings.rate / (1 - std::pow(settings.mean_decay, step)));
  const auto unbias = set(1 / (1 - std::pow(settings.square_decay, step)));
  float* values = parameter.value.data();
  float* gradients = parameter.gradient.data();
  const size_t size = parameter.value.values().size();
  for (size_t i = 0; i < size; i += hn::Lanes(d)) {
    const size_t left = size - i;
    const auto gradient = hn::LoadN(d, gradients + i, left);
    auto mean = hn::LoadN(d, means + i, left);
    auto square = hn::LoadN(d, squares + i, left);
    mean = hn::MulAdd(set(1 - settings.mean_decay), gradient - mean, mean);
    square = hn::MulAdd(set(1 - settings.square_decay), gradient * gradient - square, square);
    const auto move = rate * mean / (hn::Sqrt(square * unbias) + set(1e-8));
    hn::StoreN(hn::LoadN(d, values + i, left) - move, d, values + i, left);
    hn::StoreN(mean, d, means + i, left);
    hn::StoreN(square, d, squares + i, left);
    hn::StoreN(hn::Zero(d), d, gradients + i, left);
  }
}

}  // namespace chainsift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace chainsift {

HWY_EXPORT(adam_kernel);

Adam::Adam(Parameters parameters, AdamSettings settings)
    : parameters_(std::move(parameters)), settings_(settings) {
  for (const Parameter* parameter : parameters_) {
    means_.emplace_back(parameter->value.values().size());
  }
  squares_ = means_;
}

void Adam::step() {
  ++steps_;
  for (size_t p = 0; p < parameters_.size(); ++p) {
    HWY_DYNAMIC_DISPATCH(adam_kernel)
    (settings_, steps_, *parameters_[p], means_[p].data(), squares_[p].data());
  }
}

}  // namespace chainsift
#endif
