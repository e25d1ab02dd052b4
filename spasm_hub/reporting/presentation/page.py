"""The report's page. It holds no script, and loads nothing."""

from base64 import b64encode
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spasm_hub.common.bootstrap import MIN_PERSONAS, RESAMPLES
from spasm_hub.common.tables import Row
from spasm_hub.common.text import counted
from spasm_hub.reporting.presentation import figures, labels, people, problems, tables
from spasm_hub.reporting.presentation.drawing import COLOURS, render


def templates(package: str, **options: Any) -> Environment:
    """A package's templates, with what those of the page and the card both use."""
    environment = Environment(
        loader=PackageLoader(package, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    environment.globals.update(
        tables=tables,
        labels=labels,
        problems=problems,
        min_personas=MIN_PERSONAS,
        resamples=RESAMPLES,
    )
    environment.filters["counted"] = counted
    return environment


def render_page(data: Row) -> str:
    template = templates(__package__, autoescape=True).get_template("page.html.jinja")
    return template.render(data=data, people=people, image=_image, colours=COLOURS)


def _image(name: str, *arguments: object) -> str:
    svg = render(partial(getattr(figures, name), *arguments), "svg")
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
