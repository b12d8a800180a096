"""`askmesh ask`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askmesh.errors import AskmeshError, BadInputError
from askmesh.limits import MAX_ANSWERS
from askmesh_cli import options

if TYPE_CHECKING:
    from askmesh.v1.common_pb2 import Form

_ASKABLE = ("subject", "object", "when", "where")


def ask(
    context: typer.Context,
    question: Annotated[str | None, typer.Argument(help="The question, in quotes.")] = None,
    questions: Annotated[
        Path | None, typer.Option(help="Answer each line of a JSON Lines file.", metavar="FILE")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each reply as one line of JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the reply's rows as CSV.")] = False,
    sql: options.SqlOption = False,
    details: Annotated[
        bool, typer.Option("--details", help="Show the SQL, and which words led to which part of the query.")
    ] = False,
    source: options.SourceOption = "auto",
    given_topics: options.GivenTopicsOption = False,
    max_answers: Annotated[
        int | None, typer.Option(min=1, max=MAX_ANSWERS, help="The most answers to return; 1,000 by default.")
    ] = None,
    today: Annotated[
        str | None, typer.Option(help='The day that "last month" counts from.', metavar="YYYY-MM-DD")
    ] = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Reply only if the whole reply is this likely to be right."),
    ] = None,
    reader: options.ReaderOption = None,
    form: Annotated[
        list[str] | None,
        typer.Option(
            help="A phrase of a form, in place of a question. The roles are subject, verb, object, when, "
            "where and other, and ROLE=? is the one asked for.",
            metavar="ROLE=PHRASE",
        ),
    ] = None,
    demo: options.DemoOption = False,
    home: options.HomeOption = None,
    server: options.ServerOption = None,
    linker: options.LinkerOption = None,
    ranker: options.RankerOption = None,
    web: options.WebOption = None,
    device: options.DeviceOption = None,
) -> None:
    """Answer a question, or a file of them."""
    if context.args:
        context.fail('Put the question, or a phrase of a form, in quotes: `askmesh ask "Who founded it?"`')
    if (question is not None or bool(form)) == (questions is not None):
        raise BadInputError(
            'Give either one question or a file: `askmesh ask "QUESTION"` or `--questions FILE`.'
        )
    output = options.output_form(as_json, as_csv, sql)
    if as_csv and details:
        raise BadInputError("--csv prints only the rows. Leave out --details, or --csv.")
    if as_csv and questions:
        raise BadInputError("--csv prints one table, so it takes one question. For a file, use --json.")

    from askmesh.endpoints import ENDPOINTS
    from askmesh.questions import Question, read_questions
    from askmesh.v1.common_pb2 import Refusal
    from askmesh.v1.gateway_pb2 import AskResponse
    from askmesh_cli import asking, display

    lines = read_questions(questions, labels=False) if questions else [Question("1", question or "")]
    requests = asking.requests_for(
        lines,
        given_topics,
        source=source,
        # A file that lacks rows looks just like a whole one.
        max_answers=max_answers or MAX_ANSWERS * as_csv,
        today=today,
        min_confidence=min_confidence,
        reader=reader,
        form=_parse_form(form) if form else None,
    )
    settings = options.settings_from(
        demo, server, home=home, linker=linker, ranker=ranker, web=web, device=device
    )
    outages: list[str] = []

    def show(index: int, reply: AskResponse) -> None:
        if as_json:
            print(display.json_line(lines[index].id, reply))
        elif as_csv:
            display.print_reply_as_csv(reply)
        else:
            display.print_reply(reply, lines[index].question, questions is not None, output == "sql", details)
        if reply.refusal.reason == Refusal.REASON_UNREACHABLE:
            outages.extend(failure.reason for failure in reply.unreachable if failure.source in ENDPOINTS)

    asking.answer_all(requests, settings, server, show)
    if outages:
        raise AskmeshError(outages[0])


def _parse_form(entries: list[str]) -> "Form":
    from askmesh.v1.common_pb2 import Form

    form = Form()
    for entry in entries:
        role, _, phrase = entry.encode(errors="replace").decode().partition("=")
        if phrase == "?" and role in _ASKABLE and not form.asked:
            form.asked = Form.Slot.Value(f"SLOT_{role.upper()}")
        elif phrase not in ("", "?") and role == "other":
            form.other.append(phrase)
        elif phrase not in ("", "?") and role in ("verb", *_ASKABLE):
            setattr(form, role, phrase)
        else:
            raise BadInputError(
                f"Cannot use --form {entry[:100]!r}. Write ROLE=PHRASE for subject, verb, object, when, "
                f"where or other, and ROLE=? for just one of {', '.join(_ASKABLE)}."
            )
    return form
