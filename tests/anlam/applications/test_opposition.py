import pytest

import anlam
from tests.fakes.releases import publish

TEXT = """Alıcı bedeli öder.

Sözleşme geçerli sayılır; ancak alıcının kusuru
varsa geçersiz olur, yine geçersiz kalır.
Satıcıya bildirilir.
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    pairs = [("geçerli", "geçersiz", "antonym"), ("alıcı", "satıcı", "antonym"), ("bedel", "alıcı", "co-hyponym")]
    return publish(tmp_path_factory.mktemp("store"), pairs)


def test_a_paragraph_with_both_sides_is_reported_once(config):
    (found,) = anlam.contradictions(TEXT, config)
    assert (found.term1, found.term2, found.line) == ("geçerli", "geçersiz", 3)
    assert (TEXT[found.start1 : found.end1], TEXT[found.start2 : found.end2]) == ("geçerli", "geçersiz")
    assert found.passage == "Sözleşme geçerli sayılır; ancak alıcının kusuru varsa geçersiz olur, yine geçersiz kalır."


def test_within_a_document_the_sides_may_be_far_apart(config):
    text = TEXT.replace("Satıcıya", "Dolgu. " * 500 + "Satıcıya")
    first, second = anlam.contradictions(text, config, within="document")
    assert (first.term1, first.term2, second.term1) == ("alıcı", "satıcı", "geçerli")
    assert first.passage.startswith("Alıcı bedeli") and first.passage.endswith("Satıcıya bildirilir.")
    assert len(first.passage) < 600


def test_a_predicate_counts(config):
    assert len(anlam.contradictions("Sözleşme geçerlidir. Sözleşme geçersizdir.", config)) == 1
