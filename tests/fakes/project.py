"""A user's folder in miniature: a term list, a statute, a dictionary, a FastText model and the settings."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from filelock import FileLock

from anlam.local_files import cache_folder
from anlam.settings import load_settings
from anlam.storage.journal import latest_journals
from anlam.storage.releases import open_release
from anlam.storage.store import open_store
from anlam_cli.main import main

_LISTED = """sözleşme, mukavele, alacaklı, borçlu, davacı, davalı, geçerli, geçersiz, iş sözleşmesi, iş sözleşmesinin,
kira sözleşmesi, satış sözleşmesi, gelir vergisi, damga vergisi, emlak vergisi, mahkeme, hâkim, yargıç, kanun, yasa,
tazminat, ceza, ipotek, rehin, kefalet, miras, vasiyet, icra, iflas, haciz, beraat, delil, kanıt, tanık, şahit, taşınır,
taşınmaz, ihale, zamanaşımı, temyiz, istinaf, tebligat, vekâlet, velayet, nafaka, faiz, çek, senet"""
TERMS = [term.strip() for term in _LISTED.split(",")]

STATUTE = """# ÖRNEK PİYASA KANUNU

Tanımlar

MADDE 2- (1) Bu Kanunun uygulanmasında;

a) Açık rıza: Özgür iradeyle açıklanan rızayı,

b) Dağıtıcı lisansı: Dağıtım faaliyeti için verilen izin belgesini,

c) Veri sorumlusu: Kayıt sisteminin yönetilmesinden sorumlu kişiyi,

ifade eder.

MADDE 3- (1) Sıvılaştırılmış Petrol Gazları (LPG) ticareti, kamulaştırma ve ruhsatlandırma hükümlerine tabidir.
"""

DICTIONARY = "mukavele,sözleşme\nşahit,tanık\nmuhakeme,yargılama\n"


@cache
def tiny_fasttext():
    """Shared between test runs: training is not repeatable, and takes a second or two."""
    from anlam.clustering.word_vectors import train_model

    path = cache_folder() / "tests" / "tiny-fasttext-1.bin"
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            train_model([" ".join(TERMS), STATUTE.lower()] * 5, path, dimension=16)
    return path


def toml(settings):
    plain = [f"{name} = {json.dumps(value)}" for name, value in settings.items() if not isinstance(value, dict)]
    tables = (
        "\n".join([f"[{name}]", *(f"{key} = {_value(value)}" for key, value in table.items())])
        for name, table in settings.items()
        if isinstance(table, dict)
    )
    return "\n".join([*plain, *tables]) + "\n"


def _value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_value(part)}" for key, part in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


class Project:
    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.config = self.folder / "anlam.toml"
        (self.folder / "statutes").mkdir(parents=True, exist_ok=True)
        (self.folder / "statutes" / "piyasa.md").write_text(STATUTE)
        (self.folder / "dictionary.csv").write_text(DICTIONARY)
        self.list_terms(TERMS)
        self.document = {
            "store": "store",
            "inputs": {"terms": ["terms.txt"], "documents": ["statutes"], "dictionaries": ["dictionary.csv"]},
            "vectors": {"model": str(tiny_fasttext())},
        }
        self.configure(**settings)

    def configure(self, **settings):
        """Sections are merged key by key."""
        for name, value in settings.items():
            self.document[name] = self.document.get(name, {}) | value if isinstance(value, dict) else value
        self.config.write_text(toml(self.document))

    def list_terms(self, terms):
        (self.folder / "terms.txt").write_text("\n".join(terms))

    @property
    def settings(self):
        return load_settings(self.config)

    @property
    def store(self):
        return open_store(self.settings)

    @property
    def release(self):
        return open_release(self.store)

    @property
    def corpus_bytes(self):
        return self.release.path("corpus.jsonl").read_bytes()

    def pairs(self):
        """The current release, from an unordered pair of keys to its record."""
        return {frozenset((row["key1"], row["key2"])): row for row in self.release.table("corpus").to_dicts()}

    def steps(self, month="2027-01", dag="corpus_refresh"):
        """What the last run of a month did."""
        journal = next(entry for entry in latest_journals(self.store) if (entry.month, entry.dag) == (month, dag))
        return journal.steps(self.store)

    def failures(self, month="2027-01", dag="corpus_refresh"):
        return {step.task: step.reason for step in self.steps(month, dag) if step.state in ("failed", "held")}

    def anlam(self, *arguments, status=0):
        """What the command prints, run in this process. After a failure, its message too."""
        out, errors = io.TextIOWrapper(io.BytesIO()), io.StringIO()
        with redirect_stdout(out), redirect_stderr(errors):
            found = main([*map(str, arguments), "--config", str(self.config)])
        out.flush()
        assert found == status, errors.getvalue() + out.buffer.getvalue().decode()
        return out.buffer.getvalue().decode() + errors.getvalue() * bool(status)

    def command(self, *arguments):
        return [Path(sys.executable).with_name("anlam"), *arguments, "--config", self.config]
