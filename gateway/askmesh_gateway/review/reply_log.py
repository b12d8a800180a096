"""Keeps questions and their replies for review, without making a caller wait for the disk."""

import asyncio
import sqlite3

from askmesh.errors import StorageError
from askmesh.serving.logs import log
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh_gateway.review.arguments import NewArgument, add_argument
from askmesh_gateway.review.feedback import json_list
from askmesh_gateway.review.store import ReviewStore
from askmesh_gateway.warrants import premise

# Between two writes, so that a busy gateway leaves reviewers their turn at the file.
_PAUSE_SECONDS = 0.2


class ReplyLog:
    def __init__(self, store: ReviewStore) -> None:
        self._store = store
        self._waiting: list[tuple[str, AskResponse]] = []
        self._writer: asyncio.Task[None] | None = None

    def add(self, question: str, reply: AskResponse) -> None:
        self._waiting.append((question.strip(), reply))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._drain())

    async def flush(self) -> None:
        if self._writer:
            await self._writer

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                await asyncio.to_thread(self._write, batch)
            except StorageError as error:
                log("gateway", "not logged for review", replies=len(batch), reason=str(error))
            await asyncio.sleep(_PAUSE_SECONDS)

    def _write(self, batch: list[tuple[str, AskResponse]]) -> None:
        with self._store.writing() as database:
            for question, reply in batch:
                _store_reply(database, question, reply)


def _store_reply(database: sqlite3.Connection, question: str, reply: AskResponse) -> None:
    selected = [answer for answer in reply.answers if answer.selected]
    question_id = database.execute(
        "INSERT INTO questions (question, answers, refusal) VALUES (?, ?, ?)",
        (question, json_list([answer.text for answer in selected]), reply.refusal.message),
    ).lastrowid
    # The first answer stands for a whole list, whose warrants are all alike.
    if selected and (support := premise(first := selected[0])):
        topic = "Answers from the graph" if first.HasField("reading") else "Answers from text"
        claim = first.warrant_parts.claim or f"{question} {first.text}"
        add_argument(database, NewArgument(topic, claim, support, first.warrant), "generated", question_id)
