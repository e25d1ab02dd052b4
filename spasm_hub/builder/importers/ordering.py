"""The rows that share an id, as dialogues: each utterance once, and in order."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from spasm_hub.builder.importers.times import DateOrder, Moment, date_orders, read_moment, steps
from spasm_hub.builder.importers.turns import Turns
from spasm_hub.common.column_names import USUAL_SPEAKERS
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.tables import Row, cell_text

_KEEP = "or give --keep-order to keep the file's order"


@dataclass(slots=True, eq=False)
class Utterance:
    place: str
    number: int  # Its position among the utterances of the file.
    part: int  # How many headers or sheets stand above it.
    when: Any  # Its number or its time, as written.
    speaker: str
    turns: Turns
    row: Row  # The cells that matter besides these.

    @property
    def said(self) -> tuple[object, ...]:
        return tuple(self.turns)


def without_repeats(rows: list[Utterance], annotator: str | None) -> list[Utterance]:
    """A table with a row for each annotator has each utterance several times."""
    first = (
        {row.row.get(annotator) for row in rows if row.said == rows[0].said} if annotator else ()
    )
    if len(first) < 2:
        return rows
    occurrences: Counter[object] = Counter()
    kept: dict[object, Utterance] = {}
    for row in rows:
        occurrences[key := (row.row.get(annotator or ""), row.said)] += 1
        kept.setdefault((row.said, occurrences[key]), row)
    return list(kept.values())


def split_reused_ids(groups: dict[str, list[Utterance]], origin: str) -> list[list[Utterance]]:
    """For rows with no numbers. Joined files may use an id again; a page break only divides one."""
    blocks = sorted((b for key, rows in groups.items() for b in _blocks(key, rows)), key=_start)
    parts: dict[str, set[int]] = {}
    is_woven = restarts = False
    for above, (key, rows) in pairwise([("", []), *blocks]):
        own = parts.setdefault(key, set())
        is_woven |= rows[0].part in own
        if own and rows[0].part not in own:
            restarts |= above[0] != key
            if len(parts) == 1:
                _refuse_reuse(origin, rows[0], "the same id goes on below a second header")
        own.add(rows[0].part)
    if restarts and is_woven:
        row = next(rows[0] for key, rows in blocks if rows[0].part != min(parts[key]))
        _refuse_reuse(origin, row, "an earlier id comes again below a second header")
    if is_woven and _are_whole_dialogues([rows for _, rows in blocks]):
        row = next(rows[0] for key, rows in blocks if rows[0] is not groups[key][0])
        _refuse_reuse(origin, row, "an earlier id comes again, after other whole dialogues")
    return [rows for _, rows in blocks] if restarts else list(groups.values())


def _blocks(key: str, rows: list[Utterance]) -> list[tuple[str, list[Utterance]]]:
    """The runs of rows that stand together in the file."""
    if rows[-1].number - rows[0].number < len(rows) and rows[-1].part == rows[0].part:
        return [(key, rows)]
    runs = groupby(enumerate(rows), lambda pair: (pair[1].number - pair[0], pair[1].part))
    return [(key, [row for _, row in run]) for _, run in runs]


def _start(block: tuple[str, list[Utterance]]) -> int:
    return block[1][0].number


def _are_whole_dialogues(blocks: list[list[Utterance]]) -> bool:
    """A live log changes its dialogue after any line or exchange, and mostly has times."""
    if any(rows[0].when is not None or len({row.speaker for row in rows}) < 2 for rows in blocks):
        return False
    return 2 * sum(len(rows) > 2 for rows in blocks) > len(blocks)


def _refuse_reuse(origin: str, row: Utterance, cause: str) -> None:
    raise SpasmError(
        f"{origin}, {row.place}: {cause}, so its rows may be one dialogue or two. If they are one, "
        "give --keep-order. If they are two, cut the file there and import both parts."
    )


class Order:
    """Sorts by a column of numbers or times, and stops where that leaves doubt."""

    def __init__(
        self,
        groups: Sequence[list[Utterance]],
        column: str,
        origin: str,
        given: DateOrder | None,
        are_numbers: bool,
    ) -> None:
        self._column, self._origin, self._are_numbers = column, origin, are_numbers
        whens = (row.when for rows in groups for row in rows)
        self._orders = [given] if given else date_orders(() if are_numbers else whens)
        self._groups = groups
        self._newest_first: bool | None = None

    def by_time(self, rows: list[Utterance]) -> list[Utterance]:
        readings = [self._sorted(rows, self._moments(rows, order)) for order in self._orders]
        if readings[0] != readings[-1]:
            raise SpasmError(
                f"{self._origin}, {rows[0].place}: a date such as {cell_text(rows[0].when)!r} may "
                "have the day or the month first, and this dialogue's order depends on it. Give "
                "--date-order dmy or --date-order mdy."
            )
        return readings[0]

    def by_number(self, rows: list[Utterance]) -> list[list[Utterance]]:
        """Several dialogues, if the numbers start again."""
        with suppress(ValueError, TypeError, OverflowError):
            numbers = [int(row.when) for row in rows]
            if numbers == sorted(set(numbers)):
                return [rows]
        moments = self._moments(rows, self._orders[0], gaps=False)
        numbered = list(zip(moments, rows, strict=True))
        runs = list(map(_each_once, self._runs(numbered) if _clashes(numbered) else [numbered]))
        for run in runs:
            self._refuse_clashes(run)
        return [self._sorted([row for _, row in run], [at for at, _ in run]) for run in runs]

    def _runs(self, numbered: _Numbered) -> list[_Numbered]:
        """Cut where the numbers go back to the first. All in one, if they do so in another way."""
        rises, falls = steps([moment for moment, _ in numbered])
        sign = -1 if falls > rises and self._is_newest_first() else 1
        runs = [[numbered[0]]]
        for (before, above), (moment, row) in pairwise(numbered):
            step = sign * (moment.value - before.value)
            if step < 0 or (step == 0 and row.part != above.part and row.speaker != above.speaker):
                runs.append([])
            runs[-1].append((moment, row))
        starts = {min(moment for moment, _ in run) for run in runs}
        return runs if len(starts) == 1 and min(map(len, runs)) > 1 else [numbered]

    def _refuse_clashes(self, numbered: _Numbered) -> None:
        """A speaker's several rows in one turn may share its number, if they stand together."""
        if not (clashes := _clashes(numbered)):
            return
        blocks = [key for key, _ in groupby((moment, row.speaker) for moment, row in numbered)]
        if len(blocks) > len(set(blocks)) or len(clashes) == len(blocks):
            row = clashes[0]
            raise SpasmError(
                f"{self._origin}, {row.place}: '{row.speaker}' has another utterance with the same "
                f"id and `{self._column}` ({cell_text(row.when)}), so these rows may be two "
                "dialogues. Name a column that tells them apart with --id-column, or a better "
                f"order with --order-column, {_KEEP} as one dialogue."
            )

    def _sorted(self, rows: list[Utterance], moments: list[Moment]) -> list[Utterance]:
        if not moments:
            return rows
        rises, falls = steps(moments)
        if not falls and (rises or not self._is_newest_first()):
            return rows
        forwards = [rows[at] for at in sorted(range(len(rows)), key=moments.__getitem__)]
        if rises and (falls <= rises or not self._is_newest_first()):
            return forwards
        backwards = rows[::-1]
        if rises:
            backwards = [
                rows[at] for at in sorted(range(len(rows) - 1, -1, -1), key=moments.__getitem__)
            ]
        elif moments[0].kind == "clock":
            return backwards
        # An export that is newest first has equal moments backwards too; a sorted sheet does not.
        # The speakers take turns, and the rows of one number are a question and its answer.
        are_numbers = self._are_numbers
        readings = [forwards, backwards] if are_numbers else [backwards, forwards]
        return min(readings, key=lambda one: (_joins(one), are_numbers and _is_answer(one[0])))

    def _is_newest_first(self) -> bool:
        if self._newest_first is None:
            every = (self._moments(rows, self._orders[0]) for rows in self._groups[:1000])
            counts = [steps(moments) for moments in every if moments]
            self._newest_first = sum(c[1] for c in counts) > sum(c[0] for c in counts)
        return self._newest_first

    def _moments(self, rows: list[Utterance], order: DateOrder, gaps: bool = True) -> list[Moment]:
        """With `gaps`, a row with no time has that of the row above."""
        moments: list[Moment] = []
        for row in rows:
            if gaps and row.when is None:
                moments += moments[-1:]
                continue
            moment = read_moment(row.when, order)
            kind = "number" if self._are_numbers else moments[0].kind if moments else None
            if moment is None or kind not in (None, moment.kind):
                wanted = "numbers" if self._are_numbers else "times of one kind"
                raise SpasmError(
                    f"{self._origin}, {row.place}: `{self._column}` puts the utterances in order, "
                    f"so it must hold {wanted}, not "
                    f"{cell_text(row.when)[:40]!r}. Fix it, name another with --order-column, "
                    f"{_KEEP}."
                )
            moments.append(moment)
        return moments[:1] * (len(rows) - len(moments)) + moments


_Numbered = list[tuple[Moment, Utterance]]


def _joins(rows: list[Utterance]) -> int:
    return sum(above.speaker == row.speaker for above, row in pairwise(rows))


def _is_answer(row: Utterance) -> bool:
    return USUAL_SPEAKERS.get(row.speaker) == "responder"


def _each_once(numbered: _Numbered) -> _Numbered:
    kept: dict[object, tuple[Moment, Utterance]] = {}
    for moment, row in numbered:
        kept.setdefault((moment, row.said), (moment, row))
    return list(kept.values())


def _clashes(numbered: _Numbered) -> list[Utterance]:
    """For each number at which one speaker says different things, the second of those rows."""
    first: dict[object, Utterance] = {}
    clashes: dict[object, Utterance] = {}
    for moment, row in numbered:
        if first.setdefault((moment, row.speaker), row).turns != row.turns:
            clashes.setdefault((moment, row.speaker), row)
    return list(clashes.values())
