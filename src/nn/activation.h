#pragma once

#include <span>

namespace chainsift {

// Vectorised and in place. A backward function turns the gradient of the output into that of the
// input, and needs only the output.

// A slope of 0 gives ReLU.
void leaky_relu(std::span<float> values, float slope);
void leaky_relu_backward(std::span<const float> outputs, std::span<float> gradients, float slope);

void sigmoid(std::span<float> values);
void sigmoid_backward(std::span<const float> outputs, std::span<float> gradients);

void elu(std::span<float> values);
void elu_backward(std::span<const float> outputs, std::span<float> gradients);

void exponential(std::span<float> values);
// sign(x) log(1 + |x|), which tames heavy tails.
void signed_log(std::span<float> values);

}  // namespace chainsift
