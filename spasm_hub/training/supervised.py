"""Running a TRL trainer on sequences and masks of our own, for SFT and KTO."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from math import ceil, isfinite
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from datasets import Dataset
from torch.optim.lr_scheduler import LambdaLR
from transformers import PrinterCallback, TrainerCallback

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import Progress
from spasm_hub.common.tables import Row
from spasm_hub.training.examples import TurnEncoder
from spasm_hub.training.folder import LOG_NAME
from spasm_hub.training.settings import Kto, Sft
from spasm_hub.training.target_head import skip_prompt_logits
from spasm_hub.training.training_run import Trained, TrainingRun, diverged

IDS = pa.list_(pa.int32())
MAX_VALIDATION = 256
_SAVE_STEPS = 50
_MAX_WARMUP_STEPS = 20


def turn_encoder(run: TrainingRun[Sft] | TrainingRun[Kto], read_once: bool) -> TurnEncoder:
    most = min(run.settings.max_length, run.context_length or run.settings.max_length)
    return TurnEncoder(run.tokenizer, most, read_once, run.speaker, run.settings.endings)


def train_rows(run: TrainingRun[Any]) -> Iterator[Row]:
    shards = run.data.dataset.shards(run.data.config, "train")
    with run.progress(sum(shard.rows for shard in shards), label="Dialogues read") as progress:
        for row in run.data.rows("train"):
            yield row
            progress.done += 1


def validation_rows(run: TrainingRun[Any]) -> Iterator[Row]:
    return run.data.sample("validation", MAX_VALIDATION, run.settings.seed)


def to_dataset(rows: Iterable[Row], schema: pa.Schema) -> Dataset:
    """A thousand rows at a time, since Python's integers take nine times the room of Arrow's."""
    rows, parts = iter(rows), []
    while part := list(islice(rows, 1000)):
        parts.append(pa.RecordBatch.from_pylist(part, schema))
    return Dataset(pa.Table.from_batches(parts, schema), fingerprint="unused")


def report_counts(run: TrainingRun[Any], encoder: TurnEncoder) -> None:
    counts = encoder.counts
    if not counts["lines"] and counts["too_long"]:
        raise SpasmError(
            f"No line fits in {encoder.max_length:,} tokens with its system prompt and the line "
            "that it answers. Raise --max-length, or use a model with a longer context."
        )
    run.say(
        f"{counts['lines']:,} {run.speaker} lines to learn from; "
        f"{counts['shortened']:,} of them lost old turns to fit {encoder.max_length:,} tokens, "
        f"and {counts['too_long']:,} more did not fit."
    )


def fit(
    run: TrainingRun[Any],
    trainer_class: Any,
    config_class: Any,
    train: Dataset,
    validation: Dataset,
    counts: Mapping[str, int],
    with_reference: bool = False,
    **config: Any,
) -> Trained:
    from peft.helpers import disable_input_dtype_casting

    settings, processes = run.settings, run.state.num_processes
    # A resumed run keeps its batch, even if an upgrade has changed which lines are targets.
    batch = settings.batch_size or run.earlier_plan.get("batch") or settings.batch(len(train))
    micro_batch, accumulation = settings.split_batch(batch, processes)
    steps_per_epoch = ceil(len(train) / (micro_batch * accumulation * processes))
    steps = settings.steps(steps_per_epoch)
    with run.running({"batch": micro_batch * accumulation * processes}) as start:
        if run.is_done(steps):
            return run.finish()
        steps = max(steps, start)
        arguments = config_class(
            output_dir=str(run.folder.checkpoints),
            max_steps=steps,
            per_device_train_batch_size=micro_batch,
            per_device_eval_batch_size=micro_batch,
            gradient_accumulation_steps=accumulation,
            learning_rate=settings.rate,
            warmup_steps=min(steps_per_epoch // 20, _MAX_WARMUP_STEPS),
            max_grad_norm=settings.max_grad_norm,
            use_cpu=run.on_cpu,
            bf16=run.dtype == torch.bfloat16,
            fp16=run.dtype == torch.float16,
            ddp_find_unused_parameters=False,
            save_steps=settings.save_steps or _SAVE_STEPS,
            logging_steps=1,
            logging_nan_inf_filter=False,
            disable_tqdm=True,
            report_to="none",
            seed=settings.seed,
            max_length=None,  # The sequences already fit.
            pad_to_multiple_of=None if run.on_cpu else "auto",
            **_memory_options(run),
            **config,
        )
        arguments._n_gpu = min(arguments.n_gpu, 1)  # Several GPUs take `accelerate launch`.
        trainer = _ours(trainer_class)(
            model=run.load_model(),
            args=arguments,
            train_dataset=train,
            processing_class=run.tokenizer,
            **({"ref_model": run.load_reference()} if with_reference else {}),
        )
        trainer.remove_callback(PrinterCallback)
        model = trainer.model
        skip_prompt_logits(model if settings.full else model.get_base_model())
        if with_reference:
            skip_prompt_logits(trainer.ref_model)
        with run.progress(steps, start) as progress:
            trainer.add_callback(_LoggingCallback(run, progress))
            checkpoint = str(run.folder.checkpoint(start)) if start else None
            # Autocast would only undo LoRA's cast of each input to float32.
            with suppress(_NoStepsLeft), disable_input_dtype_casting(model):
                trainer.train(resume_from_checkpoint=checkpoint)
        # Otherwise a short run would spend most of its time here.
        most = min(MAX_VALIDATION, steps * micro_batch * accumulation * processes)
        if count := min(len(validation), most):
            order = np.random.default_rng(settings.seed).permutation(len(validation))
            trainer.evaluate(validation.select(order[:count]))
        run.export(_gathered(run, trainer) if run.is_sharded else model, steps, counts)
        return run.finish()


def _memory_options(run: TrainingRun[Any]) -> dict[str, Any]:
    """The launcher's own defaults are FSDP 1 on the model as one piece, which saves no memory."""
    options = {"activation_checkpointing": run.recomputes_activations}
    if not run.is_sharded:
        return options
    sharding = {
        "version": 2,
        "auto_wrap_policy": "TRANSFORMER_BASED_WRAP",
        "state_dict_type": "SHARDED_STATE_DICT",
        "cpu_ram_efficient_loading": True,
        # FSDP's own kind renames the layers, and an adapter's checkpoint then fails to load.
        "activation_checkpointing": False,
    }
    return options | {"fsdp": True, "fsdp_config": sharding}


def _gathered(run: TrainingRun[Any], trainer: Any) -> Any:
    """On the first process, a whole model on the CPU with the weights of all shards."""
    weights = trainer.accelerator.get_state_dict(trainer.model)
    if not run.state.is_main_process:
        return None
    model = run.load_model()
    model.load_state_dict(weights)
    return model


def _ours(trainer_class: Any) -> Any:
    class Ours(trainer_class):
        def _prepare_dataset(self, dataset: Dataset, *_: object) -> Dataset:
            return dataset  # TRL would tokenise it again, and drop long rows without a word.

        def create_scheduler(self, *_: object, **__: object) -> LambdaLR:
            """No step has rate 0. With no decay, a longer run starts just as a shorter one did."""
            warmup = self.args.warmup_steps + 1
            self.lr_scheduler = LambdaLR(self.optimizer, lambda step: min((step + 1) / warmup, 1))
            return self.lr_scheduler

        def _send_telemetry(self) -> None:
            """Nothing about a run leaves the machine."""

        def create_model_card(self, *_: object, **__: object) -> None:
            """The output folder gets a card of its own."""

    return Ours


class _NoStepsLeft(Exception):
    """Only the export is missing. The trainer has loaded its checkpoint, and would step again."""


class _LoggingCallback(TrainerCallback):
    def __init__(self, run: TrainingRun[Any], progress: Progress) -> None:
        self._run, self._progress = run, progress

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: object) -> None:
        if state.global_step >= args.max_steps:
            raise _NoStepsLeft

    def on_log(self, args: Any, state: Any, control: Any, logs: Row, **_: object) -> None:
        self._progress.done = step = state.global_step
        if "eval_loss" in logs:
            entry = {"validation_loss": logs["eval_loss"]}
        elif "loss" in logs:
            entry = {name: value for name, value in logs.items() if name != "num_tokens"}
            if not isfinite(logs["loss"]):
                raise diverged(step)
        else:
            return
        if state.is_world_process_zero:
            self._run.folder.append(LOG_NAME, [{"step": step, **entry}])

    def on_save(self, args: Any, state: Any, control: Any, **_: object) -> None:
        self._run.save_checkpoint(state.global_step)
