"""Counts for the console's charts. Days are UTC days."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from adapters.sql.database import Database
from adapters.sql.queue import IS_OPEN
from adapters.sql.schema import cases, verdicts

_case = cases.c
_EPOCH, _DAY = date(1970, 1, 1), 86_400 * 10**6


@dataclass(frozen=True)
class RuleRecord:
    rule: str
    cases: int
    upheld: int  # a person rejected
    overturned: int  # a person approved


class Overview:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_day(self, now: datetime) -> dict[date, Counter[str]]:
        """Statuses by event date, leaving out dates in the future."""
        day = sa.type_coerce(_case.event_time, sa.BigInteger) // sa.literal_column(str(_DAY), sa.BigInteger)
        query = sa.select(day, _case.status, sa.func.count()).where(_case.event_time <= now)
        counts: dict[date, Counter[str]] = defaultdict(Counter)
        with self._database.read() as connection:
            for number, status, count in connection.execute(query.group_by(day, _case.status)):
                counts[_EPOCH + timedelta(number)][status] = count
        return dict(counts)

    def rules(self, limit: int) -> list[RuleRecord]:
        """The rules behind the most cases."""
        query = sa.select(_case.rules, _case.status, sa.func.count()).where(_case.rules != "")
        query = query.group_by(_case.rules, _case.status)
        raised: Counter[str] = Counter()
        judged: Counter[tuple[str, str]] = Counter()
        with self._database.read() as connection:
            for rules, _, count in connection.execute(query):
                raised.update(dict.fromkeys(rules.strip(",").split(","), count))
            by_people = query.where(_case.request_id.in_(sa.select(verdicts.c.request_id)))
            for rules, status, count in connection.execute(by_people):
                judged.update({(rule, status): count for rule in rules.strip(",").split(",")})
        top = sorted(raised.items(), key=lambda pair: (-pair[1], pair[0]))[:limit]
        return [RuleRecord(rule, count, judged[rule, "rejected"], judged[rule, "approved"]) for rule, count in top]

    def waiting_since(self) -> list[datetime]:
        with self._database.read() as connection:
            return list(connection.execute(sa.select(_case.decided_at).where(IS_OPEN)).scalars())
