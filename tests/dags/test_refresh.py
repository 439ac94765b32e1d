"""The real DAG, with the offline labeller."""

import json
import shutil

import polars as pl
import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard

from anlam.errors import AnlamError
from anlam.gates import approve, judge
from anlam.handoffs.lexicon import DOCUMENTS, INPUTS
from anlam.run import Run
from anlam.stages.vectors import prepare_fasttext
from anlam.storage.output import find_output
from anlam.storage.releases import read_pointer
from anlam.storage.store import store_at
from tests.fakes.project import STATUTE, TERMS, Project


def pair(*keys):
    return frozenset(keys)


def test_the_release(released):
    pairs, release = released.pairs(), released.release
    assert release.ref == "releases/2027-01/r1"
    assert pairs[pair("mukavele", "sözleşme")]["source"] == "offline+dict"
    assert pairs[pair("muhakeme", "yargılama")]["source"] == "dict"
    assert pairs[pair("geçerli", "geçersiz")]["relation"] == "antonym"
    assert pairs[pair("lpg", "sıvılaştırılmış petrol gazları")]["term1"] == "LPG"
    first = json.loads(released.corpus_bytes.splitlines()[0])
    assert list(first)[:5] == ["term1", "term2", "relation", "source", "domain"]
    lexicon = {row["key"]: row for row in release.table("lexicon").to_dicts()}
    assert lexicon["iş sözleşmesi"]["forms"] == ["iş sözleşmesinin"]
    assert lexicon["açık rıza"]["origins"] == ["definition"]
    assert (lexicon["kanun"]["uses"], lexicon["dağıtıcı lisansı"]["uses"]) == (0, 1)
    card = release.path("README.md").read_text()
    assert DatasetCard(card).data.language == ["tr"] and "pairs derive from the wordnet" in card
    loaded = load_dataset(str(release.path("README.md").parent), split="train", cache_dir=str(released.folder / "hub"))
    assert loaded.to_list() == release.table("corpus").to_dicts()
    assert all(source in card for source in ("terms.txt", "statutes", "dictionary.csv", "KeNet", "GPL"))


def test_a_second_run_does_nothing_again(run, released):
    run(released)
    assert {step.state for step in released.steps() if step.ref} == {"reused", "passed"}
    assert read_pointer(released.store).published == ["releases/2027-01/r1"]


def test_s3_gives_the_same_bytes_as_a_folder(run, released, bucket, tmp_path_factory):
    on_s3 = Project(tmp_path_factory.mktemp("s3"))
    for name in ("terms.txt", "statutes/piyasa.md"):
        store_at(bucket).upload(f"given/{name}", on_s3.folder / name)
    inputs = {"terms": [f"{bucket}/given/terms.txt"], "documents": [f"{bucket}/given/statutes/"]}
    on_s3.configure(store=f"{bucket}/anlam", inputs=inputs, labeller={"shard_size": 20})
    run(on_s3)
    assert on_s3.release.manifest.files == released.release.manifest.files


def test_revisions_and_backfills(run, released):
    first = released.corpus_bytes
    released.list_terms([*TERMS, "müddet"])
    run(released)
    assert released.release.ref == "releases/2027-01/r2"
    assert released.release.facts["changes"]["added"] > 0
    assert find_output(released.store, "releases/2027-01/r1").path("corpus.jsonl").read_bytes() == first
    run(released, month="2026-11")
    assert read_pointer(released.store).published == [
        "releases/2026-11/r1",
        "releases/2027-01/r1",
        "releases/2027-01/r2",
    ]


def test_a_withdrawn_term_stays_out_whoever_names_it(run, released):
    released.list_terms(term for term in TERMS if term != "mukavele")
    for month in ("2027-02", "2027-03"):
        run(released, month=month)
        assert not any("mukavele" in keys for keys in released.pairs())
    released.list_terms(TERMS)
    run(released, month="2027-04")
    assert pair("mukavele", "sözleşme") in released.pairs()


def test_a_review_overrules_every_source(run, released):
    rows = ["term1,term2,decision", "Sözleşme,mukavele,co-hyponym", "tanık,şahit,unrelated", "miras,tereke,synonym"]
    (released.folder / "review.csv").write_text("\n".join(rows))
    released.configure(inputs={"reviews": ["review.csv"]})
    run(released, month="2027-02")
    pairs = released.pairs()
    assert [pairs[pair("mukavele", "sözleşme")][field] for field in ("relation", "source")] == ["co-hyponym", "review"]
    assert pairs[pair("miras", "tereke")]["source"] == "review"
    assert pair("tanık", "şahit") not in pairs


def test_drift_waits_for_approval(run, released):
    released.list_terms(TERMS[:3])
    with pytest.raises(AnlamError, match="changes_gate"):
        run(released, month="2027-02")
    assert released.release.ref == "releases/2027-01/r1"
    (held,) = (step for step in released.steps("2027-02") if step.state == "held")
    assert "gates.max_drift" in held.reason
    approve(find_output(released.store, held.ref), "an operator")
    run(released, month="2027-02")
    assert released.release.ref == "releases/2027-02/r1"


def test_unreadable_documents_are_skipped_up_to_a_share(run, released):
    (released.folder / "statutes" / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    with pytest.raises(AnlamError):
        run(released)
    assert "statutes/broken.pdf" in released.failures()["documents_gate"]
    released.configure(gates={"max_unreadable": 0.5})
    run(released)
    assert released.release.ref == "releases/2027-01/r2"


def test_the_model_is_opened_only_for_new_terms(run, released):
    (copy,) = (released.folder / "store" / "inputs").glob("*/*.bin")
    copy.write_bytes(b"would fail if it were opened")
    released.list_terms(TERMS[:-1])
    run(released, month="2027-02")
    released.list_terms([*TERMS, "müddet"])
    with pytest.raises(AnlamError, match="vectors"):
        run(released, month="2027-03")


def test_trained_vectors_are_kept_until_asked(run, project):
    def model(month):
        return next(step.ref for step in project.steps(month) if step.task == "fasttext")

    del project.document["vectors"]
    project.configure(gates={"max_drift": 10})
    run(project)
    first = model("2027-01")
    run(project, month="2027-02", retrain_vectors=True)
    shutil.copy(project.folder / "terms.txt", project.folder / "statutes")
    project.anlam("prune", "--keep", "1", "--yes")
    run(project, month="2027-03")
    assert first != model("2027-02") == model("2027-03")


def test_vectors_of_the_wordnets_text_give_way_to_the_users_documents(project):
    def model(name):
        tables = {table: schema.to_frame() for table, schema in DOCUMENTS.tables.items()}
        texts = pl.DataFrame({"name": [name], "text": [STATUTE]})
        documents = DOCUMENTS.recipe(project.store, 1, name=name).write(tables | {"documents": texts})
        inputs = INPUTS.recipe(project.store, 1).write({"files": INPUTS.tables["files"].to_frame()})
        output = prepare_fasttext(Run(project.settings, project.store, "2027-01"), inputs, documents)
        judge(output, project.settings)
        return output.ref

    assert model("builtin/wordnet-text.txt") != model("statutes/first.md") == model("statutes/second.md")


def test_english_goes_through_the_same_dag(run, project):
    project.list_terms(["lawyer", "attorney", "lawful", "unlawful", "Contracts", "creditor", "debtor", "tax"])
    (project.folder / "statutes" / "piyasa.md").write_text('"Data controller" means one who keeps a register.')
    project.configure(language="en", inputs={"dictionaries": []})
    run(project)
    assert project.pairs()[pair("attorney", "lawyer")]["relation"] == "synonym"
    assert project.pairs()[pair("lawful", "unlawful")]["relation"] == "antonym"
    assert {"contract", "data controller"} <= set(project.release.table("lexicon")["key"])
