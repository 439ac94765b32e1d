"""The precision of the offline labeller's sources, and the accuracy of the domains.

The verdicts in rules_verdicts.tsv are model-labelled. The paper's lexicon has no licence, so each goes by a hash.
An item marked "tuning" was seen before its rule last changed, and counts in no score.
"""

import hashlib
import json
from collections import Counter, defaultdict
from pathlib import Path

import polars as pl

from anlam import cluster_vectors
from anlam.clustering.word_vectors import embed, train_model
from anlam.extraction.terms import extract_terms
from anlam.knowledge import load_knowledge
from anlam.labelling.offline_claims import claims, label_terms
from anlam.language import load_language
from anlam.records import DOMAINS
from tests.benchmarks.harness import argument_parser, cached, measure, print_table

VERDICTS = dict(line.split("\t") for line in Path(__file__).with_name("rules_verdicts.tsv").read_text().splitlines())
SHARD = 25_000


def fingerprint(item):
    return hashlib.sha256("\t".join(item).encode()).hexdigest()[:12]


def statutes(data):
    return [path.read_text(encoding="utf-8") for path in sorted(data.statutes.rglob("*.md"))]


def lexicon_of(code, terms, vectors, expansions=None):
    language, expansions = load_language(code), expansions or {}
    keys = {key for key in map(language.key, [*terms, *expansions, *expansions.values()]) if not language.fault(key)}
    folds = language.fold(sorted(keys))
    keys = sorted({folds.get(key, key) for key in keys})
    long_forms = [folds.get(expansions.get(key), expansions.get(key, "")) for key in keys]
    clusters = cluster_vectors(embed(vectors, keys), max_size=50)
    return pl.DataFrame({"key": keys, "term": keys, "expansion": long_forms, "cluster": clusters})


def papers_lexicon(data, vectors):
    """It has no expansions of its own, so the statutes' abbreviations are added."""
    language, meanings = load_language("tr"), defaultdict(set)
    for found in extract_terms(statutes(data), language):
        if found.expansion:
            meanings[language.key(found.term)].add(language.key(found.expansion))
    expansions = {key: min(options) for key, options in meanings.items() if len(options) == 1}
    return lexicon_of("tr", json.loads(data.lexicon.read_text(encoding="utf-8"))["words"], vectors, expansions)


def kept(name, make, vectors):
    stamp = vectors.stat().st_mtime_ns
    return pl.read_parquet(cached(f"rules-{name}-{stamp}.parquet", lambda path: make().write_parquet(path)))


def labelled_pairs(code, lexicon):
    language, pairs = load_language(code), defaultdict(set)
    labels = label_terms(language, load_knowledge(code), lexicon, lexicon["key"].to_list())
    for key, other, relation, evidence in labels.rows():
        pairs[evidence, relation].add((*sorted((key, language.key(other))), relation))
    return dict(sorted(pairs.items()))


def sample_rows(pairs):
    for source, items in pairs.items():
        verdicts = [
            said == "right" for said in map(VERDICTS.get, map(fingerprint, items)) if said in ("right", "wrong")
        ]
        yield *source, len(items), len(verdicts), sum(verdicts) / len(verdicts) if verdicts else "none judged"


def withheld_rows(lexicon):
    """No rule reads a link between the two terms that it pairs, so every such link in KeNet is withheld from it."""
    knowledge, outcomes = load_knowledge("tr"), defaultdict(Counter)
    for key, other, relation, evidence in set(claims(knowledge, lexicon, lexicon["key"].to_list())):
        if key < other and evidence != "wordnet" and (known := knowledge.relations(key, other)):
            outcome = "confirms" if relation in known else "siblings" if known == {"co-hyponym"} else "refutes"
            outcomes[evidence][outcome] += 1
    for evidence, counts in sorted(outcomes.items()):
        confirms, refutes = counts["confirms"], counts["refutes"]
        yield evidence, confirms, refutes, counts["siblings"], confirms / max(1, confirms + refutes)


def domain_rows(keys):
    knowledge = load_knowledge("tr")
    judged = [(knowledge.domain(key), truth) for key in keys if (truth := VERDICTS.get(fingerprint([key]))) in DOMAINS]
    for domain in (*DOMAINS, "all"):
        given = [said == truth for said, truth in judged if domain in (said, "all")]
        found = [said == truth for said, truth in judged if domain in (truth, "all")]
        yield domain, len(found), sum(given) / max(1, len(given)), sum(found) / max(1, len(found))


def print_unjudged(groups, size):
    """A sample is the items with the lowest hashes: a random draw that stays put when a rule changes."""
    for name, items in groups.items():
        fresh = (item for item in items if VERDICTS.get(fingerprint(item)) != "tuning")
        for item in sorted(fresh, key=fingerprint)[:size]:
            if fingerprint(item) not in VERDICTS:
                print(fingerprint(item), name[0], *item, sep="\t")


def load_wordnet():
    return len(load_knowledge("tr").senses.synsets)


def label_shard(lexicon):
    return len(label_terms(load_language("tr"), load_knowledge("tr"), lexicon, lexicon["key"].to_list()[:SHARD]))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--vectors", type=Path, help="a FastText .bin; by default one is trained on the statutes")
    parser.add_argument("--unjudged", type=int, metavar="N", help="list what samples of N still lack a verdict on")
    options = parser.parse_args()
    if not (data := options.data):
        print("The offline labeller is scored on real data only: give --data.")
        return
    lower = load_language("tr").lower
    vectors = options.vectors or cached("statutes.bin", lambda path: train_model(map(lower, statutes(data)), path))
    lexicon = kept("paper", lambda: papers_lexicon(data, vectors), vectors)
    english = kept("english", lambda: lexicon_of("en", load_knowledge("en").starter_terms(), vectors), vectors)
    pairs = {"tr": labelled_pairs("tr", lexicon), "en": labelled_pairs("en", english)}
    if options.unjudged:
        for groups in (*pairs.values(), {("domain",): [(key,) for key in lexicon["key"]]}):
            print_unjudged(groups, options.unjudged)
        return
    header = ["Evidence", "Relation", "Pairs", "Judged", "Precision"]
    print_table("Model-labelled samples, the paper's lexicon", header, sample_rows(pairs["tr"]))
    print_table("Model-labelled samples, the English starter terms", header, sample_rows(pairs["en"]))
    terms = (term for synset in load_knowledge("tr").senses.synsets for term in synset.terms)
    kenet = kept("kenet", lambda: lexicon_of("tr", terms, vectors), vectors)
    header = ["Rule", "Confirms", "Refutes", "Siblings only", "Precision"]
    print_table("Withheld KeNet pairs", header, withheld_rows(kenet))
    print_table("Domains", ["Domain", "Judged", "Precision", "Recall"], domain_rows(lexicon["key"]))
    runs = {"Load the wordnet": measure(load_wordnet), f"Load and label {SHARD:,} terms": measure(label_shard, lexicon)}
    print_table("In a fresh process", ["Work", "Seconds", "CPU seconds", "MB"], ((n, *r[:3]) for n, r in runs.items()))


if __name__ == "__main__":
    main()
