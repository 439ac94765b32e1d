import pytest

from anlam.language import load_language
from anlam.language.rules import Occurrence

TURKISH = load_language("tr")
FORMS = {
    "iş sözleşmesi": [
        "iş sözleşmesinin",
        "iş sözleşmesini",
        "iş sözleşmeleri",
        "iş sözleşmelerinden",
        "iş sözleşmesiyle",
    ],
    "mahkeme": ["mahkemeler", "mahkemede", "mahkemesi", "mahkemelerce", "mahkemeyle"],
    "oy hakkı": ["oy hakları", "oy hakkına"],
    "kanun hükmü": ["kanun hükümlerine"],
    "vergi borcu": ["vergi borçları", "vergi borcunun"],
    "çalışma saati": ["çalışma saatleri"],
    "içme suyu": ["içme suları", "içme suyunun"],
    "ticari işletme": ["ticari işletmeler", "ticari işletmede", "ticari işletmesinin"],
    "yönetim kurulu": ["yönetim kuruluna", "yönetim kurulunca", "yönetim kurulları"],
    "genel kurul": ["genel kurulu", "genel kurulda"],
    "yükümlülük": ["yükümlülüğünü", "yükümlülükleri"],
    "işyeri": ["işyerinde", "işyerleri"],
    "memur": ["memurlar", "memurların"],
    "mirasbırakan": ["mirasbırakanın"],
    "rehin": ["rehninin"],
    "kâr": ["kârlar", "kârdan"],
    "türkiye": ["türkiye'de"],
    "insan hakları": ["insan haklarının"],
}


@pytest.mark.parametrize("entry", FORMS)
def test_each_form_finds_its_entry_alone_or_among_others(entry):
    expected = dict.fromkeys(FORMS[entry], entry)
    assert TURKISH.fold([entry, *FORMS[entry]]) == expected
    assert all(TURKISH.fold([form]) == {form: entry} for form in FORMS[entry])


def test_derived_words_and_true_terms_stay_apart():
    derived = [
        "geçer",
        "geçerli",
        "geçersiz",
        "geçerlilik",
        "alacak",
        "alacaklı",
        "miras",
        "mirasçı",
        "hukuk",
        "hukukî",
    ]
    lookalikes = ["yüz", "yüzde", "kes", "kesin", "asker", "askeri", "def'i", "re'sen", "kiler", "borçlar hukuku"]
    phrases = [
        "birleşmiş milletler",
        "türk silahlı kuvvetleri",
        "baştan sona",
        "bona fide",
        "sigortalı hakkı",
        "gerçek dışı",
    ]
    assert TURKISH.fold(derived + lookalikes + phrases) == {}


def test_a_new_entry_takes_its_capitals_from_its_forms():
    assert TURKISH.entry_spelling("vergi usul kanunu", ["Vergi Usul Kanunu'nun"]) == "Vergi Usul Kanunu"
    assert TURKISH.entry_spelling("adalet bakanlığı", ["ADALET BAKANLIĞINCA"]) == "Adalet Bakanlığı"
    assert TURKISH.entry_spelling("kdv oranı", ["KDV oranları"]) == "KDV oranı"
    assert TURKISH.entry_spelling("mahkeme", ["Mahkemeler", "mahkemede"]) == "mahkeme"


class OnlyProbed:
    def __init__(self, *keys):
        self._keys = set(keys)

    def __contains__(self, key):
        return key in self._keys


def uses(text, *keys):
    return [(key, text[start:end]) for key, start, end in TURKISH.occurrences(text, OnlyProbed(*keys))]


def test_occurrences_are_inflected_longest_first_and_in_order():
    text = "İŞÇİ, belirli süreli iş\nsözleşmelerini ve sözleşmeyi Türkiye’de feshetti."
    assert uses(text, "işçi", "süreli iş", "iş sözleşmesi", "sözleşme", "türkiye") == [
        ("işçi", "İŞÇİ"),
        ("iş sözleşmesi", "iş\nsözleşmelerini"),
        ("sözleşme", "sözleşmeyi"),
        ("türkiye", "Türkiye’de"),
    ]


def test_positions_refer_to_the_text_as_given():
    text = "I\u0307cra so\u0308z\u00adleşmesi"
    assert list(TURKISH.occurrences(text, {"icra", "sözleşme"})) == [
        Occurrence("icra", 0, 5),
        Occurrence("sözleşme", 6, 18),
    ]


def test_a_term_spans_its_own_punctuation_only():
    assert uses("2 / B alanları, Ak A.Ş. ile", "2/b alanı", "ak a.ş.") == [
        ("2/b alanı", "2 / B alanları"),
        ("ak a.ş.", "Ak A.Ş."),
    ]
    assert uses("iş. Sözleşmesi; iş, sözleşmesi; iş\n\nsözleşmesi", "iş sözleşmesi") == []


def test_a_derived_word_is_no_occurrence():
    assert uses("kesin ve geçersiz alacaklı", "kes", "geçer", "alacak") == []
