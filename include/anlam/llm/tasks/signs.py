"""What the wordnet and the analyser can tell of a job's answers, for nothing."""

import re
from collections import Counter

import polars as pl

from anlam.llm.tasks.base import Measures
from anlam.run import Run


def free_signs(run: Run, pairs: pl.DataFrame, answered: pl.Series, shown: pl.Series) -> Measures:
    """`shown` are the texts of the job's questions."""
    keys = pl.concat([pairs["key1"], pairs["key2"]]).unique()
    brought_in = keys.filter(~keys.is_in(answered.implode())).to_list()
    asked_words = set(_words(run.language.lower(" ".join(shown))))
    return {
        **_against_wordnet(run, pairs, answered),
        "yield": (int(answered.is_in(keys.implode()).sum()), len(answered)),
        "attestation": (sum(is_attested(run, key, asked_words) for key in brought_in), len(brought_in)),
    }


def is_attested(run: Run, key: str, known_words: set[str]) -> bool:
    """Whether it is made of words that exist. Whether they make a term is for the second reading."""
    return key in run.knowledge.senses or all(
        word in known_words or word in run.knowledge.senses or run.language.word_type(word) != "unknown"
        for word in _words(key)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def _against_wordnet(run: Run, pairs: pl.DataFrame, answered: pl.Series) -> Measures:
    """Agreement catches wrong labels, linkage catches random pairs, and recognition catches what is left out."""
    senses = run.knowledge.senses
    keys = pl.concat([pairs["key1"], pairs["key2"], answered]).unique()
    known = keys.filter(pl.Series([key in senses for key in keys.to_list()], dtype=pl.Boolean)).implode()
    candidates = pairs.filter(pl.all_horizontal(pl.col("key1", "key2").is_in(known)))
    agreed: Counter[bool] = Counter()
    linked: Counter[bool] = Counter()
    recognised: set[str] = set()
    for key1, key2, relation in candidates.select("key1", "key2", "relation").unique().iter_rows():
        relations = senses.relations(key1, key2)
        if relation == "synonym":  # a wordnet lists few of the other two
            linked[bool(relations)] += 1
        if relations:
            agreed[relation in relations] += 1
            recognised |= {key1, key2}
    familiar = set(answered.filter(answered.is_in(known)))
    return {
        "agreement": (agreed[True], agreed.total()),
        "linkage": (linked[True], linked.total()),
        "recognition": (len(familiar & recognised), len(familiar)),
    }
