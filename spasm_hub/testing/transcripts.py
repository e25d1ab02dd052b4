"""The dialogues that a test shows: each agent's worst, and those that the simulator spoiled."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from spasm_hub.common.tables import Row
from spasm_hub.common.text import clean_text, shortened
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.redaction import policy_for, redact
from spasm_hub.testing.faults.fault import KINDS
from spasm_hub.testing.trials import Trial

_LONGEST = 2000  # Characters of one line or tool call.
_NO_KEYS = policy_for(None, ["credential"])


def failed_metrics(trial: Trial, metrics: Sequence[MetricDeclaration]) -> list[str]:
    return [metric.name for metric in metrics if not metric.passes(trial.score(metric))]


def worst(trials: Sequence[Trial], metrics: Sequence[MetricDeclaration]) -> list[Trial]:
    """The agent's own failures, worst first. Each scenario comes once before any comes again."""

    def merit(trial: Trial) -> float:
        return fmean(metric.merit(trial.score(metric)) or 0 for metric in metrics) - trial.crashed

    own = [trial for trial in trials if trial.dialogue and not trial.fault]
    failing = sorted((t for t in own if t.crashed or failed_metrics(t, metrics)), key=merit)
    seen, ranked = Counter[object](), []
    for trial in failing:
        ranked.append((seen[trial.task], trial))
        seen[trial.task] += 1
    return [trial for _, trial in sorted(ranked, key=lambda pair: pair[0])]


def transcript(trial: Trial, metrics: Sequence[MetricDeclaration]) -> Row:
    """With no credential: these reports are often kept by a CI service."""
    dialogue, notes, lines = trial.dialogue, [], []
    assert dialogue
    if fault := trial.fault:
        notes.append(f"The simulator {KINDS[fault.kind]} in line {fault.line + 1}. {fault.reason}")
    if dialogue.agent_error:
        notes.append(f"The agent crashed. {dialogue.agent_error}")
    elif dialogue.stop_reason == "loop" and not fault:
        notes.append("The dialogue went round in a loop, which is counted as the agent's.")
    for metric in metrics:
        value = trial.scores.get(metric.name)
        shown = "has no value" if value is None else f"is {value:.2g}"
        if not dialogue.agent_error:
            notes.append(f"{metric.name} {shown}. {trial.reasons.get(metric.name, '')}".strip())
    for at in range(len(dialogue.lines) + 1):
        for call in dialogue.tool_calls:
            if call.line == at:
                lines.append(("tool", f"{call.name}({call.arguments}) gave {call.result}"))
        for speaker, text in dialogue.lines[at : at + 1]:
            lines.append((f"{at + 1}. {'agent' if speaker == 'responder' else speaker}", text))
    return {
        "agent": trial.agent,
        "case": trial.case,
        "id": dialogue.id,
        "persona": _shown(str(dialogue.persona or "")),
        "scenario": _shown("; ".join(f"{n}: {value}" for n, value in dialogue.scenario.items())),
        "notes": list(map(_shown, notes)),
        "lines": [{"speaker": speaker, "text": _shown(text)} for speaker, text in lines],
    }


def as_text(shown: Row, width: int = _LONGEST) -> str:
    rows = [f"{shown['agent']}, {shown['case']}", shown["scenario"] or shown["persona"]]
    rows += shown["notes"]
    rows += [f"  {line['speaker']}: {line['text']}" for line in shown["lines"]]
    return "\n  ".join(shortened(row.replace("\n", " "), width) for row in rows)


def _shown(text: str) -> str:
    return shortened(redact(clean_text(text), _NO_KEYS)[0], _LONGEST)
