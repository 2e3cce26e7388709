"""HNND in Polars, PyTorch and LightGBM, with an SDA of 64 then 64 and 300 trees.

Usage: hnnd.py TRANSFERS LABELS SCORES
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import lightgbm
import numpy as np
import polars as pl
import torch
from common import Ledger, lap, standardised_logs, statistics
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

LENGTH, WIDTH, HEADS = 15, 8, 4
BLOCK = 1 << 16
random = np.random.default_rng(1)


def fit(module: nn.Module, rate: float, losses: Iterable[Tensor]) -> None:
    optimiser = torch.optim.Adam(module.parameters(), rate, fused=True)
    for loss in losses:
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


@torch.inference_mode()
def in_blocks(count: int, compute: Callable[[slice], np.ndarray]) -> np.ndarray:
    return np.concatenate([compute(slice(at, at + BLOCK)) for at in range(0, count, BLOCK)])


@dataclass
class Sequences:
    """The latest steps of each pair of accounts, and each account's pairs."""

    steps: Tensor
    ends: np.ndarray
    lengths: np.ndarray
    first_pairs: np.ndarray

    @staticmethod
    def of(events: pl.DataFrame) -> "Sequences":
        pair = pl.col("account").cast(pl.UInt64) * (1 << 32) + pl.col("other")
        events = events.sort(pair, maintain_order=True)
        new = (pair != pair.shift()).fill_null(True)
        gap = pl.when(new).then(0).otherwise(pl.col("time").cast(pl.Int64).diff())
        steps = events.select(
            amount=(pl.col("value") * 100).cast(pl.Float32).log1p() / 4,
            gap=(gap.cast(pl.Float32) / 60).log1p() / 4,
            direction=1 - 2 * pl.col("sent").cast(pl.Float32),
        ).to_numpy(order="c", writable=True)
        starts = events.select(new.arg_true()).to_series().to_numpy().astype(np.int64)
        ends = np.append(starts[1:], len(events))
        pairs = np.bincount(events["account"].to_numpy()[starts])
        first_pairs = np.concatenate([[0], np.cumsum(pairs)])
        return Sequences(
            torch.from_numpy(steps), ends, np.minimum(ends - starts, LENGTH), first_pairs
        )

    def pairs_of(self, accounts: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Evenly chosen pairs, and the place of each one's owner among the accounts."""
        counts = self.first_pairs[accounts + 1] - self.first_pairs[accounts]
        taken = np.minimum(counts, most)
        owner = np.repeat(np.arange(len(accounts)), taken)
        place = np.arange(len(owner)) - (np.cumsum(taken) - taken)[owner]
        return self.first_pairs[accounts][owner] + place * counts[owner] // taken[owner], owner

    def packed(self, pairs: np.ndarray) -> tuple[nn.utils.rnn.PackedSequence, np.ndarray]:
        """Batched by length with no padding, and the order that this puts the pairs in."""
        lengths = self.lengths[pairs]
        order = np.argsort(-lengths.astype(np.int8), kind="stable")
        starts = (self.ends[pairs] - lengths)[order]
        sizes = np.cumsum(np.bincount(lengths)[:0:-1])[::-1].copy()
        rows = np.concatenate([starts[:size] + step for step, size in enumerate(sizes)])
        steps = self.steps.index_select(0, torch.from_numpy(rows))
        return nn.utils.rnn.PackedSequence(steps, torch.from_numpy(sizes)), order


class T2gat(nn.Module):
    def __init__(self, sequences: Sequences) -> None:
        super().__init__()
        self.sequences = sequences
        self.gru = nn.GRU(3, WIDTH)
        self.attend = nn.Linear(WIDTH, HEADS, bias=False)
        self.mix = nn.Linear(HEADS * WIDTH, WIDTH)
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, accounts: np.ndarray, most: int) -> Tensor:
        pairs, owners = self.sequences.pairs_of(accounts, most)
        packed, order = self.sequences.packed(pairs)
        owner = torch.from_numpy(owners[order])
        edges = self.gru(packed)[1][0]
        # A GRU's state is bounded, so the softmax needs no shift.
        weights = functional.leaky_relu(self.attend(edges), 0.2).exp()
        totals = torch.zeros(len(accounts), HEADS).index_add(0, owner, weights)
        weighted = (weights[:, :, None] * edges[:, None, :]).flatten(1)
        sums = torch.zeros(len(accounts), HEADS * WIDTH).index_add(0, owner, weighted)
        return functional.elu(
            self.mix((sums.view(-1, HEADS, WIDTH) / totals[:, :, None]).flatten(1))
        )


def temporal_embeddings(
    sequences: Sequences, accounts: np.ndarray, abnormal: np.ndarray
) -> np.ndarray:
    network = T2gat(sequences)
    truth = torch.tensor(abnormal, dtype=torch.float32)
    batches = (
        batch
        for _ in range(10)
        for batch in np.array_split(random.permutation(len(accounts)), len(accounts) // 128)
    )
    loss = functional.binary_cross_entropy_with_logits
    losses = (loss(network.head(network(accounts[b], 128))[:, 0], truth[b]) for b in batches)
    fit(network, 0.01, losses)
    lap("T2GAT trained")
    everyone = np.arange(len(sequences.first_pairs) - 1)
    return in_blocks(len(everyone), lambda block: network(everyone[block], 1 << 31).numpy())


def structural_embeddings(rows: np.ndarray, links: sparse.csr_array) -> np.ndarray:
    count = len(rows)
    senders = np.repeat(np.arange(count, dtype=np.int32), np.diff(links.indptr))
    scale = (np.diff(links.indptr) + 1).astype(np.float32) ** -0.5
    links.data = scale[senders] * scale[links.indices]
    spread = torch.from_numpy((links + sparse.diags_array(scale * scale)) @ rows)
    layer = nn.Linear(rows.shape[1], WIDTH)
    truth = torch.cat([torch.ones(8192), torch.zeros(8192)])

    def loss() -> Tensor:
        chosen = random.integers(0, links.nnz, 8192)
        first, second = (
            layer(spread[np.concatenate([end[chosen], random.integers(0, count, 8192)])])
            for end in (senders, links.indices)
        )
        return functional.mse_loss((first * second).sum(1).sigmoid(), truth)

    fit(layer, 0.01, (loss() for _ in range(100)))
    return in_blocks(count, lambda block: layer(spread[block]).numpy())


def denoising_layer(rows: Tensor, width: int) -> nn.Module:
    encoder = nn.Sequential(nn.Linear(rows.shape[1], width), nn.Tanh())
    both = nn.Sequential(encoder, nn.Linear(width, rows.shape[1]))
    batches = (rows[torch.randint(len(rows), (256,))] for _ in range(1000))
    fit(both, 0.005, (functional.mse_loss(both(b + 0.1 * torch.randn_like(b)), b) for b in batches))
    return encoder.requires_grad_(False)


def main(transfers: str, labels: str, output: str) -> None:
    torch.manual_seed(1)
    ledger = Ledger.read(transfers)
    accounts, abnormal = ledger.labelled(labels)
    lap("read")
    links, events = ledger.links(), ledger.events()
    own = standardised_logs(statistics(ledger, events, links))
    lap("statistics")
    ledger.transfers = ledger.transfers.clear()
    sequences = Sequences.of(events)
    del events
    lap("sequences")
    temporal = temporal_embeddings(sequences, accounts, abnormal)
    del sequences
    lap("T2GAT")
    parts = own, temporal, structural_embeddings(own, links)
    lap("graph autoencoder")

    rows = torch.from_numpy(np.hstack([part[accounts] for part in parts]))
    first = denoising_layer(rows, 64)
    sda = nn.Sequential(first, denoising_layer(first(rows), 64))
    settings = {"objective": "binary", "num_leaves": 50, "learning_rate": 0.03, "verbose": -1}
    model = lightgbm.train(settings, lightgbm.Dataset(sda(rows).numpy(), abnormal), 300)
    lap("SDA and trees")

    def score(block: slice) -> np.ndarray:
        fused = sda(torch.from_numpy(np.hstack([part[block] for part in parts])))
        return np.asarray(model.predict(fused.numpy()), np.float32)

    scores = in_blocks(len(own), score)
    lap("prediction")
    ledger.write_scores(scores, output)
    lap("written")


if __name__ == "__main__":
    main(*sys.argv[1:])
