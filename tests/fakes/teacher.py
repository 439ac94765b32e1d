"""Stands in for an LLM. It never looks at the wordnet or the controls, by which the gates judge it.

For the test project's terms it replays a capable model's answers and blind readings (model-labelled, in
tests/fixtures). For any other term it makes pairs up, some eight a term: a load, and no forecast.
"""

import json
import random
import re
from functools import cache
from itertools import combinations, product
from pathlib import Path

from anlam.language import load_language
from anlam.records import DOMAINS

FIXTURES = Path(__file__).parents[1] / "fixtures"
WORDS = ("yeni", "eski", "özel", "genel", "resmî", "yerel", "geçici", "sürekli", "yazılı", "sözlü", "basit", "ortak")
key = load_language("tr").key


def pair(*terms):
    return frozenset(map(key, terms))


@cache
def recorded_labels():
    """Each term's concepts, groups and aliases."""
    known = {}
    for line in (FIXTURES / "recorded-labels.jsonl").read_text().splitlines():
        question, answer = json.loads(line).values()
        for term, number in question["numbers"].items():
            known[key(term)] = (
                [concept for concept in answer["concepts"] if term in concept["s"]],
                [group for group in answer["groups"] if term in group["m"]],
                [word for aliases in answer["aliases"] if aliases["i"] == number for word in aliases["w"]],
            )
    return known


@cache
def recorded_readings():
    rows = (line.split("\t") for line in (FIXTURES / "recorded-readings.tsv").read_text().splitlines())
    return {pair(first, second): reading for first, second, reading in rows}


class Teacher:
    def __init__(self, vocabulary=()):
        """Terms are drawn from the vocabulary if there is one, so that they have a real length."""
        self.vocabulary, self.made_up = vocabulary, {}

    def answer(self, question, *, wrong=False):
        if "passages" in question:
            return {"passages": [self.terms_in(passage) for passage in question["passages"]]}
        if "pairs" in question:
            return {"readings": [f"{number} {self.read(*terms)}" for number, *terms in question["pairs"]]}
        answer = {"concepts": [], "groups": [], "aliases": [], "alone": []}
        for term, number in question["numbers"].items():
            concepts, groups, aliases = self.relations_of(term)
            answer["concepts"] += [as_antonyms(term, concept) for concept in concepts] if wrong else concepts
            answer["groups"] += groups
            answer["aliases"] += [{"i": number, "w": aliases}] * bool(aliases)
            answer["alone"] += [number] * (not concepts and not groups)
        return answer

    def terms_in(self, passage):
        words = sorted(set(re.findall(r"[^\W\d_]{10,}", passage["text"])))
        return {"id": passage["id"], "concepts": words[:3], "technical": words[3:5]}

    def read(self, first, second):
        return recorded_readings().get(terms := pair(first, second)) or self.made_up.get(terms, "unrelated")

    def relations_of(self, term):
        return recorded_labels().get(key(term)) or self.make_up(term)

    def make_up(self, term):
        draw = random.Random(term)
        domain = draw.choices(DOMAINS, [5, 1, 1, 2, 1])[0]
        counts = (
            draw.choices([0, 1, 2, 3], [40, 25, 25, 10])[0],
            draw.random() < 0.42,
            draw.randint(4, 6) * (draw.random() < 0.39),
        )
        others = iter(self.invent(draw, term, sum(counts)))
        synonyms, antonyms, members = ([next(others) for _ in range(count)] for count in counts)
        for pairs, reading in (
            (combinations([term, *synonyms], 2), "same"),
            (product([term, *synonyms], antonyms), "opposite"),
            (combinations([term, *members], 2), "sibling"),
        ):
            self.made_up |= {pair(*terms): reading for terms in pairs}
        concepts = [{"s": [term, *synonyms], "a": antonyms, "d": domain}] if synonyms or antonyms else []
        return concepts, [{"h": f"{term} türü", "m": [term, *members], "d": domain}] * bool(members), []

    def invent(self, draw, term, count):
        if self.vocabulary:
            return draw.sample(self.vocabulary, count)
        return [f"{word} {term}" for word in draw.sample(WORDS, count)]


def as_antonyms(term, concept):
    return {"s": [term], "a": [other for other in concept["s"] if key(other) != key(term)], "d": concept["d"]}
