from copy import deepcopy

import torch

from askmesh_teach.graph.fitting import _AdamW


def test_the_optimiser_takes_the_same_steps_as_torchs_own():
    torch.manual_seed(0)
    ours = torch.nn.ModuleList([torch.nn.Linear(5, 3), torch.nn.Linear(2, 2)])  # The second is unused.
    theirs = deepcopy(ours)
    optimiser = _AdamW(ours)
    reference = torch.optim.AdamW(theirs.parameters(), 0.01, (0.9, 0.98), weight_decay=0.05, fused=True)
    for inputs in torch.randn(4, 8, 5):
        for network in (ours, theirs):
            network.zero_grad()
            network[0](inputs).square().sum().backward()
        optimiser.step(0.01)
        reference.step()
    assert all(map(torch.equal, ours.parameters(), theirs.parameters()))
