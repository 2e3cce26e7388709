#include "base/simd.h"

#include <hwy/targets.h>

#include "base/parallel.h"
#include "nn/autoencoder.h"
#include "nn/scaler.h"
#include "nn/training.h"
#include "support/gradient_check.h"
#include "support/torch_reference.h"

namespace chainsift {
namespace {

// In the sizes of reference.py.
const std::map<std::string, EncoderShape> kShapes = {
    {"t2gat", {Architecture::kT2gat, 3, 4, 3, 2}},
    {"t2gat_prelu", {Architecture::kT2gat, 3, 4, 3, 2, Cell::kPreluGru}},
    {"lstm", {Architecture::kLstm, 3, 4, 3}},
    {"attention_gru", {Architecture::kAttentionGru, 3, 4, 3, 2}},
    {"gat", {Architecture::kGat, 3, 4, 3, 2}},
    {"one_layer_gcn", {Architecture::kOneLayerGcn, 3, 4, 3}},
    {"two_layer_gcn", {Architecture::kTwoLayerGcn, 3, 4, 3}},
};

Samples random_samples(const EncoderShape& shape, size_t count, Random& random) {
  Samples samples;
  samples.clear(shape.inputs);
  for (size_t s = 0; s < count; ++s) {
    for (size_t n = shape.architecture == Architecture::kT2gat ? 1 + random.below(4) : 1; n > 0;
         --n) {
      const size_t steps =
          shape.architecture == Architecture::kOneLayerGcn ? 1 : 1 + random.below(5);
      for (size_t t = 0; t < steps; ++t) {
        for (float& value : samples.add_row()) value = static_cast<float>(random.normal());
      }
      samples.end_sequence();
    }
    samples.end_sample();
  }
  return samples;
}

// Users' processors differ, so every build of the kernels that this one can run is checked.
template <class Check>
void on_each_instruction_set(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Encoder, MatchesThePapersEquationsInPyTorch) {
  for (const char* name : {"t2gat", "t2gat_prelu", "lstm", "attention_gru", "gat"}) {
    SCOPED_TRACE(name);
    const nlohmann::json reference = torch_reference(name);
    Samples samples;
    samples.clear(3);
    for (const auto& sample : reference["samples"]) {
      for (const auto& sequence : sample) {
        for (const auto& step : sequence) {
          std::ranges::copy(step.get<std::vector<float>>(), samples.add_row().begin());
        }
        samples.end_sequence();
      }
      samples.end_sample();
    }
    on_each_instruction_set([&] {
      Random random(1);
      const auto encoder = make_encoder(kShapes.at(name), random);
      set_parameters(encoder->parameters(), reference);
      expect_close(encoder->forward(samples, false), to_matrix(reference["output"]));
      expect_close(encoder->forward(samples, true), to_matrix(reference["output"]));
    });
  }
}

TEST(Encoder, GradientsMatchDifferences) {
  for (auto [name, shape] : kShapes) {
    SCOPED_TRACE(name);
    shape.hidden = shape.outputs = 9;  // One whole tile and a remainder.
    Random random(2);
    const auto encoder = make_encoder(shape, random);
    const Samples samples = random_samples(shape, 19, random);
    const Matrix d_output = random_matrix(19, shape.outputs, random);
    encoder->forward(samples, true);
    encoder->backward(samples, d_output);
    for (Parameter* p : encoder->parameters()) {
      expect_gradient(p->value.values(), p->gradient.values(),
                      [&] { return dot(encoder->forward(samples, false), d_output); });
    }
  }
}

TEST(Encoder, GivesASampleTheSameRowAloneAsInABatch) {
  for (const auto& [name, shape] : kShapes) {
    Random random(3);
    const auto encoder = make_encoder(shape, random);
    const Samples samples = random_samples(shape, 40, random);
    const Matrix together = encoder->forward(samples, false);
    for (uint32_t s = 0; s < samples.size(); ++s) {
      Samples one;
      one.clear(shape.inputs);
      one.add_sample(samples, s);
      ASSERT_EQ(encoder->forward(one, false), take_rows(together, {&s, 1})) << name;
    }
  }
}

TEST(Encoder, PreluGatesStayFinite) {
  Random random(4);
  const auto encoder = make_encoder(kShapes.at("t2gat_prelu"), random);
  for (float& weight : encoder->parameters()[0]->value.values()) weight *= 50;
  const Samples samples = random_samples(kShapes.at("t2gat_prelu"), 50, random);
  for (const float value : encoder->forward(samples, false).values()) {
    ASSERT_LT(std::abs(value), 10 * kPreluStateLimit);
  }
}

TEST(Losses, GradientsMatchDifferences) {
  Random random(5);
  Matrix embeddings = random_matrix(4, 3, random);
  Matrix gradient;
  Matrix unused;
  const std::vector<LinkExample> links = {{0, 0, true, 1}, {0, 0, false, 2}};
  link_loss(embeddings, links, gradient);
  expect_gradient(embeddings.values(), gradient.values(),
                  [&] { return link_loss(embeddings, links, unused); });

  Dense head(3, 1, random);
  const std::vector<uint8_t> abnormal = {1, 0, 0, 1};
  const std::vector<float> weights = {1, 2, 0.5, 1};
  label_loss(head, embeddings, abnormal, weights, gradient);
  expect_gradient(embeddings.values(), gradient.values(),
                  [&] { return label_loss(head, embeddings, abnormal, weights, unused); });
}

// The class is whether a sample's first input rises, which only the order of its steps shows.
TEST(Training, LearnsAnOrderAndIgnoresTheNumberOfThreads) {
  Random data(6);
  Samples samples;
  samples.clear(3);
  std::vector<uint8_t> rises;
  for (int s = 0; s < 200; ++s) {
    const auto first = static_cast<float>(data.normal());
    const auto second = static_cast<float>(data.normal());
    samples.add_row()[0] = first;
    samples.add_row()[0] = second;
    samples.end_sequence();
    samples.end_sample();
    rises.push_back(second > first);
  }
  const std::vector<float> weights(200, 1);
  const auto embed = [&](int threads) {
    set_thread_count(threads);
    Random random(7);
    const auto encoder = make_encoder({Architecture::kT2gat, 3, 4, 1, 2}, random);
    train_on_labels(*encoder, 1, samples, rises, weights, {"", 200, 32, 0.03}, random);
    return encoder->forward(samples, false);
  };
  const Matrix embedded = embed(1);
  EXPECT_EQ(embed(0), embedded);
  double ordered = 0;
  double pairs = 0;
  for (size_t i = 0; i < 200; ++i) {
    for (size_t j = 0; j < 200; ++j) {
      pairs += rises[i] > rises[j];
      ordered += rises[i] > rises[j] && embedded(i, 0) > embedded(j, 0);
    }
  }
  EXPECT_GT(std::abs(ordered / pairs - 0.5), 0.48);
}

TEST(DenoisingAutoencoder, MatchesPyTorchAndDifferences) {
  const nlohmann::json reference = torch_reference("autoencoder");
  Random random(8);
  DenoisingAutoencoder layer(3, 4, random);
  set_parameters(layer.parameters(), reference);
  const Matrix noisy = to_matrix(reference["noisy"]);
  const Matrix clean = to_matrix(reference["clean"]);
  expect_close(layer.encode(noisy), to_matrix(reference["output"]));
  EXPECT_NEAR(layer.learn(noisy, clean), reference["loss"], 1e-5);
  for (Parameter* p : layer.parameters()) {
    expect_gradient(p->value.values(), p->gradient.values(),
                    [&] { return DenoisingAutoencoder(layer).learn(noisy, clean); });
  }
}

TEST(DenoisingAutoencoder, LearnsToRebuildItsInput) {
  Random random(9);
  const Matrix rows = random_matrix(300, 4, random);
  DenoisingAutoencoder layer(4, 12, random);
  layer.train(rows, 0.1, {"", 400, 64, 0.01}, random);
  EXPECT_LT(layer.learn(rows, rows), 0.02);
}

TEST(Scaler, StandardisesAndSilencesConstantColumns) {
  Matrix rows(2, 2);
  std::ranges::copy(std::vector<float>{1, 0.1F, 5, 0.1F}, rows.data());
  const Scaler scaler(rows, Scaler::Tails::kKept);
  rows(1, 1) = 99;
  scaler.apply(rows);
  EXPECT_THAT(rows.values(), testing::ElementsAre(-1, 0, 1, 0));
}

}  // namespace
}  // namespace chainsift
