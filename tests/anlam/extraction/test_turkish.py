import random
from unicodedata import normalize

import pytest

from anlam.extraction.terms import Found, extract_terms
from anlam.language import load_language

TURKISH = load_language("tr")
STATUTE = """Amaç
MADDE 1- (1) Bu Kanunun amacı şunlardır: a) Gözetim: denetimin sağlanmasıdır.

Tanımlar

MADDE 2- (1) Bu Kanunun uygulanmasında;

a) Açık rıza: Belirli bir konuya ilişkin onayı,

b) Anonim
hâle getirme: Kişisel verilerin bir kişiyle ilişkilendirilemeyecek hâle getirilmesini,

c) (Değişik: 14/7/2004 – 5226/1 md.) Hakim:

1. Adli yargıda: Mahkeme başkanını, [2]

ç) (Mülga: 2/7/2018-KHK-703/89 md.)

d) Radyodifüzyon (Radyo yayını): Ses yayınlarını,

e) TOBB: Türkiye Odalar ve Borsalar Birliğini,

ifade eder.

Görevler

MADDE 3- Kurulun görevleri: a) Şikâyetler: incelenir ve karara bağlanır.
"""


def terms(text, origin):
    return {TURKISH.key(found.term) for found in extract_terms([text], TURKISH) if found.origin == origin}


def test_only_the_glossary_defines_terms():
    assert terms(STATUTE, "definition") == {
        "açık rıza",
        "anonim hâle getirme",
        "hakim",
        "radyodifüzyon",
        "radyo yayını",
    }
    assert Found("TOBB", "abbreviation", "Türkiye Odalar ve Borsalar Birliği") in extract_terms([STATUTE], TURKISH)


@pytest.mark.parametrize("seed", range(10))
def test_wrapping_and_encoding_change_nothing(seed):
    chance = random.Random(seed)
    wrapped = "".join(word + chance.choice([" ", " ", "\n", "\r\n", "\u00a0", "\n\n"]) for word in STATUTE.split())
    assert extract_terms([normalize("NFD", wrapped)], TURKISH) == extract_terms([STATUTE], TURKISH)


@pytest.mark.parametrize(
    "body",
    [
        "1) Kıyı çizgisi : Suyun sınırını, 2) Yat: Gezi teknesini, ifade eder.",
        "(1) “Kıyı çizgisi”; suyun sınırıdır. (2) “Yat” gezi teknesidir.",
        "Kıyı çizgisi; suyun sınırıdır.\nYat; gezi teknesidir.",
        "Bu Kanunda geçen;\nKıyı çizgisi: Suyun sınırını, 4\nYat: Gezi teknesini,\nifade eder.",
        "- **Kıyı çizgisi:** Suyun sınırı\n- **Yat:** Gezi teknesi",
        "| Kıyı çizgisi | Suyun sınırı |\n| Yat | Gezi teknesi |",
        "a) Kıyı çizgisi deyiminden; suyun sınırı, b) Yat deyiminden, gezi teknesi anlaşılır.",
        "a) Kıyı çizgisi, suyun sınırını; b) Yat, gezi teknesini ifade eder.",
        "Suyun karaya değdiği sınıra kıyı çizgisi, gezi için yapılan teknelere de yat denir.",
        "a) Suyun sınırına (Kıyı çizgisi); b) Gezi teknelerine (Yat); denir.",
    ],
)
@pytest.mark.parametrize("heading", ["Tanımlar:\nMadde 3 –\n", "Tarifler [1]\n\nMADDE\n3-", "Madde 3 - Tanımlar\n"])
def test_layouts(heading, body):
    assert terms(heading + body, "definition") == {"kıyı çizgisi", "yat"}


def test_a_glossary_needs_no_article_number():
    assert terms("Tanımlar\nb) Anonim\nhâle getirme: Kişisel verilerin ...", "definition") == {"anonim hâle getirme"}


def test_definitions_outside_a_glossary():
    text = 'Çek hesabı açılan bankaya muhatap banka denir. Ak A.Ş. (bundan sonra "Kiracı" olarak anılacaktır) öder.'
    assert terms(text, "definition") == {"muhatap banka", "kiracı"}


@pytest.mark.parametrize(
    ("text", "short", "expansion"),
    [
        ("5307 sayılı Sıvılaştırılmış Petrol Gazları (LPG) Piyasası", "LPG", "sıvılaştırılmış petrol gazları"),
        ("ödenen katma değer\nvergisinin (KDV) iadesi", "KDV", "katma değer vergisi"),
        ("Bakanlık ile Türkiye İstatistik Kurumunca (TÜİK) yayımlanır", "TÜİK", "Türkiye İstatistik Kurumu"),
        ("Hükümeti ile Kuzey Atlantik Antlaşması Teşkilatı (NATO)", "NATO", "Kuzey Atlantik Antlaşması Teşkilatı"),
    ],
)
def test_an_abbreviation_and_its_expansion_are_both_found(text, short, expansion):
    assert set(extract_terms([text], TURKISH)) == {
        Found(short, "abbreviation", expansion),
        Found(expansion, "expansion"),
    }


@pytest.mark.parametrize(
    "text", ["ekli (II) sayılı cetvel", "İl İdaresi (II)", "Taban Bedeli (TL)", "bu fıkranın (B) bendi"]
)
def test_numerals_and_units_are_no_abbreviations(text):
    assert extract_terms([text], TURKISH) == []


def test_the_forms_of_a_phrase_count_as_one_term():
    texts = ["İş sözleşmesinin feshi.", "İşveren iş sözleşmesini bozar.", "Bu iş sözleşmeleri yazılıdır."]
    assert extract_terms(texts, TURKISH) == extract_terms(texts[::-1], TURKISH) == [Found("iş sözleşmesi", "phrase")]
    assert extract_terms(texts[:2], TURKISH) == []


def test_fragments_and_boilerplate_are_no_phrases():
    text = (
        "Bu Kanun kapsamında, Sosyal Güvenlik Kurumuna ilgili madde hükümlerine göre katma değer vergisi ödenir. " * 5
    )
    assert [found.term for found in extract_terms([text], TURKISH)] == ["katma değer vergisi", "Sosyal Güvenlik Kurumu"]


@pytest.mark.parametrize("documents", [[], [""], ["\0", "\n\n"], ["a\ud800b"], ["Tanımlar " + '( " a) ' * 5000]])
def test_documents_without_terms(documents):
    assert extract_terms(documents, TURKISH) == []
