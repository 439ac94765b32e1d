from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)


def stored_as(name: str) -> Any:
    """For a field whose name in the store cannot change."""
    return Field(alias=name)
