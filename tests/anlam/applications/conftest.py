import pytest

from tests.fakes.releases import publish

# What a general thesaurus and a wordnet say of common words, in their rare senses.
GENERAL = """ev/inşaat kalfası, sahip/sahabe, ürün/armut kabağı, mahkeme/dalsı, görev/palamarcı, kişi/egzotizm,
İİK/internet iletişim kuralları, haksız/nahak, hak/kul hakkı, cayma hakkı/rücu hakkı, bildirim/tebligat, dördüncü/Rabia,
haftalık/ciro, md/mendelevyum, kanun/yasa"""
STATUTE = (
    "Kanun Numarası: 2004\n\nBorçlu, ödeme emrinde yazılı müddet içinde borcunu ödemeye veya itiraz etmeye mecburdur."
)


@pytest.fixture(scope="session")
def legal(tmp_path_factory):
    """A release with the built-in glossary."""
    pairs = [(*pair.strip().split("/"), "synonym", "dict", "low") for pair in GENERAL.split(",")]
    listed = dict.fromkeys(["haksız fiil", "fesih hakkı", "boşanma", "hakim kararı"], "seed")
    uses = {"hizmet akdi": 1088, "iş sözleşmesi": 263, "tebligat": 900, "ciro": 400, "menkul kıymet": 500}
    return publish(
        tmp_path_factory.mktemp("legal"), pairs, origins=listed, glossary=True, uses=uses, statutes=[STATUTE]
    )
