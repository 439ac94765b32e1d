"""The labelling stages and their gates with no Airflow around them, for tests that run them many times."""

import time
from itertools import count

import polars as pl

from anlam.errors import AnlamError
from anlam.gates import judge
from anlam.handoffs.clusters import CLUSTERS
from anlam.run import Run, Waiting
from anlam.stages import dictionary, documents, inputs, lexicon, merge, shards

_runs = count(1)


def new_run(project, month="2027-01", store=None, **options):
    return Run(project.settings, store or project.store, month, id=f"run {next(_runs)}", **options)


def gated(run, output):
    verdict = judge(output, run.settings)
    if not verdict.lets_through:
        raise AnlamError("\n".join(map(str, verdict.failures)))
    return output


def answered(run, plan, names):
    """Side by side, as on a cluster."""
    done = {}
    while len(done) < len(names):
        outputs = {name: shards.answer_shard(run, plan, name) for name in names if name not in done}
        done |= {name: output for name, output in outputs.items() if not isinstance(output, Waiting)}
        time.sleep(0.01)
    return [gated(run, done[name]) for name in names]


def all_shards(run, plan):
    pilots = answered(run, gated(run, plan), shards.list_pilot(run, plan))
    return answered(run, plan, shards.list_shards(run, plan, pilots))


def plan_for(run):
    copies = gated(run, inputs.copy_inputs(run))
    texts = gated(run, documents.read_documents(run, copies))
    passages = shards.plan_extraction(run, texts)
    terms = gated(run, lexicon.build_lexicon(run, copies, texts, passages, all_shards(run, passages)))
    members = terms.table("lexicon", ["key"]).with_columns(cluster=pl.int_range(pl.len()) // 4)
    clusters = CLUSTERS.recipe(run.store, 0, {"lexicon": terms}, max_size=50).write({"members": members})
    return shards.plan_labelling(run, terms, clusters)


def label(project, month="2027-01", **options):
    """The shards, once all have passed their gates. Raises AnlamError otherwise."""
    run = new_run(project, month, **options)
    return all_shards(run, plan_for(run))


def merged(project):
    run = new_run(project)
    copies, plan = inputs.copy_inputs(run), plan_for(run)
    pairs = gated(run, dictionary.filter_dictionaries(run, copies))
    return gated(run, merge.merge_pairs(run, copies, plan.input("lexicon"), pairs, all_shards(run, plan)))


def pairs_of(labelled):
    return {row for shard in labelled for row in shard.table("findings", ["key1", "key2", "relation"]).rows()}
