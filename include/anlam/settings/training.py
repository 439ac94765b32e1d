"""The `[training]` section."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from anlam.settings.section import Section


def _folder_or_name(model: str, info: ValidationInfo) -> str:
    beside = (info.context or {}).get("folder", Path.cwd()) / Path(model).expanduser()
    return str(beside.resolve()) if beside.is_dir() else model


class Model(Section):
    """What is left out comes from the preset, and the models from the language."""

    models: list[Annotated[str, Field(min_length=1), AfterValidator(_folder_or_name)]] = []
    epochs: float | None = Field(default=None, gt=0, le=1000)
    batch_size: int | None = Field(default=None, ge=2)
    learning_rate: float | None = Field(default=None, gt=0, lt=1)


class Training(Section):
    preset: Literal["quick", "cpu", "fast", "full", "paper"] = "quick"
    allow_cpu: bool = False
    """The last three presets are meant for a GPU."""
    trial_pairs: int = Field(default=100_000, gt=0)
    checkpoint_minutes: float = Field(default=10, ge=0)
    min_gain: float = Field(default=0, ge=-2, le=1)
    min_precision: float = Field(default=0.65, ge=0, le=1)
    embedder: Model = Model()
    classifier: Model = Model()
