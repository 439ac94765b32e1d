"""A release as a wordnet, in WN-LMF."""

from collections import defaultdict
from collections.abc import Iterator
from xml.sax.saxutils import quoteattr

import polars as pl

from anlam.records import LINK_FIELDS

HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
"""
Links = defaultdict[str, set[str]]


def lmf(records: pl.DataFrame, language: str, release: str) -> Iterator[str]:
    """The corpus tells neither senses nor parts of speech apart, so a term's other links go from its first synset."""
    terms: dict[str, str] = {}
    links: defaultdict[str, Links] = defaultdict(lambda: defaultdict(set))
    for key1, key2, term1, term2, relation, hypernym in records.select(LINK_FIELDS).iter_rows():
        terms |= {key1: term1, key2: term2}
        for own, other in ((key1, key2), (key2, key1)):
            if relation != "co-hyponym":
                links[relation][own].add(other)
            if hypernym and hypernym != own:
                terms.setdefault(hypernym, hypernym)
                links["hypernym"][own].add(hypernym)
                links["hyponym"][hypernym].add(own)
    keys = sorted(terms)
    synsets, entries = list(_synsets(keys, links["synonym"])), {key: f"anlam-w{at}" for at, key in enumerate(keys)}
    senses = defaultdict(list)
    for number, members in enumerate(synsets):
        for key in members:
            senses[key].append(number)

    version = quoteattr(release.replace("/", "-"))
    yield f'{HEAD}<Lexicon id="anlam" label="anlam" language="{language}" version={version} email=""'
    yield ' license="As the release\'s data card says">\n'
    for key, entry in entries.items():
        yield f'<LexicalEntry id="{entry}"><Lemma writtenForm={quoteattr(terms[key])} partOfSpeech="u"/>'
        opposed = (f"{entries[other]}-{senses[other][0]}" for other in sorted(links["antonym"][key]))
        for number in senses[key]:  # the first uses up the antonyms
            relations = "".join(f'<SenseRelation relType="antonym" target="{target}"/>' for target in opposed)
            yield f'<Sense id="{entry}-{number}" synset="anlam-s{number}">{relations}</Sense>'
        yield "</LexicalEntry>\n"
    for number, members in enumerate(synsets):
        led = [key for key in members if senses[key][0] == number]
        targets = {(kind, senses[to][0]) for kind in ("hypernym", "hyponym") for key in led for to in links[kind][key]}
        relations = "".join(
            f'<SynsetRelation relType="{kind}" target="anlam-s{to}"/>' for kind, to in sorted(targets) if to != number
        )
        yield f'<Synset id="anlam-s{number}" ili="" partOfSpeech="u">{relations}</Synset>\n'
    yield "</Lexicon>\n</LexicalResource>\n"


def _synsets(keys: list[str], synonyms: Links) -> Iterator[list[str]]:
    """Synonymy does not chain, so a synset has only terms that are all paired with each other. Each pair is in one."""
    covered: Links = defaultdict(set)
    for key in keys:
        if not synonyms[key]:
            yield [key]
        for other in sorted(synonyms[key]):
            if other not in covered[key]:
                members, candidates = [key, other], synonyms[key] & synonyms[other]
                while candidates:
                    members.append(min(candidates))
                    candidates &= synonyms[members[-1]]
                for member in members:
                    covered[member].update(members)
                yield members
