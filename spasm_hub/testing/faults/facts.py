"""Whether the client said what its scenario rules out, and which facts an agent asks it for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from spasm_hub.common.languages import fold
from spasm_hub.common.text import sentences, words
from spasm_hub.corpus.records import Dialogue, Line
from spasm_hub.generation.termination import asks_something
from spasm_hub.testing.faults.fault import Fault, content, has, phrase_lists, stems

# Such as A-1042, #88213 or XK7Q2P. A plain number of under five digits may be a year or a price.
_IDENTIFIER = re.compile(
    r"(?<![a-z0-9$€£.,-])(?=[a-z0-9-]*\d)"
    r"(?:[a-z]{1,4}-?\d{3,}[a-z0-9-]*|\d{5,}|(?:\d{3,}-)+\d{3,}|(?<=#)\d{3,}|(?=\w{6})[a-z]+\d+[a-z]\w*)(?![a-z0-9])"
)
_NUMBERS = phrase_lists()["numbers"]
_AGO = re.compile(
    rf"\b(\d+|{'|'.join(_NUMBERS)}) (day|week|month|year)s? ago\b|(?<!before )\b(yesterday)\b"
)
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_ROUNDING = 1.6  # "A week ago" is a fair word for five days, and "a month ago" for 45.
_NAMED_VALUE_WORDS = 8  # A longer value is a story, which a client retells in its own words.
_GENERIC = stems("a an the my your of to for is it get out pair set new number id code name")


class ScenarioValues:
    """For each field of a test's scenarios, the words that belong to only one of its values."""

    def __init__(self, scenarios: Iterable[Mapping[str, str]]) -> None:
        self._owners: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for scenario in scenarios:
            for name, value in scenario.items():
                if len(words(value)) <= _NAMED_VALUE_WORDS and not re.search(r"\d", value):
                    for stem in stems(value) - _GENERIC:
                        self._owners[name][stem].add(value)

    def marks(self, name: str, value: str) -> set[str]:
        return {stem for stem in stems(value) if self._owners[name].get(stem) == {value}}

    def named(self, name: str, said: frozenset[str]) -> list[str]:
        """The field's values that `said` names, by their last word or by all their marks."""
        owners = self._owners[name]
        values = {value for stem in said & owners.keys() for value in owners[stem]}
        return sorted(
            value
            for value in values
            if (marks := self.marks(name, value))
            and (marks <= said or marks & stems(words(value)[-1]) & said)
        )


def states(text: str, value: str) -> bool:
    """Whether `text` gives this value, however it is spaced or shortened."""
    if codes := _IDENTIFIER.findall(fold(value)):
        return any(re.sub(r"^[a-z]+-?(?=\d+$)", "", _bare(code)) in _bare(text) for code in codes)
    own = stems(value) - _GENERIC
    return len(own & stems(text)) >= min(2, len(own) / 2) > 0


def questions(text: str) -> str:
    """The sentences of an agent's line that want an answer before the work can go on."""
    asking = (each for each in sentences(text) if asks_something(each) or has("asks", each))
    return " ".join(each for each in asking if not has("wraps_up", each))


def asked_values(question: str, scenario: Mapping[str, str]) -> list[str]:
    """The values of the fields that `question` names. "Order" alone does not ask for its number."""
    asked, found = stems(question), []
    for name, value in scenario.items():
        wanted = stems(name) - _GENERIC
        is_code = _IDENTIFIER.fullmatch(fold(value).lstrip("#"))
        names_a_code = asked & stems("number id code reference no which número nummer numéro")
        asks_no_more = content(question, None) - stems("ahead enter provide") <= wanted
        if wanted and wanted <= asked and (names_a_code or asks_no_more or not is_code):
            found.append(value)
    return found


def contradicts_scenario(dialogue: Dialogue, values: ScenarioValues) -> Fault | None:
    if not dialogue.scenario:
        return None
    known = " ".join([*dialogue.scenario.values(), str(dialogue.persona or "")])
    everything = said_by_client(dialogue.lines)
    for index in dialogue.client_indices:
        earlier, text = dialogue.lines[:index], dialogue.lines[index].text
        # What the agent brought up is not the client's invention.
        given = " ".join([known, *(line.text for line in earlier if line.speaker == "responder")])
        asked = questions(earlier[-1].text) if earlier else ""
        found = (
            *_wrong_codes(text, asked, dialogue.scenario, given),
            *_wrong_details(text, dialogue.scenario, given, everything),
            *_wrong_dates(text, dialogue.scenario, given),
            *_denials(text, asked, dialogue.scenario, known, everything),
            *(_other_values(text, dialogue, values, given, everything) if index < 3 else ()),
        )
        for said, value in found:
            reason = f'It said "{said}", and its scenario has "{value}".'
            return Fault("contradicted_scenario", index, reason)
    return None


def said_by_client(lines: Sequence[Line]) -> str:
    return "\n".join(text for speaker, text in lines if speaker == "client")


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def _shape(code: str) -> str:
    return re.sub(r"[a-z]", "a", re.sub(r"\d+", "0", _bare(code)))


Clashes = Iterator[tuple[str, str]]  # What the client said, and what its scenario has.


def _wrong_codes(text: str, asked: str, scenario: Mapping[str, str], given: str) -> Clashes:
    folded = fold(text)
    for name, value in scenario.items():
        # A field that is only a short number, such as a card's last digits, has its own length.
        is_short = re.fullmatch(r"[0-9]{3,4}", value)
        form = re.compile(rf"(?<![\w$€£.,-])\d{{{len(value)}}}\b") if is_short else _IDENTIFIER
        for own in form.findall(fold(value)):
            for code in () if states(text, own) else form.finditer(folded):
                lead = stems(" ".join(folded[: code.start()].split()[-4:]))
                is_named = bool(lead & stems(name) - _GENERIC)
                is_answer = value in asked_values(asked, scenario)
                is_new = _bare(code[0]) not in _bare(given)
                is_alike = not own.isdigit() and _shape(code[0]) == _shape(own)
                if is_new and (is_alike or is_named or is_answer):
                    yield code[0].upper(), value


def _wrong_details(text: str, scenario: Mapping[str, str], given: str, everything: str) -> Clashes:
    """Another address or day may be the old one, so it counts if the right one is never given."""
    for kind in phrase_lists()["details"]:
        for value in scenario.values():
            own = set(re.findall(kind, fold(value)))
            is_one_detail = own and len(value.split()) <= _NAMED_VALUE_WORDS
            if is_one_detail and own.isdisjoint(re.findall(kind, fold(everything))):
                for said in re.finditer(kind, fold(text)):
                    if said[1] not in re.findall(kind, fold(given)):
                        yield said[0], value


def _dates(text: str) -> Iterator[tuple[str, int, str]]:
    """Each dated event: its kind, how many days ago it was, and the words that say so."""
    for sentence in sentences(fold(text)):
        for clause in re.split(r"[,;]| (?:and|but) ", sentence):
            kinds = [kind for kind in phrase_lists()["events"] if re.search(kind, clause)]
            if len(kinds) == 1 and (ago := _AGO.search(clause)):
                count = ago[1] or "1"
                if not count.isdigit():
                    count = next(n for n, w in enumerate(_NUMBERS, 1) if count in w.split("|"))
                yield kinds[0], int(count) * _DAYS[ago[2] or "day"], ago[0]


def _wrong_dates(text: str, scenario: Mapping[str, str], given: str) -> Clashes:
    own = [date for value in scenario.values() for date in _dates(value)]
    for kind, days, said in _dates(text) if own else ():
        same = [(other, wording) for event, other, wording in own if event == kind]
        is_near = any(max(days, other) <= _ROUNDING * min(days, other) for other, _ in same)
        is_due = re.search(r"\b(?:supposed|should|expect|meant|due)|n't\b|\bnot\b", fold(text))
        if same and not (is_near or is_due) and said not in fold(given):
            yield said, same[0][1]


def _denials(
    text: str, asked: str, scenario: Mapping[str, str], known: str, everything: str
) -> Clashes:
    if has("lacks", known):  # The client may have been told to play that.
        return
    for sentence in filter(lambda each: has("lacks", each), sentences(text)):
        is_bare = len(content(sentence, None) - stems("remember recall find idea hand handy")) < 2
        for value in asked_values(f"{sentence} {asked * is_bare}", scenario):
            if re.search(r"\d", value) and not states(everything, value):
                yield sentence, value


def _other_values(
    text: str, dialogue: Dialogue, values: ScenarioValues, given: str, everything: str
) -> Clashes:
    """It opens with another scenario's goal or item, and never mentions its own."""
    wishes = " ".join(sentence for sentence in sentences(text) if has("wishes", sentence))
    said = content(wishes, dialogue.language) - stems(given)
    for name, value in dialogue.scenario.items():
        marks = values.marks(name, value)
        if marks and marks.isdisjoint(stems(everything)):
            for other in values.named(name, said):
                yield other, value
