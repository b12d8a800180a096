"""`askmesh suggest`."""

import sys
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from askmesh.errors import NoDataError
from askmesh_cli import options

if TYPE_CHECKING:
    from askmesh.home import Manifest
    from askmesh.settings import Settings
    from askmesh_teach.suggest.suggestion import Suggestion

_TRIED_AS_EXAMPLES = 20


def suggest(
    count: Annotated[int, typer.Option(min=1, max=10_000, help="The most questions to write.")] = 20,
    source: Annotated[Literal["graph", "text", "both"], typer.Option(help="What to ask about.")] = "both",
    save: Annotated[bool, typer.Option("--save/--no-save", help="Make them the web page's examples.")] = True,
    demo: options.DemoOption = False,
    home: options.HomeOption = None,
) -> None:
    """Print a question file, with answers, generated from your facts and most question-worthy sentences."""
    from askmesh.home import Home

    settings = options.settings_from(demo, home=home, linker=None, ranker=None, web=None)
    manifest = Home(settings.home).current()
    in_turns = chain.from_iterable(zip_longest(*_writers(manifest, source)))
    suggestions = list(islice(filter(None, in_turns), count))
    if not suggestions:
        raise NoDataError(
            "Found nothing to ask. Add facts, or English sentences that state names, dates or amounts."
        )
    sys.stdout.writelines(each.line(number) for number, each in enumerate(suggestions, 1))
    sys.stdout.flush()
    summary = f"Questions generated: {len(suggestions):,}."
    # The demo keeps its own examples.
    if save and not demo:
        tried = suggestions[:_TRIED_AS_EXAMPLES]
        if examples := _answered(tried, settings):
            with Home(settings.home).draft() as draft:
                _store(draft, examples, manifest)
        outcome = (
            "those are now the web page's examples" if examples else "the web page's examples are unchanged"
        )
        summary += f" askmesh answers {len(examples)} of the first {len(tried)}; {outcome}."
    print(summary, file=sys.stderr)


def _writers(manifest: "Manifest", source: str) -> "list[Iterator[Suggestion]]":
    from askmesh import documents

    writers = []
    if source != "text" and (folder := manifest.folder("graph")):
        from askmesh.backends.local.graph import LocalGraph
        from askmesh_teach.suggest.from_graph import graph_suggestions

        writers.append(graph_suggestions(LocalGraph(folder)))
    if source != "graph" and (folder := manifest.folder(documents.PART)):
        from askmesh.english.pipeline import english

        english()  # Before anything else imports spaCy, which would bring torch with it.
        from askmesh_teach.suggest.from_text import text_suggestions

        writers.append(text_suggestions(documents.DocumentIndex(folder)))
    if not writers:
        commands = {"graph": "`askmesh import PATH`", "text": "`askmesh index PATH`"}
        needed = commands.get(source) or " or ".join(commands.values())
        raise NoDataError(f"There is nothing to ask about. Run {needed}, or try --demo.")
    return writers


def _store(draft: "Manifest", suggestions: "list[Suggestion]", made_from: "Manifest") -> None:
    from askmesh.storage.damage import SOURCE_PREFIX
    from askmesh.suggestions import Example, drop_lost_suggestions, store_suggestions

    # The graph numbers its sources in this order.
    parts = sorted(part for part in made_from.parts if part.startswith(SOURCE_PREFIX))
    examples = [
        Example(each.question, [parts[number] for number in each.sources], *each.passage)
        for each in suggestions
    ]
    store_suggestions(draft, examples)
    # Another command may have removed something while they were being written.
    drop_lost_suggestions(made_from, draft)


def _answered(suggestions: "list[Suggestion]", settings: "Settings") -> "list[Suggestion]":
    """Only the examples are chosen so. A file of what askmesh gets right would measure nothing."""
    from askmesh.v1.gateway_pb2 import AskResponse
    from askmesh_cli import asking
    from askmesh_teach.evaluation.scoring import judge

    questions = [each.as_question(number) for number, each in enumerate(suggestions, 1)]
    answered = []

    def check(index: int, reply: AskResponse) -> None:
        if not judge(questions[index], reply.answers).missed:
            answered.append(suggestions[index])

    # The questions quote the user's data, and nobody chose to send them to a search service.
    private = settings.without_outside_search().model_copy(update={"web": None})
    asking.answer_all(asking.requests_for(questions, given_topics=False), private, None, check)
    return answered
