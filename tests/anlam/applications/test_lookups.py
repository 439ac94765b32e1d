import random
import string

import polars as pl
import pytest

import anlam
from anlam.applications.current import Follower
from anlam.applications.expansion import Query
from anlam.applications.lookups import Lookup, SavedLookup
from anlam.applications.thesaurus import Thesaurus
from anlam.corpus.wordings import Wordings
from anlam.errors import AnlamError
from anlam.settings import load_settings
from tests.fakes.releases import publish

EXPANDED = "(mukavele OR sözleşme^0.8)"


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("ANLAM_CACHE", str(tmp_path / "cache"))
    return publish(tmp_path, [("mukavele", "sözleşme", "synonym")], uses={"sözleşme": 9})


def expanded_anew(config):
    """With nothing in memory, as a command has."""
    return Query("mukavele", Follower(load_settings(config)).refresh(), models=False).expanded()


def test_a_saved_lookup_answers_alike_before_and_after_it_reads_all(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase + "ış'\" %\0", k=3)) for _ in range(3000)]
    built = Lookup.of(pl.DataFrame({"key": words[:2000], "value": words[1000:]}))
    built.save(tmp_path / "a ?#%41")
    saved = SavedLookup(tmp_path / "a ?#%41")
    for key in ["\ud800", *rng.sample(words, 300)]:
        wanted = [words[at + 1000] for at in range(2000) if words[at] == key]
        assert (saved[key], built[key], key in saved) == (wanted, wanted, bool(wanted))


def test_an_indexed_release_is_not_read_again(config, monkeypatch):
    thesaurus = Follower(load_settings(config)).refresh()
    list(Thesaurus(thesaurus.release, "tr").lookups())
    for table in ("pairs", "usage", "glossary"):
        monkeypatch.delattr(Wordings, table)
    assert anlam.expand("mukavele", config) == EXPANDED


def test_a_damaged_index_is_built_again(config, tmp_path):
    expanded_anew(config)
    for number, file in enumerate((tmp_path / "cache").glob("lookups/*/*/*")):
        file.write_bytes(file.read_bytes()[: number * 500])
    assert number > 5
    assert expanded_anew(config) == EXPANDED


def test_a_machine_without_a_cache_still_answers(config, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert expanded_anew(config) == EXPANDED


def test_an_index_does_not_hide_damage_to_its_release(config, tmp_path):
    expanded_anew(config)
    (tmp_path / "store/releases/2027-01/r1/corpus.parquet").write_bytes(b"damage")
    with pytest.raises(AnlamError, match=r"corpus\.parquet"):
        expanded_anew(config)


def test_only_the_last_releases_indexes_are_kept(config, tmp_path):
    for month in range(2, 7):
        publish(tmp_path, [("mukavele", "sözleşme", "synonym")], month=f"2027-0{month}")
        expanded_anew(config)
    assert len(list((tmp_path / "cache").glob("lookups/*/*"))) == 3
