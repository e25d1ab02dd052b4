import asyncio
import random
import time
from collections import Counter
from dataclasses import replace
from threading import Event

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from peft import LoraConfig, get_peft_model

from spasm_hub.common.errors import SpasmError
from spasm_hub.engines.base import ContextOverflow, Request
from spasm_hub.engines.chat_template import render
from spasm_hub.engines.loading import load_chat_model
from spasm_hub.engines.products import bfloat16_is_faster
from spasm_hub.engines.transformers import TransformersEngine, decoder, packed_batch
from spasm_hub.recipes.models import ModelSpec
from tests.support.tiny_models import ask, by_generate, tiny_model, tiny_tokenizer

SLIDING = {"sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"]}
EXPERTS = {"num_experts_per_tok": 2, "num_local_experts": 4}
MULTIPLIERS = {
    "attention_multiplier": 0.2,
    "embedding_multiplier": 3.0,
    "residual_multiplier": 0.5,
    "logits_scaling": 4.0,
}
LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 1e4,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
    "original_max_position_embeddings": 128,
}
LINEAR = {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
}
# Architecture: whether it keeps a cache between requests, and its configuration.
ARCHITECTURES = {
    "llama": (True, {}),
    "qwen3": (True, {}),
    "qwen2": (True, SLIDING | {"use_sliding_window": True}),
    "smollm3": (True, {"no_rope_layers": [1, 0]}),
    "granite": (True, MULTIPLIERS),
    "gpt2": (True, {}),
    "mistral": (True, {"sliding_window": 16}),
    "mixtral": (True, EXPERTS),
    "gemma3_text": (True, SLIDING),
    "gemma2": (False, SLIDING),
    "gpt_oss": (False, SLIDING | EXPERTS),
    "phi3": (False, {"rope_parameters": LONGROPE, "original_max_position_embeddings": 128}),
    "qwen3_5_text": (False, LINEAR),
    "lfm2": (False, {"layer_types": ["conv", "full_attention"]}),
    "mamba": (False, {"state_size": 4, "intermediate_size": None}),
    "bloom": (False, {}),
}


def engine_on(model, **settings):
    return TransformersEngine.from_model(model, tiny_tokenizer(), **settings)


def complete(engine, *requests):
    async def together():
        return await asyncio.gather(*map(engine.complete, requests))

    return asyncio.run(together())


def watch_passes(model):
    """A list that gets the number of tokens in each forward pass."""
    sizes = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, x: sizes.append(x[0].numel()))
    return sizes


def warm(model, **settings):
    engine = engine_on(model, **settings)
    complete(engine, ask("", system="Warm up."))
    engine.forget()
    return engine, watch_passes(model)


def converse(engine, seed, dialogues, turns):
    """Ragged dialogues that run at once: every request with its completion."""
    calls = []

    async def dialogue(number):
        rng = random.Random(seed + number)
        messages = [{"role": "system", "content": f"You are person {number % 2}."}]
        for _ in range(turns):
            text = "".join(rng.choices("ab ", k=rng.choice([1, 5, 40, 90])))
            messages = [*messages, {"role": "user", "content": text}]
            request = Request(messages, "client", rng.randint(1, 7), session=str(number))
            completion = await engine.complete(request)
            calls.append((request, completion))
            messages = [*messages, {"role": "assistant", "content": completion.text}]
        engine.release(str(number))

    async def together():
        await asyncio.gather(*map(dialogue, range(dialogues)))

    asyncio.run(together())
    return calls


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_greedy_output_equals_generate(kind):
    keeps_cache, changes = ARCHITECTURES[kind]
    model = tiny_model(kind, **changes)
    engine, passes = warm(model)
    calls = converse(engine, seed=0, dialogues=3, turns=2)
    assert (sum(passes) < sum(done.input_tokens for _, done in calls)) == keeps_cache
    assert bool(engine._decoder) == (kind in decoder.MODEL_TYPES)
    for request, completion in calls:
        assert completion.sampled_ids == by_generate(model, request)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    concurrency=st.integers(1, 6),
    cache_gib=st.sampled_from([1e-6, 2e-4, 4e-4, 1]),
    step=st.sampled_from([7, 64, 1024]),
)
def test_no_limit_changes_the_output(seed, concurrency, cache_gib, step):
    model = tiny_model()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed_batch, "TOKENS_PER_STEP", step)
        engine = engine_on(model, concurrency=concurrency, cache_gib=cache_gib)
        calls = converse(engine, seed, dialogues=5, turns=3)
    for request, completion in calls:
        assert completion.sampled_ids == by_generate(model, request)


def test_simultaneous_requests_read_their_shared_prefix_once():
    engine, passes = warm(tiny_model())
    requests = [ask(f"{n}?", system="x" * 400, max_tokens=1) for n in range(5)]
    first, *_ = complete(engine, *requests)
    tail = len("0?\nassistant\n") + 2
    assert sum(passes) == first.input_tokens + 4 * tail


def test_equal_prompts_run_side_by_side():
    engine, passes = warm(tiny_model())
    first, *_ = complete(engine, *[ask("Hello.", max_tokens=1)] * 20)
    assert passes == [first.input_tokens, 19]


def test_a_later_turn_reads_only_its_new_tokens_until_the_session_is_released():
    engine, passes = warm(tiny_model())
    opening = ask("Hello.", max_tokens=1, session="a")
    added = [{"role": "assistant", "content": "Hi."}, {"role": "user", "content": "Well?"}]
    follow_up = replace(opening, messages=[*opening.messages, *added])
    (first,), (second,) = complete(engine, opening), complete(engine, follow_up)
    engine.release("a")
    complete(engine, follow_up)
    total = second.input_tokens
    assert passes == [first.input_tokens, total - first.input_tokens, total]


def test_a_short_request_joins_and_leaves_during_a_long_one():
    model = tiny_model()
    model.lm_head.register_forward_hook(never_end)
    model.lm_head.register_forward_hook(lambda *_: time.sleep(0.01))  # As a real model yields.
    engine = engine_on(model)

    async def race():
        long = asyncio.create_task(engine.complete(ask("long", max_tokens=900)))
        for text in "abc":
            await engine.complete(ask(text, max_tokens=2))
        assert not long.done()
        await engine.close()
        with pytest.raises(asyncio.CancelledError):
            await long

    asyncio.run(race())


def never_end(_, __, logits):
    logits[..., tiny_tokenizer().eos_token_id] = -torch.inf


def test_the_cache_stays_within_its_budget():
    budget = 300_000
    engine = engine_on(tiny_model(), cache_gib=budget / 2**30)
    for batch in range(3):
        complete(engine, *(ask("x" * 150, system=f"{batch}{n}") for n in range(12)))
        stored = [tensor for node in engine._batch._tree._by_age for tensor in node.tensors]
        held = sum(plane.untyped_storage().nbytes() for plane in stored + engine._batch._cache)
        assert budget / 2 < held <= budget


@pytest.mark.parametrize("kind", ["llama", "lfm2"])
def test_a_seeded_sample_ignores_its_batch_mates(kind):
    engine = engine_on(tiny_model(kind, **ARCHITECTURES[kind][1]))
    requests = [ask("x" * n, temperature=n % 3 * 0.7, seed=n) for n in range(9)]
    alone = [complete(engine, request)[0] for request in requests]
    engine.forget()
    assert complete(engine, *requests) == alone


@pytest.mark.parametrize("kind", ["llama", "lfm2"])
def test_samples_follow_the_plain_distribution_whatever_the_model_prefers(kind):
    model = tiny_model(kind, **ARCHITECTURES[kind][1])
    model.generation_config.update(do_sample=True, top_k=1, repetition_penalty=50.0)
    requests = [ask("a", "b", 1, temperature=0.6, seed=seed) for seed in range(600)]
    completions = complete(engine_on(model, concurrency=200), *requests)
    with torch.no_grad():
        logits = model(torch.tensor([completions[0].prompt_ids])).logits[0, -1]
    counts = Counter(completion.sampled_ids[0] for completion in completions)
    for token, probability in enumerate((logits / 0.6).softmax(-1).tolist()):
        assert counts[token] / 600 == pytest.approx(probability, abs=0.06)
    assert model.generation_config.top_k == 1


def test_the_end_of_turn_token_is_sampled_but_is_no_text():
    model = tiny_model()
    free = by_generate(model, ask("Hello."))
    model.generation_config.eos_token_id = [free[3]]
    (completion,) = complete(engine_on(model), ask("Hello.", max_tokens=4))
    assert (completion.sampled_ids, completion.cut_short) == (free[:4], False)
    assert completion.text == tiny_tokenizer().decode(free[:3], skip_special_tokens=True)


def test_a_request_may_fill_the_context_exactly():
    length = len(render(tiny_tokenizer(), ask("Hi").messages))
    engine = engine_on(tiny_model("gpt2", max_position_embeddings=length + 8))
    assert complete(engine, ask("Hi", max_tokens=8))[0].output_tokens == 8
    with pytest.raises(ContextOverflow, match=f"context of {length + 8}"):
        complete(engine, ask("Hi", max_tokens=9))


@pytest.mark.parametrize("kind", ["llama", "lfm2"])
def test_a_cancelled_request_stops_costing(kind):
    model = tiny_model(kind, **ARCHITECTURES[kind][1])
    engine, passes = warm(model)
    started, cancelled = Event(), Event()
    model.lm_head.register_forward_hook(never_end)
    model.lm_head.register_forward_hook(lambda *_: (started.set(), cancelled.wait(), None)[-1])

    async def withdraw():
        task = asyncio.create_task(engine.complete(ask("long", max_tokens=900)))
        await asyncio.to_thread(started.wait)
        task.cancel()
        await asyncio.wait([task])
        cancelled.set()
        return await engine.complete(ask("next", max_tokens=3))

    completion = asyncio.run(withdraw())
    assert len(passes) == 4
    assert completion.sampled_ids == by_generate(model, ask("next", max_tokens=3))


def test_running_out_of_memory_is_explained_and_the_engine_recovers():
    model = tiny_model()
    engine, _ = warm(model)
    hook = model.lm_head.register_forward_hook(lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(SpasmError, match="not enough memory"):
        complete(engine, ask("a"), ask("b"))
    hook.remove()
    assert complete(engine, ask("a"))[0].sampled_ids == by_generate(model, ask("a"))


def test_requests_outlive_a_gpu_that_fills_up():
    model = tiny_model()
    engine, passes = warm(model, cache_gib=3e-4)

    def allocate(*_):
        if len(passes) > 3 and len(engine._batch.running) > 2:
            raise torch.OutOfMemoryError

    hook = model.model.layers[1].register_forward_pre_hook(allocate)
    calls = converse(engine, seed=0, dialogues=6, turns=2)
    hook.remove()
    for request, completion in calls:
        assert completion.sampled_ids == by_generate(model, request)


def test_a_request_that_cannot_be_encoded_fails_alone():
    engine = engine_on(tiny_model())

    async def both():
        calls = map(engine.complete, [Request([], "client"), ask("a", max_tokens=2)])
        return await asyncio.gather(*calls, return_exceptions=True)

    failed, answered = asyncio.run(both())
    assert isinstance(failed, Exception)
    assert answered.output_tokens == 2


def test_broken_weights_are_an_error_and_not_a_reply():
    model = tiny_model()
    model.lm_head.weight.data[5] = torch.nan
    with pytest.raises(SpasmError, match="not a number"):
        complete(engine_on(model), ask("a"))


def test_a_live_lora_model_serves_rollouts_between_training_steps():
    config = LoraConfig(target_modules="all-linear", lora_dropout=0.5, init_lora_weights=False)
    model = get_peft_model(tiny_model(), config).train()
    model.activation_checkpointing_enable()
    policy, frozen = engine_on(model), engine_on(model, context=model.disable_adapter)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    request, seen = ask("Hello."), set()

    async def both():
        return await asyncio.gather(policy.complete(request), frozen.complete(request))

    for _ in range(2):
        tuned, base = asyncio.run(both())
        assert all(module.training for module in model.modules())
        assert tuned.sampled_ids == by_generate(model.eval(), request)
        assert base.sampled_ids == by_generate(tiny_model(), request)
        seen.add(tuple(tuned.sampled_ids))
        ids = torch.tensor([tuned.prompt_ids])
        model.train()(input_ids=ids, labels=ids).loss.backward()
        optimizer.step()
        policy.forget()
    assert len(seen) == 2


def test_half_precision_takes_the_fast_path():
    engine, passes = warm(tiny_model(initializer_range=0.1).bfloat16())
    complete(engine, ask("a", max_tokens=1))
    complete(engine, ask("a", max_tokens=1))
    assert passes[-1] == 1


@pytest.mark.parametrize("name", ["model.layers.0", "model.layers.1.self_attn.k_proj"])
@pytest.mark.parametrize("early", [True, False])
def test_a_hook_on_a_live_model_takes_effect_whenever_it_is_added(name, early):
    model = tiny_model()
    plain = by_generate(model, ask("Hello."))
    engine = engine_on(model) if early else warm(model)[0]
    if not early:
        complete(engine, ask("Other.", system="Other."))
    model.get_submodule(name).register_forward_hook(lambda _, __, output: -output)
    (completion,) = complete(engine, ask("Hello."))
    assert completion.sampled_ids != plain
    if early:  # Otherwise the prompts' common start is cached from before the hook.
        assert completion.sampled_ids == by_generate(model, ask("Hello."))


def test_a_model_that_only_looks_like_a_llama_keeps_its_own_pass():
    model = tiny_model()
    model.model.layers[0].mlp.act_fn = torch.nn.Tanh()
    (completion,) = complete(engine_on(model), ask("Hello."))
    assert completion.sampled_ids == by_generate(model, ask("Hello."))


@pytest.mark.parametrize("dtype", ["float32", "auto"])
def test_a_model_published_in_16_bits_is_rounded_only_if_its_dtype_is_auto(tmp_path, dtype):
    model = tiny_model("qwen2", initializer_range=0.1).bfloat16()
    model.save_pretrained(tmp_path)
    tiny_tokenizer().save_pretrained(tmp_path)

    async def share(engine):
        async with engine:
            return (await engine.choose(ask("Hello."), ["a", "b", "c"])).probabilities[0]

    exact = load_chat_model(spec := ModelSpec(engine="transformers", model=str(tmp_path)))
    found = asyncio.run(share(TransformersEngine(spec.model_copy(update={"dtype": dtype}))))
    exact.model.register_forward_hook(lambda *_: None)  # So that the stock pass runs.
    error = abs(found - asyncio.run(share(engine_on(exact))))
    assert error < 0.005
    assert (error > 1e-6) == (dtype == "auto" and bfloat16_is_faster())
