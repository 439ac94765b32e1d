"""Stands in for Gemini. What it says of a term depends on that term alone, and is made up at the paper's yield."""

import random
import re

from anlam.knowledge import load_knowledge
from anlam.language import load_language
from anlam.records import DOMAINS

SYLLABLES = [consonant + vowel for consonant in "bcfghjpvz" for vowel in "aou"]


class Teacher:
    def __init__(self, vocabulary=(), language="tr"):
        """Terms are drawn from the vocabulary if there is one, so that they have a real length."""
        self.vocabulary = vocabulary
        self.language = language

    def answer(self, question, *, wrong=False):
        if "passages" in question:
            return {"passages": [self.terms_in(passage) for passage in question["passages"]]}
        entries = [self.relations_of(term, wrong) for cluster in question["ask"] for term in cluster]
        return {"concepts": [concept for concept, _ in entries], "groups": [group for _, group in entries if group]}

    def terms_in(self, passage):
        words = sorted(set(re.findall(r"[^\W\d_]{10,}", passage["text"])))
        return {"n": passage["n"], "concepts": words[:3], "technical": words[3:5]}

    def relations_of(self, term, wrong=False):
        draw = random.Random(term)
        domain = draw.choices(DOMAINS, [5, 1, 1, 2, 1])[0]
        known = self.known_synonyms(term)
        synonyms = known or self.invent(draw, draw.choices([0, 1, 2, 3], [40, 25, 25, 10])[0])
        antonyms = self.invent(draw, draw.random() < 0.42)
        if wrong:
            synonyms, antonyms = antonyms, synonyms
        concept = {"s": [term, *synonyms], **({"a": antonyms} if antonyms else {}), "d": domain}
        if draw.random() >= 0.39:
            return concept, None
        hypernym, *members = self.invent(draw, draw.randint(5, 7))
        return concept, {"h": hypernym, "m": [term, *members], "d": domain}

    def known_synonyms(self, term):
        senses, key = load_knowledge(self.language).senses, load_language(self.language).key(term)
        place = senses.meaning(key, 0) if key in senses else None
        return [] if place is None else [other for other in senses.synsets[place].terms if senses.key(other) != key][:2]

    def invent(self, draw, count):
        return [
            self._drawn(draw) if self.vocabulary else "".join(draw.choices(SYLLABLES, k=5)) + "z" for _ in range(count)
        ]

    def _drawn(self, draw):
        words = draw.choice(self.vocabulary).split()
        if len(words) > 1 and draw.random() < 0.3:  # a term from outside the lexicon
            words[0] = draw.choice(self.vocabulary).split()[0]
        return " ".join(words)
