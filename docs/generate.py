"""Rewrites the pages' generated parts from the declarations: python docs/generate.py"""

import re
from collections.abc import Iterable
from pathlib import Path

from reid_ros.ros.interface import ARGUMENTS, MEANINGS, OPTIONS, TOPICS
from reid_ros.settings import allowed, declarations, is_fixed

DOCS = Path(__file__).parent
_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(header: str, rows: Iterable[Iterable[str]]) -> str:
    names = header.split(", ")
    return "".join(f"| {' | '.join(row)} |\n" for row in (names, ["---"] * len(names), *rows))


def _value(value: object) -> str:
    return f"`{str(value).lower()}`" if value != "" else ""


def _arguments() -> str:
    rows = ((f"`{name}`", _value(default), text) for name, (default, text) in ARGUMENTS.items())
    return _table("argument, default, meaning", rows)


def _settings() -> str:
    rows = (
        (
            f"`{name}`",
            _value(field.default),
            allowed(field),
            "no" if is_fixed(field) else "yes",
            str(field.description),
        )
        for name, field in declarations().items()
    )
    return _table("setting, default, range, changes live, meaning", rows)


def _options() -> str:
    rows = (
        (node, f"`{name}`", _value(default), MEANINGS[name])
        for node, options in OPTIONS.items()
        for name, default in options.items()
    )
    return _table("node, parameter, default, meaning", rows)


def _type(name: str) -> str:
    leaf = re.sub(r"reid_ros/msg/|\[.*", "", name)
    ours = (DOCS.parent / f"msg/{leaf}.msg").is_file()
    return f"[`{name}`](#{leaf.lower()})" if ours else f"`{name}`"


def _topics() -> str:
    rows = (
        (f"`{Path('/reid', topic.name)}`", _type(topic.kind), topic.node, topic.meaning)
        for topic in TOPICS
    )
    return _table("topic, type, from, content", rows)


def _message(path: Path) -> str:
    """A comment stands above its field, or at the top and apart if it is about the whole."""
    about, comment, rows = "", "", []
    for line in path.read_text().splitlines():
        if line.startswith("#"):
            comment = f"{comment} {line[1:].strip()}".strip()
        elif line.strip():
            kind, field = line.split(maxsplit=1)
            rows.append((f"`{field}`", _type(kind), comment.replace("*", r"\*")))
            comment = ""
        elif comment:
            about, comment = f"{about}{comment}\n\n", ""
    return f"### {path.stem}\n\n{about}{_table('field, type, meaning', rows)}"


def _messages() -> str:
    return "\n".join(map(_message, sorted((DOCS.parent / "msg").glob("*.msg"))))


_PARTS = {
    "arguments": _arguments,
    "settings": _settings,
    "options": _options,
    "topics": _topics,
    "messages": _messages,
}


def pages() -> dict[Path, str]:
    """What each page with a generated part should hold."""
    texts = {path: path.read_text() for path in DOCS.glob("*.md")}
    return {
        path: _PART.sub(lambda part: f"{part[1]}\n{_PARTS[part[2]]()}\n{part[3]}", text)
        for path, text in texts.items()
        if _PART.search(text)
    }


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content)
