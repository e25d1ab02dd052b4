"""A test's figures as sentences and tables, for the terminal and for the page."""

from collections.abc import Iterator

from spasm_hub.common.bootstrap import Estimate
from spasm_hub.common.tables import Row
from spasm_hub.common.text import clean_text, counted
from spasm_hub.common.text_table import text_table
from spasm_hub.reporting.presentation.labels import NONE, field, listed, number
from spasm_hub.reporting.presentation.page import templates
from spasm_hub.reporting.presentation.tables import Cell, Rows, Table, estimate
from spasm_hub.testing.faults.fault import KINDS
from spasm_hub.testing.transcripts import as_text

_WITHOUT = "Without the simulator's faults"
_PRINTED_TRANSCRIPTS, _PRINTED_WIDTH = 2, 200
_NAMED_VALUES = 3


def render_text(data: Row) -> str:
    parts = [f"{title}\n{_as_text(table)}" for title, table in tables(data)]
    for title, shown in transcripts(data):
        first = (as_text(each, _PRINTED_WIDTH) for each in shown[:_PRINTED_TRANSCRIPTS])
        parts.append("\n".join([title, *first]))
    return clean_text("\n\n".join([*parts, "\n".join([*findings(data), *_verdicts(data)])]))


def render_page(data: Row) -> str:
    page = templates("spasm_hub.reporting.presentation", autoescape=True)
    return page.get_template("agent_test.html.jinja").render(
        data=data,
        findings=[*_verdicts(data), *findings(data)],
        figures=tables(data),
        transcripts=transcripts(data),
    )


def transcripts(data: Row) -> list[tuple[str, list[Row]]]:
    titled = {f"The worst dialogues of {agent}": shown for agent, shown in data["worst"].items()}
    titled["Set apart, as the simulator's faults"] = data["set_apart"]
    return [(title, shown) for title, shown in titled.items() if shown]


def tables(data: Row) -> list[tuple[str, Table]]:
    agents, both = data["agents"], ["All planned", _WITHOUT]
    scores = [
        (_heading(data, name), agent, own["scores"][name])
        for name in data["metrics"]
        for agent, own in agents.items()
    ]
    rows = [[name, agent, *_both(score), f"{score['no_value']:,}"] for name, agent, score in scores]
    found = [("Scores", Table(["Metric", "Agent"], [*both, "No value"], rows))]
    rows = [
        [_heading(data, row["metric"]), _versus(row), *_both(row, "+.3f")]
        for row in data["differences"]
    ]
    found.append(("Paired differences", Table(["Metric", "Agents"], both, rows)))
    tried = [(name, agent, score["pass_k"]) for name, agent, score in scores if score["pass_k"]]
    ks = list(tried[0][2]["k"]) if tried else []
    rows = [[name, agent, *map(number, own["k"].values())] for name, agent, own in tried]
    title = "pass^k: the chance that k tries at one scenario all pass"
    found.append((title, Table(["Metric", "Agent"], [f"pass^{k}" for k in ks], rows)))
    for name, groups in data["by"].items():
        found += [_by_field(data, name, groups, metric) for metric in data["metrics"]]
    counts = {"planned": "Planned", "missing": "Missing", "crashes": "Crashes", "loops": "Loops"}
    rows = [
        [agent, *(f"{own[key]:,}" for key in counts), f"{_faults(own):,}"]
        for agent, own in agents.items()
    ]
    found.append(("Dialogues", Table(["Agent"], [*counts.values(), "Simulator's faults"], rows)))
    return [(title, table) for title, table in found if table.rows]


def findings(data: Row) -> list[str]:
    return [*_comparisons(data), *_failures(data), *data["remarks"]]


def _by_field(data: Row, name: str, groups: Row, metric: str) -> tuple[str, Table]:
    def differences(group: Row) -> list[Row]:
        return [row for row in group["differences"] if row["metric"] == metric]

    def score(group: Row, agent: str, kind: str) -> Estimate | None:
        return group["agents"][agent][metric][kind] if agent in group["agents"] else None

    agents = data["agents"]
    spoiled = [agent for agent, own in agents.items() if _faults(own)]
    rows: Rows = [
        [
            value,
            f"{max(own[metric]['all']['n'] for own in group['agents'].values()):,}",
            *(estimate(score(group, agent, "all")) for agent in agents),
            *(estimate(row["all"], "+.3f") for row in differences(group)),
            *(estimate(score(group, agent, "without_faults")) for agent in spoiled),
        ]
        for value, group in groups.items()
    ]
    headers = ["Dialogues", *agents, *map(_versus, differences(data))]
    headers += [f"{agent}, without faults" for agent in spoiled]
    title = f"{_heading(data, metric)} by {field(name)}"
    return title, Table([field(name).capitalize()], headers, rows)


def _comparisons(data: Row) -> Iterator[str]:
    for at, row in enumerate(data["differences"]):
        agent, baseline, metric = row["agent"], row["baseline"], row["metric"]
        gap = _cell_text(estimate(row["all"], "+.3f"))
        if side := _side(data, row):
            yield f"{agent} is {side} than {baseline} on {metric}: {gap}."
        else:
            yield f"No difference between {agent} and {baseline} is shown on {metric}: {gap}."
        if side != (fair := _side(data, row, "without_faults")):
            gap = _cell_text(estimate(row["without_faults"], "+.3f"))
            yield f"{_WITHOUT}, {f'it is {fair}' if fair else 'no difference is shown'}: {gap}."
        for name, groups in data["by"].items() if side else ():
            sides = {value: _side(data, own["differences"][at]) for value, own in groups.items()}
            values = [f'"{value}"' for value, own in sides.items() if own == side]
            if 0 < len(values) <= min(_NAMED_VALUES, len(groups) - 1):
                yield f"It is {side} where the {field(name)} is {listed(values, 'or')}."


def _side(data: Row, row: Row, kind: str = "all") -> str | None:
    """Better or worse, if the difference's interval leaves out zero."""
    low, high = row[kind]["low"], row[kind]["high"]
    if low is None or low <= 0 <= high:
        return None
    wants_more = data["metrics"][row["metric"]]["better"] == "higher"
    return "better" if (low > 0) == wants_more else "worse"


def _failures(data: Row) -> Iterator[str]:
    for agent, own in data["agents"].items():
        planned = counted(own["planned"], "dialogue")
        if own["crashes"]:
            yield f"{agent} crashed in {own['crashes']:,} of {planned}; each gets the worst score."
        if own["missing"]:
            yield f"{agent} lacks {own['missing']:,} of {planned}; each gets the worst score."
        if kinds := own["simulator_faults"]:
            told = listed(f"{KINDS[kind]} in {count:,}" for kind, count in kinds.items())
            yield f"Of {planned} with {agent}, the simulator {told}."


def _verdicts(data: Row) -> Iterator[str]:
    for row in data["requirements"]:
        yield ("PASSED: " if row["met"] else "FAILED: ") + verdict(data, row)


def verdict(data: Row, row: Row) -> str:
    own = data["agents"][row["agent"]]
    fair = own["scores"][row["metric"]]["without_faults"]
    aside = f" {_WITHOUT} it is {number(fair['value'])}." * (0 < fair["n"] < own["planned"])
    return (
        f"{row['agent']} {'meets' if row['met'] else 'misses'} {row['requirement']}, with a mean "
        f"of {number(row['mean'])} over {counted(own['planned'], 'planned dialogue')}.{aside}"
    )


def _faults(agent: Row) -> int:
    return sum(agent["simulator_faults"].values())


def _heading(data: Row, metric: str) -> str:
    return f"{metric} {'↑' if data['metrics'][metric]['better'] == 'higher' else '↓'}"


def _versus(row: Row) -> str:
    return f"{row['agent']} − {row['baseline']}"


def _both(scores: Row, form: str = ".3f") -> list[Cell]:
    return [estimate(scores[kind], form) for kind in ("all", "without_faults")]


def _cell_text(cell: Cell) -> str:
    return f"{cell.text} ({cell.detail})" if cell.detail else cell.text or NONE


def _as_text(table: Table) -> str:
    rows = [list(map(_cell_text, row)) for row in table.rows]
    return text_table(table.headers, rows, left=table.first_number)
