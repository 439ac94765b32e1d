"""One TOML file, read into one strict model."""

import os
import re
import shlex
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PrivateAttr, ValidationError, field_validator

from anlam.errors import AnlamError
from anlam.language import known_languages
from anlam.settings.labeller import Labeller, Llm, Offline
from anlam.settings.section import LEGAL, WORDNET, Layout, Location, Section
from anlam.settings.training import Training

CONFIG_VARIABLE = "ANLAM_CONFIG"
STARTER = {"inputs": {"terms": [WORDNET], "documents": [WORDNET], "dictionaries": [LEGAL]}}

Share = Annotated[float, Field(ge=0, le=1)]


class Inputs(Section):
    terms: list[Location] = Field(min_length=1)
    documents: list[Location] = []
    dictionaries: list[Location] = []
    glossaries: list[Location] = []
    reviews: list[Location] = []
    checks: list[Location] = []
    term_column: str | None = None
    licences: dict[str, str] = {}
    layouts: dict[str, Layout] = {}

    def layout_of(self, path: Path) -> Layout | None:
        """Files go by their names, in whatever folder."""
        return next((layout for name, layout in self.layouts.items() if Path(name).name == path.name), None)


class Vectors(Section):
    model: Location | None = None


class Clusters(Section):
    threshold: float = Field(default=0.4, gt=0, lt=1)
    max_size: int = Field(default=50, gt=0)


class Gates(Section):
    max_rejected: Share = 0.25
    max_unreadable: Share = 0.1
    max_unanswered: Share = 0.02
    min_agreement: Share = 0.6
    min_recognised: Share = 0.25
    min_linked: Share = 0.4
    min_attested: Share = 0.6
    min_yield: Share = 0.2
    min_confirmed: Share = 0.8
    min_controls: Share = 0.85
    max_drift: float = Field(default=0.25, ge=0)


class Connections(Section):
    """Ids of Airflow connections. Left out, the clouds' own environment variables apply."""

    aws: str | None = None
    google: str | None = None


class Settings(Section):
    store: Location = "store"
    language: str = "tr"
    inputs: Inputs
    vectors: Vectors = Vectors()
    clusters: Clusters = Clusters()
    labeller: Labeller = Offline()
    gates: Gates = Gates()
    training: Training = Training()
    connections: Connections = Connections()
    _file: Path | None = PrivateAttr(None)

    @property
    def is_starter(self) -> bool:
        """Whether no input is the user's own."""
        inputs = self.inputs
        return all(
            at.startswith("builtin:")
            for at in (*inputs.terms, *inputs.documents, *inputs.dictionaries, *inputs.glossaries, *inputs.reviews)
        )

    @property
    def budget_usd(self) -> float | None:
        """None for a labeller that costs nothing."""
        return self.labeller.budget_usd

    @property
    def llm(self) -> Llm:
        if not isinstance(self.labeller, Llm):
            raise AnlamError('this needs an LLM, and labeller.kind is "offline"')
        return self.labeller

    def command(self, *arguments: str) -> str:
        """An `anlam` command on these settings, to be pasted in any folder."""
        if self._file:
            return shlex.join(["anlam", *arguments, "--config", str(self._file)])
        return f"cd {shlex.quote(str(Path(self.store).parent))} && {shlex.join(['anlam', *arguments])}"

    @field_validator("language")
    @classmethod
    def _language_is_known(cls, code: str) -> str:
        if code not in known_languages():
            raise ValueError(f"choose from {', '.join(known_languages())}")
        return code

    @field_validator("labeller", mode="before")
    @classmethod
    def _offline_unless_said(cls, section: Any) -> Any:
        return {"kind": "offline"} | section if isinstance(section, dict) else section


def load_settings(path: Path | str | None = None) -> Settings:
    """From the given file, or the one that $ANLAM_CONFIG names, or else the starter settings."""
    path = path or os.environ.get(CONFIG_VARIABLE)
    if not path:
        return Settings.model_validate(STARTER)
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        settings = Settings.model_validate(tomllib.loads(text), context={"folder": Path(path).absolute().parent})
    except ValidationError as error:
        raise AnlamError(f"{path}: {'; '.join(map(_explain, error.errors()))}") from None
    except OSError as error:
        raise AnlamError(f"cannot read the settings file {path}: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise AnlamError(f"{path} is not TOML: {error}{_line_at_fault(text, error)}") from None
    except ValueError as error:
        raise AnlamError(f"{path} is not TOML in UTF-8: {error}") from None
    settings._file = Path(path).absolute()
    return settings


def _line_at_fault(text: str, error: tomllib.TOMLDecodeError) -> str:
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    return f": {line.strip()[:200]}"


def _explain(error: Any) -> str:
    name = ".".join(str(part) for part in error["loc"] if part not in ("offline", "vertex", "openai"))
    problem = {"extra_forbidden": "is not a setting here", "missing": "is required"}.get(error["type"])
    return f"{name} {problem}" if problem else f"{name}: {error['msg'].removeprefix('Value error, ')}"
