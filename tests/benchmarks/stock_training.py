"""The paper's recipes on sentence-transformers' own trainers: what ours is measured against."""

import time
from tempfile import TemporaryDirectory

import numpy as np
import sentence_transformers as st
import torch
from datasets import Dataset
from sentence_transformers.cross_encoder.losses import CrossEntropyLoss
from sentence_transformers.sentence_transformer.losses import CachedMultipleNegativesRankingLoss
from transformers import PrinterCallback, TrainerCallback

from anlam.training.hardware import best_device, has_bf16
from anlam.training.pairs import ANTONYM, SYNONYM

BATCH = 128
UNTIMED_STEPS = 30 if torch.cuda.is_available() else 2  # a GPU prepares kernels for each new length


class Clock(TrainerCallback):
    def on_step_end(self, args, state, control, **_):
        if state.global_step in (UNTIMED_STEPS, state.max_steps) and torch.cuda.is_available():
            torch.cuda.synchronize()
        if state.global_step == UNTIMED_STEPS:
            self.start = time.perf_counter()
        if state.global_step > UNTIMED_STEPS:
            self.pairs_a_second = (state.global_step - UNTIMED_STEPS) * BATCH / (time.perf_counter() - self.start)


def train_classifier(base, pairs, steps=-1):
    """Returns the model, and the pairs that it was trained on each second."""
    model = st.CrossEncoder(base, num_labels=3, max_length=64, model_kwargs={"dtype": torch.float32})
    first, second = zip(*pairs.spelt(), strict=True)
    data = Dataset.from_dict({"first": first, "second": second, "label": pairs.labels.tolist()})
    balanced = torch.tensor(len(pairs) / 3 / np.bincount(pairs.labels), dtype=torch.float32, device=model.device)
    loss = CrossEntropyLoss(model, weight=balanced)
    return model, _train(st.CrossEncoderTrainer, st.CrossEncoderTrainingArguments, model, data, loss, 5, steps)


def train_embedder(base, pairs, steps=-1):
    """A triplet for each synonym pair. Its negative is an antonym, or any term where there is none."""
    model, random = st.SentenceTransformer(base, model_kwargs={"dtype": torch.float32}), np.random.default_rng(0)
    anchors, positives = random.permuted(pairs.of(SYNONYM), axis=1).T
    antonyms = pairs.neighbours(ANTONYM, anchors, random)
    negatives = np.where(antonyms == anchors, random.choice(pairs.used, len(anchors)), antonyms)
    columns = {"anchor": anchors, "positive": positives, "negative": negatives}
    data = Dataset.from_dict({name: [pairs.terms[term] for term in terms] for name, terms in columns.items()})
    loss = CachedMultipleNegativesRankingLoss(model, scale=1 / 0.07, mini_batch_size=BATCH)
    trainer, arguments = st.SentenceTransformerTrainer, st.SentenceTransformerTrainingArguments
    return model, _train(trainer, arguments, model, data, loss, 8, steps)


def _train(trainer_class, arguments_class, model, data, loss, epochs, steps):
    with TemporaryDirectory() as scratch:
        arguments = arguments_class(
            scratch,
            num_train_epochs=epochs,
            max_steps=steps,
            per_device_train_batch_size=BATCH,
            learning_rate=3e-5,
            lr_scheduler_type="cosine",
            warmup_steps=0.1,
            weight_decay=0.01,
            max_grad_norm=1.0,
            bf16=has_bf16(best_device()),
            use_cpu=best_device().type == "cpu",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = trainer_class(
            model=model, args=arguments, train_dataset=data, loss=loss, callbacks=[clock := Clock()]
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    return clock.pairs_a_second
