"""The study as a picture: the features that differ most, and readability."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from askmesh_study.sentences.study import SIGNIFICANT, Comparison, Study

_SHOWN = 20
# Okabe and Ito's, which colour-blind readers tell apart.
_COLOURS = {"raw": "#0072b2", "lexical": "#e69f00", "morpho-syntactic": "#009e73", "syntactic": "#cc79a7"}
_FADED = 0.3


def draw(study: Study, path: Path) -> None:
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    features, levels = figure.subplots(1, 2, width_ratios=(2, 1))
    _draw_features(features, study.features[:_SHOWN])
    _draw_levels(levels, study.readability)
    for axes in (features, levels):
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"{study.worthy:,} question-worthy sentences against {study.others:,} others")
    figure.savefig(path, dpi=120)


def _draw_features(axes: Axes, features: list[Comparison]) -> None:
    bars = axes.barh(
        [each.name for each in features],
        [each.auc - 0.5 for each in features],
        left=0.5,
        color=[_COLOURS[each.family] for each in features],
    )
    for bar, each in zip(bars, features, strict=True):
        bar.set_alpha(1 if each.adjusted_p < SIGNIFICANT else _FADED)
    axes.axvline(0.5, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.set_title("The features that differ most (faded: not significant)")
    axes.set_xlabel("Chance that a question-worthy sentence has the higher value")
    shown = {each.family for each in features}
    keys = [Patch(color=colour, label=family) for family, colour in _COLOURS.items() if family in shown]
    axes.legend(handles=keys, frameon=False, loc="lower left")


def _draw_levels(axes: Axes, levels: list[Comparison]) -> None:
    places = np.arange(len(levels))
    worthy = axes.bar(places - 0.2, [each.worthy_mean for each in levels], 0.4, color="#333333")
    others = axes.bar(places + 0.2, [each.other_mean for each in levels], 0.4, color="#bbbbbb")
    for bars in (worthy, others):
        axes.bar_label(bars, fmt="%.0f")
    axes.set_xticks(places, [each.name for each in levels])
    axes.set_ylim(0, 100)
    axes.set_title("Readability (higher is harder)")
    axes.legend([worthy, others], ["question-worthy", "others"], frameon=False)
