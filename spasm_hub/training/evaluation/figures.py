"""A figure with its interval, as a table's cell."""

from spasm_hub.common.bootstrap import Estimate


def figure(found: Estimate | float | None, digits: int = 3, interval: bool = True) -> str:
    if not isinstance(found, dict):
        return "–" if found is None else f"{found:.{digits}f}"
    value, low, high = (figure(found[part], digits, False) for part in ("value", "low", "high"))
    return f"{value} [{low}, {high}]" if interval and found["low"] is not None else value
