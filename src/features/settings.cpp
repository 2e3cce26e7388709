#include "features/settings.h"

namespace chainsift {

Options FeatureSettings::options() {
  return Options{
             {"least-transfers", &least_transfers,
              "Behaviour is judged only from this many transfers that move something", 0, 1000},
             {"embedding-size", &embedding_size, "How many numbers a network's embedding has", 1,
              256},
             {"sequence-length", &sequence_length,
              "How many of the latest transfers a sequence keeps", 1, 1000},
             {"attention-size", &attention_size, "How many numbers T2GAT's attention gives", 1,
              256},
             {"heads", &heads, "Attention heads", 1, 32},
             {.name = "gate",
              .field = &gate,
              .help = "The activation of the GRU's gates",
              .choices = {"sigmoid", "prelu"}},
             {"epochs", &epochs, "Passes over the labels for a supervised network", 1, 10000},
             {.name = "graph-input",
              .field = &graph_input,
              .help = "The family that graph networks and neighbour means start from",
              .choices = {"original", "statistical", "statistical-split", "svd"}},
             {"gcn-steps", &gcn_steps, "Training steps of a graph autoencoder", 1, 1000000},
             {.name = "gcn-loss",
              .field = &gcn_loss,
              .help =
                  "Weigh links and non-links equally, or by their true numbers as equation 10 does",
              .choices = {"balanced", "exact"}},
             {"svd-rank", &svd_rank, "How many singular vectors of the adjacency matrix to keep", 1,
              1024},
             {"adjacency-columns", &adjacency_columns, "How many columns raw adjacency rows keep",
              1, 100000},
             {.name = "repeats",
              .field = &repeats,
              .help = "Weigh a link in the adjacency matrix by its transfers, or count it once",
              .choices = {"count", "once"}},
         } +
         node2vec.options();
}

}  // namespace chainsift
