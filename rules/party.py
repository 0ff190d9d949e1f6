"""A supplier, as submitted and as screened."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from rules.values import Frozen

# NUL is refused because PostgreSQL cannot store it.
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"^[^\x00]*$")]
Id = Annotated[Text, StringConstraints(max_length=200)]
PartyType = Literal["company", "person"]


class Submitted(Frozen):
    """Data from another system: unknown fields are ignored, and null means absent."""

    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class Shareholder(Submitted):
    name: Text = Field(min_length=1)
    percent: Decimal | None = Field(None, ge=0, le=100)
    type: PartyType | None = None


class Party(Submitted):
    id: Id = ""
    name: Text = ""
    type: PartyType | None = None
    aliases: tuple[Text, ...] = Field((), max_length=100)
    license_no: Text = ""
    license_expires: date | None = None
    country: Text = ""
    address: Text = ""
    phones: tuple[Text, ...] = Field((), max_length=100)
    email: Text = ""
    legal_representative: Text = ""
    shareholders: tuple[Shareholder, ...] = Field((), max_length=200)
    bank_account: Text = ""
    bank_country: Text = ""
    established: date | None = None
