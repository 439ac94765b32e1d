from unicodedata import is_normalized, normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anlam.language import load_language
from anlam.language.spelling import MAX_TERM_LENGTH

TURKISH = load_language("tr")
DEBRIS = [
    *"aIıİiĐýŞJ2 ()[]\"'’“-–/.,;:%_*…\n\u00a0\u00ad\u0307\u030c\u0302ﬁ",
    " - ",
    "a) ",
    " . ",
    "Kanunu",
    "VUK",
    "ve ",
]
typed_terms = st.one_of(st.text(max_size=20), st.lists(st.sampled_from(DEBRIS), max_size=12).map("".join))


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("İCRA", "icra"),
        ("İcra", "icra"),
        ("İCRA".lower(), "icra"),
        (normalize("NFD", "İCRA"), "icra"),
        ("IRK", "ırk"),
        ("Irk", "ırk"),
        (normalize("NFD", "sözleşme"), "sözleşme"),
        (normalize("NFD", "HUKUKÎ"), "hukukî"),
        ("kâr", "kâr"),
        ("kar", "kar"),
        ("iş\u00a0kanunu", "iş kanunu"),
        (" iş \t\n kanunu ", "iş kanunu"),
        ("söz\u00adleş\u200bme", "sözleşme"),
        ("\ufeffsözleşme", "sözleşme"),
        ("Türkiye’de", "türkiye'de"),
        ("Türkiye'de", "türkiye'de"),
        ("TCK ’ nın", "tck'nın"),
        ("( aldatma )", "aldatma"),
        ("- ihya", "ihya"),
        ('b) " ihya " ;', "ihya"),
        ("2 / B uygulaması", "2/b uygulaması"),
        ("Ar – Ge", "ar-ge"),
        ("Ticaret A . Ş .", "ticaret a.ş."),
        ("1 , 8 - Sineol", "1,8-sineol"),
        ("vergi , resim ve harç.", "vergi, resim ve harç"),
        ("motorlu taşıtlar vergisi ( MTV )", "motorlu taşıtlar vergisi (mtv)"),
        ("iﬂas", "iflas"),
        ("Đstihdam", "istihdam"),
        ("alýcý", "alıcı"),
    ],
)
def test_keys(typed, key):
    assert TURKISH.key(typed) == key


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("[UNK] hakkı", "garbled text"),
        ("s\ufffdzle\ufffdme", "garbled text"),
        ("#N/A", "garbled text"),
        ("- Öğretim ve", "a fragment: dangling conjunction"),
        ("veya rehin", "a fragment: dangling conjunction"),
        ("yol ( geliş - gidiş", "a fragment: unpaired bracket"),
        ("123", "no letters"),
        ("???", "no letters"),
        ("", "no letters"),
        ("b", "a single letter"),
        ("( a " * MAX_TERM_LENGTH, f"longer than {MAX_TERM_LENGTH} characters"),
    ],
)
def test_what_is_no_term_is_rejected_with_its_reason(typed, reason):
    assert TURKISH.fault(TURKISH.key(typed)) == reason


@pytest.mark.parametrize(
    "typed", ["NA", "null", "None", "su", "=toplam", "<script> etiketi", "a => b", "5651 sayılı Kanun"]
)
def test_odd_terms_are_still_terms(typed):
    assert TURKISH.fault(TURKISH.key(typed)) is None


@pytest.mark.parametrize("code", ["tr", "en"])
@settings(max_examples=500, derandomize=True, deadline=None)
@given(typed=typed_terms)
def test_a_key_is_its_own_key_and_that_of_its_natural_spelling(code, typed):
    language = load_language(code)
    key = language.key(typed)
    assert language.key(key) == key
    assert is_normalized("NFC", key)
    assert language.key(language.natural_spelling([language.tidy(typed)])) == key


@pytest.mark.parametrize(
    ("seen", "shown"),
    [
        (["vuk", "VUK"], "VUK"),
        (["Kdv İadesi"], "KDV iadesi"),
        (["AB"], "AB"),
        (["IRK"], "ırk"),
        (["SÖZLEŞME", "Sözleşme"], "sözleşme"),
        (["Taraf Ehliyeti"], "taraf ehliyeti"),
        (["Vergi Usul Kanunu", "vergi usul kanunu"], "Vergi Usul Kanunu"),
        (["İCRA VE İFLAS KANUNU"], "İcra ve İflas Kanunu"),
        (["Anayasa Mahkemesi"], "Anayasa Mahkemesi"),
        (["Yönetim Kurulu", "yönetim kurulu"], "yönetim kurulu"),
        (["Türk Vatandaşı"], "Türk vatandaşı"),
        (["Türkiye'De Yerleşik"], "Türkiye'de yerleşik"),
        (["2/B Uygulaması"], "2/B uygulaması"),
        (["Obiter Dictum"], "Obiter Dictum"),
    ],
)
def test_natural_spelling(seen, shown):
    assert TURKISH.natural_spelling(seen) == TURKISH.natural_spelling(seen[::-1]) == shown


@pytest.mark.parametrize("typed", ["İdari eSIM Platformu", "İhalenin IMCI"])
def test_a_spelling_that_loses_its_dotted_capital_keeps_its_key(typed):
    language = load_language("tr")
    assert language.key(language.natural_spelling([language.tidy(typed)])) == language.key(typed)
