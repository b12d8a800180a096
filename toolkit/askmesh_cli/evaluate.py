"""`askmesh eval`."""

import json
import sys
import textwrap
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from askmesh.errors import AskmeshError, BadInputError, NoDataError
from askmesh_cli import options
from askmesh_cli.configurations import Configuration, configured, with_changes

if TYPE_CHECKING:
    from askmesh.questions import Question
    from askmesh_teach.evaluation.report import Report

_SHOWN_ANSWERS = 5
_SHOWN_CHARACTERS = 200
_BASELINES: dict[str, options.ReaderOption] = {
    "first five snippets": "snippets",
    "first five sentences": "sentences",
}


def evaluate(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A question file with the right answers.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures and every miss as JSON.")
    ] = False,
    misses: Annotated[int, typer.Option(min=0, help="How many misses, or changed replies, to list.")] = 20,
    trec: Annotated[
        bool | None,
        typer.Option(
            "--trec/--no-trec", help="Add TREC's MRR and two baselines; on for a file with patterns."
        ),
    ] = None,
    versus: Annotated[
        str | None,
        typer.Option(
            help='Ask again with these options changed, and compare: --versus "--ranker ADDR".',
            metavar="OPTIONS",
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
    image: Annotated[
        list[str] | None,
        typer.Option(help="Start the linker, ranker or web QA from a Docker image.", metavar="SERVICE=IMAGE"),
    ] = None,
    device: options.DeviceOption = None,
) -> None:
    """Score the replies to a question file, or compare two configurations on it."""
    from askmesh.questions import read_questions
    from askmesh_cli.containers import replaced

    questions = read_questions(file)
    if unlabelled := next((question for question in questions if not question.labelled), None):
        raise BadInputError(
            f'{file}: question {unlabelled.id} has no "answers", "pattern", "rows", "sql" or "passage". '
            'Add one; "answers": [] is unanswerable.'
        )
    # The options that say how to ask are read from the context, where those of --versus can join them.
    first = configured(context.params)
    questions = _with_rows(file, questions, first.settings.home)
    rival = None
    if versus is not None:
        # Before the first, since it is the likelier to have a mistake.
        second = configured(with_changes(context, versus))
        with replaced(second.settings, second.images) as settings:
            rival = _measure("Asking with the changes", questions, replace(second, settings=settings))
    with replaced(first.settings, first.images) as settings:
        report = _measure("Asking", questions, replace(first, settings=settings))
        figures = report.figures()
        if any(question.pattern for question in questions) if trec is None else trec:
            figures["trec"] = {"askmesh": report.trec_figures()}
            with suppress(NoDataError):
                for name, baseline in _BASELINES.items():
                    plain = replace(first, settings=settings, source="auto", reader=baseline)
                    figures["trec"][name] = _measure(name, questions, plain).trec_figures()
    failures = report.failures
    if rival:
        from askmesh_teach.evaluation.comparison import compare

        figures["versus"] = rival.figures() | {"misses": rival.misses}
        figures["comparison"] = compare(questions, report, rival)
        failures = failures or rival.failures

    if as_json:
        print(json.dumps(figures | {"misses": report.misses}, indent=1))
    elif rival:
        _print_comparison(figures["comparison"], len(questions), misses)
    else:
        _print_report(figures, report.misses, misses)
    if failures:
        raise AskmeshError(f"A source failed on {len(failures)} of these questions. {failures[0]}")


def _with_rows(file: Path, questions: list["Question"], home: Path) -> list["Question"]:
    """Where a line has only `sql`, the data in `home` gives its rows."""
    if not any(question.sql for question in questions):
        return questions
    from askmesh.backends.served import backend_of
    from askmesh.home import Home
    from askmesh_teach.corpora.gold import with_rows

    backend, completed = backend_of(Home(home).current()), []
    for question in questions:
        try:
            completed.append(with_rows(question, backend))
        except (BadInputError, NoDataError) as error:
            raise BadInputError(
                f'{file}: the "sql" of question {question.id} gives no "rows". {error}'
            ) from None
    return completed


def _measure(label: str, questions: list["Question"], how: Configuration) -> "Report":
    from askmesh_cli import asking
    from askmesh_teach.evaluation.report import Report

    report = Report(questions, is_baseline=how.reader in _BASELINES.values())
    requests = asking.requests_for(questions, how.given_topics, source=how.source, reader=how.reader)
    with typer.progressbar(
        length=len(requests), label=label, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:

        def add(index: int, reply: Any) -> None:
            report.add(index, reply)
            bar.update(1)

        asking.answer_all(requests, how.settings, how.server, add)
    return report


def _print_comparison(comparison: dict[str, Any], total: int, limit: int) -> None:
    from askmesh_cli.display import one_line

    changes = comparison["changes"]
    for change in changes[:limit]:
        print(one_line(f"{change['id']}: {change['question']}"))
        winner = "second" if change["gain"] > 0 else "first"
        for side in ("first", "second"):
            reply = _listed(change[side]) or "I don't know."
            print(f"{'+' if side == winner else ' '} {side:8}{one_line(reply)}")
    rest = "; --json lists them all." if len(changes) > limit else "."
    print(f"{len(changes):,} of {total:,} replies scored differently{rest}")
    _print_table(list(comparison["figures"].items()))
    print("\nThe gain is the second's over the first, and low to high is its 95% confidence interval.")
    print("p is the sign test of better against worse: above 0.05, the gain may well be chance.")


def _print_report(figures: dict[str, Any], misses: list[dict[str, Any]], limit: int) -> None:
    from askmesh_cli.display import one_line

    for miss in misses[:limit]:
        print(one_line(f"{miss['id']}: {miss['question']}"))
        print("  expected  " + one_line(_expected(miss)))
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


def _expected(miss: dict[str, Any]) -> str:
    if miss["rows"]:
        return _listed([", ".join(row) for row in miss["rows"]])
    if miss["passage"]:
        return textwrap.shorten(miss["passage"], _SHOWN_CHARACTERS, placeholder="…")
    firsts = [spellings[0] for spellings in miss["answers"] if spellings]
    return miss["pattern"] or _listed(firsts) or "no answer"


def _listed(texts: list[str]) -> str:
    rest = len(texts) - _SHOWN_ANSWERS
    return "; ".join(texts[:_SHOWN_ANSWERS]) + (f"; and {rest:,} more" if rest > 0 else "")


def _print_table(rows: list[tuple[str, dict[str, float]]]) -> None:
    columns = list(rows[0][1])
    lines = [["", *columns]]
    for name, row in rows:
        lines.append([name, *(_cell(row.get(key)) for key in columns)])
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    print()
    for name, *cells in lines:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def _cell(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:{'d' if isinstance(figure, int) else '.3f'}}"
