"""`askmesh eval`."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from askmesh.errors import AskmeshError, BadInputError, NoDataError
from askmesh_cli import options

_SHOWN_ANSWERS = 5
_BASELINES = {"first five snippets": "snippets", "first five sentences": "sentences"}


def evaluate(
    file: Annotated[Path, typer.Argument(help="A question file with answers or patterns.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures and every miss as JSON.")
    ] = False,
    misses: Annotated[int, typer.Option(min=0, help="How many misses to list.")] = 20,
    trec: Annotated[
        bool | None,
        typer.Option(
            "--trec/--no-trec", help="Add TREC's MRR and two baselines; on for a file with patterns."
        ),
    ] = None,
    source: options.SourceOption = "auto",
    given_topics: options.GivenTopicsOption = False,
    reader: options.ReaderOption = None,
    demo: options.DemoOption = False,
    home: options.HomeOption = None,
    server: options.ServerOption = None,
    linker: options.LinkerOption = None,
    ranker: options.RankerOption = None,
    web: options.WebOption = None,
    device: options.DeviceOption = None,
) -> None:
    """Score the replies to a question file, and list the misses."""
    from askmesh.questions import read_questions
    from askmesh_cli import asking
    from askmesh_teach.report import Report

    questions = read_questions(file)
    if unlabelled := next((question for question in questions if not question.labelled), None):
        raise BadInputError(
            f'{file}: question {unlabelled.id} has no "answers" or "pattern". Add one; [] is unanswerable.'
        )
    settings = options.settings_from(
        demo, server, home=home, linker=linker, ranker=ranker, web=web, device=device
    )

    def measure(label: str, is_baseline: bool = False, **route: Any) -> Report:
        report = Report(questions, is_baseline)
        requests = asking.requests_for(questions, given_topics, **route)
        with typer.progressbar(
            length=len(requests), label=label, file=sys.stderr, hidden=not sys.stderr.isatty()
        ) as bar:

            def add(index: int, reply: Any) -> None:
                report.add(index, reply)
                bar.update(1)

            asking.answer_all(requests, settings, server, add)
        return report

    report = measure("Asking", source=source, reader=reader, is_baseline=reader in _BASELINES.values())
    figures = report.figures()
    if any(question.pattern for question in questions) if trec is None else trec:
        figures["trec"] = {"askmesh": report.trec_figures()}
        with suppress(NoDataError):
            for name, baseline in _BASELINES.items():
                figures["trec"][name] = measure(name, is_baseline=True, reader=baseline).trec_figures()
    if as_json:
        print(json.dumps(figures | {"misses": report.misses}, indent=1))
    else:
        _print_report(figures, report.misses, misses)
    if report.failures:
        raise AskmeshError(
            f"A source failed on {len(report.failures)} of these questions. {report.failures[0]}"
        )


def _print_report(figures: dict[str, Any], misses: list[dict[str, Any]], limit: int) -> None:
    from askmesh_cli.display import one_line

    for miss in misses[:limit]:
        print(one_line(f"{miss['id']}: {miss['question']}"))
        expected = miss["pattern"] or _listed([spellings[0] for spellings in miss["answers"] if spellings])
        print("  expected  " + one_line(expected or "no answer"))
        print("  got       " + one_line(_listed(miss["selected"]) or f"I don't know. {miss['refusal']}"))
        if miss["reading"]:
            print("  read as   " + one_line(miss["reading"]))
    print(
        f"{len(misses):,} missed of {figures['n']:,}"
        + ("; --json lists them all." if len(misses) > limit else ".")
    )
    overall = {name: value for name, value in figures.items() if not isinstance(value, dict)}
    _print_table([("all", overall), *((one_line(kind), row) for kind, row in figures["kinds"].items())])
    if "trec" in figures:
        _print_table(list(figures["trec"].items()))


def _listed(texts: list[str]) -> str:
    rest = len(texts) - _SHOWN_ANSWERS
    return "; ".join(texts[:_SHOWN_ANSWERS]) + (f"; and {rest:,} more" if rest > 0 else "")


def _print_table(rows: list[tuple[str, dict[str, float]]]) -> None:
    columns = list(rows[0][1])
    lines = [["", *columns]]
    for name, row in rows:
        lines.append(
            [
                name,
                *("-" if key not in row else f"{row[key]:{'d' if key == 'n' else '.3f'}}" for key in columns),
            ]
        )
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    print()
    for name, *cells in lines:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
