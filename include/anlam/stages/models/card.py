"""What a model says of itself, as a Hugging Face model card."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from anlam.knowledge import load_knowledge
from anlam.language import load_language
from anlam.records.scores import Scores


def model_card(kind: str, language: str, record: Mapping[str, Any], scores: Scores | None = None) -> str:
    """`record` is that of the training. A model from `anlam train` has no scores."""
    templates = Environment(loader=PackageLoader(__package__, "."), trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"count": "{:,}".format, "score": "{:.3f}".format}
    is_on_hub = record.get("revision") is not None
    return templates.get_template("model_card.md.jinja").render(
        kind=kind,
        s=scores,
        t=record,
        base=record["base"] if is_on_hub else Path(record["base"]).name,  # a folder's path is nobody else's business
        language=load_language(language),
        credit=load_knowledge(language).credit,
    )
