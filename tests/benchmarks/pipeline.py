"""Every stage and gate at the paper's size, through the fake Vertex server, each in a process of its own."""

import shutil
import tempfile
import time
from pathlib import Path

import polars as pl

from anlam.gates import judge
from anlam.handoffs.clusters import CLUSTERS
from anlam.language import load_knowledge, load_language
from anlam.run import Run, Waiting
from anlam.settings import load_settings
from anlam.stages import changes, clusters, dictionary, documents, inputs, lexicon, merge, release, shards, vectors
from anlam.storage.ledger import Ledger
from anlam.storage.output import find_output, open_output
from anlam.storage.store import open_store
from anlam.vectors import train_model
from tests.benchmarks.harness import argument_parser, cached, measure, print_table, term_list
from tests.fakes.batch import Fate
from tests.fakes.project import toml
from tests.fakes.teacher import Teacher
from tests.fakes.vertex import FakeVertex


def listed_keys(data):
    language = load_language("tr")
    return sorted({key for key in map(language.key, term_list(data)) if not language.fault(key)})


def fake_vertex(data):
    return FakeVertex(Teacher(listed_keys(data)))


def write_project(folder, data, labeller, scale=1):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "terms.txt").write_text("\n".join(term_list(data, scale)), encoding="utf-8")
    texts = data.statutes if data else cached("wordnet-text", _write_wordnet_text)
    lower = load_language("tr").lower
    model = cached(
        f"{texts.name}.bin", lambda path: train_model((lower(file.read_text()) for file in texts.iterdir()), path)
    )
    for copy in range(scale):
        shutil.copytree(texts, folder / "documents" / str(copy), dirs_exist_ok=True)
    given = {"terms": ["terms.txt"], "documents": ["documents"], "dictionaries": [str(data.thesaurus)] if data else []}
    (folder / "anlam.toml").write_text(toml({"inputs": given, "vectors": {"model": str(model)}, "labeller": labeller}))
    return folder / "anlam.toml"


def _write_wordnet_text(folder):
    folder.mkdir()
    (folder / "text.txt").write_text(load_knowledge("tr").starter_text())


def run_of(config, month):
    settings = load_settings(config)
    return Run(settings, open_store(settings), month, id=month)


def call(config, month, stage, refs, shard_names):
    """Returns the seconds, less the import of Google's SDK, which a worker pays once."""
    if shard_names:
        import google.cloud.aiplatform_v1  # noqa: F401
    run, start = run_of(config, month), time.perf_counter()
    opened = {
        name: [open_output(run.store, one) for one in ref] if isinstance(ref, list) else open_output(run.store, ref)
        for name, ref in refs.items()
    }
    outputs = [stage(run, **opened, shard=name) for name in shard_names] if shard_names else [stage(run, **opened)]
    return time.perf_counter() - start, [output.ref for output in outputs if not isinstance(output, Waiting)]


def gate(config, month, refs):
    """Returns the seconds, less the import of Great Expectations."""
    import anlam.gates.validation  # noqa: F401

    run, start = run_of(config, month), time.perf_counter()
    for ref in refs:
        verdict = judge(find_output(run.store, ref), run.settings)
        assert verdict.lets_through, [str(failure) for failure in verdict.failures]
    return time.perf_counter() - start


def alphabetical_clusters(run, lexicon):
    """In place of the clustering at ten times the size, which has a benchmark of its own."""
    table = lexicon.table("lexicon", ["key"]).with_columns(cluster=pl.int_range(pl.len()) // 12)
    return CLUSTERS.recipe(run.store, 0, {"lexicon": lexicon}, max_size=50).write({"members": table})


def stages(config, google, month="2027-01", clustered=True):
    """Yields a row for each stage."""
    made = {}

    def step(name, stage, shard_names=None, **sources):
        refs = {key: made[source] if key == "shards" else made[source][0] for key, source in sources.items()}
        work = measure(call, config, month, stage, refs, shard_names)
        seconds, made[name] = work.result
        if not made[name]:
            return name, seconds, work.peak_mb, "", ""
        check = measure(gate, config, month, made[name])
        return name, seconds, work.peak_mb, check.result, check.peak_mb

    made["none"] = []
    yield step("inputs", inputs.copy_inputs)
    yield step("documents", documents.read_documents, inputs="inputs")
    yield step("passages", shards.plan_extraction, documents="documents")
    yield step("lexicon", lexicon.build_lexicon, inputs="inputs", documents="documents", plan="passages", shards="none")
    if clustered:
        yield step("fasttext", vectors.prepare_fasttext, inputs="inputs", documents="documents")
        yield step("vectors", vectors.embed_terms, lexicon="lexicon", fasttext="fasttext")
        yield step("clusters", clusters.cluster_terms, lexicon="lexicon", vectors="vectors")
    else:
        step("clusters", alphabetical_clusters, lexicon="lexicon")
    yield step("dictionary", dictionary.filter_dictionaries, inputs="inputs")
    yield step("plan", shards.plan_labelling, lexicon="lexicon", clusters="clusters")
    names = [shard["name"] for shard in open_output(run_of(config, month).store, made["plan"][0]).facts["shards"]]
    yield step("submit, all shards", shards.answer_shard, names, plan="plan")
    google.release()
    for job in google.jobs:
        job.polls = 2
    yield step("collect and parse, all shards", shards.answer_shard, names, plan="plan")
    labels = "collect and parse, all shards"
    yield step("merge", merge.merge_pairs, inputs="inputs", lexicon="lexicon", dictionary="dictionary", shards=labels)
    yield step("changes", changes.find_changes, corpus="merge")
    yield step(
        "release", release.write_release, inputs="inputs", clusters="clusters", corpus="merge", changes="changes"
    )
    yield *step("publish", release.publish, release="release")[:3], "", ""


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--scale", type=int, default=1, help="times the paper's size; above 1, clustering is left out")
    parser.add_argument("--keep", type=Path, help="build the project here, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, fake_vertex(options.data) as google:
        google.fate = lambda job: Fate(held=True)
        labeller = google.settings(extract=False, pilot_size=0, budget_usd=25 * options.scale)
        config = write_project(options.keep or Path(scratch), options.data, labeller, options.scale)
        header = ["Stage", "Seconds", "Peak MB", "Its gate's seconds", "Peak MB"]
        rows = stages(config, google, clustered=options.scale == 1)
        print_table(f"The refresh at {options.scale} times the paper's size", header, rows)
        store = run_of(config, "2027-01").store
        facts = open_output(store, "releases/2027-01/r1").facts
        print(f"\n{facts['terms']:,} terms, {facts['pairs']:,} pairs, {len(Ledger(store).jobs)} jobs; ", end="")
        print(f"{google.rows_billed:,} rows billed, {len(google.paid_twice())} terms twice.")


if __name__ == "__main__":
    main()
