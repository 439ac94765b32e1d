"""What every section of the settings has in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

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
