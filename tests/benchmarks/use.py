"""A release at the point of use: search in a real OpenSearch, advice on petitions, and contradictions in contracts."""

import csv
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import polars as pl

import anlam
from anlam.corpus.usage import count_uses
from anlam.language import load_language
from anlam.language.spelling import without_circumflex
from anlam.readers.glossaries import read_built_in_glossary
from anlam.settings import STARTER
from tests.benchmarks.harness import argument_parser, measure_command, print_table
from tests.stack.opensearch import running_opensearch

CASES = Path(__file__).with_name("use_cases")
ANLAM = Path(sys.executable).with_name("anlam")
CODES = [
    "213",
    "657-devlet",
    "2004",
    "2577",
    "2709",
    "2918",
    "2942",
    "4721",
    "4857",
    "5237",
    "5271",
    "6098",
    "6100",
    "6102",
    "6502",
    "6698",
]
REPEALED = "yururlukten-kaldir"
SEVEN = ("2004", "4721", "4857", "5237", "6098", "6100", "6502")
ARTICLE = re.compile(r"^((?:ek|geçici|geçİcİ|mükerrer)\s+)?madde\s+(\d+)(/\w)?\s*[-–—(.]", re.MULTILINE | re.IGNORECASE)
KINDS = {"everyday and former": ("everyday", "former", "old"), "statutory": ("statutory",), "questions": ("question",)}


def code_files(statutes):
    files = {code.split("-")[0]: sorted(statutes.glob(f"{code}-*")) for code in CODES}
    return {law: next(file for file in found if REPEALED not in file.name) for law, found in files.items()}


def articles(codes):
    """By `law:article`, each with the heading that precedes it."""
    found = {}
    for law, text in codes.items():
        heads = list(ARTICLE.finditer(text))
        starts = [max(text.rfind("\n\n", 0, max(head.start() - 2, 0)), 0) for head in heads]
        for head, start, end in zip(heads, starts, [*starts[1:], len(text)], strict=True):
            name = f"{law}:{head[2]}"
            found[f"{name}#{start}" if head[1] or head[3] or name in found else name] = text[start:end]
    return found


def rows(path, *columns):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, columns or None, delimiter="\t", quoting=csv.QUOTE_NONE))


def search_scores(engine, config, texts, queries):
    def scores(search):
        ranks = defaultdict(list)
        for row in queries:
            hits = (1 / rank for rank, hit in enumerate(search(row["query"]), 1) if hit in row["articles"].split())
            ranks[row["kind"]].append(next(hits, 0))
        return [mean([rank for kind in kinds for rank in ranks[kind]] or [0.0]) for kinds in KINDS.values()]

    synonyms = measure_command(ANLAM, "export", "--format", "solr", "--config", config).result.encode()
    engine.index(texts, synonyms)
    yield "as typed", *scores(engine.as_typed)
    yield "expand", *scores(lambda query: engine.lucene(anlam.expand(query, config)))
    yield "solr, before the stemmer", *scores(engine.with_synonyms)
    engine.index(texts, synonyms, after="turkish_stemmer")
    yield "solr, after the stemmer", *scores(engine.with_synonyms)


def updates(config, folder):
    """Each dated term of the key with what was suggested, if it is right; and the suggestions that the key lacks."""
    key, right, others = rows(folder / "key.tsv"), [], []
    for file in sorted(folder.glob("*.txt")):
        text = file.read_text(encoding="utf-8")
        unmatched = anlam.standardize(text, config)
        for row in (row for row in key if row["file"] == file.name):
            spans = [found.span() for found in re.finditer(re.escape(row["written"]), text)]
            there = [each for each in unmatched if any(each.start < end and start < each.end for start, end in spans)]
            right.append((row, any(_agree(each.preferred, row["current"]) for each in there)))
            unmatched = [each for each in unmatched if each not in there[:1]] if there else unmatched
        others += unmatched
    return right, others


def _agree(suggested, current):
    """One may be a part of the other: in `kira akdi`, `sözleşme` for `akit` is right."""
    language = load_language("tr")
    ours, *accepted = (
        {*map(language.stem, without_circumflex(language.key(term)).split())}
        for term in (suggested, *current.split(";"))
    )
    return any(ours <= each or each <= ours for each in accepted)


def findings(config, folder):
    """Each planted contradiction, and whether it was found; and the false alarms."""
    key, planted, false_alarms = rows(folder / "key.tsv"), [], []
    for file in sorted(folder.glob("*.txt")):
        text = file.read_text(encoding="utf-8")
        unmatched = anlam.contradictions(text, config)
        for row in (row for row in key if row["file"] == file.name):
            first, second = sorted(
                (range(at := text.index(row[side]), at + len(row[side])) for side in ("first", "second")), key=min
            )
            there = [each for each in unmatched if each.start1 in first and each.start2 in second]
            planted.append((row, bool(there)))
            unmatched = [each for each in unmatched if each not in there]
        false_alarms.append(unmatched)
    return planted, false_alarms


def advice_scores(config, codes, split):
    words = sum(len(text.split()) for text in codes.values())
    yield (
        "suggestions in 1,000 words of the codes",
        1000 * sum(len(anlam.standardize(text, config)) for text in codes.values()) / words,
    )
    dated, others = updates(config, CASES / "petitions" / split)
    yield "dated terms rightly updated", f"{sum(right for _, right in dated)} of {len(dated)}"
    yield "other suggestions in the petitions", len(others)
    planted, false_alarms = findings(config, CASES / "contracts" / split)
    yield "planted contradictions found", f"{sum(found for _, found in planted)} of {len(planted)}"
    yield "false alarms in each contract", " ".join(str(len(each)) for each in false_alarms)
    yield "findings on law 6098", len(anlam.contradictions(codes["6098"], config))


def absent_terms(statutes):
    """The built-in glossary's preferred terms that no statute in force has."""
    texts = [file.read_text(encoding="utf-8") for file in statutes.glob("*.md") if REPEALED not in file.name]
    keys = read_built_in_glossary("tr").filter(pl.col("relation") != "group")["key"]
    return {*keys} - {*count_uses([pl.Series(texts)], keys, load_language("tr"))["key"]}


def projects(data, folder):
    """The settings of each, once it has its offline release."""
    laws = [str(file) for law, file in code_files(data.statutes).items() if law in SEVEN]
    (few := folder / "terms.txt").write_text(
        "\n".join(read_built_in_glossary("tr")["term"].unique().sort().sample(150, seed=0))
    )
    inputs = {
        "All the real data": {
            "terms": [str(data.lexicon)],
            "documents": [str(data.statutes)],
            "dictionaries": [str(data.thesaurus), "builtin:legal"],
        },
        "150 terms and seven statutes": {"terms": [str(few)], "documents": laws, "dictionaries": ["builtin:legal"]},
        "The starter": STARTER["inputs"],
    }
    for number, (title, listed) in enumerate(inputs.items()):
        lines = [
            f'store = "store-{number}"',
            "[inputs]",
            *(f"{role} = {files}" for role, files in listed.items()),
        ]
        (config := folder / f"{number}.toml").write_text("\n".join(lines), encoding="utf-8")
        measure_command(ANLAM, "run", "--no-train", "--config", config)
        yield title, config


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--config", type=Path, action="append", help="score this project's release, and build none")
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="tune on dev only")
    arguments = parser.parse_args()
    data = arguments.data or parser.error("this benchmark needs --data")
    codes = {law: file.read_text(encoding="utf-8") for law, file in code_files(data.statutes).items()}
    held_out = [
        row for file in (data.packed / "search").glob("*.tsv") for row in rows(file, "query", "articles", "kind")
    ]
    queries = held_out if arguments.split == "test" else rows(CASES / "queries-dev.tsv")
    assert not (absent := absent_terms(data.statutes)), absent
    with TemporaryDirectory() as scratch, running_opensearch() as engine:
        given = [(str(config), config) for config in arguments.config or []]
        for title, config in given or projects(data, Path(scratch)):
            print_table(f"{title}: MRR@10", ["Query", *KINDS], search_scores(engine, config, articles(codes), queries))
            print_table(f"{title}: advice", ["Measure", "Result"], advice_scores(config, codes, arguments.split))


if __name__ == "__main__":
    main()
