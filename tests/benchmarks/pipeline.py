"""Every stage and gate, each in a process of its own, at the paper's size and at ten times that."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

from anlam.clustering.word_vectors import train_model
from anlam.gates import judge
from anlam.handoffs.clusters import CLUSTERS
from anlam.knowledge import load_knowledge
from anlam.language import load_language
from anlam.run import Run, Waiting
from anlam.settings import load_settings
from anlam.stages import changes, clusters, dictionary, documents, inputs, lexicon, merge, release, shards, vectors
from anlam.storage.output import find_output, open_output
from anlam.storage.store import open_store
from tests.benchmarks.harness import ANLAM, argument_parser, cached, measure, measure_command, print_table, term_list
from tests.fakes.batch import POLLS, Fate
from tests.fakes.project import toml
from tests.fakes.teacher import Teacher
from tests.fakes.vertex import FakeVertex

UNGATED = ("submit", "publish")
AFTER_LABELLING = ("collect", "merge", "changes", "release", "publish")
SMALL_TEXT = "Mukavelenin feshi hâlinde alacaklı, borçludan tazminat ister. Sözleşme geçerli veya geçersiz olabilir.\n"
COMMANDS = (
    *(each for each in ("expand sözleşme", "standardize small.txt", "contradictions small.txt") for _ in range(2)),
    *("review", "review --sample 200", "plan --month 2027-02", "status", "releases", "diff 2027-01 2027-02"),
    *("prune", "rollback"),
)


def listed_keys(data):
    language = load_language("tr")
    return sorted({key for key in map(language.key, term_list(data)) if not language.fault(key)})


def fake_vertex(data):
    return FakeVertex(Teacher(listed_keys(data)))


def write_project(folder, data, labeller, scale=1, store="store"):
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
    settings = {"store": store, "inputs": given, "vectors": {"model": str(model)}, "labeller": labeller}
    settings["gates"] = dict.fromkeys(("min_agreement", "min_recognised", "min_linked", "min_attested"), 0)  # made up
    (folder / "anlam.toml").write_text(toml(settings))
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
    outputs = {name: stage(run, **opened, shard=name) for name in shard_names or ()} or {"": stage(run, **opened)}
    return time.perf_counter() - start, {
        name: each.ref for name, each in outputs.items() if not isinstance(each, Waiting)
    }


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


class Timing(NamedTuple):
    seconds: float
    gate_seconds: float
    peak_mb: float


def total(timings):
    seconds, gate_seconds, peaks = zip(*timings, strict=True)
    return Timing(sum(seconds), sum(gate_seconds), max(peaks))


def refresh(config, google, month, clustered):
    """The timing of each stage of one month's run."""
    made, timings = {"none": []}, {}

    def step(name, stage, shard_names=None, **sources):
        refs = {key: made[source] if key == "shards" else made[source][0] for key, source in sources.items()}
        work = measure(call, config, month, stage, refs, shard_names)
        seconds, done = work.result
        made[name] = list(done.values())
        check = measure(gate, config, month, made[name]) if made[name] and name not in UNGATED else None
        timings[name] = Timing(seconds, check.result if check else 0.0, max(work.peak_mb, (check or work).peak_mb))
        return done

    step("inputs", inputs.copy_inputs)
    step("documents", documents.read_documents, inputs="inputs")
    step("passages", shards.plan_extraction, documents="documents")
    step("lexicon", lexicon.build_lexicon, inputs="inputs", documents="documents", plan="passages", shards="none")
    if clustered:
        step("fasttext", vectors.prepare_fasttext, inputs="inputs", documents="documents")
        step("vectors", vectors.embed_terms, lexicon="lexicon", fasttext="fasttext")
        step("clusters", clusters.cluster_terms, lexicon="lexicon", vectors="vectors")
    else:
        step("clusters", alphabetical_clusters, lexicon="lexicon")
        del timings["clusters"]
    step("dictionary", dictionary.filter_dictionaries, inputs="inputs")
    step("plan", shards.plan_labelling, lexicon="lexicon", clusters="clusters")
    names = [shard["name"] for shard in open_output(run_of(config, month).store, made["plan"][0]).facts["shards"]]
    step("submit", shards.answer_shard, names, plan="plan")
    answered, waves = {}, []
    while waiting := [name for name in names if name not in answered]:  # the budget lets a part be ordered at a time
        google.release()
        for job in google.jobs:
            job.polls = POLLS
        answered |= step("collect", shards.answer_shard, waiting, plan="plan")
        waves.append(timings["collect"])
    made["collect"], timings["collect"] = [answered[name] for name in names], total(waves)
    step("merge", merge.merge_pairs, inputs="inputs", lexicon="lexicon", dictionary="dictionary", shards="collect")
    step("changes", changes.find_changes, corpus="merge")
    step("release", release.write_release, inputs="inputs", clusters="clusters", corpus="merge", changes="changes")
    step("publish", release.publish, release="release")
    return timings | {"collect to publish": total([timings[name] for name in AFTER_LABELLING])}


def two_months(folder, data, scale):
    """The first month, in which all is new, and one in which 2% of the terms are."""
    with fake_vertex(data) as google:
        google.fate = lambda job: Fate(held=True)
        labeller = google.settings(extract=False, pilot_size=0, budget_usd=500 * scale)
        config = write_project(folder, data, labeller, scale)
        first = refresh(config, google, "2027-01", clustered=scale == 1)
        facts = open_output(run_of(config, "2027-01").store, "releases/2027-01/r1").facts
        terms = term_list(data, scale)
        (folder / "terms.txt").write_text("\n".join(terms + [f"ek {term}" for term in terms[::50]]), encoding="utf-8")
        second = refresh(config, google, "2027-02", clustered=scale == 1)
        print(f"{facts['terms']:,} terms and {facts['pairs']:,} pairs; {len(google.paid_twice())} terms billed twice.")
    return first, second


def compared(small, large):
    for name, timing in small.items():
        other = large.get(name)
        growth = other and (other.seconds + other.gate_seconds) / (timing.seconds + timing.gate_seconds)
        yield name, *timing, *((*other, growth) if other else [""] * 4)


def commands_compared(folders):
    """Each once, in this order: the first call of an application on a machine indexes the release for it."""
    for folder in folders:
        (folder / "small.txt").write_text(SMALL_TEXT, encoding="utf-8")
    for command in COMMANDS:
        arguments = (ANLAM, *command.split(), "--config", "anlam.toml")
        small, large = (measure_command(*arguments, cwd=folder, stderr=subprocess.DEVNULL) for folder in folders)
        yield f"`{command}`", small.seconds, small.peak_mb, large.seconds, large.peak_mb, large.seconds / small.seconds


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--scale", type=int, default=10, help="of the second project, which is not clustered; 0: none")
    parser.add_argument("--keep", type=Path, help="build the projects here, and leave them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        small = two_months(folder / "small", options.data, 1)
        large = two_months(folder / "large", options.data, options.scale) if options.scale else ({}, {})
        if options.scale:
            header = ["Command", "Seconds", "Peak MB", f"{options.scale} times: seconds", "Peak MB", "Growth"]
            print_table("Commands", header, commands_compared([folder / "small", folder / "large"]))
    header = ["Stage", "Seconds", "Gate", "Peak MB", f"{options.scale} times: seconds", "Gate", "Peak MB", "Growth"]
    for title, *sizes in zip(("The first month", "A month with 2% new terms"), small, large, strict=True):
        print_table(title, header, compared(*sizes))


if __name__ == "__main__":
    main()
