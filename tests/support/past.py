"""An office with a past, for the commands that read it."""

import asyncio
from contextlib import contextmanager

from tests.support.office import ACCOUNT, ACME, Office, entry, order, review

LISTED = "Vexmoor Trading Ltd"
INVOICE = {"kind": "invoice", "name": "inv.txt", "text": f"Supplier: Tarnwell Fasteners Ltd\nIBAN: {ACCOUNT}\n"}


def limit(value, more=""):
    return f"""
rules:
  - {{id: LISTED, type: BLACKLIST, field: supplier_name, operator: IN, value: blacklist_name, action: REJECT}}
  - {{id: LIMIT, type: THRESHOLD, field: invoice_amount, operator: ">", value: {value}, action: REVIEW}}
  {more}
"""


@contextmanager
def open_office(database_url, monkeypatch, **settings):
    for name, value in {"database": database_url, **settings}.items():
        monkeypatch.setenv(f"VETLINE_{name.upper()}", value)
    office = Office(database_url)
    try:
        yield office
    finally:
        office.app.database.close()


def live_through(office):
    """Records 1 and 2 are changes, 3 to 7 reviews, and 8 a verdict that rejects `large`."""

    async def days():
        office.load_rules(limit(5000))
        await office.publish(entry("B-1", LISTED))
        await office.send(review("onboard", bank_account=ACCOUNT))
        await office.send(
            order("small", 1000, documents=[INVOICE]),
            order("middle", 3000, hours=1),
            order("large", 9000, ACME, hours=2),
            order("listed", 10, {"name": LISTED}),
        )
        await office.rule("large", "REJECT")

    asyncio.run(days())
    return office
