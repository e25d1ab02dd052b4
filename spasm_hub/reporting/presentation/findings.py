"""What the figures show, in sentences of plain text. Whoever renders one escapes it."""

from spasm_hub.common.bootstrap import MIN_PERSONAS
from spasm_hub.common.tables import Row
from spasm_hub.common.text import counted
from spasm_hub.reporting.measures.columns import Score
from spasm_hub.reporting.presentation import labels, people
from spasm_hub.reporting.presentation.labels import HISTORIES, listed, number
from spasm_hub.reporting.presentation.problems import filters, problems
from spasm_hub.reporting.presentation.tables import estimate, score_breakdowns


def findings(data: Row) -> dict[str, list[str]]:
    """Each topic's sentences. A topic with nothing to say is left out."""
    likeness = data["human_likeness"]
    topics = {
        "Did ECP help?": ecp_against_concat(data),
        "Do the clients write like people?": people.sentences(likeness) if likeness else [],
        "How do the dialogues score?": [*_levels(data), *_between_groups(data)],
        "Was the data filtered?": filters(data),
        "What is wrong with the data?": problems(data)
        or ["No line copies an earlier one, no dialogue loops, and no score is missing."],
        "Do the personas differ from each other?": _personas(data),
    }
    return {topic: sentences for topic, sentences in topics.items() if sentences}


def ecp_against_concat(data: Row) -> list[str]:
    """The first sentence is the answer."""
    if not (ablation := data["ablation"]):
        return []
    if ablation["personas"] < MIN_PERSONAS:
        return [
            f"The data cannot say whether ECP helped: that takes {MIN_PERSONAS} personas in both "
            f"history modes, and it has {ablation['personas']}."
        ]
    titles: dict[str, list[str]] = {"better": [], "worse": [], "level": [], "unknown": []}
    details = []
    for score in labels.main_scores(data):
        found = ablation["overall"][score["column"]]
        if found["difference"]["personas"] < MIN_PERSONAS:
            outcome = "unknown"
        elif direction := _direction(found["difference"]):
            outcome = "better" if direction == score["better"] else "worse"
            change = _change(found, labels.form(score))
            details.append(
                f"{score['title']} is {direction} with ECP, which is {outcome}: {change}"
            )
        else:
            outcome = "level"
        titles[outcome].append(score["title"])
    if titles["level"] and details:
        details.append(f"No difference beyond its interval shows in {listed(titles['level'])}.")
    if titles["unknown"]:
        details.append(f"Too few personas have {listed(titles['unknown'], 'or')} to compare.")
    for column, label in labels.SHAPE.items():
        if direction := _direction((found := ablation["overall"][column])["difference"]):
            details.append(
                f"With ECP a dialogue has {'more' if direction == 'higher' else 'fewer'} "
                f"{label.title.lower()}, which can move the scores: {_change(found, label.form)}"
            )
    return [_answer(titles, ablation["pairs"]), *details]


def _answer(titles: dict[str, list[str]], pairs: int) -> str:
    helped, hurt = (listed(titles[o]) if titles[o] else "" for o in ("better", "worse"))
    if helped and hurt:
        return f"The result is mixed: ECP did better than CONCAT on {helped}, and worse on {hurt}."
    if helped:
        return f"ECP helped: it did better than CONCAT on {helped}, and worse on no score."
    if hurt:
        return f"ECP did not help: it did worse than CONCAT on {hurt}, and better on no score."
    compared = listed(titles["level"], "or") if titles["level"] else "any score"
    return (
        f"The data does not show that ECP helped: in {counted(pairs, 'pair')} of dialogues, no "
        f"difference from CONCAT beyond its interval shows in {compared}."
    )


def _direction(difference: Row) -> str | None:
    """With enough personas and no interval, every persona has this very difference."""
    if difference["personas"] < MIN_PERSONAS:
        return None
    low, high = (difference["value" if difference[e] is None else e] for e in ("low", "high"))
    return "higher" if low > 1e-9 else "lower" if high < -1e-9 else None


def _change(found: Row, form: str) -> str:
    value, interval = estimate(found["difference"], f"+{form}")
    return (
        f"{number(found['ecp'], form)} against {number(found['concat'], form)} with CONCAT, a "
        f"difference of {value} ({interval})."
    )


def _levels(data: Row) -> list[str]:
    """Of the first history mode."""
    first, *others = data["scores"]["by_history"]
    whose = f" in the {HISTORIES[first['history']]} dialogues" if others else ""
    said = []
    for score in labels.main_scores(data):
        value, interval = estimate(first[score["column"]], labels.form(score))
        if interval:
            count = first[score["column"]]["n"]
            some = f", going by the {count:,} that have it" * (count < 0.9 * first["dialogues"])
            definition = labels.definition(score)
            said.append(f"{score['title']} is {value} ({interval}){whose}{some}. {definition}")
    return said


def _level(group: Row, score: Score) -> str:
    return number(group[score["column"]]["value"], labels.form(score))


def _between_groups(data: Row) -> list[str]:
    """The best group against the worst, where their intervals do not meet."""
    history = data["scores"]["by_history"][0]["history"]
    said = []
    for key, all_groups in score_breakdowns(data).items():
        differences, compared = [], False
        for score in labels.main_scores(data):
            column = score["column"]
            groups = [
                g for g in all_groups if g["history"] == history and g[column]["low"] is not None
            ]
            if len(groups) < 2:
                continue
            if key == "length":  # Only a trend means anything.
                groups = [groups[0], groups[-1]]
            compared = True
            top = max(groups, key=lambda group: group[column]["low"])
            bottom = min(groups, key=lambda group: group[column]["high"])
            if top[column]["low"] > bottom[column]["high"]:
                best, worst = (top, bottom) if score["better"] == "higher" else (bottom, top)
                differences.append(
                    f"{score['title']} is better {_place(best, key)} ({_level(best, score)}) than "
                    f"{_place(worst, key)} ({_level(worst, score)})."
                )
        said += differences
        if compared:
            said.append(
                f"No {'other ' * bool(differences)}score differs by {key} beyond its interval."
            )
    return said


def _place(group: Row, key: str) -> str:
    name = labels.group_name(group, key)
    return f"at {name} utterances" if key == "length" else f"in the {key} {name}"


def _personas(data: Row) -> list[str]:
    history = data["scores"]["by_history"][0]["history"]
    groups = [g for g in (data["geometry"] or {}).get("groups", ()) if g["history"] == history]
    nearest = [
        g["retrieval"][0] for g in groups if g["retrieval"][0]["accuracy"]["low"] is not None
    ]
    if not nearest:
        return []

    def span(values: list[float]) -> str:
        return " to ".join(dict.fromkeys(f"{value:.0%}" for value in (min(values), max(values))))

    above = sum(at["accuracy"]["low"] > at["shuffled"] for at in nearest)
    verdict = "They do" if above else "Not beyond chance"
    if 0 < above < len(nearest):
        verdict = f"They do in {above} of {len(nearest)} pairings"
    return [
        f"{verdict}: for {span([at['accuracy']['value'] for at in nearest])} of the dialogues, the "
        f"most similar one has the same persona, where chance gives "
        f"{span([at['shuffled'] for at in nearest])}."
    ]
