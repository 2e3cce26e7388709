#include "nn/training.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/parallel.h"
#include "base/progress.h"
#include "nn/activation.h"
#include "nn/adam.h"

namespace chainsift {
namespace {

// A batch is cut into this many pieces whatever the number of threads, so that sums keep their
// order.
constexpr size_t kPieces = 8;

struct Replica {
  std::unique_ptr<Encoder> encoder;
  Dense head;
  Parameters parameters;
  Samples samples;
  Matrix d_embeddings;
};

void clip_gradient(const Parameters& parameters, double longest) {
  double squares = 0;
  for (const Parameter* parameter : parameters) {
    for (const double slope : parameter->gradient.values()) squares += slope * slope;
  }
  if (squares <= longest * longest) return;
  const auto scale = static_cast<float>(longest / std::sqrt(squares));
  for (Parameter* parameter : parameters) {
    for (float& slope : parameter->gradient.values()) {
      slope = std::isfinite(squares) ? slope * scale : 0;
    }
  }
}

void prefetch(const Samples& samples, size_t sample) {
  const auto row = samples.rows.row(samples.sequence_starts[samples.sample_starts[sample]]);
  for (size_t c = 0; c < row.size(); c += 16) __builtin_prefetch(row.data() + c);
}

// Adam over shuffled batches. `learn` runs one piece of a batch forward and back on a replica.
template <class Learn>
void descend(Encoder& encoder, Dense head, size_t examples, const Schedule& schedule,
             Random& random, Learn learn) {
  const Parameters parameters = encoder.parameters() + head.parameters();
  std::array<Replica, kPieces> replicas;
  for (Replica& replica : replicas) {
    replica = {encoder.copy(), head};
    replica.parameters = replica.encoder->parameters() + replica.head.parameters();
  }
  Adam adam(parameters, {.rate = schedule.rate});
  std::vector<uint32_t> order(examples);
  std::iota(order.begin(), order.end(), 0);
  const size_t batch = std::min(schedule.batch, examples);
  const size_t grain = piece_count(batch, kPieces);
  size_t used = examples;
  Progress progress(schedule.task, schedule.steps);
  for (size_t step = 0; step < schedule.steps && batch > 0; ++step, used += batch) {
    if (used + batch > examples) {
      random.shuffle(order);
      used = 0;
    }
    parallel_for(batch, grain, [&](size_t begin, size_t end) {
      Replica& replica = replicas[begin / grain];
      for (size_t p = 0; p < parameters.size(); ++p) {
        replica.parameters[p]->value = parameters[p]->value;
        std::ranges::fill(replica.parameters[p]->gradient.values(), 0);
      }
      learn(replica, std::span<const uint32_t>(order).subspan(used + begin, end - begin));
      replica.encoder->backward(replica.samples, replica.d_embeddings);
    });
    for (size_t piece = 0; piece < piece_count(batch, grain); ++piece) {
      for (size_t p = 0; p < parameters.size(); ++p) {
        const std::span<float> total = parameters[p]->gradient.values();
        const float* part = replicas[piece].parameters[p]->gradient.data();
        for (size_t i = 0; i < total.size(); ++i) total[i] += part[i] / static_cast<float>(batch);
      }
    }
    clip_gradient(parameters, 5);
    adam.step();
    progress.advance();
  }
}

}  // namespace

double label_loss(Dense& head, const Matrix& embeddings, std::span<const uint8_t> abnormal,
                  std::span<const float> weights, Matrix& d_embeddings) {
  Matrix d_logits;
  head.forward(embeddings, d_logits);
  sigmoid(d_logits.values());
  double loss = 0;
  for (size_t i = 0; i < abnormal.size(); ++i) {
    const float miss = d_logits(i, 0) - static_cast<float>(abnormal[i]);
    loss -= weights[i] * std::log1p(-std::abs(double{miss}));
    d_logits(i, 0) = weights[i] * miss;
  }
  head.learn(embeddings, d_logits);
  head.backward(d_logits, d_embeddings);
  return loss;
}

double link_loss(const Matrix& embeddings, std::span<const LinkExample> examples,
                 Matrix& d_embeddings) {
  std::vector<float> guesses(examples.size());
  for (size_t i = 0; i < examples.size(); ++i) {
    const std::span<const float> first = embeddings.row(2 * i);
    guesses[i] =
        std::inner_product(first.begin(), first.end(), embeddings.row(2 * i + 1).begin(), 0.0F);
  }
  sigmoid(guesses);
  d_embeddings.resize(embeddings.rows(), embeddings.cols());
  double loss = 0;
  for (size_t i = 0; i < examples.size(); ++i) {
    const float miss = guesses[i] - static_cast<float>(examples[i].linked);
    loss += double{examples[i].weight} * miss * miss;
    const float slope = 2 * examples[i].weight * miss * guesses[i] * (1 - guesses[i]);
    for (size_t j = 0; j < embeddings.cols(); ++j) {
      d_embeddings(2 * i, j) = slope * embeddings(2 * i + 1, j);
      d_embeddings(2 * i + 1, j) = slope * embeddings(2 * i, j);
    }
  }
  return loss;
}

void train_on_labels(Encoder& encoder, size_t outputs, const Samples& samples,
                     std::span<const uint8_t> abnormal, std::span<const float> weights,
                     const Schedule& schedule, Random& random) {
  std::array<double, 2> class_weight{};
  for (size_t i = 0; i < abnormal.size(); ++i) class_weight[abnormal[i]] += weights[i];
  const double half = static_cast<double>(abnormal.size()) / 2;
  descend(encoder, Dense(outputs, 1, random), samples.size(), schedule, random,
          [&](Replica& replica, std::span<const uint32_t> chosen) {
            replica.samples.clear(samples.rows.cols());
            std::vector<uint8_t> classes;
            std::vector<float> shares;
            for (const uint32_t i : chosen) {
              replica.samples.add_sample(samples, i);
              classes.push_back(abnormal[i]);
              shares.push_back(static_cast<float>(weights[i] * half / class_weight[abnormal[i]]));
            }
            label_loss(replica.head, replica.encoder->forward(replica.samples, true), classes,
                       shares, replica.d_embeddings);
          });
}

void train_on_links(Encoder& encoder, const Samples& samples, std::span<const LinkExample> examples,
                    const Schedule& schedule, Random& random) {
  descend(encoder, Dense(), examples.size(), schedule, random,
          [&](Replica& replica, std::span<const uint32_t> chosen) {
            replica.samples.clear(samples.rows.cols());
            std::vector<LinkExample> links;
            for (const uint32_t i : chosen) links.push_back(examples[i]);
            for (const LinkExample& link : links) {
              prefetch(samples, link.first);
              prefetch(samples, link.second);
            }
            for (const LinkExample& link : links) {
              replica.samples.add_sample(samples, link.first);
              replica.samples.add_sample(samples, link.second);
            }
            link_loss(replica.encoder->forward(replica.samples, true), links, replica.d_embeddings);
          });
}

}  // namespace chainsift
