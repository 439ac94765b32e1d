"""What every section of the settings has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, field_validator

from anlam.records import Relation

# Stands for the language's own wordnet among the inputs: its starter terms, its text, or its pairs.
WORDNET = "builtin:wordnet"
LEGAL = "builtin:legal"  # the language's legal glossary, among the dictionaries or the glossaries


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, validate_default=True, defer_build=True)


def _beside_settings_file(location: str, info: ValidationInfo) -> str:
    if location in (WORDNET, LEGAL) or location.startswith("s3://"):
        return location
    if location.startswith("builtin:"):
        raise ValueError(f"must be {WORDNET} or {LEGAL}, if it is built in")
    if "://" in location or not location.strip():
        raise ValueError("must be a file, a folder or an s3:// address")
    folder = (info.context or {}).get("folder", Path.cwd())
    return str((folder / Path(location).expanduser()).resolve())


Location = Annotated[str, AfterValidator(_beside_settings_file)]


class Layout(Section):
    """How to read one dictionary."""

    relation: Relation | None = None
    columns: list[str] = []
    """Of the headwords, the candidates and perhaps the relations: each a header, or a position from 1."""

    @field_validator("columns")
    @classmethod
    def _two_or_three(cls, columns: list[str]) -> list[str]:
        if len(columns) not in (0, 2, 3):
            raise ValueError("name two or three: the headwords', the candidates', and perhaps the relations'")
        return columns
