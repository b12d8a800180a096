"""A replacement ranker: from an entity, it follows a relation that shares a word with the question."""

import argparse
import asyncio
import re
import sys
from functools import partial

from askmesh.backends.served import ServedBackend
from askmesh.endpoints import RANKER
from askmesh.errors import AskmeshError
from askmesh.home import Home
from askmesh.limits import answer_limit
from askmesh.query.english import in_english
from askmesh.query.nodes import Column, Missing, Not, Select, Step, Term, Things
from askmesh.query.wire import to_message
from askmesh.serving.server import Server
from askmesh.settings import Settings, load_settings
from askmesh.v1.common_pb2 import Fact, Reading, Refusal
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse


def rank(served: ServedBackend, request: RankRequest) -> RankResponse:
    backend = served.get(request.snapshot)
    words = set(re.findall(r"\w+", request.question.lower()))
    spelt = [each for each in backend.catalog.relations.values() if words & set(each.label.lower().split())]
    topics = [topic.id for mention in request.mentions for topic in mention.candidates[:1]]
    for key, topic in backend.things(topics).items():
        for relation in (each for each in spelt if each.owner == topic.of):
            end = Column((Step(Term(relation.id)),))
            query = backend.resolve(Select(Things((Term(key),)), columns=(end,), where=Not(Missing(end))))
            page = backend.run(query, limit=answer_limit(request.max_answers))
            reading = Reading(
                query=to_message(query), words=in_english(query), sql=backend.sql(query), probability=0.9
            )
            reply = RankResponse(readings=[reading])
            for name in filter(None, (row.cells[0] for row in page.rows)):
                fact = Fact(
                    subject={"id": key, "name": topic.name},
                    relation={"id": relation.id, "name": relation.label},
                    object={"name": name},
                )
                answer = reply.answers.add(text=name, confidence=0.9, selected=True, reading=0)
                answer.evidence.add(facts=[fact])
            if reply.answers:
                return reply
    return RankResponse(refusal=Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="No relation fits."))


async def serve(settings: Settings) -> None:
    served = ServedBackend(Home(settings.home))
    server = Server(RANKER, settings)
    server.stop_on_signals()
    await server.run(lambda: {RANKER: partial(rank, served)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--home", "--port", "--http-port"):
        parser.add_argument(option, help="as for `askmesh serve ranker`")
    try:
        asyncio.run(serve(load_settings(**vars(parser.parse_args()))))
    except AskmeshError as error:
        sys.exit(str(error))
