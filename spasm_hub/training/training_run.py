"""What the three methods share: checks before any weights load, the model, and the output."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, set_seed

from spasm_hub.common.display import Displayed
from spasm_hub.common.errors import SpasmError, require_extra
from spasm_hub.common.progress import Progress, notice
from spasm_hub.corpus.dataset import DatasetSource
from spasm_hub.corpus.records import Speaker
from spasm_hub.engines import loading
from spasm_hub.engines.merged_adapters import merged_adapter_files, separate_adapters
from spasm_hub.engines.revisions import pin_revision
from spasm_hub.training import hardware
from spasm_hub.training.data import TABLE_SPEAKERS, local_model, open_data
from spasm_hub.training.export.model_card import write_model_card
from spasm_hub.training.export.model_push import check_push, push_model
from spasm_hub.training.export.weights import save_model
from spasm_hub.training.folder import LOG_NAME, Location, OutputFolder
from spasm_hub.training.settings import Supervised, Training

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# These say how long a run goes on or how it saves memory, and leave each step's result as it is.
_FREE_SETTINGS = {"max_steps", "epochs", "save_steps", "activation_checkpointing"}
_LIBRARIES = ("spasm-hub", "torch", "transformers", "trl", "peft", "accelerate")


@dataclass(frozen=True)
class Trained(Displayed):
    folder: Path
    steps: int
    counts: dict[str, int]  # What was trained on, and what was left out.
    log: list[dict[str, Any]]
    url: str | None = None
    is_main_process: bool = True

    def __str__(self) -> str:
        counts = [f"{count:,} {name.replace('_', ' ')}" for name, count in self.counts.items()]
        lines = [
            f"Trained to step {self.steps:,}: {', '.join(counts)}.",
            f"The model is in {self.folder}",
        ]
        return "\n".join([*lines, *([f"Pushed to {self.url}"] if self.url else [])])


class TrainingRun[T: Training]:
    """Creating one reads no weights."""

    def __init__(
        self,
        settings: T,
        dataset: DatasetSource,
        config: str,
        model: Location,
        out: Location | None,
        push: str | None,
    ) -> None:
        require_extra("train", "accelerate", "peft", "trl")
        self.settings, self._push = settings, push
        self.speaker: Speaker = settings.speaker if isinstance(settings, Supervised) else "client"
        table = settings.method if self.speaker == "client" else f"{self.speaker}-{settings.method}"
        self.folder = OutputFolder(out or Path("runs", f"{config}-{table}"))
        earlier = self.folder.record()["plan"] if self.folder.has_progress() else {}
        self.earlier_plan = earlier
        # A resumed run stays on the commits that it began with, wherever `main` has moved.
        began_on = earlier.get("dataset", {})
        revision = began_on["revision"] if began_on.get("id") == dataset else None
        self.data = open_data(dataset, config, revision)
        if (owner := TABLE_SPEAKERS.get(config, self.speaker)) != self.speaker:
            raise SpasmError(
                f"Config '{config}' holds the {owner}'s lines. Leave --config out, and choose "
                "whose lines SFT or KTO learns with --speaker."
            )
        if not self.data.dataset.shards(self.data.config, "train"):
            raise SpasmError(f"Config '{config}' has no train split. Add personas, or use another.")

        spec = local_model(model, dtype=settings.dtype)
        self.state = hardware.process_state(spec, settings)
        self.is_sharded = hardware.launched_with("FSDP")
        self.device = self.state.device
        self.dtype = loading.pick_dtype(spec, self.device)
        if self.dtype == torch.float16 and self.device.type == "cpu":
            raise SpasmError("A CPU cannot train in float16. Leave `dtype` out.")
        began_on = earlier.get("base_model", {})
        known = {began_on["id"]: began_on["revision"]} if began_on.get("id") else {}
        self.spec = pin_revision(spec, known)
        self.tokenizer = loading.load_chat_tokenizer(self.spec)
        with loading.explain_loading(spec):
            shape = AutoConfig.from_pretrained(loading.location(spec), revision=self.spec.revision)
        self.context_length = getattr(shape.get_text_config(), "max_position_embeddings", None)
        if "result" not in self.folder.record():  # A finished model is pushed from any machine.
            hardware.check_memory(spec.public_name, shape, settings, self.dtype, self.state)
        if push:
            check_push(push)

    @property
    def on_cpu(self) -> bool:
        return self.device.type == "cpu"

    @property
    def recomputes_activations(self) -> bool:
        """On an accelerator memory is what runs out; on a CPU, time."""
        chosen = self.settings.activation_checkpointing
        return not self.on_cpu if chosen is None else chosen

    def say(self, text: str) -> None:
        if self.state.is_main_process:
            notice(text)

    @contextmanager
    def progress(self, total: int, done: int = 0, label: str = "") -> Iterator[Progress]:
        progress = Progress(label or self.settings.method.upper(), total, done)
        with progress if self.state.is_main_process else nullcontext():
            yield progress

    @contextmanager
    def running(self, more_plan: Mapping[str, Any]) -> Iterator[int]:
        """Claims the output folder, and gives the step to go on from."""
        is_folder = Path(loading.location(self.spec)).is_dir()
        plan = {
            "method": self.settings.method,
            "speaker": self.speaker,
            "base_model": {
                "name": self.spec.public_name,
                "id": None if is_folder else self.spec.model,
                "revision": self.spec.revision,
            },
            "dataset": self.data.record(),
            "settings": self.settings.model_dump(exclude={*_FREE_SETTINGS, "speaker"})
            | {"learning_rate": self.settings.rate, "dtype": str(self.dtype).partition(".")[2]},
            "processes": self.state.num_processes,
            **more_plan,
        }
        folder, is_main = self.folder, self.state.is_main_process
        folder.check(plan)
        loading.disable_cudnn_attention()
        self.state.wait_for_everyone()
        with (
            folder.locked() if is_main else nullcontext(),
            loading.explain_memory(self.spec.model),
        ):
            step = max(folder.last_step(), self._exported_step())
            if is_main:
                folder.write_record(folder.record() | {"plan": plan})
                folder.rewind_logs(step)
            self.state.wait_for_everyone()
            try:
                yield step
            except KeyboardInterrupt as interrupt:
                interrupt.add_note("The same command resumes from the last checkpoint.")
                raise

    def is_done(self, steps: int) -> bool:
        """Whether the folder has its model already, trained for `steps` or more."""
        exported, saved = self._exported_step(), self.folder.last_step()
        if exported >= max(steps, saved):
            self.say(f"{self.folder.path} already holds this model, after {exported:,} steps.")
            return True
        if exported > saved:
            raise SpasmError(
                f"{self.folder.path} has lost its checkpoints, so it cannot go on. "
                "Name it as the --model of a run with another --out."
            )
        if saved:
            self.say(f"Resuming after step {saved:,}.")
        return False

    def load_reference(self) -> Any:
        """The starting model, frozen."""
        return self._load(self.dtype).requires_grad_(False)

    def load_model(self) -> Any:
        """Trained weights are float32 whatever the precision, since updates vanish in 16 bits."""
        from peft import LoraConfig, get_peft_model

        settings, spec = self.settings, self.spec
        model = self._load(torch.float32 if settings.full else self.dtype)
        if model.dtype != self.dtype:  # Each pass rounds the weights.
            separate_adapters(model, merged_adapter_files(loading.location(spec), spec.revision))
        set_seed(settings.seed)  # Every process starts from the same adapter.
        unused = _outside_the_text_decoder(model)
        if settings.full:
            for module in unused.values():
                for weights in module.parameters(recurse=False):
                    weights.requires_grad = False
            return model
        lora = LoraConfig(
            task_type="CAUSAL_LM",
            r=settings.lora_rank,
            lora_alpha=2 * settings.lora_rank,
            target_modules="all-linear",
            exclude_modules=[
                name for name, module in unused.items() if isinstance(module, torch.nn.Linear)
            ]
            or None,
        )
        return get_peft_model(model, lora)

    def save_checkpoint(self, step: int) -> None:
        """Call it on every process, once each has written its part."""
        self.state.wait_for_everyone()
        if self.state.is_main_process:
            self.folder.seal(step)

    def export(self, model: Any, steps: int, counts: Mapping[str, int]) -> None:
        """Call it on every process. Only the first needs the `model`."""
        if self.state.is_main_process:
            folder = self.folder
            save_model(model, self.tokenizer, self.spec, folder.path, not self.settings.full)
            libraries = {name: version(name) for name in _LIBRARIES}
            result = {"steps": steps, "counts": dict(counts), "libraries": libraries}
            record = folder.record() | {"result": result}
            write_model_card(folder, record, self.data)
            folder.write_record(record)
        self.state.wait_for_everyone()

    def finish(self) -> Trained:
        folder, is_main = self.folder, self.state.is_main_process
        url = push_model(folder, self._push) if self._push and is_main else None
        result = folder.record()["result"]
        return Trained(
            folder.path, result["steps"], result["counts"], folder.entries(LOG_NAME), url, is_main
        )

    def _exported_step(self) -> int:
        return self.folder.record().get("result", {}).get("steps", 0)

    def _load(self, dtype: torch.dtype) -> Any:
        # FSDP moves each shard to its GPU, where the whole model may not fit.
        place = "cpu" if self.on_cpu or self.is_sharded else str(self.device)
        changes = {"device": place, "dtype": str(dtype).partition(".")[2]}
        return loading.load_chat_model(self.spec.model_copy(update=changes))


def _outside_the_text_decoder(model: Any) -> dict[str, Any]:
    """Modules that text never reaches, such as a vision tower. They would get no gradient."""
    if model.config.get_text_config() is model.config:
        return {}
    used = {*model.get_decoder().modules(), model.get_output_embeddings()}
    return {name: module for name, module in model.named_modules() if module not in used}


def diverged(step: int) -> SpasmError:
    return SpasmError(
        f"The loss at step {step:,} is not a number. Train into a new --out with a lower "
        "--learning-rate, or with `--dtype float32`."
    )
