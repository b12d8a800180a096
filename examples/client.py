"""A client app: answers each line that it is given. Run `python examples/client.py [ADDR]`."""

import sys

from askmesh.client import Client
from askmesh.errors import AskmeshError
from askmesh.v1.gateway_pb2 import AskResponse


def in_words(reply: AskResponse) -> str:
    selected = [answer for answer in reply.answers if answer.selected]
    lines = [f"{answer.text} ({answer.confidence:.0%}). {answer.warrant}" for answer in selected]
    if not selected:
        lines.append(f"I don't know. {reply.refusal.message}")
    # A reply can be partial, and should then be shown as such.
    lines += [f"Without the {failure.source}: {failure.reason}" for failure in reply.unreachable]
    return "\n".join(lines)


def main() -> None:
    with Client(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7700") as client:
        for question in filter(None, map(str.strip, sys.stdin)):
            try:
                print(in_words(client.ask(question, max_answers=10)), flush=True)
            except AskmeshError as error:
                print(error, file=sys.stderr)


if __name__ == "__main__":
    main()
