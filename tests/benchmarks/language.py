"""Keys, folding and extraction: their quality on real data, and their speed."""

import hashlib
import json
import random
import time
import tomllib
from pathlib import Path

from anlam.extraction.terms import extract_terms
from anlam.language import load_language
from anlam.language.tr import folding
from anlam.readers.documents import read_document
from tests.benchmarks.harness import argument_parser, measure, print_table

TURKISH = load_language("tr")


def is_held_out(statute):
    """By the law's number, so that a law and its repealed articles stay together."""
    return hashlib.sha256(statute.name.split("-")[0].encode()).digest()[0] % 3 == 0


def is_withheld(headword):
    return hashlib.sha256(headword.encode()).digest()[0] % 2 == 1


def share(name, part, whole):
    return name, part, whole, f"{part / whole:.2%}"


def keys_in(text):
    return {TURKISH.key(found.term) for found in extract_terms([text], TURKISH)}


def lexicon(data):
    return json.loads(data.lexicon.read_text(encoding="utf-8"))["words"]


def statutes(data):
    return [path.read_text(encoding="utf-8") for path in sorted(data.statutes.glob("*.md"))]


def wrong_merges():
    withheld = set(filter(is_withheld, TURKISH.headwords))
    guard = TURKISH.headwords - withheld
    entries = [entry for key in withheld if (entry := folding.entry(key, guard)) != key]
    merged = sum(entry in TURKISH.headwords for entry in entries)
    yield share("Withheld KeNet headwords merged into another headword", merged, len(withheld))
    yield share("Withheld KeNet headwords changed at all", len(entries), len(withheld))


def shrinkage(data):
    keys = set(map(TURKISH.key, lexicon(data)))
    sound = {key for key in keys if TURKISH.fault(key) is None}
    folded = TURKISH.fold(sound)
    yield share("Keys of the paper's lexicon rejected", len(keys - sound), len(keys))
    yield share("Sound keys that are inflected forms", len(folded), len(sound))
    yield share("Entries saved by folding", len(sound) - len({folded.get(key, key) for key in sound}), len(sound))


def defined_terms(data):
    reference = tomllib.loads(Path(__file__).with_name("defined_terms.toml").read_text(encoding="utf-8"))
    found = {"as published": 0, "on one line": 0}
    total = 0
    for name, terms in reference.items():
        path = min(data.statutes.glob(f"{name}*"), key=lambda each: len(each.name))
        assert is_held_out(path)
        wanted, text = set(map(TURKISH.key, terms.split(";"))), read_document(path, TURKISH)
        total += len(wanted)
        found["as published"] += len(wanted & keys_in(text))
        found["on one line"] += len(wanted & keys_in(" ".join(text.split())))
    for layout, count in found.items():
        yield share(f"Defined terms found in {len(reference)} held-out statutes, {layout}", count, total)


def agreement(data):
    pdf = keys_in(read_document(data.packed / "kat-mulkiyeti.pdf", TURKISH))
    markdown = keys_in(read_document(data.statutes / "634-kat-mulkiyeti-kanunu.md", TURKISH))
    yield share(
        "Terms of law 634 in both the PDF and the Markdown, of those in either",
        len(pdf & markdown),
        len(pdf | markdown),
    )


def generated_terms(count):
    chance, words = random.Random(0), sorted(word for word in TURKISH.headwords if word.isalpha())
    return [
        f"{chance.choice(words)} {chance.choice(words)}{chance.choice(['', '', 'ler', 'lar'])}" for _ in range(count)
    ]


def timed(job, data, times):
    """The job's input size and seconds, without those of making its input."""
    terms = lexicon(data) if data else generated_terms(110_000)
    if job == "extract":
        texts = statutes(data) if data else [", ".join(terms[start::100]) * 25 for start in range(100)]
        size, inputs = f"{times * sum(len(text.encode()) for text in texts) / 1e6:.0f} MB", texts * times
    else:
        prefixes = ["", *(f"{word} " for word in ["eski", "yeni", "ek", "üst", "alt", "ön", "dış", "iç", "ara"])]
        inputs = [prefix + term for prefix in prefixes[:times] for term in terms]
        size, inputs = f"{len(inputs):,} terms", list(map(TURKISH.key, inputs)) if job == "fold" else inputs
    run = {"key": lambda terms: list(map(TURKISH.key, terms)), "fold": TURKISH.fold, "extract": TURKISH.extract}[job]
    start = time.perf_counter()
    run(inputs)
    return size, time.perf_counter() - start


def speeds(data):
    for job in ["key", "fold", "extract"]:
        for times in [1, 10]:
            measured = measure(timed, job, data, times)
            yield job, *measured.result, measured.peak_mb


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--quality", action="store_true", help="skip the timings")
    arguments = parser.parse_args()
    data = arguments.data
    rows = [*wrong_merges(), *([*shrinkage(data), *defined_terms(data), *agreement(data)] if data else [])]
    print_table("Terms: quality", ["Measure", "Count", "Of", "Share"], rows)
    if not arguments.quality:
        print_table("Terms: speed", ["Job", "Input", "Seconds", "Peak MB"], speeds(data))


if __name__ == "__main__":
    main()
