"""The cases that people decided, as the model's past experience."""

from threading import Lock

import sqlalchemy as sa

from adapters.sql.cases import case_from
from adapters.sql.database import Database
from adapters.sql.schema import verdicts
from pipeline.analysis.similar import CaseIndex
from pipeline.analysis.tools import past_case

MAX_VERDICTS = 1000
_NEWEST_FIRST = (verdicts.c.decided_at.desc(), verdicts.c.id)
_NEWEST = sa.select(verdicts.c.id).order_by(*_NEWEST_FIRST).limit(1)
_RECENT = sa.select(verdicts.c.request_id, verdicts.c.decision, verdicts.c.body).order_by(*_NEWEST_FIRST)


class DecidedCases:
    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, Lock()
        self._newest: str | None = None
        self._index = CaseIndex(())

    def index(self) -> CaseIndex:
        """Built again whenever there is a new verdict."""
        with self._lock, self._database.read() as connection:
            if (newest := connection.execute(_NEWEST).scalar()) != self._newest:
                last: dict[str, bytes | None] = {}
                for request_id, decision, body in connection.execute(_RECENT.limit(MAX_VERDICTS)):
                    last.setdefault(request_id, None if decision == "REVIEW" else body)  # REVIEW reopened the case
                self._index = CaseIndex([past_case(case_from(body)) for body in last.values() if body])
                self._newest = newest
            return self._index
