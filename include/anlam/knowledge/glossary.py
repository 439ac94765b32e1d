"""What a glossary's entries mean, and the one that a language brings."""

from pathlib import Path

import polars as pl

from anlam.language import knowledge_of
from anlam.records import UNRELATED

ENTRIES = pl.Schema(
    {
        **dict.fromkeys(("term", "relation", "other"), pl.String()),
        "ambiguous": pl.Boolean(),
        **dict.fromkeys(("domain", "key", "other_key"), pl.String()),
    }
)
"""`term` is the preferred one. An ambiguous `other` has another common meaning too."""
PAIRED = {
    **dict.fromkeys(("former", "preferred", "abbreviation", "synonym"), "synonym"),
    **dict.fromkeys(("antonym", "party"), "antonym"),
    "co-hyponym": "co-hyponym",
    "blocked": UNRELATED,
}
"""The corpus's relation for each of these. An alias has none, and a group relates its members to each other."""
RELATIONS = (*PAIRED, "alias", "group")
REPLACING = ("former", "preferred")
"""The relations by which `term` is put in place of `other`."""
BUILT_IN = "builtin/legal.tsv"
PAIR_OF_ENTRY = {"key1": pl.min_horizontal("key", "other_key"), "key2": pl.max_horizontal("key", "other_key")}


def built_in_glossary(code: str) -> Path | None:
    path = knowledge_of(code).meanings.with_name("legal.tsv")
    return path if path.exists() else None


def pairs_of(entries: pl.DataFrame) -> pl.DataFrame:
    """As the corpus has them, in no order of keys. Further columns are passed on."""
    sides = {"key1": "key", "term1": "term", "key2": "other_key", "term2": "other"}
    rest = [name for name in entries.columns if name not in (*sides.values(), "relation", "ambiguous")]
    direct = entries.filter(pl.col("relation").is_in(list(PAIRED)))
    direct = direct.select(*rest, relation=pl.col("relation").replace(PAIRED), hypernym=pl.lit(""), **sides)
    members = entries.filter(relation="group")
    siblings = members.join(members.select("key", key2="other_key", term2="other"), "key", maintain_order="left_right")
    siblings = siblings.filter(pl.col("other_key") < pl.col("key2")).select(
        *rest, "key2", "term2", relation=pl.lit("co-hyponym"), hypernym="key", key1="other_key", term1="other"
    )
    return pl.concat([direct, siblings.select(direct.columns)])


def resolved(entries: pl.DataFrame) -> pl.DataFrame:
    """Of several glossaries, each named under `evidence`, in order. On a pair the last one has its way.

    A term that a team prefers is no longer led away from, and a word that it replaces leads nowhere else.
    """
    entries = entries.filter(pl.col("evidence") == pl.last("evidence").over(list(PAIR_OF_ENTRY.values())))
    is_built_in, replaces = pl.col("evidence") == BUILT_IN, pl.col("relation").is_in(REPLACING)
    pins = entries.filter(~is_built_in, replaces)
    is_pinned = pl.col("other_key").is_in(pl.concat([pins["key"], pins["other_key"]]).implode())
    return entries.with_columns(
        relation=pl.when(is_built_in, replaces, is_pinned).then(pl.lit("synonym")).otherwise("relation")
    )
