#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "nn/dense.h"
#include "nn/encoder.h"

namespace chainsift {

struct Schedule {
  std::string task;  // For the progress display.
  size_t steps;
  size_t batch;
  double rate;
};

// Trains the encoder to tell the classes apart through a linear head, which is then dropped.
// The two classes count equally, however rare one is.
void train_on_labels(Encoder& encoder, size_t outputs, const Samples& samples,
                     std::span<const uint8_t> abnormal, std::span<const float> weights,
                     const Schedule& schedule, Random& random);

// Two samples, and whether their embeddings should say that they are linked.
struct LinkExample {
  uint32_t first;
  uint32_t second;
  bool linked;
  float weight;
};

// Trains the encoder so that sigmoid(z_first . z_second) reconstructs the links.
void train_on_links(Encoder& encoder, const Samples& samples, std::span<const LinkExample> examples,
                    const Schedule& schedule, Random& random);

// The two losses, weighted and summed, with their gradients.

// Cross-entropy of the head's output.
double label_loss(Dense& head, const Matrix& embeddings, std::span<const uint8_t> abnormal,
                  std::span<const float> weights, Matrix& d_embeddings);
// The squared error of HNND's equation 10. Example i has rows 2i and 2i + 1.
double link_loss(const Matrix& embeddings, std::span<const LinkExample> examples,
                 Matrix& d_embeddings);

}  // namespace chainsift
