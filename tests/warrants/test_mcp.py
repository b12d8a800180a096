import asyncio
import os
import sys

from grpc import StatusCode
from mcp import Client, StdioServerParameters

from askmesh.v1.common_pb2 import Refusal

QUESTION = {"question": "Who founded Brindle Works?"}


def as_agent(options, conversation):
    async def run():
        arguments = ["-m", "askmesh_cli", "mcp", *map(str, options)]
        command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(command) as client:
            await conversation(client)

    asyncio.run(run())


def test_an_agent_gets_answers_refusals_and_errors_in_one_session(inner):
    async def conversation(client):
        tool, other = (await client.list_tools()).tools
        assert (tool.name, other.name) == ("ask", "run")
        assert tool.annotations.read_only_hint and other.annotations.read_only_hint
        assert tool.input_schema["required"] == ["question"]

        (answer,) = (await client.call_tool("ask", QUESTION)).structured_content["answers"]
        assert answer["text"] == "Ona Quill" and answer["warrant"].startswith("Ona Quill founded")
        assert answer["evidence"] == ["Brindle Works → founder → Ona Quill"]
        assert answer["sources"] == ["firms.tsv"]

        blank = await client.call_tool("ask", {"question": " "})
        assert blank.is_error and "question" in blank.content[0].text

        inner.graph_says(("Ona", 0.99, True), ("Bram", 0.99, True))
        cut = (await client.call_tool("ask", QUESTION | {"max_answers": 1})).structured_content
        assert len(cut["answers"]) == 1 and cut["truncated"]

        inner.graph_says(("Ida", 0.1, False), refusal=Refusal(message="Not likely."))
        refused = (await client.call_tool("ask", QUESTION | {"source": "graph"})).structured_content
        assert (refused["answers"], refused["refusal"]) == ([], "Not likely.")
        assert refused["runners_up"] == [{"text": "Ida", "confidence": 0.1}]

        inner.ranker.reply = StatusCode.INTERNAL
        partial = (await client.call_tool("ask", QUESTION)).structured_content
        assert partial["answers"][0]["text"] == "Bram Quill" and partial["unreachable"][0].startswith(
            "ranker"
        )
        assert (await client.call_tool("ask", QUESTION | {"source": "graph"})).is_error

    as_agent(inner.options, conversation)


def test_with_no_data_the_tool_names_the_ways_forward(tmp_path):
    async def conversation(client):
        result = await client.call_tool("ask", QUESTION)
        assert result.is_error and "askmesh import" in result.content[0].text

    as_agent(["--home", tmp_path], conversation)


def test_the_demo_answers_through_hosted_services():
    async def conversation(client):
        result = await client.call_tool("ask", {"question": "What is the capital of France?"})
        assert [answer["text"] for answer in result.structured_content["answers"]] == ["Paris"]
        reply = result.structured_content
        assert reply["answers"][0]["cells"] == ["Paris"] and 0 < reply["confidence"] <= 1

        again = (await client.call_tool("run", {"query": reply["reading"]["query"]})).structured_content
        assert [row["cells"] for row in again["rows"]] == [["Paris"]] and again["columns"] == reply["columns"]
        refused = await client.call_tool("run", {"query": {"select": {}}})
        assert refused.is_error and "query.select.source is empty" in refused.content[0].text

    as_agent(["--demo"], conversation)
