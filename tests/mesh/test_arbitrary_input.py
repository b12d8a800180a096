"""Seeded, arbitrary field values at every RPC of the real services: none may end in INTERNAL."""

import json
import os
import shutil
from contextlib import closing
from functools import cache

import pytest
from google.protobuf.descriptor import FieldDescriptor
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from askmesh.channels import Connection
from askmesh.endpoints import ENDPOINTS, FURTHER, GATEWAY, LINKER, RANKER
from askmesh.errors import BadInputError
from askmesh.v1.common_pb2 import Reader
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.gateway_pb2 import AskRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh.v1.query_pb2 import Node, Select
from askmesh_cli.demo_home import demo_home

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 60))
SEEDED = settings(
    max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.explicit, Phase.generate]
)
# Noise alone links to nothing, and would never reach the code behind the linker.
WORDS = [
    *("what", "who", "when", "is", "did", "how many", "which", "of", "the", "not", "and", "or", "more than"),
    *("largest", "second", "average", "between", "France", "Paris", "countries", "capital", "population"),
    *("Bell", "invented", "telephone", "1e999", "-0", "9" * 40, "31/02/2024", "0000", "²", "٣", "½", "'s"),
    *('"', "*", "NEAR(", "<script>", "%s{0}", "\0", "\u202e", "\u0301", "İ", "ß", "ﬃ", "🦉", "\r\n", "?"),
]
TEXTS = st.text() | st.lists(st.sampled_from(WORDS) | st.text(max_size=2), min_size=1, max_size=9).map(
    " ".join
)
SCALARS = {
    FieldDescriptor.CPPTYPE_STRING: TEXTS,
    FieldDescriptor.CPPTYPE_BOOL: st.booleans(),
    FieldDescriptor.CPPTYPE_FLOAT: st.floats(width=32),
    FieldDescriptor.CPPTYPE_DOUBLE: st.floats(),
    FieldDescriptor.CPPTYPE_ENUM: st.integers(0, 3) | st.integers(-1, 8),
    FieldDescriptor.CPPTYPE_INT32: st.integers(0, 3) | st.integers(-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_INT64: st.integers(0, 3) | st.integers(-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: st.integers(0, 30) | st.integers(0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: st.integers(0, 3) | st.integers(0, 2**64 - 1),
}
LEAVES = st.sampled_from(
    [{"column": {"path": [{"relation": f"countries.{name}"}]}} for name in ("name", "population", "capital")]
    + [{"column": {}}, {"number": 5}, {"text": "'"}, {"moment": "1998"}, {"figure": {"aggregate": 1}}]
)


@cache
def fields_of(message):
    """Values for any of a message's fields. Without a question, a request would stop at the first check."""
    values = {field.name: values_of(field) for field in message.fields}
    if message is Node.DESCRIPTOR:
        # A node is one of its fields. The plain ones come up often, so that a tree soon ends.
        choices = [st.fixed_dictionaries({name: value}) for name, value in values.items()]
        return st.integers(0, 3).flatmap(lambda turn: LEAVES if turn else st.one_of(choices))
    required = {name: values.pop(name) for name in ("question",) if name in values}
    if "query" in values:
        listing = st.fixed_dictionaries(
            {"source": st.just({"members": {"of": "countries"}})},
            optional={field.name: values_of(field) for field in Select.DESCRIPTOR.fields[1:]},
        )
        return st.fixed_dictionaries(
            {"query": values.pop("query") | listing.map(lambda each: {"select": each})}
        )
    return st.fixed_dictionaries(required, optional=values)


def values_of(field):
    if field.message_type and field.message_type.GetOptions().map_entry:
        return st.dictionaries(*map(values_of, field.message_type.fields), max_size=3)
    one = (
        st.deferred(lambda: fields_of(field.message_type)) if field.message_type else SCALARS[field.cpp_type]
    )
    return st.lists(one, max_size=3) if field.is_repeated else one


@pytest.fixture(scope="module")
def call(serve, tmp_path_factory, eventually):
    # A copy, since feedback and reviews are written into the home.
    mesh = serve("--home", shutil.copytree(demo_home(), tmp_path_factory.mktemp("fuzz") / "home"))
    eventually(lambda: len(mesh.events("ready")) == len(ENDPOINTS))
    addresses = {event["service"]: event["address"] for event in mesh.events("ready")}

    def call(endpoint, request):
        known = len(mesh.events("internal error"))
        with closing(Connection(addresses[endpoint.name], None, 60)) as connection:
            try:
                return connection.call(endpoint, request)
            except BadInputError:
                return None
            finally:
                # The gateway turns an inner service's bug into a partial reply, so only the log shows it.
                assert not (bugs := mesh.events("internal error")[known:]), json.dumps(bugs)

    return call


@pytest.mark.parametrize("endpoint", [*ENDPOINTS.values(), *FURTHER], ids=lambda endpoint: endpoint.method)
@SEEDED
@given(data=st.data())
def test_any_request_is_answered_or_called_invalid(call, endpoint, data):
    call(endpoint, endpoint.request(**data.draw(fields_of(endpoint.request.DESCRIPTOR))))


@SEEDED
@given(data=st.data())
def test_the_ranker_survives_real_mentions_with_any_field_changed(call, data):
    question = f"{data.draw(TEXTS)} countries with more than 5 cities near France in 1990"
    request = RankRequest(question=data.draw(st.just(question) | TEXTS))
    for mention in call(LINKER, LinkRequest(question=question)).mentions:
        changed = data.draw(st.sampled_from([mention, *mention.candidates]))
        field = data.draw(st.sampled_from(list(changed.DESCRIPTOR.fields)))
        changed.MergeFrom(type(changed)(**{field.name: data.draw(values_of(field))}))
        request.mentions.append(mention)
    call(RANKER, request)


@SEEDED
@example("Who?", ["99 \u0301 and"], "READER_NEURAL")
@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3), st.sampled_from(Reader.keys()))
def test_any_snippets_are_read_merged_and_explained(call, question, texts, reader):
    snippets = [{"text": f"{text} {question}", "title": texts[0]} for text in texts]
    call(GATEWAY, AskRequest(question=question, snippets=snippets, reader=reader, source="SOURCE_BOTH"))
