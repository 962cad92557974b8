"""HTML built so that text is escaped unless it was made here."""

from collections.abc import Iterable
from html import escape

from beanproof.display import visible


class Markup(str):
    """Finished HTML. Any other string is text."""


def tag(name: str, /, *children: str | Iterable[str], **attributes: object) -> Markup:
    """Return an element. In an attribute's name `_` stands for `-`, and a last one is dropped."""
    spelled = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(visible(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inside = "".join(part if isinstance(part, Markup) else escape(visible(part)) for part in parts)
    return Markup(
        f"<{name}{spelled}>" if name in {"meta", "input"} else f"<{name}{spelled}>{inside}</{name}>"
    )
