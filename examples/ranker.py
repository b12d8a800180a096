"""A replacement ranker: from an entity, it follows a relation that shares a word with the question."""

import argparse
import asyncio
import re
import sys
from functools import partial

import numpy as np

from askmesh.backends.local.snapshot import Graph
from askmesh.backends.served import Served
from askmesh.endpoints import RANKER
from askmesh.errors import AskmeshError
from askmesh.home import Home
from askmesh.limits import answer_limit
from askmesh.serving.server import Server
from askmesh.settings import Settings, load_settings
from askmesh.v1.common_pb2 import Fact, Reading, Refusal, Term
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse


def rank(graphs: Served[Graph], request: RankRequest) -> RankResponse:
    _, graph = graphs.get(request.snapshot)
    topics = {topic.id: topic for mention in request.mentions for topic in mention.candidates[:1]}
    words = set(re.findall(r"\w+", request.question.lower()))
    spelt = [(n, each) for n, each in enumerate(graph.relations) if words & set(each.label.lower().split())]
    for key, node in graph.find(list(topics)).items():
        topic = Term(id=key, name=topics[key].name)
        for number, relation in spelt:
            # Step 2n follows relation n from subject to object, and step 2n + 1 follows it back.
            ends = graph.describe(graph.neighbours(np.array([node]), 2 * number)).values()
            reply = RankResponse(readings=[Reading(words=f"{topic.name}, {relation.label}", probability=0.9)])
            step = Term(id=relation.id, name=relation.label)
            for end in [end for end in ends if end.name][: answer_limit(request.max_answers)]:
                answer = reply.answers.add(text=end.name, confidence=0.9, selected=True, reading=0)
                answer.evidence.add(facts=[Fact(subject=topic, relation=step, object=Term(**end._asdict()))])
            if reply.answers:
                return reply
    return RankResponse(refusal=Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="No relation fits."))


async def serve(settings: Settings) -> None:
    graphs = Served(Home(settings.home), lambda graph, *_: graph)
    server = Server(RANKER, settings)
    server.stop_on_signals()
    await server.run(lambda: {RANKER: partial(rank, graphs)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--home", "--port", "--http-port"):
        parser.add_argument(option, help="as for `askmesh serve ranker`")
    try:
        asyncio.run(serve(load_settings(**vars(parser.parse_args()))))
    except AskmeshError as error:
        sys.exit(str(error))
