"""What the same relations cost in our format and in the paper's. The relations are made up; the tokens are counted."""

import json
import random
import tempfile
from itertools import combinations, product
from pathlib import Path

import polars as pl

from anlam.clustering import cluster_vectors
from anlam.clustering.word_vectors import embed
from anlam.llm.requests import pack
from anlam.llm.tasks.base import compact
from anlam.llm.tasks.labelling import Labelling
from anlam.maintenance.preview import preview
from tests.benchmarks.harness import argument_parser, print_table
from tests.benchmarks.pipeline import listed_keys, run_of, write_project
from tests.fakes.project import toml
from tests.fakes.teacher import Teacher

TOKENIZER = "FacebookAI/xlm-roberta-base"
PAPER_INSTRUCTION_CHARACTERS = 5_000
LIST_PRICE_OVER_BATCH = 2
NEW_SHARE = 0.02


def pairs_of(answer):
    for concept in answer["concepts"]:
        yield from ((*pair, "synonyms") for pair in combinations(concept["s"], 2))
        yield from ((*pair, "antonyms") for pair in product(concept["s"], concept.get("a", [])))
    for group in answer["groups"]:
        yield from ((*pair, "co_hyponyms") for pair in combinations(group["m"], 2))


def in_the_papers_format(terms, answer):
    """A list for each concept. To be fair to it, there is no white space, and a pair is written on one side only."""
    pairs = list(pairs_of(answer))
    concepts = [*terms, *(term for term, _, _ in pairs)]
    lists = {concept: {"synonyms": [], "antonyms": [], "co_hyponyms": []} for concept in concepts}
    for term, other, relation in pairs:
        lists[term][relation].append(other)
    return compact(lists)


def main():
    from tokenizers import Tokenizer

    options, tokenizer = argument_parser(__doc__).parse_args(), Tokenizer.from_pretrained(TOKENIZER)

    def tokens(texts):
        return sum(len(encoding) for encoding in tokenizer.encode_batch_fast(list(texts), add_special_tokens=False))

    with tempfile.TemporaryDirectory() as scratch:
        labeller = {"kind": "vertex", "project": "none", "staging": "gs://none"}
        config = write_project(Path(scratch), options.data, labeller)
        run = run_of(config, "2027-01")
        with_documents = preview(run)
        model = Path(run.settings.vectors.model)
        config.write_text(toml({"inputs": {"terms": ["terms.txt"]}, "labeller": labeller}))
        terms_alone = preview(run_of(config, "2027-01"))

    language, task, price = run.language, Labelling(run), run.settings.labeller.batch_price
    keys = listed_keys(options.data)
    folds = language.fold(keys)
    terms = sorted({folds.get(key, key) for key in keys})
    items = pl.DataFrame({"key": terms, "text": terms, "cluster": cluster_vectors(embed(model, terms), max_size=50)})
    teacher, preamble = Teacher(terms), tokens([task.instruction, compact(task.response_schema)])

    def ours(name, asked):
        requests = pack(task, asked.with_columns(tries=0), items)
        answers = [teacher.answer(json.loads(request.question)) for request in requests]
        tokens_in = preamble * len(requests) + tokens(request.question for request in requests)
        tokens_out = tokens(map(compact, answers))
        pairs = sum(1 for answer in answers for _ in pairs_of(answer))
        return name, len(asked), pairs, len(requests), tokens_in, tokens_out, price.of(tokens_in, tokens_out)

    def papers():
        calls = items.group_by("cluster").agg("text")["text"].to_list()
        answers = [teacher.answer({"ask": [call]}) for call in calls]
        instruction = round(tokens([task.instruction]) * PAPER_INSTRUCTION_CHARACTERS / len(task.instruction))
        tokens_in = instruction * len(calls) + tokens(map(compact, calls))
        tokens_out = tokens(map(in_the_papers_format, calls, answers))
        pairs = sum(1 for answer in answers for _ in pairs_of(answer))
        usd = LIST_PRICE_OVER_BATCH * price.of(tokens_in, tokens_out)
        return "The paper's format, list price", len(items), pairs, len(calls), tokens_in, tokens_out, usd

    new = items[sorted(random.Random(0).sample(range(len(items)), round(NEW_SHARE * len(items))))]
    rows = [papers(), ours("Ours, batch price", items), ours(f"Ours, a month with {NEW_SHARE:.0%} new terms", new)]
    header = ["Format", "Terms", "Pairs", "Requests", "Tokens in", "Tokens out", "USD"]
    print_table(f"Labelling, counted with {TOKENIZER}", header, rows)
    papers_usd, our_usd, months_usd = (row[-1] for row in rows)
    print(f"\nOurs is {our_usd / papers_usd:.1%} of the paper's; the month is {months_usd / our_usd:.1%} of ours.")
    forecasts = {"The term list alone": terms_alone, "With the documents": with_documents}
    rows = [
        (name, f.terms, f.passages, f.requests, f.input_tokens, f.output_tokens, f.usd) for name, f in forecasts.items()
    ]
    print_table("`anlam plan`", ["Inputs", "Terms", "Passages", *header[3:]], rows)


if __name__ == "__main__":
    main()
