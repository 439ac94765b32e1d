import pytest

from anlam.extraction.terms import Found, extract_terms
from anlam.language import load_language

ENGLISH = load_language("en")


def test_keys_and_rejects():
    assert ENGLISH.key(" ( INVOICE ) ") == "invoice"
    assert ENGLISH.key("Workers’  Compensation") == "workers' compensation"
    assert ENGLISH.fault("terms and") == "a fragment: dangling conjunction"


@pytest.mark.parametrize(
    ("seen", "shown"),
    [
        ("Breach Of Contract", "breach of contract"),
        ("GDPR", "GDPR"),
        ("LEASE", "lease"),
        ("Freedom Of Information Act", "Freedom of Information Act"),
        ("European Law", "European law"),
    ],
)
def test_natural_spelling(seen, shown):
    assert ENGLISH.natural_spelling([seen]) == shown


def test_plurals_and_possessives_fold():
    forms = {
        "contracts": "contract",
        "third parties": "third party",
        "tenant's": "tenant",
        "tenants'": "tenant",
        "taxes": "tax",
        "leases": "lease",
        "children": "child",
        "powers of attorney": "power of attorney",
        "legal services": "legal service",
    }
    true_terms = ["damages", "punitive damages", "goods", "business", "basis", "news", "human rights", "bill of rights"]
    assert ENGLISH.fold([*forms, *true_terms]) == forms


def test_occurrences():
    text = "The Tenant's third parties buy goods."
    found = ENGLISH.occurrences(text, {"tenant", "party", "third party", "good"})
    assert [(key, text[start:end]) for key, start, end in found] == [
        ("tenant", "Tenant's"),
        ("third party", "third parties"),
    ]


def test_extraction():
    text = """Acme Ltd (the “Supplier”) trusts the European Central Bank (ECB). "Personal
    Data" means facts about a person, and 'consent' has the meaning given in section 4 (II). He said "never" twice.
    Each data controller shall pay rent. The data controllers may pay rent. A data controller has to pay rent."""
    assert extract_terms([text], ENGLISH) == [
        Found("consent", "definition"),
        Found("data controller", "phrase"),
        Found("ECB", "abbreviation", "European Central Bank"),
        Found("European Central Bank", "expansion"),
        Found("personal data", "definition"),
        Found("supplier", "definition"),
    ]
