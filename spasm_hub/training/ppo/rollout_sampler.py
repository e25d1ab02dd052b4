"""Which personas each step of PPO gets, and the fixed models that the policy meets."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from math import ceil
from random import Random
from typing import Any

from spasm_hub.common.background_loop import BackgroundLoop
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.progress import notice
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import DatasetSource
from spasm_hub.corpus.records import Briefing, Dialogue, Persona, to_lines
from spasm_hub.engines.revisions import pin_revision
from spasm_hub.engines.transformers import TransformersEngine
from spasm_hub.judging.registry import check_fields
from spasm_hub.recipes.loading import Overrides, RecipeSource
from spasm_hub.recipes.recipe import Budget, Recipe
from spasm_hub.runs.pins import prompts_of
from spasm_hub.runs.session import RunSession
from spasm_hub.runs.store import RunStore
from spasm_hub.training import fixed_models, hardware
from spasm_hub.training.folder import CALLS_FOLDER, ROLLOUTS_NAME
from spasm_hub.training.ppo.rewards import RewardFunction, weighted_metrics
from spasm_hub.training.ppo.rollouts import Environment, Episode
from spasm_hub.training.settings import Ppo
from spasm_hub.training.training_run import TrainingRun

_MAX_DEFAULT_UTTERANCES = 20
_RECENT_STEPS = 3
_MOST_PEERS = 1000


class RolloutSampler:
    """Creating one reads no weights. Only the seed and the step decide a rollout's randomness."""

    def __init__(
        self,
        run: TrainingRun[Ppo],
        recipe: RecipeSource,
        overrides: Overrides,
        reward_function: RewardFunction | None,
        human: DatasetSource | None = None,
    ) -> None:
        settings, processes = run.settings, run.state.num_processes
        loaded = fixed_models.recipe_with_responder(recipe, overrides, human)
        loaded = fixed_models.with_data_defaults(loaded, run.data)
        self._domains = fixed_models.known_domains(run.data, loaded)
        wanted = {} if reward_function else settings.reward
        self._metrics, weights = weighted_metrics(loaded, self._domains, wanted)
        self._run, self._reward = run, reward_function or weights
        self.recipe = self._for_this_process(loaded)
        self.temperature = self.recipe.replies.of("client").temperature
        if not self.temperature:
            raise SpasmError("PPO learns by sampling. Use `--set replies.client.temperature=0.7`.")
        fixed_models.check_speakers([fixed_models.responder_spec(self.recipe)])

        needs_persona = bool(weights) and all(m.declaration.needs_persona for m in self._metrics)
        self.openings = [o for o in run.data.openings("train") if o.persona or not needs_persona]
        if not self.openings:
            raise SpasmError(
                f"No training dialogue has a persona, which {' and '.join(weights)} needs. "
                "Give --reward a metric that needs none."
            )
        check_fields(self._metrics, fixed_models.field_names(self.openings))
        usual = min(2 * ceil(run.data.usual_length() / 2), _MAX_DEFAULT_UTTERANCES)
        self._utterances = settings.utterances or usual
        self.batch = ceil(settings.batch(len(self.openings)) / processes) * processes

    def plan(self) -> dict[str, Any]:
        record = fixed_models.describe(self.recipe, self._metrics)
        return {"batch": self.batch, "utterances": self._utterances, "partners": record}

    @contextmanager
    def opened(self, model: Any) -> Iterator[Callable[[int], list[Episode]]]:
        """Gives a function from a step to this process's episodes, played by `model` as it is."""
        run, state = self._run, self._run.state
        share = self.batch // state.num_processes
        policy = TransformersEngine.from_model(model, run.tokenizer, concurrency=share)
        environment = Environment(
            policy, run.tokenizer, self._utterances // 2, self._reward, run.settings.guards
        )
        calls = run.folder.path / CALLS_FOLDER / str(state.process_index)
        recent = _RECENT_STEPS * self.batch
        self._recent = deque(
            map(self._as_dialogue, run.folder.entries(ROLLOUTS_NAME, recent)), recent
        )
        with ExitStack() as stack:
            store = stack.enter_context(RunStore(calls, "create"))
            # Engines keep their connections on one event loop, which runs beside the updates.
            loop = stack.enter_context(BackgroundLoop("rollouts"))
            session = RunSession(store, self.recipe)
            for opened in (session, policy):
                stack.enter_context(loop.entered(opened))
            fixed = fixed_models.FixedModels(session, run.data, self._domains, self._metrics)

            def roll_out(step: int) -> list[Episode]:
                others = fixed.scoped(f"step {step}")
                own = self._draw(step)[state.process_index :: state.num_processes]
                peers = [*reversed(self._recent), *self.openings[:_MOST_PEERS]]
                with prompts_of(store):  # The session's own are set in another task.
                    episodes, failures = loop.wait_for(environment.roll_out(others, own, peers))
                policy.forget()
                for reason, count in failures.most_common(1):
                    if not any(episode.dialogue.lines for episode in episodes):
                        raise SpasmError(f"The rollouts of step {step:,} failed: {reason}")
                    notice(f"{count:,} rollouts failed, and are left out: {reason}")
                return episodes

            yield roll_out

    def remember(self, records: Sequence[Row]) -> None:
        """One batch is too little to fit a discriminator on, so the latest few steps count too."""
        self._recent.extend(map(self._as_dialogue, records))

    @staticmethod
    def _as_dialogue(record: Row) -> Dialogue:
        """With what a contrast reads, from a record, so that a resumed run has the same."""
        return Dialogue(
            domain=record.get("domain", ""),
            history="ecp",
            lines=to_lines(record["messages"]),
            briefing=Briefing("", "", "", record.get("language")),
            persona=record["persona"] and Persona(record["persona"], {}, record["persona_id"]),
        )

    def count(self, records: Sequence[Row]) -> dict[str, int]:
        """Where the reward has a judge, a line counts as scored only by its verdict."""
        judged = [metric.declaration.name for metric in self._metrics if metric.needs_judge]
        verdicts = [
            any(score is not None for score in line)
            for record in records
            for line in zip(*map(record["scores"].get, judged or record["scores"]), strict=True)
        ]
        return {
            "dialogues": len(records),
            "failed_dialogues": self.batch - len(records),
            "scored_lines": sum(verdicts),
            "unscored_lines": verdicts.count(False),
            "rejected_replies": sum(bool(record["fault"]) for record in records),
        }

    def check_signal(self, counts: Counter[str], records: Sequence[Row]) -> None:
        """Stops a run that has had nothing to learn from."""
        if counts["scored_lines"]:
            return
        if counts["unscored_lines"]:
            raise SpasmError(
                "No line of the first rollouts got a score, so there is nothing to learn from. "
                "Use another judge or --reward, or more --utterances."
            )
        ((fault, _),) = Counter(record["fault"] for record in records).most_common(1)
        raise SpasmError(
            f"The model gave no usable line in the first rollouts ({fault}). Raise "
            "replies.max_tokens or set replies.trim=true with --set, or start from `train sft`."
        )

    def _draw(self, step: int) -> list[tuple[Dialogue, int]]:
        """The step's openings and seeds. Each comes up once before any comes up again."""
        seed, count = self._run.settings.seed, len(self.openings)
        positions = range((step - 1) * self.batch, step * self.batch)
        orders = {
            epoch: Random(derive_seed(seed, epoch)).sample(self.openings, count)
            for epoch in {position // count for position in positions}
        }
        return [(orders[at // count][at % count], derive_seed(seed, "at", at)) for at in positions]

    def _for_this_process(self, recipe: Recipe) -> Recipe:
        """Fixed models on exact weights and this process's device, with its share of the budget."""
        run, processes = self._run, self._run.state.num_processes
        earlier = run.earlier_plan.get("partners", {})
        known = {
            model["model"]: model["revision"]
            for model in filter(None, map(earlier.get, ("responder", "judge")))
        }

        names = recipe.models.keys() & fixed_models.model_names(recipe, self._metrics)
        pinned = {name: pin_revision(recipe.models[name], known) for name in names}
        models = recipe.models | hardware.beside_the_policy(pinned, run.device, processes)
        tokens, cost = recipe.budget.tokens, recipe.budget.cost
        budget = Budget(tokens=tokens and ceil(tokens / processes), cost=cost and cost / processes)
        return recipe.model_copy(update={"models": models, "budget": budget})
