"""The `nli` judge for the metrics. It is imported on use, so that other runs never load NumPy."""

from typing import TYPE_CHECKING

from spasm_hub.corpus.records import Dialogue
from spasm_hub.judging.metric import Context

if TYPE_CHECKING:
    from spasm_hub.judging.judges.nli import NliJudge


def nli_judge(dialogue: Dialogue, context: Context) -> NliJudge:
    from spasm_hub.judging.judges.nli import NliJudge

    assert context.judge
    return NliJudge(context.judge, context.recipe.judge_spec, dialogue.language)


def role_weights_version() -> str:
    from spasm_hub.judging.judges.roles import fingerprint

    return fingerprint()
