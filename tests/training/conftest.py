import json

import pytest
from transformers import AutoModelForCausalLM, Gemma3Config

import spasm_hub
from tests.support.runs import make_dataset
from tests.support.tiny_models import save_babbler, tiny_model, tiny_tokenizer


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """A scripted, judged dataset of one domain."""
    folder = tmp_path_factory.mktemp("run")
    options = {"dialogues_per_persona": 1, "utterances": (4,), "domains": ["advice"]}
    return make_dataset(folder, {"validation": 0.1, "test": 0.08}, personas=40, **options).folder


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return save_babbler(tmp_path_factory.mktemp("models") / "tiny")


@pytest.fixture(scope="session")
def gemma(tmp_path_factory):
    """Gemma 3 as it is from 4B up, with a vision tower and a processor."""
    folder = tmp_path_factory.mktemp("gemma")
    text = tiny_model("gemma3_text", max_position_embeddings=4096).config
    sizes = {"hidden_size": 16, "intermediate_size": 16, "image_size": 28, "patch_size": 14}
    vision = sizes | {"num_hidden_layers": 1, "num_attention_heads": 2}
    config = Gemma3Config(text_config=text, vision_config=vision, mm_tokens_per_image=4)
    AutoModelForCausalLM.from_config(config).bfloat16().save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    for name in ("preprocessor_config.json", "processor_config.json"):
        (folder / name).write_text(json.dumps({"processor_class": "Gemma3Processor"}))
    return folder


@pytest.fixture
def recipe(server):
    """The scripted model as responder and judge."""
    return {
        "models": {"scripted": server.spec(retries=0)},
        "pairings": [{"client": "scripted", "responder": "scripted"}],
        "replies": {"max_tokens": 60, "temperature": 1},
        "judge": {"model": "scripted", "embedder": "scripted"},
    }


@pytest.fixture
def train(dataset, model, recipe):
    def run(method, out, dataset=dataset, model=model, config="advice", **options):
        usual = {"max_steps": 2, "batch_size": 2, "learning_rate": 1e-3}
        if method == "ppo":
            usual |= {"recipe": recipe, "update_epochs": 1}
        trainer = getattr(spasm_hub, f"train_{method}")
        return trainer(dataset, config, model, out, **usual | options)

    return run


@pytest.fixture
def no_weights(monkeypatch):
    def load(spec):
        raise AssertionError(f"{spec.model} was loaded")

    # The engine first: if this is its first import, it must find the real function to restore.
    monkeypatch.setattr("spasm_hub.engines.transformers.engine.load_chat_model", load)
    monkeypatch.setattr("spasm_hub.engines.loading.load_chat_model", load)
