"""Trains SmolLM2-135M-Instruct on Topical-Chat with SFT, then PPO, and sets it beside people.

    python -m benchmarks.people_experiment valid_freq.json --out runs/people [STAGE...]

Every stage resumes, and a finished one is passed over.
"""

import json
from random import Random

import numpy as np
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import SVC

import spasm_hub
from benchmarks.experiments import BASE, embedder, interval, parser, read_lines, run_stages
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.corpus.people import read_people
from spasm_hub.reporting.human_likeness.classifier import FOLDS, auc_interval

MODELS = ("base", "sft", "ppo")
CREDIT = "Topical-Chat (Gopalakrishnan et al., 2019)"


def recipe(args):
    """The people had a person as their partner, so the SFT model is every simulator's."""
    places = {"base": BASE, "sft": str(args.out / "sft"), "ppo": str(args.out / "ppo")}
    return {
        "models": {
            name: {"engine": "transformers", "model": place, "concurrency": 96}
            for name, place in places.items()
        },
        "pairings": [{"client": "sft", "responder": "sft"}],
        "replies": {"max_tokens": 64, "trim": True, "temperature": args.temperature},
    }


def data(args):
    folder = args.out / "data"
    print(spasm_hub.import_dialogues(args.file, "chat", folder, client="agent_1", credit=CREDIT))
    print(spasm_hub.build(folder, splits={"validation": 0.02, "test": 0.2}))


def sft(args):
    sizes = {"max_steps": args.sft_steps, "batch_size": 2, "micro_batch_size": 1}
    rates = {"learning_rate": 1e-3, "dtype": args.dtype}
    print(spasm_hub.train_sft(args.out / "data", out=args.out / "sft", **sizes, **rates))


def ppo(args):
    trained = spasm_hub.train_ppo(
        args.out / "data",
        model=args.out / "sft",
        out=args.out / "ppo",
        recipe=recipe(args),
        reward="human_likeness",
        max_steps=args.ppo_steps,
        batch_size=32,
        micro_batch_size=1,
        utterances=6,
        update_epochs=1,
        minibatches=8,
        dtype=args.dtype,
    )
    print(trained)


def evaluate(args):
    spasm_hub.evaluate(
        args.models,
        out=args.out / "evaluation",
        human=args.out / "data",
        recipe=recipe(args),
        lengths=args.length,
        personas=args.held_out,
    )


def report(args):
    folder = args.out / "evaluation"
    print((folder / "results.md").read_text("utf-8"))
    people = {one.persona_id: one for one in read_people(open_dataset(args.out / "data"), 10_000)}
    dialogues = read_lines(folder / "dialogues.jsonl")
    print(
        "\nAUC of a support vector machine on sentence embeddings, unlike the reward's classifier:"
    )
    encode = embedder()
    for name in json.loads((folder / "results.json").read_bytes())["human_likeness"]["models"]:
        pairs = [(one, people[one["persona_id"]]) for one in dialogues if one["model"] == name]
        print(f"  {name}: {interval(embedding_auc(pairs, encode))}")
    for owner in Random(0).sample(sorted({one["persona_id"] for one in dialogues}), args.samples):
        print(
            "\n  person", *(f"\n    {text}" for _, text in people[owner].lines[: args.length : 2])
        )
        for one in (one for one in dialogues if one["persona_id"] == owner):
            print(f"  {one['model']}", *(f"\n    {m['content']}" for m in one["messages"][::2]))


def embedding_auc(pairs, encode):
    """A dialogue is the mean of its client's lines. Both of a pair are held out together."""
    vectors, owners = [], []
    for simulated, person in pairs:
        ours = [message["content"] for message in simulated["messages"][::2]]
        theirs = [person.lines[at].text for at in person.client_indices]
        if count := min(len(ours), len(theirs)):
            vectors += [encode(lines[:count]).mean(axis=0) for lines in (ours, theirs)]
            owners += [person.persona_id] * 2
    side = np.arange(len(owners)) % 2 == 0
    scores = cross_val_predict(
        SVC(), vectors, side, groups=owners, cv=GroupKFold(FOLDS), method="decision_function"
    )
    return auc_interval(scores, side, np.array(owners))


def main():
    options = parser(__doc__, "runs/people", file="Topical-Chat's valid_freq.json.")
    options.add_argument("--sft-steps", type=int, default=75)
    options.add_argument("--ppo-steps", type=int, default=3)
    options.add_argument("--temperature", type=float, default=1.0)
    options.add_argument("--models", nargs="+", default=MODELS, help="Those to evaluate.")
    options.add_argument("--held-out", type=int, default=64, help="People to evaluate on.")
    options.add_argument("--length", type=int, default=10, help="Utterances to evaluate at.")
    run_stages(options, [data, sft, ppo, evaluate, report])


if __name__ == "__main__":
    main()
