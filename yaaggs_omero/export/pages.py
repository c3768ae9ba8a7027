"""HTML from the files in `templates/`. Whatever is put into a page is escaped."""

from functools import cache
from typing import Any

import jinja2


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
