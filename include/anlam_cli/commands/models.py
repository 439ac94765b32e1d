"""Commands that train and run a model on a user's own files."""

import json
import logging
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from anlam.errors import AnlamError
from anlam.knowledge import load_knowledge
from anlam.language import load_language
from anlam.training.presets import KINDS, PRESETS, RECORD, default_preset, load_language_models
from anlam_cli.arguments import Commands, add_command

log = logging.getLogger("anlam")


def register(commands: Commands) -> None:
    parser = add_command(commands, train)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--pairs", type=Path, required=True, metavar="F", help="records with term1, term2 and relation")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the model goes")
    parser.add_argument("--model", metavar="NAME", help="a pretrained model or its folder (default: a small one)")
    parser.add_argument("--preset", choices=PRESETS, help="default: cpu, or full for a classifier of many pairs")
    parser.add_argument("--epochs", type=float, metavar="N", help="in place of the preset's")
    parser.add_argument("--batch-size", type=int, metavar="N", help="in place of the preset's")
    parser.add_argument("--learning-rate", type=float, metavar="R", help="in place of the preset's")
    parser = add_command(commands, classify, config=False)
    parser.add_argument("file", type=Path, metavar="FILE", help="records with term1 and term2")
    parser.add_argument("--model", type=Path, required=True, metavar="DIR", help="a trained classifier")
    parser.add_argument("--related", action="store_true", help="the pairs are known to be related: only say how")


def train(arguments: Namespace) -> None:
    """Train the embedder or the classifier on corpus records."""
    from anlam.readers.entries import without_markup
    from anlam.readers.records import read_records
    from anlam.settings import load_settings
    from anlam.training.pairs import number_records

    settings = load_settings(arguments.config)
    language, rules = load_language(settings.language), load_language_models(settings.language)
    section = getattr(settings.training, arguments.kind)
    configured = section.model_dump(exclude={"models"})
    typed = {name: getattr(arguments, name) for name in configured}
    records = read_records(arguments.pairs, required=("term1", "term2", "relation"))
    pairs = number_records(records, lambda term: language.key(without_markup(term)))
    presets = PRESETS[arguments.preset or default_preset(arguments.kind, len(pairs))]
    preset = presets[arguments.kind].changed(**configured).changed(**typed)
    base = arguments.model or next(iter(section.models), (preset.towers and rules.for_towers) or rules.small)
    with _model_folder(arguments.out) as folder:
        from anlam.stages.models.card import model_card
        from anlam.training.setup import TrainingInput
        from anlam.training.standalone import train_standalone

        words = load_knowledge(language.code).words() if preset.towers else ()
        given = TrainingInput(base, pairs, preset, rules, words=words)
        record = train_standalone(arguments.kind, given, presets["embedder"], folder)
        (folder / "README.md").write_text(model_card(arguments.kind, language.code, record), encoding="utf-8")
    log.info("Trained on %s pairs: %s", f"{len(pairs):,}", arguments.out)


def classify(arguments: Namespace) -> None:
    """Print each pair of terms with its relation and a confidence."""
    from anlam.readers.entries import without_markup
    from anlam.readers.records import read_records

    if not (records := read_records(arguments.file, required=("term1", "term2"))):
        log.warning("found nothing: %s holds no pairs", arguments.file)
    from anlam.training.classifier import Classifier

    pairs = ((without_markup(record["term1"]), without_markup(record["term2"])) for record in records)
    answers = Classifier(arguments.model).classify(pairs, related=arguments.related)
    for record, (relation, confidence) in zip(records, answers, strict=True):
        answer = record | {"relation": relation, "confidence": round(confidence, 4)}
        sys.stdout.write(json.dumps(answer, ensure_ascii=False, default=str) + "\n")


@contextmanager
def _model_folder(out: Path) -> Iterator[Path]:
    """An earlier model stays whole until the new one is, and nothing else in its folder is touched."""
    if out.exists() and any(out.iterdir()) and not (out / RECORD).exists():
        raise AnlamError(f"{out} holds other files: give --out a new folder, or one with an earlier model")
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.resolve().parent, prefix=".anlam-") as scratch:
        new = Path(scratch, "new")
        yield new
        out.mkdir(exist_ok=True)
        for name in {"chat_template.jinja", *(path.name for path in new.iterdir())}:
            if (out / name).exists():
                (out / name).rename(Path(scratch, f"old-{name}"))
        for path in new.iterdir():
            path.rename(out / path.name)
