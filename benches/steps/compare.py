"""Has several small models choose among the moves that `retake eval --shortlists FILE` writes.

Usage: python compare.py FILE. It needs torch and transformers, and downloads the models from Hugging Face.
"""

import json
import math
import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import transformers as hf

Step = dict[str, Any]
Chooser = Callable[[Step], list[float]]

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
INSTRUCTED = "google/flan-t5-small"
# The apps of these folds are scored, and nothing is tuned on them.
LEFT_OUT = (0, 1)
SAMPLE = 400


def scorer(step: Step) -> list[float]:
    return [move["chance"] for move in step["moves"]]


def encoder() -> Chooser:
    tokens, model = hf.AutoTokenizer.from_pretrained(ENCODER), hf.AutoModel.from_pretrained(ENCODER)

    def choose(step: Step) -> list[float]:
        batch = tokens([step["step"], *texts(step)], padding=True, truncation=True, max_length=64, return_tensors="pt")
        pooled = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
        vectors = torch.nn.functional.normalize(pooled)
        return (vectors[1:] @ vectors[0]).tolist()

    return choose


def texts(step: Step) -> list[str]:
    return [move["text"] for move in step["moves"]]


def cross_encoder(tuned_on: list[Step], beside_scorer: bool = False) -> Chooser:
    """Nought stands for "none of these". Beside the scorer, it learns only what to add to that one's log chance."""
    tokens = hf.AutoTokenizer.from_pretrained(RERANKER)
    model = hf.AutoModelForSequenceClassification.from_pretrained(RERANKER)

    def logits(step: Step) -> torch.Tensor:
        moves = texts(step)
        batch = tokens(
            [step["step"]] * len(moves), moves, padding=True, truncation=True, max_length=64, return_tensors="pt"
        )
        own = model(**batch).logits[:, 0]
        if beside_scorer:
            rest = max(1 - sum(scorer(step)), 1e-3)
            own = own / 8 + torch.tensor([math.log(max(chance, 1e-6) / rest) for chance in scorer(step)])
        return torch.cat([own, torch.zeros(1)]).log_softmax(0)

    optimiser = torch.optim.AdamW(model.parameters(), lr=5e-5, fused=True)
    with torch.enable_grad():
        for number, step in enumerate(tuned_on, 1):
            right = [move["right"] for move in step["moves"]]
            (-logits(step)[torch.tensor([*right, not any(right)])].logsumexp(0)).backward()
            if number % 8 == 0:
                optimiser.step()
                optimiser.zero_grad()
    return lambda step: logits(step)[:-1].exp().tolist()


def instructed() -> Chooser:
    tokens, model = hf.AutoTokenizer.from_pretrained(INSTRUCTED), hf.AutoModelForSeq2SeqLM.from_pretrained(INSTRUCTED)
    letters = "ABCDEFGHI"

    def choose(step: Step) -> list[float]:
        options = "\n".join(f"({letter}) {text}" for letter, text in zip(letters, [*texts(step), "none of these"]))
        prompt = f"Which action carries out this test step?\nStep: {step['step']}\nOptions:\n{options}\nAnswer with a letter."
        start = torch.tensor([[model.config.decoder_start_token_id]])
        logits = model(**tokens(prompt, return_tensors="pt"), decoder_input_ids=start).logits[0, 0]
        ids = [tokens(letter).input_ids[0] for letter in letters[: len(step["moves"]) + 1]]
        return logits[ids].softmax(0)[:-1].tolist()

    return choose


def report(name: str, choose: Chooser, steps: list[Step]) -> None:
    picks, times = [], []
    for step in steps:
        start = time.perf_counter()
        scores = choose(step)
        times.append(time.perf_counter() - start)
        best = max(range(len(scores)), key=scores.__getitem__)
        picks.append((scores[best], step["moves"][best]["right"]))
    verdicts = [right for _, right in sorted(picks, key=lambda pick: -pick[0])]
    # How many it gets right, surest first, while no more than one answer in twenty is wrong.
    safe = max((sum(verdicts[:n]) for n in range(1, len(verdicts) + 1) if 20 * (n - sum(verdicts[:n])) <= n), default=0)
    print(f"{name:36}{sum(verdicts):12}{safe:18}{1000 * statistics.median(times):10.0f}", flush=True)


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    with open(sys.argv[1], encoding="utf-8") as lines:
        steps = [step for step in map(json.loads, lines) if step["moves"]]
    random.Random(0).shuffle(steps)
    # The list comes in the scorer's order, which a model that favours the first option would inherit.
    for step in steps:
        random.Random(step["step"]).shuffle(step["moves"])
    tuning = [step for step in steps if step["fold"] not in LEFT_OUT]
    scored = [step for step in steps if step["fold"] in LEFT_OUT][:SAMPLE]
    listed = sum(any(move["right"] for move in step["moves"]) for step in scored)
    print(f"{len(scored)} steps, of which {listed} have a right move in the list; {len(tuning)} to tune on")
    print(f"{'':36}{'first right':>12}{'at 5% wrong':>18}{'ms':>10}")
    report("features", scorer, scored)
    report("MiniLM", encoder(), scored)
    report("cross-encoder", cross_encoder([]), scored)
    report("flan-t5-small", instructed(), scored)
    report("cross-encoder, tuned", cross_encoder(tuning), scored)
    report("features and a tuned cross-encoder", cross_encoder(tuning, beside_scorer=True), scored)


if __name__ == "__main__":
    main()
