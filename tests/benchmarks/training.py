"""Training and classifying against stock sentence-transformers, on the GPU if there is one.

With no option: throughput. The other measurements train in full, which takes a CPU ten minutes or more a model.
"""

import gc
import json
import math
import shutil
import tarfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch
from sentence_transformers import CrossEncoder
from sklearn.metrics import f1_score
from transformers import AutoModel, AutoTokenizer, XLMRobertaConfig

from anlam.knowledge import load_knowledge
from anlam.training.classifier import Classifier
from anlam.training.embedder import Embedder, Untrained
from anlam.training.hardware import best_device
from anlam.training.pairs import ANTONYM, CO_HYPONYM, LABELS, NONE, SYNONYM, Pairs, number_pairs
from anlam.training.presets import KINDS, PRESETS, default_preset, load_language_models
from anlam.training.scoring import calibration_error, macro_f1, synonym_ranks
from anlam.training.setup import TrainingInput
from anlam.training.standalone import train_standalone
from tests.benchmarks import stock_training as stock
from tests.benchmarks.harness import argument_parser, print_table

PROFILE = load_language_models("tr")
FULL = PRESETS["full"]
STOCK = {"embedder": stock.train_embedder, "classifier": stock.train_classifier}
ON_GPU = best_device().type == "cuda"
E5_LARGE = {"hidden_size": 1024, "intermediate_size": 4096, "num_hidden_layers": 24, "num_attention_heads": 16}
CLASSIFIER_HEADER = ["Classifier", "Macro-F1", *LABELS[:NONE], "Calibration error", "Random pairs unrelated"]


def read_pairs(*files):
    records = (json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return number_pairs((record["term1"], record["term2"], record["relation"]) for record in records)


def wordnet_pairs():
    pairs = number_pairs(islice(load_knowledge("tr").wordnet_pairs(), 60_000))
    # Speed does not depend on the labels, but the stock classifier wants all three.
    return Pairs(pairs.terms, pairs.ends, np.where(np.arange(len(pairs)) % 3, pairs.labels, CO_HYPONYM))


def e5_large_shape(tokenizer, folder):
    """Random weights: they do for speed and memory, and for nothing else."""
    with best_device():
        model = AutoModel.from_config(XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, **E5_LARGE))
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return str(folder)


def train(kind, base, pairs, preset, folder, rules=PROFILE):
    """As `anlam train` does."""
    shutil.rmtree(folder, ignore_errors=True)
    words = load_knowledge(rules.language).words() if preset.towers else ()
    given = TrainingInput(base, pairs, preset, rules, words=words)
    return train_standalone(kind, given, PRESETS["cpu"]["embedder"], folder)


def nguyen(packed, scratch):
    """The F1 of antonyms on each validation file, as its authors report it."""
    with tarfile.open(packed / "nguyen-train-val.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
    rules, folder = load_language_models("en"), scratch / "nguyen"
    for name in ("adjective", "verb", "noun"):
        pairs, test = (
            number_pairs((a, b, LABELS[int(label)]) for a, b, label in map(str.split, file.read_text().splitlines()))
            for file in (folder / f"{name}-pairs.{part}" for part in ("train", "val"))
        )
        train("classifier", rules.for_towers, pairs, PRESETS["cpu"]["classifier"], scratch / name, rules)
        chances = (Classifier(scratch / name).probabilities(test.spelt(), related=related) for related in (False, True))
        yield name, len(test), *(float(f1_score(test.labels == ANTONYM, each.argmax(1) == ANTONYM)) for each in chances)


def peak_gb():
    """Since the last call."""
    if not ON_GPU:
        return "-"
    peak = torch.cuda.max_memory_reserved() / 1e9
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    return peak


def throughput(base, data, steps, scratch):
    """The stock trainer's first steps are left out of its time; all of ours count."""
    variants = {
        "embedder": {
            f"{name}, at batch 128": replace(PRESETS[name]["embedder"], batch_size=stock.BATCH, whiten=False)
            for name in ("cpu", "full")
        },
        "classifier": {
            "full (128 synonym pairs more a step, not counted)": FULL["classifier"],
            "fast": PRESETS["fast"]["classifier"],
        },
    }
    if ON_GPU:
        variants["embedder"]["full"] = FULL["embedder"]
    for kind in KINDS:
        peak_gb()
        theirs = STOCK[kind](base, data[kind], steps[0])[1]
        yield kind, "stock trainer", theirs, 1.0, peak_gb()
        for name, preset in variants[kind].items():
            record = train(kind, base, data[kind], replace(preset, max_pairs=steps[1] * stock.BATCH), scratch / kind)
            ours = record["steps"] * record["preset"]["batch_size"] / record["seconds"]
            yield kind, name, ours, ours / theirs, peak_gb()


def classifying(folder, pairs):
    """With random weights every pair is a close call, which is our slowest case."""
    keys = pairs.where(np.random.default_rng(0).permutation(len(pairs))[: 16_000 if ON_GPU else 2_000]).spelt()
    plain, ours = CrossEncoder(str(folder)), Classifier(folder)
    calls = {
        "stock predict": lambda some: plain.predict(some, apply_softmax=True),
        "stock predict, batch 256": lambda some: plain.predict(some, apply_softmax=True, batch_size=256),
        "anlam": ours.probabilities,
    }
    reference = None
    for name, call in calls.items():
        call(keys[:300])
        start, probabilities = time.perf_counter(), call(keys)
        rate = len(keys) / (time.perf_counter() - start)
        first_rate, first = reference = reference or (rate, probabilities)
        yield (
            name,
            rate,
            rate / first_rate,
            int((probabilities.argmax(1) != first.argmax(1)).sum()),
            gap(probabilities, first),
        )


def gap(ours, theirs):
    return float(np.abs(ours - theirs).max())


def classifier_row(name, test, probabilities, negatives=None):
    answers = probabilities.argmax(1)
    spotted = "-" if negatives is None else float((negatives.argmax(1) == NONE).mean())
    return (
        name,
        macro_f1(test.labels, answers),
        *f1_score(test.labels, answers, labels=range(NONE), average=None).tolist(),
        calibration_error(test.labels, probabilities),
        spotted,
    )


def classifier_scores(folder, test):
    classifier, drawn = Classifier(folder), test.with_random_negatives(len(test), np.random.default_rng(0))
    negatives = classifier.probabilities(drawn.where(drawn.labels == NONE).spelt())
    yield classifier_row("anlam", test, classifier.probabilities(test.spelt()), negatives)
    yield classifier_row("anlam, --related", test, classifier.probabilities(test.spelt(), related=True))


def embedder_row(name, test, vectors):
    ranks = np.array(list(synonym_ranks(test, vectors).values()))
    synonyms, antonyms = (vectors[test.of(label)].prod(1).sum(1) for label in (SYNONYM, ANTONYM))
    closer = float((synonyms[:, None] > antonyms).mean()) if len(antonyms) else "-"
    return name, len(ranks), float((ranks == 1).mean()), float((ranks <= 10).mean()), closer


def validation_split(pairs):
    """A quarter of the terms, set aside."""
    aside = np.random.default_rng(0).random(len(pairs.terms)) < 0.25
    return (pairs.among(np.array(pairs.terms)[aside == side].tolist()) for side in (False, True))


def print_scores(base, data, tests, models, options):
    for kind in KINDS:
        if not (models / kind).exists():
            train(
                kind,
                base,
                data[kind],
                PRESETS[options.preset or default_preset(kind, len(data[kind]))][kind],
                models / kind,
            )
    test = tests["classifier"]
    rows = list(classifier_scores(models / "classifier", test))
    if options.stock:
        probabilities = stock.train_classifier(base, data["classifier"])[0].predict(test.spelt(), apply_softmax=True)
        rows.append(classifier_row("stock trainer", test, probabilities))
    print_table(f"{len(test):,} pairs of unseen terms", CLASSIFIER_HEADER, rows)
    test = tests["embedder"]
    vectors = {"untrained": Untrained(base).embed(test.terms), "anlam": Embedder(models / "embedder").embed(test.terms)}
    if options.stock:
        model = stock.train_embedder(base, data["embedder"])[0]
        vectors["stock trainer"] = model.encode(test.terms, batch_size=512, normalize_embeddings=True)
    print_embedders(test, (embedder_row(name, test, found) for name, found in vectors.items()))


def print_frozen(base, pairs, test, folder):
    """A larger encoder at a cost that a CPU can bear: it runs once, and only the towers learn."""
    preset = PRESETS["cpu"]["classifier"]
    with patch("anlam.training.standalone.SYNONYMS_FOR_AN_EMBEDDER", math.inf):
        train_standalone("classifier", TrainingInput(base, pairs, preset, PROFILE, words=test.terms), preset, folder)
    print_table(f"Two towers on {base}", CLASSIFIER_HEADER, classifier_scores(folder, test))


def print_embedders(test, rows):
    header = ["Embedder", "Queries", "Top-1", "Top-10", "A synonym is closer than an antonym"]
    print_table(f"Among {len(test.terms):,} unseen terms", header, rows)


def ablation(base, pairs, test, folder):
    """Each row is the mean of three seeds."""
    variants = {"no hard negatives": (0, 0), "antonyms": (0.125, 0), "antonyms and co-hyponyms": (0.125, 1)}
    for name, (antonyms, co_hyponyms) in variants.items():
        rows = []
        for seed in range(3):
            preset = replace(FULL["embedder"], negatives=(antonyms, co_hyponyms, 0), seed=seed)
            train("embedder", base, pairs, preset, folder)
            rows.append(embedder_row(name, test, Embedder(folder).embed(test.terms)))
        yield *rows[0][:2], *np.mean([row[2:] for row in rows], axis=0).tolist()


def print_speeds(base, data, scratch):
    where = torch.cuda.get_device_name() if ON_GPU else f"{torch.get_num_threads()} threads"
    rows = throughput(base, data, (70, 500) if ON_GPU else (12, 20), scratch)
    print_table(f"Training, on {where}", ["Model", "Trainer", "Pairs/s", "Ratio", "Peak GB"], rows)
    header = ["Classifying", "Pairs/s", "Ratio", "Other labels", "Largest gap in confidence"]
    print_table(f"Classifying, on {where}", header, classifying(scratch / "classifier", data["classifier"]))


def run(options, split, scratch):
    base = e5_large_shape(options.model, scratch / "large") if options.e5_large_shape else options.model
    data = {kind: read_pairs(split / f"{kind}-train.jsonl") if split else wordnet_pairs() for kind in KINDS}
    models = options.trained or scratch
    if options.nguyen:
        print_table("English", ["Words", "Pairs", "F1", "With --related"], nguyen(options.data.packed, scratch))
    elif options.frozen:
        print_frozen(base, data["classifier"], read_pairs(split / "classifier-test.jsonl"), scratch / "frozen")
    elif options.ablation:
        pairs, test = validation_split(read_pairs(*(split / f"{kind}-train.jsonl" for kind in KINDS)))
        print_embedders(test, ablation(base, pairs, test, scratch / "ablation"))
    elif options.scores == "validation":
        halves = {kind: tuple(validation_split(data[kind])) for kind in KINDS}
        data, tests = ({kind: halves[kind][side] for kind in KINDS} for side in (0, 1))
        print_scores(base, data, tests, models, options)
    elif options.scores == "test":
        tests = {kind: read_pairs(split / f"{kind}-test.jsonl") for kind in KINDS}
        candidates = (split / "embedder-candidates.txt").read_text(encoding="utf-8").splitlines()
        print_scores(base, data, tests | {"embedder": tests["embedder"].among(candidates)}, models, options)
    else:
        print_speeds(base, data, scratch)


def parser():
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default=PROFILE.small)
    parser.add_argument("--e5-large-shape", action="store_true", help="random weights, with the tokenizer of --model")
    parser.add_argument("--scores", choices=["validation", "test"], help="train in full, and score")
    parser.add_argument("--preset", choices=PRESETS, help="of the models that are scored (default: as in anlam train)")
    parser.add_argument("--stock", action="store_true", help="also score the stock trainer's models")
    parser.add_argument("--trained", type=Path, metavar="DIR", help="use, or keep, DIR/embedder and DIR/classifier")
    parser.add_argument("--nguyen", action="store_true", help="score the English defaults")
    parser.add_argument("--frozen", action="store_true", help="score two towers on --model, which is not trained")
    parser.add_argument("--ablation", action="store_true", help="compare the embedder's hard negatives")
    return parser


if __name__ == "__main__":
    options = parser().parse_args()
    if not options.data and (options.scores or options.ablation or options.nguyen or options.frozen):
        parser().error("scores need the real pairs: give --data")
    with TemporaryDirectory() as scratch:
        run(options, options.data and options.data.kenet_split, Path(scratch))
