"""Everything a rule can ask about."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rules.finding import Finding

Stage = Literal["precheck", "recheck"]
Kind = Literal["text", "number", "flag", "findings"]


@dataclass(frozen=True)
class Field:
    kind: Kind
    meaning: str
    stage: Stage = "precheck"
    orders_only: bool = False
    from_documents: bool = False  # may hold what a document or a model said, so it can never reject


FIELDS = {
    "supplier_id": Field("text", "The supplier's id"),
    "supplier_name": Field("text", "The supplier's name"),
    "supplier_type": Field("text", "`company` or `person`, if given"),
    "license_no": Field("text", "The licence or credit code"),
    "country": Field("text", "The supplier's country, as a two-letter code"),
    "address": Field("text", "The supplier's address"),
    "email": Field("text", "The supplier's email address"),
    "legal_representative": Field("text", "The legal representative"),
    "bank_account": Field("text", "The bank account"),
    "chinese_company": Field("flag", "A company in CN, or one with a Chinese name and no country"),
    "supplier_age_days": Field("number", "Days from `established` to the event"),
    "license_days_left": Field("number", "Days from the event to `license_expires`"),
    "document_count": Field("number", "Attached documents"),
    "buyer": Field("text", "The order's buyer", orders_only=True),
    "currency": Field("text", "The order's currency", orders_only=True),
    "contract_id": Field("text", "The order's contract", orders_only=True),
    "invoice_no": Field("text", "The order's invoice number", orders_only=True),
    "invoice_amount": Field("number", "The order's amount in the base currency", orders_only=True),
    "earlier_orders": Field("number", "The supplier's other orders so far", orders_only=True),
    "times_usual_amount": Field("number", "The amount divided by the mean of those orders", orders_only=True),
    "window_total": Field(
        "number", "The supplier's orders of `each_at_most`, summed `within` a time of this one", orders_only=True
    ),
    "duplicate_invoice": Field("findings", "Other orders with this invoice number and amount", orders_only=True),
    "watchlist_matches": Field("findings", "List matches of any party, short of an exact one on a blocking list"),
    "expired_listings": Field("findings", "Matches with entries outside their dates"),
    "identifier_problem": Field("findings", "A malformed or legacy licence number"),
    "bank_account_changed": Field("findings", "An account other than the first seen or a confirmed one"),
    "foreign_account": Field("findings", "An account in another country than the supplier"),
    "shared_account": Field("findings", "Other suppliers with the same bank account", "recheck"),
    "suppliers_behind_person": Field("number", "Most suppliers that one of its people stands behind", "recheck"),
    "related_suppliers": Field("findings", "Other suppliers it is tied to", "recheck", from_documents=True),
    "listed_links": Field("findings", "Listed parties it is tied to", "recheck", from_documents=True),
    "weak_links": Field("findings", "Faint ties to listed parties, like a building", "recheck", from_documents=True),
    "listed_owners": Field("findings", "Listed owners, with the ownership path", "recheck", from_documents=True),
    "document_matches": Field("findings", "List matches of parties in documents", "recheck", from_documents=True),
    "document_conflicts": Field(
        "findings", "A document's name, licence or account differs from the record", "recheck", from_documents=True
    ),
    "document_differences": Field("findings", "Any other field differs", "recheck", from_documents=True),
}

# `field IN set` for sets that come from the watchlists, and the field that each goes with.
NAMED_SETS = {"blacklist_name": "supplier_name", "blacklist_identifier": "license_no"}

OPERATORS: dict[Kind, tuple[str, ...]] = {
    "text": ("==", "!=", "IN", "NOT_IN", "CONTAINS", "STARTS_WITH", "IS_EMPTY", "IS_NOT_EMPTY"),
    "number": ("==", "!=", ">", ">=", "<", "<=", "IS_EMPTY", "IS_NOT_EMPTY"),
    "flag": ("==", "!="),
    "findings": ("IS_EMPTY", "IS_NOT_EMPTY"),
}


@dataclass
class Facts:
    """One review's value for each field and named set. A missing value is empty; an `unknown` one cannot be tested."""

    values: dict[str, Any]
    unknown: set[str] = field(default_factory=set)
    behind: dict[str, Finding] = field(default_factory=dict)  # what a derived value was worked out from
