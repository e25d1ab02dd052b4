import json
from collections import Counter
from math import isfinite
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

from spasm_hub import SpasmError, run, train_kto, train_sft
from spasm_hub.cli import main
from spasm_hub.training.data import open_data
from spasm_hub.training.kto import balanced_weights
from tests.support import runs


def judged(folder, monkeypatch, verdict):
    """A small dataset whose prompt-to-line verdicts come from `verdict(earlier_lines)`."""
    monkeypatch.setattr(runs, "_turn", lambda _, metric, __, earlier: {metric: verdict(earlier)})
    options = {"histories": ["ecp"], "utterances": [4], "metrics": ["prompt_to_line"]}
    return runs.make_dataset(folder, personas=6, **options).folder


def test_sft_lowers_the_loss_also_on_a_no_ecp_config(dataset, model, tmp_path):
    log = train_sft(dataset, "no_ecp", model, tmp_path, max_steps=12, learning_rate=0.02).log
    assert log[-1]["validation_loss"] < 0.7 * log[0]["loss"]


def test_kto_moves_towards_the_consistent_lines(model, tmp_path, monkeypatch):
    monkeypatch.setattr(
        runs,
        "_lines",
        lambda random, *_: (
            runs.make_dialogue(
                "Bad cabbage.", f"Number {random.randrange(10**6)}?", "Faded edge.", "Fine."
            ).lines
        ),
    )
    data = judged(tmp_path / "run", monkeypatch, lambda earlier: float(not earlier))
    options = {"max_steps": 5, "batch_size": 6, "learning_rate": 0.01}
    last = train_kto(data, model=model, out=tmp_path / "out", **options).log[4]
    assert last["rewards/margins"] > 0.3


def test_lopsided_labels_weigh_the_same_and_give_no_nan(model, tmp_path, monkeypatch):
    weights = balanced_weights(Counter({True: 99, False: 1}))
    assert 99 * weights["desirable_weight"] == pytest.approx(weights["undesirable_weight"])
    verdicts = iter([1.0] * 4 + [0.0])
    data = judged(tmp_path / "run", monkeypatch, lambda _: next(verdicts, 1.0))
    trained = train_kto(data, model=model, out=tmp_path / "out", epochs=1, batch_size=8)
    assert trained.counts["inconsistent"] == 1
    assert all(isfinite(value) for entry in trained.log for value in entry.values())


@pytest.mark.parametrize(
    ("train", "verdict", "message"),
    [
        (train_kto, None, "Run `spasm-hub judge`"),
        (train_kto, 1.0, "pass, and KTO needs both kinds"),
        (train_kto, 0.0, "fail, and KTO needs both kinds"),
        (train_sft, 0.0, "nothing to learn from"),
    ],
)
def test_useless_labels_are_refused(train, verdict, message, model, tmp_path, monkeypatch):
    monkeypatch.delattr("spasm_hub.engines.loading.load_chat_model")
    data = judged(tmp_path / "run", monkeypatch, lambda _: verdict)
    with pytest.raises(SpasmError, match=message):
        train(data, model=model, out=tmp_path / "out")


def test_an_unjudged_dataset_suits_sft_but_not_kto(model, tmp_path, request):
    data = runs.make_dataset(tmp_path / "run", personas=3, judged=False, utterances=[4]).folder
    assert train_sft(data, model=model, out=tmp_path / "sft", max_steps=1).counts["lines"]
    request.getfixturevalue("no_weights")
    with pytest.raises(SpasmError, match="KTO learns from verdicts"):
        train_kto(data, model=model, out=tmp_path / "kto")


@pytest.mark.parametrize("train", [train_sft, train_kto])
def test_a_length_that_leaves_nothing_is_refused(train, dataset, model, tmp_path, no_weights):
    with pytest.raises(SpasmError, match="No line fits in 50 tokens"):
        train(dataset, model=model, out=tmp_path, max_length=50)


def test_the_validation_loss_reads_a_seeded_sample_of_every_domain(model, tmp_path, monkeypatch):
    options = {"personas": 40, "dialogues_per_persona": 1, "histories": ["ecp"], "utterances": [4]}
    data = open_data(runs.make_dataset(tmp_path, {"validation": 0.6}, **options).folder, "default")
    stored = [row["domain"] for row in data.rows("validation")]
    first, again, other = ([*data.sample("validation", 8, seed)] for seed in (0, 0, 1))
    assert first == again != other and len(first) == 8
    assert len({row["domain"] for row in first}) > len(set(stored[:8]))

    read = []
    monkeypatch.setattr(
        "transformers.Trainer.evaluate", lambda _, eval_dataset, **__: read.extend(eval_dataset)
    )
    train_sft(data.dataset.folder, model=model, out=tmp_path / "out", max_steps=1, batch_size=8)
    openings = {tuple(example["input_ids"][:40]) for example in read}
    assert len(read) == 8 and len(openings) > len(set(stored[:8]))


@pytest.mark.parametrize("method", ["sft", "kto"])
def test_the_responder_is_trained_by_the_metrics_on_it(method, model, recipe, tmp_path):
    def first_only(dialogue):
        return [1, 0, None]

    metric = {"name": "good", "per": "line", "speaker": "responder", "function": first_only}
    recipe |= {"domains": ["advice"], "personas": {"count": 4}, "turns": {"lengths": [6]}}
    recipe |= {"judge": {"metrics": [metric]}, "dataset": {"splits": {"test": 0, "validation": 0}}}
    run(recipe, tmp_path / "run")
    options = f"--model {model} --out {tmp_path}/out --max-steps 1"
    command = ["train", method, str(tmp_path / "run/dataset"), *options.split()]
    result = CliRunner().invoke(main, [*command, "--speaker", "responder"])
    assert " 8 lines," in result.stdout  # SFT leaves out the failed line, and KTO the unscored.
    assert "# Assistant: " in (tmp_path / "out/README.md").read_text()
    refusal = "speaker was 'responder'" if method == "sft" else "no client line"
    assert refusal in CliRunner().invoke(main, command).stderr
    assert "--speaker" in CliRunner().invoke(main, [*command, "--config", "responder_sft"]).stderr


def test_a_format_1_dataset_trains_without_its_copies(model, tmp_path):
    example = Path(__file__).parents[1] / "formats" / "format_1_copies"
    stored = pl.read_parquet(example / "sft/train-*.parquet")
    exact = sum(
        row["completion"][0]["content"] in [message["content"] for message in row["prompt"]]
        for row in stored.iter_rows(named=True)
    )
    trained = train_sft(example, model=model, out=tmp_path, max_steps=1, batch_size=2)
    assert exact > 10 and 0 < trained.counts["lines"] <= len(stored) - exact


def test_a_run_of_the_first_release_resumes_with_its_own_batch(dataset, model, tmp_path):
    train_sft(dataset, model=model, out=tmp_path, max_steps=1, batch_size=6)
    record = json.loads((file := tmp_path / "training.json").read_text())
    del record["plan"]["speaker"]
    record["plan"]["settings"]["batch_size"] = None  # It had more targets, so its default differed.
    file.write_text(json.dumps(record))
    assert train_sft(dataset, model=model, out=tmp_path, max_steps=2).steps == 2


def test_padding_changes_no_loss(dataset, model, tmp_path):
    alone, padded = (
        train_sft(
            dataset,
            model=model,
            out=tmp_path / str(n),
            max_steps=1,
            batch_size=4,
            micro_batch_size=n,
        ).log[0]["loss"]
        for n in (1, 4)
    )
    assert padded == pytest.approx(alone, rel=1e-4)
