"""Seeded orders from made-up suppliers."""

import json
import random
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

SYLLABLES = textwrap.wrap("barkendorlinwicforashmertonvalhalrincorbelstamongrafenleyharwodstealdbry", 3)
TRADES = ("Engineering", "Logistics", "Trading", "Care Services", "Construction", "Print", "Foods", "Electrical")
FORMS = ("Ltd", "Limited", "GmbH", "LLC", "PLC")
CITIES, CHINESE_TRADES = (
    ("苏州", "宁波", "成都", "深圳市", "青岛"),
    ("精密机械", "贸易", "电子科技", "包装材料", "物流"),
)
CHARACTERS = "澄岚栖川沐岭瑞泽恒鑫远博宏达嘉禾卓越锦程润丰启明安泰朗盛"
ORDERS_A_DAY = 30_000
START = datetime(2026, 1, 5, tzinfo=UTC)


class Workload:
    def __init__(self, seed: int = 1) -> None:
        self._random = random.Random(seed)
        self._suppliers: list[dict[str, str]] = []
        self._numbers = count(1)

    def orders(self, many: int, new: float = 0.2, hot: float = 0) -> Iterator[tuple[bytes, bytes]]:
        """Keys and events. `new` is the share with a name never seen before, `hot` the share of the first supplier."""
        for _ in range(many):
            number, draw = next(self._numbers), self._random.random()
            if draw < new or not self._suppliers:
                self._suppliers.append({"id": f"S-{len(self._suppliers)}", "name": self._name()})
            known = self._suppliers[0] if draw >= 1 - hot else self._random.choice(self._suppliers)
            supplier = self._suppliers[-1] if draw < new else known
            amount = f"{self._random.lognormvariate(9, 1.8):.2f}"
            event = {
                "id": f"evt-{number}",
                "type": "order.placed",
                "time": (START + timedelta(days=number / ORDERS_A_DAY)).isoformat(timespec="seconds"),
                "supplier": supplier,
                "order": {"id": f"PO-{number}", "amount": amount, "currency": "CNY", "invoice_no": f"INV-{number}"},
            }
            yield supplier["id"].encode(), json.dumps(event, ensure_ascii=False).encode()

    def _name(self) -> str:
        pick = self._random.choice
        if self._random.random() < 0.3:
            return f"{pick(CITIES)}{''.join(self._random.sample(CHARACTERS, 3))}{pick(CHINESE_TRADES)}有限公司"
        return f"{''.join(self._random.sample(SYLLABLES, 3)).title()} {pick(TRADES)} {pick(FORMS)}"
