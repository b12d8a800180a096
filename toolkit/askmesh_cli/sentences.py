"""`askmesh sentences`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from askmesh.errors import BadInputError

if TYPE_CHECKING:
    from askmesh_study.sentences.study import Comparison

app = typer.Typer(help="Find and study the sentences that are worth a question.", rich_markup_mode=None)

LanguageOption = Annotated[
    Literal["en", "it"] | None, typer.Option("--language", help="By default it is told from the text.")
]
_PICTURES = (".png", ".svg", ".pdf")


@app.command(short_help="Score each sentence of some files.")
def score(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", dir_okay=False, help="Documents, SQuAD files or DARC-IT tables."),
    ],
    language: LanguageOption = None,
    top: Annotated[int | None, typer.Option(min=0, help="List only so many, the best first.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object for each sentence.")] = False,
) -> None:
    """Give each sentence the probability that someone would ask about it; for labelled files, the AUC too."""
    from askmesh_cli.display import one_line
    from askmesh_study.sentences.corpus import language_of_corpus, read_corpus
    from askmesh_study.sentences.ranksum import auc_line, aucs
    from askmesh_web.worthy.scorer import shipped_scorer

    corpus, scores = [], []
    for file in files:
        paragraphs = read_corpus(file)
        scorer = shipped_scorer(language or language_of_corpus(paragraphs))
        corpus += paragraphs
        scores += [scorer.scores(paragraph.sentences) for paragraph in paragraphs]
    rows = [
        (
            own[place],
            sentence,
            paragraph.labels[place] if paragraph.labels else None,
            paragraph.article,
            number,
        )
        for number, (paragraph, own) in enumerate(zip(corpus, scores, strict=True))
        for place, sentence in enumerate(paragraph.sentences)
    ]
    if top is not None:
        rows = sorted(rows, key=lambda row: -row[0])[:top]
    for probability, sentence, label, article, number in rows:
        fields = {"text": sentence, "label": label, "article": article, "paragraph": number}
        print(
            json.dumps({"score": round(probability, 4)} | fields)
            if as_json
            else f"{probability:.2f}  {one_line(sentence)}"
        )
    if figures := aucs(corpus, scores):
        print(auc_line(figures), file=sys.stderr if as_json else sys.stdout)


@app.command(short_help="Compare question-worthy sentences with the rest.")
def study(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", dir_okay=False, help="SQuAD files or DARC-IT tables.")
    ],
    language: LanguageOption = None,
    plot: Annotated[
        Path | None, typer.Option(dir_okay=False, metavar="FILE", help="Draw it as PNG, SVG or PDF.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many features to list.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print every feature, as JSON.")] = False,
) -> None:
    """Compare the question-worthy sentences of a corpus with the rest, by features and readability."""
    if plot and (plot.suffix.lower() not in _PICTURES or not plot.parent.is_dir()):
        raise BadInputError(f"Cannot draw {plot}. Name a .png, .svg or .pdf file in a folder that exists.")
    from askmesh_study.sentences.corpus import language_of_corpus, read_corpus
    from askmesh_study.sentences.study import SIGNIFICANT, study

    parts = [read_corpus(file) for file in files]
    for file, part in zip(files, parts, strict=True):
        if part[0].labels is None:
            raise BadInputError(f"{file} has no questions to study. Give a SQuAD file or a DARC-IT table.")
    languages = {language} if language else set(map(language_of_corpus, parts))
    if len(languages) > 1:
        raise BadInputError("The files mix English and Italian. Study each language on its own.")
    found = study([paragraph for part in parts for paragraph in part], languages.pop())
    if plot:
        from askmesh_study.sentences.plot import draw

        draw(found, plot)
    for note in found.notes:
        print(f"askmesh: {note}", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(found), indent=1))
        return
    differing = sum(each.adjusted_p < SIGNIFICANT for each in found.features)
    print(
        f"{found.worthy:,} question-worthy sentences and {found.others:,} others ({found.language}). "
        f"{differing} of {len(found.features)} features differ at an adjusted p below {SIGNIFICANT}."
    )
    _print_table("Feature", found.features[:top])
    _print_table("Difficulty, 0 to 100", found.readability)


def _print_table(heading: str, rows: "list[Comparison]") -> None:
    line = "{:34} {:17} {:>15} {:>15} {:>6} {:>10}".format
    print()
    print(line(heading, "Family", "Worthy (sd)", "Others (sd)", "AUC", "Adjusted p"))
    for row in rows:
        worthy = f"{row.worthy_mean:.2f} ({row.worthy_deviation:.2f})"
        others = f"{row.other_mean:.2f} ({row.other_deviation:.2f})"
        print(line(row.name, row.family, worthy, others, f"{row.auc:.3f}", f"{row.adjusted_p:.2g}"))
