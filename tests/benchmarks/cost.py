"""What the paper's lexicon costs at the yield of a capable model's recorded answers. The tokens are counted."""

import json
import random
import tempfile
from pathlib import Path

import polars as pl

from anlam.clustering import cluster_vectors
from anlam.clustering.word_vectors import embed
from anlam.llm.budget import ceiling
from anlam.llm.requests import pack
from anlam.llm.second_reading import SAMPLE_SHARE
from anlam.llm.tasks.base import compact
from anlam.llm.tasks.checking import Checking
from anlam.llm.tasks.labelling import Labelling, Relations
from anlam.maintenance.preview import preview
from tests.benchmarks.harness import argument_parser, print_table
from tests.benchmarks.pipeline import listed_keys, run_of, write_project
from tests.fakes.project import toml

TOKENIZER = "FacebookAI/xlm-roberta-base"
PAPER_INSTRUCTION_CHARACTERS = 5_000
LIST_PRICE_OVER_BATCH = 2
NEW_SHARE = 0.02


class Recorded:
    """Ten random bulk requests. They were answered under the first prompt, which had every term spelt out again."""

    def __init__(self, data, task):
        rows = list(
            map(json.loads, (data.packed / "recorded-answers" / "labelling-bulk.jsonl").read_text().splitlines())
        )
        self.asked = [[term for cluster in row["question"]["ask"] for term in cluster] for row in rows]
        self.answers, self.terms = [row["answer"] for row in rows], sum(map(len, self.asked))
        items = [
            (str(n), task.run.language.key(t), t, i)
            for n, terms in enumerate(self.asked)
            for i, t in enumerate(terms, 1)
        ]
        questions = pl.DataFrame(items, ["request", "key", "text", "number"], orient="row")
        answers = [(str(number), Relations.model_validate(answer)) for number, answer in enumerate(self.answers)]
        self.pairs = task.read(questions, answers, "").tables["findings"]

    def in_todays_format(self):
        for terms, answer in zip(self.asked, self.answers, strict=True):
            concepts = [concept for concept in answer["concepts"] if len(concept["s"]) > 1 or concept.get("a")]
            named = {term for entry in concepts + answer["groups"] for name in "sam" for term in entry.get(name, ())}
            alone = [number for number, term in enumerate(terms, 1) if term not in named]
            yield compact(answer | {"concepts": concepts, "aliases": [], "typos": [], "scraps": [], "alone": alone})

    def in_the_papers_format(self):
        """A list for each concept. To be fair to it, with no white space, and with each pair on one side only."""
        terms = [*(term for terms in self.asked for term in terms), *self.pairs["term1"]]
        lists = {term: {"synonyms": [], "antonyms": [], "co_hyponyms": []} for term in terms}
        for term, other, relation in self.pairs.select("term1", "term2", "relation").rows():
            lists[term][f"{relation.replace('-', '_')}s"].append(other)
        return [compact(lists)]

    def checked(self, terms):
        """As many pairs as that many terms would send to a second reading."""
        strict = self.pairs.filter(pl.col("relation") != "co-hyponym")
        count = round(terms / self.terms * (len(strict) + SAMPLE_SHARE * (len(self.pairs) - len(strict))))
        texts = random.Random(0).choices(list(map(compact, strict.select("term1", "term2").rows())), k=count)
        return (
            pl.DataFrame({"text": texts})
            .with_row_index("cluster")
            .with_columns(key=pl.col("cluster").cast(str), tries=0)
        )


def main():
    from tokenizers import Tokenizer

    options, tokenizer = argument_parser(__doc__).parse_args(), Tokenizer.from_pretrained(TOKENIZER)

    def tokens(texts):
        return sum(len(encoding) for encoding in tokenizer.encode_batch_fast(list(texts), add_special_tokens=False))

    with tempfile.TemporaryDirectory() as scratch:
        labeller = {"kind": "vertex", "project": "none", "staging": "gs://none"}
        config = write_project(Path(scratch), options.data, labeller)
        run = run_of(config, "2027-01")
        with_documents, model = preview(run), Path(run.settings.vectors.model)
        config.write_text(toml({"inputs": {"terms": ["terms.txt"]}, "labeller": labeller}))
        terms_alone = preview(run_of(config, "2027-01"))

    settings, labelling, checking = run.settings.llm, Labelling(run), Checking(run)
    keys, price, recorded = listed_keys(options.data), settings.token_price, Recorded(options.data, labelling)
    folds = run.language.fold(keys)
    terms = sorted({folds.get(key, key) for key in keys})
    items = pl.DataFrame({"key": terms, "text": terms, "cluster": cluster_vectors(embed(model, terms), max_size=50)})

    def row(name, task, requests, tokens_out):
        tokens_in = tokens([task.instruction, compact(task.schema)]) * len(requests) + tokens(
            r.question for r in requests
        )
        return (
            name,
            len(requests),
            tokens_in,
            round(tokens_out),
            price.of(tokens_in, tokens_out),
            ceiling(price, requests),
        )

    def ours(name, asked):
        requests = pack(labelling, settings, asked.with_columns(tries=0), items)
        yield row(
            f"{name}: labelling", labelling, requests, tokens(recorded.in_todays_format()) / recorded.terms * len(asked)
        )
        checks = pack(checking, settings, pairs := recorded.checked(len(asked)), pairs)
        replies = (compact({"readings": [f"{n + 1} opposite" for n in range(len(check.items))]}) for check in checks)
        yield row(f"{name}: second reading", checking, checks, tokens(replies))

    calls = items.group_by("cluster").agg("text")["text"].to_list()
    instruction = round(tokens([labelling.instruction]) * PAPER_INSTRUCTION_CHARACTERS / len(labelling.instruction))
    used = (
        instruction * len(calls) + tokens(map(compact, calls)),
        round(tokens(recorded.in_the_papers_format()) / recorded.terms * len(items)),
    )
    papers = ("The paper's format, at list price", len(calls), *used, LIST_PRICE_OVER_BATCH * price.of(*used), "")
    new = items[sorted(random.Random(0).sample(range(len(items)), round(NEW_SHARE * len(items))))]
    whole, month = list(ours("The lexicon", items)), list(ours(f"{NEW_SHARE:.0%} new terms", new))
    header = ["Requests", "Tokens in", "Tokens out", "USD"]
    title = f"{len(items):,} terms at {len(recorded.pairs) / recorded.terms:.1f} pairs a term, counted with {TOKENIZER}"
    print_table(title, ["", *header, "USD at the caps"], [papers, *whole, *month])
    whole_usd, month_usd = (sum(each[4] for each in rows) for rows in (whole, month))
    print(
        f"\nOurs: ${whole_usd:.2f}, {whole_usd / papers[4]:.1%} of the paper's. The month: {month_usd / whole_usd:.1%}."
    )
    forecasts = {"The term list alone": terms_alone, "With the documents": with_documents}
    rows = [
        (name, f.terms, f.passages, f.requests, f.input_tokens, f.output_tokens, f.usd) for name, f in forecasts.items()
    ]
    print_table("`anlam plan`", ["Inputs", "Terms", "Passages", *header], rows)


if __name__ == "__main__":
    main()
