"""Writes reference.json: the networks' equations in PyTorch, on fixed weights.

Usage: python tests/nn/reference.py > tests/nn/reference.json
Numbers in comments are the HNND paper's equations. Nothing is fused or factored here.
"""

import json

import torch
from torch.nn import functional

torch.manual_seed(7)
torch.set_default_dtype(torch.float64)
INPUTS, HIDDEN, OUTPUTS, HEADS = 3, 4, 3, 2


def fixed(*shape, scale=0.8):
    return torch.round((torch.rand(*shape) * 2 - 1) * scale, decimals=2)


def gru(weight, steps, gate):
    b, w, u = weight[0], weight[1 : 1 + INPUTS], weight[1 + INPUTS :]
    (br, bz, bh), (wr, wz, wh), (ur, uz, uh) = (part.chunk(3, -1) for part in (b, w, u))
    h, states = torch.zeros(HIDDEN), []
    for x in steps:
        r = gate(x @ wr + h @ ur + br)  # 3
        z = gate(x @ wz + h @ uz + bz)  # 4
        candidate = torch.tanh(x @ wh + (r * h) @ uh + bh)  # 5
        h = (1 - z) * h + z * candidate  # 6
        states.append(h)
    return torch.stack(states)


def attend(weight, beta, items, query, slope=0.0):
    heads = []
    for w, b in zip(weight.chunk(HEADS), beta, strict=True):
        joined = torch.stack([torch.cat([query @ w, item @ w]) for item in items])
        shares = torch.softmax(functional.leaky_relu(joined @ b, slope), 0)  # 7
        heads.append(functional.elu(shares @ (items @ w)))
    return torch.stack(heads).mean(0)  # 8


def lstm(weight, steps):
    """PyTorch's own layer, whose gates stand in another order."""
    i, f, o, g = weight.chunk(4, 1)
    ordered = torch.cat([i, f, g, o], 1)
    layer = torch.nn.LSTM(INPUTS, OUTPUTS).requires_grad_(False)
    layer.bias_ih_l0.copy_(ordered[0])
    layer.bias_hh_l0.zero_()
    layer.weight_ih_l0.copy_(ordered[1 : 1 + INPUTS].T)
    layer.weight_hh_l0.copy_(ordered[1 + INPUTS :].T)
    return layer(steps)[0][-1]


def case(parameters, samples, network):
    return {
        "parameters": [p.flatten().tolist() for p in parameters],
        "samples": [[steps.tolist() for steps in sample] for sample in samples],
        "output": torch.stack([network(sample) for sample in samples]).round(decimals=7).tolist(),
    }


def main():
    bags = [[fixed(n, INPUTS, scale=1.5) for n in sizes] for sizes in ([1], [3, 1, 5], [2, 2])]
    singles = [[fixed(n, INPUTS, scale=1.5)] for n in (1, 4, 2)]
    cell = fixed(1 + INPUTS + HIDDEN, 3 * HIDDEN)
    w, beta = fixed(HEADS * HIDDEN, OUTPUTS), fixed(HEADS, 2 * OUTPUTS, scale=2)
    slope = torch.tensor([0.25])
    memory = fixed(1 + INPUTS + OUTPUTS, 4 * OUTPUTS)
    gat = fixed(HEADS * INPUTS, OUTPUTS)

    def t2gat(sample, gate):
        edges = torch.stack([gru(cell, steps, gate)[-1] for steps in sample])
        return attend(w, beta, edges, edges.mean(0))

    def attention_gru(sample):
        states = gru(cell, sample[0], torch.sigmoid)
        return attend(w, beta, states, states.mean(0))

    cases = {
        "t2gat": case([cell, w, beta], bags, lambda s: t2gat(s, torch.sigmoid)),
        "t2gat_prelu": case(
            [cell, slope, w, beta], bags, lambda s: t2gat(s, lambda x: functional.prelu(x, slope))
        ),
        "lstm": case([memory], singles, lambda s: lstm(memory, s[0])),
        "attention_gru": case([cell, w, beta], singles, attention_gru),
        "gat": case([gat, beta], singles, lambda s: attend(gat, beta, s[0], s[0][0], 0.2)),
    }

    links = [[0, 1], [0, 2], [1, 2], [2, 3], [3, 4]]
    a = torch.zeros(5, 5)
    for i, j in links:
        a[i, j] = a[j, i] = 1
    root = torch.diag((a + torch.eye(5)).sum(1) ** -0.5)
    spread = root @ (a + torch.eye(5)) @ root
    x, w0, w1, b1 = (
        fixed(5, INPUTS, scale=2),
        fixed(INPUTS, HIDDEN),
        fixed(HIDDEN, OUTPUTS),
        fixed(OUTPUTS),
    )
    z = torch.relu(spread @ x @ w0)  # 9
    cases["gcn"] = {
        "links": links,
        "features": x.tolist(),
        "parameters": [p.flatten().tolist() for p in (w0, w1, b1)],
        "one_layer": z.round(decimals=7).tolist(),
        "two_layers": (spread @ z @ w1 + b1).round(decimals=7).tolist(),
        "loss": round(((torch.sigmoid(z @ z.T) - a) ** 2).sum().item() / 5, 7),  # 10
    }

    clean, noisy = x, x + fixed(5, INPUTS, scale=0.1)
    b0, back, b_back = fixed(HIDDEN), fixed(HIDDEN, INPUTS), fixed(INPUTS)
    codes = functional.leaky_relu(noisy @ w0 + b0)  # 11
    cases["autoencoder"] = {
        "clean": clean.tolist(),
        "noisy": noisy.round(decimals=2).tolist(),
        "parameters": [p.flatten().tolist() for p in (w0, b0, back, b_back)],
        "output": codes.round(decimals=7).tolist(),
        "loss": round(functional.mse_loss(codes @ back + b_back, clean).item(), 7),  # 12
    }
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in cases.items())
    print("{\n" + ",\n".join(lines) + "\n}")


main()
