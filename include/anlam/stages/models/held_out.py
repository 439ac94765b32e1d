"""The pairs that models are scored on: all four labels, of held-out terms alone."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from random import Random

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from anlam.handoffs.models import LABELLED, TESTS, is_held_out
from anlam.records import PAIR, UNRELATED
from anlam.run import Run
from anlam.storage.digests import digest_of
from anlam.storage.output import Output
from anlam.tables.columns import with_domain

Candidates = Iterable[tuple[str, str]]


class HeldOutPairs:
    """Each test has as many unrelated pairs as synonyms, at most: half drawn at random, and half hard."""

    def __init__(self, run: Run, release: Output, sided: pl.DataFrame) -> None:
        self.run, self.release, self.sided, self.random = run, release, sided, Random(0)
        senses = run.knowledge.senses
        keys = {term: senses.key(term) for synset in senses.synsets for term in synset.terms}
        self.held = {term: key for term, key in keys.items() if is_held_out(key) and not run.language.fault(key)}
        self.labelled = set(sided.filter(side="unseen").select(PAIR).iter_rows())
        self.taken: set[tuple[str, str]] = set()

    def terms(self) -> list[str]:
        return sorted({*self.held.values(), *(key for pair in self.labelled for key in pair)})

    def table(self) -> pl.DataFrame:
        validation = self._own("validation").with_columns(test=pl.lit("validation"), decides=False)
        unseen = _with_halves(pl.concat([self._wordnet(), self._unseen()]))
        return pl.concat(rows.select(TESTS.names()) for rows in (unseen, validation)).sort("test", *PAIR)

    def _wordnet(self) -> pl.DataFrame:
        """Pairs with just one relation. Co-hyponyms are countless, so as many as there are synonyms."""
        held, knowledge = self.held, self.run.knowledge
        listed = ((held[a], held[b]) for a, b, _ in knowledge.wordnet_pairs() if a in held and b in held)
        pairs = self._shuffled((*listed, *self._siblings()))
        rows = [(*pair, *found, "labelled") for pair in pairs if len(found := knowledge.relations(*pair)) == 1]
        table = self._table(rows)
        synonyms = len(table.filter(relation="synonym"))
        table = table.filter(pl.int_range(pl.len()).over("relation") < synonyms)
        hard = self._unrelated(self._kinds(), "near", synonyms // 2)
        chance = self._unrelated(self._drawn(sorted(set(held.values()))), "random", synonyms // 2)
        return pl.concat([table, hard, chance]).with_columns(test=pl.lit("wordnet"))

    def _unseen(self) -> pl.DataFrame:
        own, lexicon = self._own("unseen"), self.release.table("lexicon", ["key", "cluster"])
        lexicon = lexicon.filter(pl.Series(map(is_held_out, lexicon["key"]), dtype=pl.Boolean))
        count = len(own.filter(relation="synonym")) // 2
        hard = self._unrelated(_cluster_mates(lexicon), "near", count)
        chance = self._unrelated(self._drawn(sorted({*own["key1"], *own["key2"]})), "random", count)
        return pl.concat([own, hard, chance]).with_columns(test=pl.lit("unseen"))

    def _own(self, side: str) -> pl.DataFrame:
        origin = pl.when(relation=UNRELATED).then(pl.lit("refused")).otherwise(pl.lit("labelled"))
        return self.sided.filter(side=side).select(*LABELLED, origin=origin)

    def _unrelated(self, candidates: Candidates, origin: str, count: int) -> pl.DataFrame:
        """Those that neither the corpus nor the wordnet links. Both are incomplete, so a few are related after all."""
        known, relations = self.labelled | self.taken, self.run.knowledge.relations
        pairs = [pair for pair in self._shuffled(candidates) if pair not in known and not relations(*pair)][:count]
        self.taken.update(pairs)
        return self._table([(*pair, UNRELATED, origin) for pair in pairs])

    def _table(self, rows: list[tuple[str, ...]]) -> pl.DataFrame:
        table = pl.DataFrame(rows, schema=dict.fromkeys((*PAIR, "relation", "origin"), pl.String), orient="row")
        return with_domain(table, self.run.knowledge).select(*LABELLED, "origin")

    def _shuffled(self, candidates: Candidates) -> list[tuple[str, str]]:
        pairs = sorted({(min(pair), max(pair)) for pair in candidates if pair[0] != pair[1]})
        self.random.shuffle(pairs)
        return pairs

    def _drawn(self, keys: list[str]) -> Candidates:
        return pairwise(self.random.sample(keys, len(keys)))

    def _keys(self, places: Iterable[int]) -> list[str]:
        synsets = self.run.knowledge.senses.synsets
        return [self.held[term] for place in places for term in synsets[place].terms if term in self.held]

    def _siblings(self) -> Iterator[tuple[str, str]]:
        for family in self.run.knowledge.senses.hyponyms.values():
            yield from self._drawn(self._keys(family))

    def _kinds(self) -> Iterator[tuple[str, str]]:
        """A term and its hypernym are close, and yet have none of the three relations."""
        for hypernym, family in self.run.knowledge.senses.hyponyms.items():
            yield from product(self._keys([hypernym]), self._keys(family)[:2])


def _cluster_mates(lexicon: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Without those that end in the same word, which mostly are co-hyponyms."""
    for keys in lexicon.sort("key").group_by("cluster", maintain_order=True).agg("key")["key"].to_list():
        yield from ((first, second) for first, second in pairwise(keys) if first.split()[-1] != second.split()[-1])


def _with_halves(rows: pl.DataFrame) -> pl.DataFrame:
    """One half decides on promotion, and the other is reported. A set of synonyms stays together, for the embedder."""
    keys = pl.concat([rows["key1"], rows["key2"]]).unique().sort()
    ends = rows.select(pl.col(*PAIR).cast(pl.Enum(keys)).to_physical()).to_numpy()
    is_synonym = (rows["relation"] == "synonym").to_numpy()
    links = coo_array(([True] * is_synonym.sum(), tuple(ends[is_synonym].T)), shape=(len(keys), len(keys)))
    groups = connected_components(links, directed=False)[1]
    firsts = keys.gather(np.unique(groups, return_index=True)[1])  # by their keys, so that next month is alike
    decides = np.array([digest_of(key) < "8" for key in firsts])
    return rows.with_columns(decides=decides[groups[ends[:, 0]]])
