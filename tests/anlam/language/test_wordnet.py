import pytest

from anlam.errors import AnlamError
from anlam.language.wordnet import read_synsets, read_wordnet_pairs


def synset(id_, *literals, links=""):
    members = "".join(f"<LITERAL>{literal}</LITERAL>" for literal in literals)
    return f"<SYNSET><ID>{id_}</ID><SYNONYM>{members}</SYNONYM><POS>n</POS>{links}<DEF>tanım</DEF></SYNSET>"


def antonym(id_, to=""):
    return f"<SR>{id_}<TYPE>ANTONYM</TYPE>{to and f'<TO>{to}</TO>'}</SR>"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANLAM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def wordnet(tmp_path):
    def write(*synsets):
        (tmp_path / "wordnet.xml").write_text(f"<SYNSETS>{''.join(synsets)}</SYNSETS>", encoding="utf-8")
        return tmp_path / "wordnet.xml"

    return write


def test_pairs_come_both_ways_round_without_placeholders_or_dangling_links(wordnet):
    path = wordnet(
        synset("1", "üretim<SENSE>1</SENSE>", "istihsal", "(özel isim)", links=antonym("2") + antonym("missing")),
        synset("2", "tüketim", links=antonym("1")),
    )
    assert sorted(read_wordnet_pairs(path)) == [
        ("istihsal", "tüketim", "antonym"),
        ("istihsal", "üretim", "synonym"),
        ("tüketim", "istihsal", "antonym"),
        ("tüketim", "üretim", "antonym"),
        ("üretim", "istihsal", "synonym"),
        ("üretim", "tüketim", "antonym"),
    ]


def test_a_link_between_two_words_opposes_only_those(wordnet):
    path = wordnet(synset("1", "bound", f"obligated(p){antonym('2', '2')}"), synset("2", "free", "unobligated"))
    assert [pair for pair in read_wordnet_pairs(path) if pair[2] == "antonym"] == [
        ("obligated", "unobligated", "antonym")
    ]


def test_the_cache_is_kept_and_follows_the_file(wordnet, cache):
    path = wordnet(synset("1", "yasa"))
    first = read_synsets(path)
    (entry,) = cache.iterdir()
    written = entry.stat().st_ino
    assert read_synsets(path) == first
    assert entry.stat().st_ino == written
    assert read_synsets(wordnet(synset("1", "dava")))[0].terms == ("dava",)


def test_a_damaged_cache_is_rebuilt(wordnet, cache):
    path = wordnet(synset("1", "yasa", "kanun"))
    first = read_synsets(path)
    (entry,) = cache.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:-5])
    assert read_synsets(path) == first
    assert entry.read_bytes() == whole


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<SYNSETS><SYNSET>", "not well-formed"), ("", "not well-formed"), ("<words><word/></words>", "no SYNSET")],
)
def test_other_xml_is_refused_by_name_and_cause(tmp_path, text, cause):
    (tmp_path / "words.xml").write_text(text)
    with pytest.raises(AnlamError, match=rf"words\.xml .*{cause}"):
        list(read_wordnet_pairs(tmp_path / "words.xml"))
