"""One question's way through the windows: the most promising are read first, and only until it is clear."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from askmesh.models.pretrained import HubModel
from askmesh_web.candidates import Candidate, pool
from askmesh_web.features import Described, Describer
from askmesh_web.matching import Matcher
from askmesh_web.network import shared_network
from askmesh_web.reader import Extraction, extract
from askmesh_web.scorer import Features, Scorer
from askmesh_web.windows import Window

RELEVANCE = HubModel("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
# About the cross-encoder's lowest score, so that 0 stands both for "irrelevant" and for "not judged".
_IRRELEVANT = -11.5
# A window that the pruner puts this close behind the best may hold a rival answer, so it is always read.
_CLOSE_BEHIND = 1.0


class Round(NamedTuple):
    # How many windows the cross-encoder has judged, and the reader has read, by the end of it.
    judged: int
    read: int
    # The confidence at which no further round is needed.
    enough: float


# The cross-encoder costs a third of the reader, which pays only where windows are long.
ROUNDS = {
    "results": (Round(0, 2, 0.7), Round(0, 4, 0.4), Round(0, 6, 0)),
    "sentences": (Round(0, 4, 0.8), Round(0, 8, 0.6), Round(0, 12, 0)),
    "documents": (Round(2, 1, 0.8), Round(5, 2, 0.5), Round(12, 4, 0)),
}


@dataclass
class Findings:
    candidates: list[Candidate]
    features: list[Features]


class Inquiry:
    def __init__(self, matcher: Matcher, pruner: Scorer) -> None:
        self.matcher = matcher
        self.extractions: dict[Window, Extraction] = {}
        self._pruner = pruner
        self._judged: set[Window] = set()
        self._described = Described()
        self._order()

    def _order(self) -> None:
        features = self.matcher.features
        scores = self._pruner.scores(list(features.values()), self.matcher.style)
        self._priors = dict(zip(features, scores.tolist(), strict=True))
        self.queue = sorted(
            (each for each in features if not each.is_copy), key=lambda each: -self._priors[each]
        )

    def judge(self, count: int) -> None:
        windows = [window for window in self.queue if window not in self._judged][
            : max(count - len(self._judged), 0)
        ]
        if windows:
            texts = [window.heading_for(self.matcher.stems) + window.text for window in windows]
            for window, (_, score) in zip(
                windows, shared_network(RELEVANCE).run(self.matcher.question, texts), strict=True
            ):
                self.matcher.features[window]["relevance"] = score.item() - _IRRELEVANT
            self._judged.update(windows)
            self._order()

    def read(self, count: int) -> None:
        least = self._priors[self.queue[0]] - _CLOSE_BEHIND
        count = max(count, sum(self._priors[window] > least for window in self.queue[:2]))
        windows = [window for window in self.queue if window not in self.extractions][
            : max(count - len(self.extractions), 0)
        ]
        self.extractions |= zip(
            windows, extract(self.matcher.question, self.matcher.stems, windows), strict=True
        )

    def rounds(self) -> Iterator[tuple[float, Findings]]:
        """The findings after each round, with the confidence that would be enough; 0 after the last."""
        for step in ROUNDS[self.matcher.style]:
            self.judge(step.judged)
            self.read(step.read)
            is_all_read = len(self.extractions) == len(self.queue)
            yield (
                0 if is_all_read else step.enough,
                self._findings(list(self.matcher.windows), self.extractions),
            )
            if is_all_read:
                return

    def findings_in(self, window: Window) -> Findings:
        """As if this window, which has been read, were the only one."""
        return self._findings([window], {window: self.extractions[window]})

    def _findings(self, windows: list[Window], extractions: dict[Window, Extraction]) -> Findings:
        candidates = pool(windows, extractions)
        priors = {window: self._priors[window] for window in windows}
        describer = Describer(self.matcher, priors, extractions, self._described)
        return Findings(candidates, describer.describe(candidates))
