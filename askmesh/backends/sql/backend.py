"""What all back ends that run SQL do alike."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from askmesh.backends.base import Page, Sample, Sampled, Thing
from askmesh.backends.sql.running import run_statement
from askmesh.backends.sql.samples import run_samples
from askmesh.backends.sql.statements import checked_sql, compile_query
from askmesh.catalog.checking import Checked, check, thing_ids
from askmesh.catalog.schema import Catalog
from askmesh.query.form import check_form
from askmesh.query.nodes import Query

_REMEMBERED = 64


class SqlBackend(ABC):
    """`askmesh.backends.base.Backend` says what each method gives."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        # A query is resolved, run and shown in turn, and needs checking only the first time.
        self._remembered = lru_cache(_REMEMBERED)(self._check)

    @property
    @abstractmethod
    def catalog(self) -> Catalog: ...

    @abstractmethod
    def things(self, ids: Sequence[str]) -> dict[str, Thing]: ...

    @abstractmethod
    def execute(self, sql: str) -> Sequence[Sequence[Any]]:
        """The rows of one statement."""

    def resolve(self, query: Query) -> Query:
        return self._checked(query)[0].query

    def sql(self, query: Query) -> str:
        checked, things = self._checked(query)
        return checked_sql(checked, self.catalog, things, self._dialect)

    def run(self, query: Query, offset: int = 0, limit: int | None = None) -> Page:
        checked, things = self._checked(query)
        statement = compile_query(checked, self.catalog, things, self._dialect)
        return run_statement(self.execute, statement, offset, limit)

    def sample(self, samples: Sequence[Sample]) -> list[list[tuple[Sampled, ...]]]:
        things = self._things_in(*(sample.query for sample in samples))
        return run_samples(self.execute, samples, self.catalog, things, self._dialect)

    def _checked(self, query: Query) -> tuple[Checked, dict[str, Thing]]:
        try:
            hash(query)
        except (TypeError, RecursionError):
            return self._check(query)  # It is malformed, and the check says how.
        return self._remembered(query)

    def _check(self, query: Query) -> tuple[Checked, dict[str, Thing]]:
        check_form(query)
        things = self._things_in(query)
        return check(query, self.catalog, things, is_well_formed=True), things

    def _things_in(self, *queries: Query) -> dict[str, Thing]:
        ids = [key for query in queries for key in thing_ids(query)]
        return self.things(ids) if ids else {}
