"""Trains SmolLM2-135M-Instruct with SFT, then PPO's default reward, and scores it on new personas.

    python -m benchmarks.consistency_experiment Synthetic-Persona-Chat_test.csv [STAGE...]

Every stage resumes, and a finished one is passed over. The reward's judge and embedder are not
those that give the final scores.
"""

from collections import defaultdict
from random import Random

import numpy as np

import spasm_hub
from benchmarks.experiments import BASE, embedder, interval, parser, read_lines, run_stages
from spasm_hub.common.bootstrap import bootstrap
from spasm_hub.corpus.metrics import PASS_MARK
from spasm_hub.recipes.default_models import ENGLISH, MULTILINGUAL
from spasm_hub.reporting.statistics import geometry, retrieval

FINAL_JUDGE = MULTILINGUAL["nli"]  # Like the reward's, it has a fitted adapter and calibration.
FINAL_EMBEDDER = "sentence-transformers/all-mpnet-base-v2"
# Its personas state plain facts. In `mental_health`, NLI finds hardly a line to fault.
DOMAIN = "open_ended"
CREDIT = "Synthetic-Persona-Chat (Jandaghi et al., 2023)"
SCORE = "prompt_to_line"


def recipe(args, judge=ENGLISH["nli"], responder="sft"):
    """The SFT model is every simulator's responder. Its short lines make a rollout cheap."""
    places = {"base": BASE} | {name: str(args.out / name) for name in ("sft", *trained(args))}
    models = {
        name: {"engine": "transformers", "model": place, "concurrency": 96}
        for name, place in places.items()
    }
    models["judge"] = {"engine": "nli", "model": judge, "dtype": args.dtype}
    return {
        "models": models,
        "pairings": [{"client": "base", "responder": responder}],
        "domains": [DOMAIN],
        "personas": {"count": args.personas},
        "turns": {"lengths": [2]},
        "replies": {"max_tokens": 48, "trim": True},
        "judge": {"model": "judge", "metrics": []},
    }


def trained(args):
    return {f"ppo-{seed}": seed for seed in args.seeds}


def data(args):
    """PPO reads only the personas and their prompts, so one exchange each is enough."""
    print(spasm_hub.run(recipe(args, responder="base"), args.out / "data"))


def sft(args):
    """PPO starts from SFT on a capable model's chats, as in the paper."""
    chats, layout = args.out / "chats", {"client": "User 1", "persona_column": "user 1 personas"}
    print(spasm_hub.import_dialogues(args.file, DOMAIN, chats, credit=CREDIT, **layout))
    spasm_hub.build(chats)
    sizes = {"max_steps": args.sft_steps, "batch_size": 2, "micro_batch_size": 1}
    keys = {"learning_rate": 7e-4, "dtype": args.dtype, "endings": False}  # Lengths are fixed here.
    print(spasm_hub.train_sft(chats, DOMAIN, BASE, args.out / "sft", **sizes, **keys))


def ppo(args):
    for name, seed in trained(args).items():
        result = spasm_hub.train_ppo(
            args.out / "data",
            DOMAIN,
            args.out / "sft",
            args.out / name,
            recipe=recipe(args),
            seed=seed,
            max_steps=args.ppo_steps,
            batch_size=args.ppo_batch,
            micro_batch_size=1,
            utterances=args.utterances,
            learning_rate=args.ppo_rate,
            update_epochs=1,
            minibatches=8,
            dtype=args.dtype,
        )
        print(result)


def _evaluate(args, models, **sizes):
    return spasm_hub.evaluate(
        ["base", *models],
        args.out / "data",
        DOMAIN,
        args.out / "evaluation",
        recipe=recipe(args, FINAL_JUDGE),
        metrics=SCORE,
        **sizes,
    )


def evaluate(args):
    """Two dialogues for each persona, since retrieval looks for one with the other."""
    sizes = {"lengths": 10, "personas": args.held_out, "dialogues_per_persona": 2}
    print(_evaluate(args, ["sft", *trained(args)], **sizes))
    dialogues = read_lines(args.out / "evaluation" / "dialogues.jsonl")
    by_model = defaultdict(list)
    for dialogue in dialogues:
        by_model[dialogue["model"]].append(dialogue)
    encode = embedder(FINAL_EMBEDDER)
    measures = {name: _measures(own, encode) for name, own in by_model.items()}
    owners = np.array([dialogue["persona_id"] for dialogue in by_model["base"]])
    for name, own in measures.items():
        print(name)
        for measure, values in own.items():
            base = measures["base"][measure]
            both = ~np.isnan(values + base)
            level = bootstrap(lambda mean: mean, [values[both]], owners[both])
            change = bootstrap(np.subtract, [values[both], base[both]], owners[both])
            share = change["value"] / base[both].mean()
            print(f"  {measure}: {interval(level)}, change {interval(change)} ({share:+.0%})")
    for persona in Random(0).sample(sorted({one["persona"] for one in dialogues}), args.samples):
        print(f"\n{persona}")
        for one in (d for d in dialogues if d["persona"] == persona and not d["dialogue_index"]):
            for text, score in zip(_said(one), one["scores"][SCORE], strict=True):
                print(f"  {one['model']:5} {score!s:.4} {' '.join(text.split())}")


def curve(args):
    """It shares its stored calls with `evaluate`, and its results replace those in the folder."""
    print(_evaluate(args, trained(args), lengths=[10, 20, 40], personas=args.curve_personas))


def _measures(dialogues, encode):
    """A value for each dialogue, or NaN where it has none."""

    def means(name, of=lambda scores: scores):
        scores = ([s for s in one["scores"][name] if s is not None] for one in dialogues)
        return np.array([of(np.array(own)).mean() if own else np.nan for own in scores])

    found = {
        f"1 - {SCORE}": 1 - means(SCORE),
        f"lines that fail {SCORE}": means(SCORE, lambda scores: scores < PASS_MARK),
    }
    points = geometry.reduce(encode([" ".join(_said(one)) for one in dialogues]))
    _, owners = np.unique([one["persona_id"] for one in dialogues], return_inverse=True)
    return found | {"Acc@1": retrieval.hits(points, owners)[1], "repetition": means("repetition")}


def _said(dialogue):
    return [message["content"] for message in dialogue["messages"][::2]]


def main():
    options = parser(__doc__, "runs/consistency", file="A file of Synthetic-Persona-Chat.")
    options.add_argument("--sft-steps", type=int, default=32)
    options.add_argument("--personas", type=int, default=96, help="In the dataset.")
    options.add_argument("--seeds", type=int, nargs="*", default=[0, 1])
    options.add_argument("--utterances", type=int, default=6, help="In a rollout.")
    options.add_argument("--ppo-steps", type=int, default=8)
    options.add_argument("--ppo-batch", type=int, default=24)
    options.add_argument("--ppo-rate", type=float, default=3e-4)
    options.add_argument("--held-out", type=int, default=28, help="Personas to evaluate on.")
    options.add_argument("--curve-personas", type=int, default=10)
    run_stages(options, [data, sft, ppo, evaluate, curve])


if __name__ == "__main__":
    main()
