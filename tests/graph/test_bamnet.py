import pytest
import torch

from askmesh.models.signatures import MASKED
from askmesh_ranker.model.bamnet import Module, Reasoner

WIDTH = 16
REASONING = [Module.KB_AWARE_ATTENTION, Module.IMPORTANCE, Module.ENHANCING, Module.GENERALISATION]


def example(seed, without=()):
    torch.manual_seed(seed)
    reasoner = Reasoner(WIDTH, frozenset(without)).double()
    words = torch.randn(1, 7, WIDTH).double()
    keys, values = torch.randn(2, 1, 9, 3, WIDTH).double()
    return reasoner, words, torch.ones(1, 7, dtype=torch.bool), keys, values, torch.randint(1, 40, (9,))


@pytest.mark.parametrize("seed", range(5))
def test_scoring_slots_equals_scoring_their_candidates_one_by_one(seed):
    reasoner, words, mask, keys, values, sizes = example(seed)
    slots, by_slot = reasoner(words, mask, keys, values, sizes.double().log()[None])
    each = [memory.repeat_interleave(sizes, 1) for memory in (keys, values)]
    candidates, by_candidate = reasoner(words, mask, *each, torch.zeros(1, sizes.sum()).double())
    torch.testing.assert_close(slots.repeat_interleave(sizes, 1), candidates)
    torch.testing.assert_close(by_slot, by_candidate)


def test_padding_changes_no_score():
    reasoner, words, mask, keys, values, sizes = example(0)
    log_sizes = sizes.double().log()[None]
    alone = reasoner(words[:, :5], mask[:, :5], keys[:, :6], values[:, :6], log_sizes[:, :6])[0]
    mask[:, 5:], log_sizes[:, 6:] = False, MASKED
    torch.testing.assert_close(reasoner(words, mask, keys, values, log_sizes)[0][:, :6], alone)


def test_later_slots_score_as_if_they_had_stood_outside_the_memory():
    reasoner, words, mask, keys, values, sizes = example(0)
    log_sizes = sizes.double().log()[None]
    understanding = reasoner(words, mask, keys[:, :6], values[:, :6], log_sizes[:, :6])[1]
    log_sizes[:, 6:] = MASKED
    together = reasoner(words, mask, keys, values, log_sizes)[0]
    torch.testing.assert_close(
        reasoner.score(words, mask, keys[:, 6:], understanding.question), together[:, 6:]
    )


@pytest.mark.parametrize("module", REASONING)
def test_every_module_takes_part(module):
    def scores(without):
        reasoner, words, mask, keys, values, sizes = example(0, without)
        return reasoner(words, mask, keys, values, sizes.double().log()[None])[0]

    assert not torch.allclose(scores([]), scores([module]))
