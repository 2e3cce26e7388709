"""The GAN's training beside the same networks in PyTorch, on a mixture of four clouds."""

from typing import Any

import numpy as np
import torch
from learn_driver import Driver, timed
from torch import nn

FEATURES, WIDTH, BATCH, STEPS = 64, 64, 20, 1500


def network(outputs: int, dropout: bool) -> Any:
    layers: list[Any] = []
    for inputs in (FEATURES, WIDTH, WIDTH):
        layers += [nn.Linear(inputs, WIDTH), nn.LeakyReLU(0.2)] + [nn.Dropout(0.3)] * dropout
    return nn.Sequential(*layers, nn.Linear(WIDTH, outputs))


def train(real: Any, steps: int) -> Any:
    generator = network(FEATURES, False).append(nn.Sigmoid())
    discriminator = network(1, True)
    weights = [list(side.parameters()) for side in (generator, discriminator)]
    adams = [torch.optim.Adam(side, 1e-4, (0.99, 0.999), fused=True) for side in weights]
    truth = torch.cat([torch.ones(BATCH, 1), torch.zeros(BATCH, 1)])

    def step(side: int, rows: Any) -> None:
        adams[side].zero_grad()
        verdicts = discriminator(rows)
        loss = nn.functional.binary_cross_entropy_with_logits(verdicts, truth[: len(rows)])
        loss.backward(inputs=weights[side])
        adams[side].step()

    for _ in range(steps):
        fakes = generator(torch.randn(BATCH, FEATURES))
        step(1, torch.cat([real[torch.randint(len(real), (BATCH,))], fakes.detach()]))
        step(0, fakes)
    return generator(torch.randn(len(real), FEATURES)).detach().numpy()


def main() -> None:
    random = np.random.default_rng(1)
    centres = random.uniform(0.2, 0.8, (4, FEATURES))
    real = (centres.repeat(500, axis=0) + random.normal(0, 0.03, (2000, FEATURES))).astype("f4")

    def miss(rows: Any) -> float:
        """The mean distance to the nearest centre."""
        return float(np.linalg.norm(rows[:, None] - centres, axis=2).min(axis=1).mean())

    driver = Driver(train=real)
    ours = driver.run("gan", repeats=5)["seconds"]
    runs = []
    for threads in (1, 2):
        torch.set_num_threads(threads)
        train(torch.from_numpy(real), 20)  # Warms up.
        runs.append(timed(train, torch.from_numpy(real), STEPS))
    seconds, rows = min(runs, key=lambda run: run[0])
    print(f"ours {ours:.3f} s, PyTorch {seconds:.3f} s ({seconds / ours:.1f} times)")
    our_rows = driver.result("rows").reshape(-1, FEATURES)
    print(f"distance to a centre {miss(our_rows):.2f} against {miss(rows):.2f}")


main()
