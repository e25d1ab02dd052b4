"""The policy, its value head and its frozen reference, as PPO reads and updates them."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from peft.helpers import disable_input_dtype_casting
from torch import Tensor
from torch.nn.functional import layer_norm
from torch.nn.utils.rnn import pad_sequence
from trl.trainer.utils import add_fused_lm_head, disable_dropout_in_model

from spasm_hub.training.examples import IGNORED, TokenSequence
from spasm_hub.training.settings import Ppo
from spasm_hub.training.target_head import read_targets
from spasm_hub.training.training_run import TrainingRun

_PRECISIONS = {torch.float32: "no", torch.bfloat16: "bf16", torch.float16: "fp16"}
_STATE_NAME = "state.pt"


class ForwardOutput(NamedTuple):
    log_probs: Tensor  # [reply tokens]
    values: Tensor  # [turns]


class ActorCritic:
    def __init__(self, run: TrainingRun[Ppo], temperature: float) -> None:
        settings = self._settings = run.settings
        AcceleratorState._reset_state()  # An earlier run in this process may have left another.
        self.accelerator = Accelerator(cpu=run.on_cpu, mixed_precision=_PRECISIONS[run.dtype])
        self.model = run.load_model()
        self._policy = self.model if settings.full else self.model.get_base_model()
        self._reference = run.load_reference() if settings.full else self._policy
        for model in {self._policy, self._reference}:
            add_fused_lm_head(model, temperature=temperature, outputs=("log_probs",))
        if run.recomputes_activations:
            disable_dropout_in_model(self._policy.train())  # It works in training mode only.
            self._policy.activation_checkpointing_enable()

        width = self._policy.get_output_embeddings().in_features
        self._value_head = torch.nn.Linear(width, 1, device=run.device)
        for weights in self._value_head.parameters():
            torch.nn.init.zeros_(weights)  # Right on average, since rewards are centred.
        self._actor = [weights for weights in self.model.parameters() if weights.requires_grad]
        self._weights = [*self._actor, *self._value_head.parameters()]
        groups = [
            {"params": self._actor, "lr": settings.rate},
            {"params": self._value_head.parameters(), "lr": settings.critic_learning_rate},
        ]
        self._optimizer = self.accelerator.prepare(torch.optim.AdamW(groups, weight_decay=0))

    def read(
        self, sequences: Sequence[TokenSequence], reference: bool = False
    ) -> list[ForwardOutput]:
        """One forward pass. A turn's value comes from the state before its first token."""

        def padded(rows: Iterator[list[int]], padding: int) -> Tensor:
            ids = pad_sequence([torch.tensor(row) for row in rows], True, padding)
            return ids.to(self.accelerator.device)

        # Padding is on the right, where a causal model needs no mask for it.
        ids = padded((sequence.input_ids for sequence in sequences), 0)
        labels = padded((sequence.labels for sequence in sequences), IGNORED)
        model = self._reference if reference else self._policy
        no_adapter = reference and not self._settings.full
        with (
            self.accelerator.autocast(),
            disable_input_dtype_casting(model),  # Autocast would only undo LoRA's cast.
            self.model.disable_adapter() if no_adapter else nullcontext(),
        ):
            output, states = read_targets(model, model, labels, input_ids=ids)
        lengths = [length for sequence in sequences for length in sequence.reply_lengths]
        # Detached, so that the critic's errors never move the policy.
        firsts = states[[0, *accumulate(lengths[:-1])]].detach().float()
        values = self._value_head(layer_norm(firsts, firsts.shape[1:]))[:, 0]
        log_probs = output.log_probs[0].split([sum(r.reply_lengths) for r in sequences])
        return list(
            map(
                ForwardOutput,
                log_probs,
                values.split([len(r.reply_lengths) for r in sequences]),
                strict=True,
            )
        )

    def step(self) -> bool:
        """Sums the gradients of all processes and applies them. False if they are not numbers.

        DDP would need every process to make equally many passes, which rollouts do not give.
        """
        accelerator = self.accelerator
        for weights in self._weights:
            own = torch.zeros_like(weights) if weights.grad is None else weights.grad
            weights.grad = accelerator.reduce(own, "sum")
        norm = accelerator.clip_grad_norm_(self._actor, self._settings.max_grad_norm)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return bool(norm.isfinite()) or accelerator.optimizer_step_was_skipped

    def save(self, checkpoint: Path, counts: dict[str, int]) -> None:
        checkpoint.mkdir(parents=True, exist_ok=True)
        states = [part.state_dict() for part in self._stateful()]
        weights = [weights.detach() for weights in self._weights]
        torch.save((weights, states, counts), checkpoint / _STATE_NAME)

    def load(self, checkpoint: Path) -> dict[str, int]:
        saved, states, counts = torch.load(checkpoint / _STATE_NAME, "cpu", weights_only=True)
        for weights, values in zip(self._weights, saved, strict=True):
            weights.data.copy_(values)
        for part, state in zip(self._stateful(), states, strict=True):
            part.load_state_dict(state)
        return counts

    def _stateful(self) -> list[Any]:
        return [part for part in (self._optimizer, self.accelerator.scaler) if part is not None]
