"""No junk is published, whoever judges it; and what is published has been read twice."""

import random
from functools import cache

import pytest

from anlam.corpus.cleaning import without_cleaned
from anlam.errors import AnlamError
from anlam.gates import judge
from anlam.knowledge import load_knowledge
from anlam.llm.ledger import Ledger
from anlam.stages import shards
from tests.fakes.project import TERMS
from tests.fakes.stages import answered, gated, label, merged, new_run, pairs_of, plan_for
from tests.fakes.teacher import Teacher, recorded_readings

SYLLABLES = [consonant + vowel for consonant in "bcfghjpvz" for vowel in "aou"]


@cache
def real_terms():
    """Terms that the wordnet knows, and phrases that it does not, in the paper's proportion."""
    known = random.Random(0).sample([term for term in load_knowledge("tr").starter_terms() if term.islower()], 400)
    return known[:130], [f"{first} {second}" for first in known[130:200] for second in known[200:220]][:1370]


class Junk(Teacher):
    """One right synonym for a fifth of the terms that the wordnet knows, and `filler` for the rest."""

    def __init__(self, filler):
        super().__init__()
        self.filler = filler

    def relations_of(self, term):
        draw, senses = random.Random(term), load_knowledge("tr").senses
        place = senses.meaning(term, 0) if term in senses else None
        if place is not None and len(known := senses.synsets[place].terms) > 1 and draw.random() < 0.3:
            self.made_up[frozenset([term, senses.key(right := min(set(known) - {term}))])] = "same"
            return [{"s": [term, right], "d": "legal"}], [], []
        if not self.filler:
            return [], [], []
        others = [self.filler(draw) for _ in range(7)]
        return (
            [{"s": [term, *others[:2]], "d": "legal"}],
            [{"h": others[2], "m": [term, *others[3:]], "d": "legal"}],
            [],
        )


def real_term(draw):
    return draw.choice(real_terms()[1])


def made_up_word(draw):
    return "".join(draw.choices(SYLLABLES, k=5)) + "z"


@pytest.mark.parametrize(
    ("filler", "setting"), [(real_term, "min_confirmed"), (made_up_word, "min_attested"), (None, "min_yield")]
)
def test_junk_is_stopped_at_the_pilot(project, chat, filler, setting):
    project.list_terms([term for terms in real_terms() for term in terms])
    project.configure(labeller={"pilot_size": 300}, gates={"min_recognised": 0})
    chat.teacher = Junk(filler)
    with pytest.raises(AnlamError, match=setting):
        label(project)
    assert sum(job.intent.estimate.items for job in Ledger(project.store).jobs if job.task == "labelling") == 300


def test_junk_after_a_good_pilot_is_stopped_though_the_wordnet_knows_none_of_its_terms(project, chat):
    project.list_terms([*TERMS, *real_terms()[1][:600]])
    project.configure(labeller={"pilot_size": 300})
    plan = plan_for(run := new_run(project))
    pilots = answered(run, gated(run, plan), ["pilot"])
    chat.teacher = Junk(real_term)
    with pytest.raises(AnlamError, match=r"min_confirmed(.|\n)*job=3"):
        answered(run, plan, shards.list_shards(run, plan, pilots))


@pytest.mark.parametrize(
    ("known", "count", "filler"), [(False, 60, made_up_word), (True, 36, real_term), (False, 3, real_term)]
)
def test_junk_in_a_later_month_is_stopped(project, chat, known, count, filler):
    label(project)
    project.list_terms([*TERMS, *real_terms()[not known][:count]])
    chat.teacher = Junk(filler)
    with pytest.raises(AnlamError, match="each job"):
        label(project, "2027-02")


def test_a_third_of_the_terms_swapped_at_random_fails(project, chat):
    sound, draw = chat.teacher.relations_of, random.Random(0)

    def swapped(term):
        def swap(entry):
            lists = {name: entry[name] for name in "sam" if name in entry}
            return entry | {
                name: [real_term(draw) if t != term and draw.random() < 1 / 3 else t for t in terms]
                for name, terms in lists.items()
            }

        concepts, groups, aliases = sound(term)
        return list(map(swap, concepts)), list(map(swap, groups)), aliases

    chat.teacher.relations_of = swapped
    with pytest.raises(AnlamError, match="min_confirmed"):
        label(project)


@pytest.mark.parametrize("reading", ["same", "unrelated"])
def test_a_checker_that_always_says_the_same_is_caught_and_only_its_readings_are_bought_again(
    project, chat, reading, clean_pairs
):
    chat.teacher.read = lambda first, second: reading
    with pytest.raises(AnlamError, match="min_controls") as failure:
        label(project)
    assert "min_confirmed" not in str(failure.value)
    del chat.teacher.read
    project.configure(labeller={"checker": {"model": "other-model", "price": {"input": 1, "output": 1}}})
    assert pairs_of(label(project)) == clean_pairs
    assert chat.answered["kanun"] == 1


def test_lowering_a_floor_and_clearing_only_the_gate_lets_no_unread_pair_through(project, chat):
    project.configure(gates={"min_recognised": 0.99})
    plan = plan_for(run := new_run(project))
    shard = shards.answer_shard(run, plan, plan.facts["shards"][0]["name"])
    project.configure(gates={"min_recognised": 0.1})
    assert "clear the shard's answer" in str(judge(shard, project.settings).failures[0])


def test_refused_pairs_are_withheld_and_the_agreement_is_stated(project, chat, monkeypatch):
    monkeypatch.setitem(recorded_readings(), frozenset(["kalıt", "miras"]), "kind")
    corpus = merged(project)
    refused = corpus.table("refused")
    assert ("kalıt", "miras", "kalıt", "miras", "synonym", "hyponym") in refused.rows()
    assert corpus.table("corpus").join(refused, ["key1", "key2"]).is_empty()
    synonyms = corpus.facts["agreement"]["synonym"]
    assert synonyms["checked"] - synonyms["agreed"] == len(refused.filter(relation="synonym"))
    assert synonyms["low"] < synonyms["agreed"] / synonyms["checked"] < synonyms["high"]
    aliases = corpus.table("glossary").filter(relation="alias")
    assert ("temyiz", "Yargıtay'a itiraz", False) in aliases.select("term", "other", "ambiguous").rows()
    assert "yargıtay'a itiraz" not in {*corpus.table("corpus")["key1"], *corpus.table("corpus")["key2"]}


def test_only_a_sample_of_a_large_job_s_co_hyponyms_is_read(project, chat):
    project.list_terms(real_terms()[1][:300])
    (shard,) = label(project)
    found, checked = (dict(shard.table(name)["relation"].value_counts().rows()) for name in ("findings", "checked"))
    assert (checked["co-hyponym"], checked["synonym"], found["co-hyponym"] > 1000) == (200, found["synonym"], True)


def test_the_lexicon_is_cleaned_only_where_nothing_speaks_for_a_string(project, chat):
    typos = {
        "iş sözlşmesi": "iş sözleşmesi",
        "borcaitiraz": "borca itiraz",
        "yasama hakkı": "yaşama hakkı",
        "zuvapoz": "haciz",
    }
    scraps = ["taraf maddi taraf kavramı", "ihale", "muhakeme usulü"]
    project.list_terms([*TERMS, *typos, *scraps])
    (project.folder / "dictionary.csv").write_text("muhakeme usulü,yargılama usulü\n")
    sound = chat.teacher.answer

    def answer(question, wrong):
        numbers = question.get("numbers", {})
        rest = {term: number for term, number in numbers.items() if term not in [*typos, *scraps]}
        return sound(question | {"numbers": rest}) | {
            "typos": [{"i": numbers[term], "to": right} for term, right in typos.items() if term in numbers],
            "scraps": [numbers[term] for term in scraps if term in numbers],
        }

    chat.teacher.answer = answer
    corpus = merged(project)
    assert corpus.table("cleaned")["key"].to_list() == ["borcaitiraz", "iş sözlşmesi", "taraf maddi taraf kavramı"]
    before = corpus.input("lexicon").table("lexicon")
    after = without_cleaned(before, corpus.table("cleaned"))
    assert (len(before) - len(after), "iş sözlşmesi" in after.filter(key="iş sözleşmesi")["forms"][0]) == (3, True)
