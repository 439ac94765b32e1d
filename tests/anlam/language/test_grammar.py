import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anlam.knowledge import load_knowledge
from anlam.language.tr.grammar import ENDINGS

TURKISH, ENGLISH = load_knowledge("tr").grammar, load_knowledge("en").grammar


@pytest.mark.parametrize(
    ("grammar", "stem", "ending", "word"),
    [
        (TURKISH, "sözleşme", "possessive", "sözleşmesi"),
        (TURKISH, "akit", "possessive genitive", "akdinin"),
        (TURKISH, "hak", "possessive", "hakkı"),
        (TURKISH, "borç", "dative", "borca"),
        (TURKISH, "usul", "possessive", "usulü"),
        (TURKISH, "şart", "ablative", "şarttan"),
        (TURKISH, "kanun", "plural possessive", "kanunları"),
        (ENGLISH, "liability", "plural", "liabilities"),
        (ENGLISH, "loss", "plural", "losses"),
    ],
)
def test_inflection(grammar, stem, ending, word):
    assert word in grammar.forms(stem, ending)
    assert (stem, ending) in grammar.analyses(word)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.from_regex(r"([klmnrsş][aeıioöuü]){1,3}[çklnprt]?", fullmatch=True), st.sampled_from(list(ENDINGS)))
def test_a_stem_is_found_again_in_its_regular_form(stem, ending):
    assert (stem, ending) in TURKISH.analyses(next(TURKISH.forms(stem, ending)))


@pytest.mark.parametrize(
    ("grammar", "positive", "negative"),
    [
        (TURKISH, "ivazlı işlem", "ivazsız işlem"),
        (TURKISH, "sorumluluk", "sorumsuzluk"),
        (TURKISH, "kullanılmamış nakdi kredi", "kullanılmamış gayri nakdi kredi"),
        (ENGLISH, "secured loan", "unsecured loan"),
        (ENGLISH, "performance", "non-performance"),
        (ENGLISH, "lawful", "lawless"),
    ],
)
def test_negation_goes_both_ways(grammar, positive, negative):
    assert negative in dict(grammar.negations(positive))
    assert positive in dict(grammar.negations(negative))
