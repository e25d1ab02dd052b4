"""When most of a file cannot be read: the cause, and the option that cures it."""

from spasm_hub.builder.importers.layout import Layout
from spasm_hub.builder.importers.result import FileImport
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.text import clean_text

_TELL_APART = "If the turns are split by something other than a new line, give that as --separator."
_ELSEWHERE = (
    "If the dialogues are in another column, name it with --dialogue-column. If a row is one "
    "utterance, give --speaker-column, --text-column and --id-column instead."
)
# Reasons that an option may cure. If most dialogues have one, the layout was misread.
_FIXES = {
    "unknown_speakers": "Give the client's name with --client. If the names change from one "
    "dialogue to the next, give --client first or --client second, by who speaks first.",
    "third_speaker": "Give each name with --client or --responder; both may be repeated. Or name "
    "a column that has each turn's role with --speaker-column.",
    "one_speaker": f"{_TELL_APART} If a row is one utterance, name the dialogue's id with "
    "--id-column, or give --one-dialogue if the file is one.",
    "no_speaker_names": f"Each turn must start with `Name:`. {_TELL_APART} If each line is a turn "
    f"with no name, give --separator '\\n'. {_ELSEWHERE}",
    "unknown_keys": "Name the keys of a turn's speaker and text with --speaker-column and "
    "--text-column. If these are no turns, give the path to the turns with --dialogue-column.",
    "unreadable": f"A dialogue is a transcript or a list of messages. {_ELSEWHERE}",
}


def refuse_a_misreading(
    result: FileImport, examples: dict[str, list[str]], layout: Layout, at_the_end: bool = False
) -> None:
    """`examples` are the names of the speakers or keys where each reason first arose."""
    usable = result.new + result.already_there
    curable = {reason: found for reason, found in result.dropped.items() if reason in _FIXES}
    misread = sum(found.count for found in curable.values())
    if misread > usable if at_the_end else misread and not usable:
        reason, found = max(curable.items(), key=lambda item: item[1].count)
        names = f", which has {', '.join(examples[reason])[:200]}" if examples[reason] else ""
        raise SpasmError(
            f"{result.file}: {misread:,} of {result.read:,} dialogues cannot be read "
            f"({reason.replace('_', ' ')}, first at {found.first}{clean_text(names)}). "
            f"{_not_found(reason, examples[reason], layout)}{_FIXES[reason]}"
        )
    if at_the_end and not usable:
        reasons = ", ".join(
            f"{r} {c.count:,} (first at {c.first})" for r, c in result.dropped.items()
        )
        raise SpasmError(f"{result.file} has no usable dialogue: {reasons}.")


def _not_found(reason: str, names: list[str], layout: Layout) -> str:
    """So that the advice is never just the option that was given."""
    given = [*layout.client, *layout.responder]
    if reason == "unknown_speakers" and given and not {*given} & {*names}:
        return f"None of them is '{given[0]}'. "
    if reason in ("unreadable", "no_speaker_names") and layout.dialogue_column:
        return f"'{layout.dialogue_column}' holds no turns that can be told apart. "
    return ""
