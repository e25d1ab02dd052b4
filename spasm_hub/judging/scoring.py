"""Judging the dialogues of a run folder."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter

from spasm_hub.common.blocking import gather
from spasm_hub.common.progress import Progress, notice
from spasm_hub.corpus.metrics import JudgeRecord, MetricDeclaration
from spasm_hub.corpus.records import Dialogue
from spasm_hub.corpus.scores import MetricResult, doubt_about_judge
from spasm_hub.generation.domain import Domain
from spasm_hub.judging.metric import Context, ContrastMetric, Metric, fit_contrasts
from spasm_hub.judging.registry import check_fields, judge_record, recipe_metrics
from spasm_hub.judging.sampling import sample_rank, sampled_share
from spasm_hub.recipes.recipe import Replies
from spasm_hub.runs.metered import Model
from spasm_hub.runs.replay import CallLog
from spasm_hub.runs.session import Job, RunSession

_PEERS = 1000  # The dialogues that a contrast is fitted on.


class Scorer:
    """`run_code` must be False if the session's recipe was read from the run folder."""

    def __init__(self, session: RunSession, retry_nulls: bool, run_code: bool = True) -> None:
        self._session, self._retry_nulls = session, retry_nulls
        store, recipe = self._store, self._recipe = session.store, session.recipe
        domains = {name: Domain(**body) for name, body in store.domain_contents().items()}
        named = recipe_metrics(recipe, domains, run_code=run_code)
        self._metrics = [metric for metric in named if metric.declaration.method != "text"]
        self.model = session.model(recipe.judge_spec) if recipe.judge.model else None
        self._embedder = None
        if any(metric.needs_embedder for metric in self._metrics):
            self._embedder = session.model(recipe.embedder_spec)
        # The client is probed as it spoke, and sampled as it was made, whatever this recipe says.
        made = store.last_recipe("run") or {}
        self._per_persona = made.get("dialogues_per_persona", 1)
        replies = Replies(**made.get("replies", {}))
        self._context = Context(
            recipe.model_copy(update={"replies": replies}),
            domains=domains,
            shared_judge=CallLog(store, "judge").engine(self.model) if self.model else None,
        )
        self._clients: dict[str, Model] = {}
        self._failed: set[str] = set()
        self._announced = False
        self._unprobed = 0
        self._verdicts = Counter[tuple[str, bool | None]]()  # By metric, and whether it passed.
        self._errors: dict[str, str] = {}
        self.record = self._joined_with_earlier(judge_record(recipe, self._metrics))

    def _joined_with_earlier(self, record: JudgeRecord) -> JudgeRecord:
        """A judge keeps the metrics of earlier recipes. Functions alone join the latest judge's."""
        earlier = [judge for _, judge in self._store.judges()]
        if record.model is None and earlier:
            own = {"versions": record.versions, "metrics": record.metrics}
            record = earlier[-1].model_copy(update=own)
        same = next((judge for judge in earlier if judge.name == record.name), None)
        return record.after(same) if same else record

    async def run(self) -> None:
        """Scores what this judge has not, but for what already failed in this session."""
        store = self._store
        await store.durable()
        if self._retry_nulls:  # A run has checked them against its domains.
            check_fields(self._metrics, self._stored_fields())
        names = [metric.declaration.name for metric in self._metrics]
        lacking = store.unjudged(self.record, names, self._retry_nulls)
        todo = [pair for pair in lacking if pair[1] not in self._failed]

        def jobs() -> Iterator[Job]:
            for persona_id, pairs in groupby(todo, itemgetter(0)):
                log, ids = CallLog(store, persona_id), {id_ for _, id_ in pairs}
                for dialogue in store.dialogues_of(persona_id):
                    if dialogue.id in ids:
                        yield self.score(dialogue, log, store.scores(dialogue.id, self.record))

        if todo and any(isinstance(metric, ContrastMetric) for metric in self._metrics):
            embedder = CallLog(store, "judge").engine(self._embedder) if self._embedder else None
            peers = list(islice(store.dialogues_at_random(), _PEERS))
            await fit_contrasts(self._metrics, peers, replace(self._context, embedder=embedder))
        if todo:
            total = store.count_dialogues()
            progress = Progress("Judged", total, total - len(todo))
            await self._session.work_through(jobs(), [self.model] if self.model else [], progress)
        if self._metrics and not self._failed:
            self._announce()
        if self._unprobed:
            notice(
                "The metrics that question the client's model about its persona are null for "
                f"{self._unprobed:,} imported dialogues."
            )

    async def score(
        self, dialogue: Dialogue, log: CallLog, stored: Mapping[str, MetricResult]
    ) -> None:
        store = self._store
        metrics = self._due(dialogue, stored)
        context = replace(
            self._context,
            judge=log.engine(self.model) if self.model else None,
            embedder=log.engine(self._embedder) if self._embedder else None,
            questions={},
        )
        if any(metric.declaration.method == "probe" for metric in metrics):
            if dialogue.history != "imported" and (client := self._client(dialogue.pairing)):
                context = replace(context, client=log.engine(client), client_spec=client.spec)
            else:
                self._unprobed += 1

        async def measure(metric: Metric) -> None:
            name = metric.declaration.name
            round = stored[name]["round"] + 1 if name in stored else 0
            result = await metric.score(dialogue, replace(context, round=round))
            result["round"] = round
            questions = context.questions.get(dialogue.persona_id)
            if questions and metric.declaration.detail("choices"):
                store.put_persona_data(self.record, name, dialogue.persona_id, questions)
            store.put_score(dialogue.id, self.record, name, result)
            self._count(metric.declaration, result)
            self._announce()

        self._failed.add(dialogue.id)
        await gather(map(measure, metrics))
        self._failed.discard(dialogue.id)

    def remarks(self) -> list[str]:
        """What the summary must say of the scores that were given in this session."""
        remarks = []
        for declared in (metric.declaration for metric in self._metrics):
            passed, failed, null = (self._verdicts[declared.name, v] for v in (True, False, None))
            remarks.append(doubt_about_judge(declared, failed, failed + passed))
            if error := self._errors.get(declared.name):
                remarks.append(f"{declared.name} left {null:,} scores null. First error: {error}")
        return list(filter(None, remarks))

    def _due(self, dialogue: Dialogue, stored: Mapping[str, MetricResult]) -> Sequence[Metric]:
        rank = sample_rank(dialogue, self._per_persona, self._recipe.seed)
        return [
            metric
            for metric in self._metrics
            if rank < sampled_share(metric.declaration, self._recipe.judge)
            # A contrast waits until the run's other dialogues are there.
            and (not isinstance(metric, ContrastMetric) or self._context.fitted)
            and (
                (known := stored.get(metric.declaration.name)) is None
                or (self._retry_nulls and known["unscored"])
            )
        ]

    def _count(self, declared: MetricDeclaration, result: MetricResult) -> None:
        for cells in result["turns"] if declared.per == "line" else [result["columns"]]:
            self._verdicts[declared.name, declared.passes(cells.get(declared.column))] += 1
            if declared.method == "function" and (error := cells.get(f"{declared.name}_reason")):
                self._errors.setdefault(declared.name, error.removeprefix("Unscored: "))

    def _stored_fields(self) -> Iterator[str]:
        for dialogue in self._store.dialogues():
            yield from dialogue.scenario
            yield from dialogue.persona.fields if dialogue.persona else ()

    def _client(self, pairing: str | None) -> Model | None:
        """The model that spoke, at the address that this recipe gives it if it names it too."""
        if pairing and pairing not in self._clients and (spoke := self._store.client(pairing)):
            # The recipe's local models are tied to their weights only if it judges with them.
            named = [
                spec.model_copy(update={"revision": spoke.revision})
                if spec.traits.loads_weights and not spec.revision
                else spec
                for spec in self._recipe.models.values()
            ]
            named.sort(key=lambda spec: spec.base_url != spoke.base_url)
            same = (spec for spec in named if spec.identity() == spoke.identity())
            self._clients[pairing] = self._session.model(next(same, spoke))
        return self._clients.get(pairing or "")

    def _announce(self) -> None:
        """A judge becomes the run's latest with its first score, so a wrong name hides nothing."""
        if not self._announced:
            self._announced = True
            self._store.put_judge(self.record, time.time())
