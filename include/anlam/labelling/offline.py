"""The labeller that needs no account. Its answers are free, so it keeps none."""

from typing import Any

import polars as pl

from anlam.handoffs.answers import LABELS
from anlam.labelling.base import QUESTIONS, Labeller, Quote
from anlam.records.plans import Estimate
from anlam.storage.digests import digest_of
from anlam.storage.output import Output
from anlam.tables.columns import each_distinct, in_key_order, with_domain


class OfflineLabeller(Labeller):
    def plan_settings(self) -> dict[str, Any]:
        return self.run.settings.labeller.model_dump()

    def passages(self, documents: Output) -> pl.DataFrame:
        return QUESTIONS.to_frame()  # the language's rules have read the documents already

    def quote(self, items: pl.DataFrame) -> Quote:
        return Quote(items.with_columns(ask=True, pilot=False), Estimate(items=len(items)))

    def answer(self, plan: Output, shard: str, items: pl.DataFrame) -> Output:
        run, keys = self.run, items["key"].to_list()
        inputs = {name: plan.input(name) for name in ("lexicon", "clusters")}
        recipe = LABELS.recipe(
            run.store, 3, inputs, kind="offline", rules=run.rules, items=len(keys), keys=digest_of(keys)
        )
        if done := recipe.find():
            return done
        from anlam.labelling.offline_claims import label_terms

        lexicon = inputs["lexicon"].table("lexicon").join(inputs["clusters"].table("members"), "key").sort("key")
        found = label_terms(run.language, run.knowledge, lexicon, keys).join(items.select("key", "text"), "key")
        pairs = found.with_columns(
            asked="key",
            key1="key",
            key2=each_distinct(found["other"], run.language.key),
            term1="text",
            term2="other",
            source=pl.lit("offline"),
            hypernym=pl.lit(""),
        )
        return recipe.write(
            {
                **{name: schema.to_frame() for name, schema in LABELS.tables.items()},
                "items": items.select("key", reason=pl.lit("")),
                "findings": with_domain(in_key_order(pairs), run.knowledge).sort("key1", "key2", "asked"),
            }
        )
