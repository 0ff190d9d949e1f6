"""Audit records as rows."""

from datetime import datetime
from typing import Any

from adapters.sql.cases import rule_list
from adapters.sql.packing import pack, unpack
from pipeline.ledger.records import Record


def record_row(record: Record) -> dict[str, Any]:
    seal = {"previous": record.previous, "hash": record.hash, "keyed": record.keyed, "body": pack(record.body)}
    return {"chain": record.chain, "position": record.position, **seal, **search_columns(record)}


def search_columns(record: Record) -> dict[str, Any]:
    content = record.content()
    message, decision = content["message"], content.get("decision", {})
    return {
        "at": datetime.fromisoformat(content["at"]),
        "kind": message["kind"],
        "request_id": message.get("request_id", ""),
        "revision": decision.get("revision"),
        "supplier": message.get("intake", message).get("supplier_key", ""),
        "supplier_name": decision.get("supplier_name", ""),
        "decision": decision.get("decision", ""),
        "rules": rule_list(reason["rule"] for reason in decision.get("reasons", ())),
    }


def record_of(row: Any) -> Record:
    return Record(row.chain, row.position, row.previous, row.hash, row.keyed, unpack(row.body))
