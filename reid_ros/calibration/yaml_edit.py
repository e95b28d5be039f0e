"""Edits one key in a YAML text. All else stays as it is written, comments and layout included."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

_COMMENT = re.compile(r"(?<=\s)#.*")
_ONE_LINE = 10**9


def with_value(text: str, keys: Sequence[str], value: Any) -> str:
    """Sets the value that `keys` lead to, and makes the mappings on the way that are missing."""
    text, holder, trail = _followed(text, keys)
    missing = keys[len(trail) :]
    for key in reversed(missing):
        value = {key: value}
    if not _is_filled_mapping(holder):
        return _comments(f" {text}", "") + _block(value, "").lstrip() + "\n"
    if missing and _is_filled_mapping(inner := trail[-1][1] if trail else holder):
        return _appended(text, inner, value)
    key, old = trail[-1]
    start, end = key.start_mark.index, _end(text, old)
    indent = " " * key.start_mark.column
    parent = trail[-2][1] if len(trail) > 1 else holder
    if missing and not parent.flow_style:
        line_end = _line_end(text, end)
        new = ":" + text[end:line_end] + _block(value, indent + "  ")
        return text[: key.end_mark.index] + new + text[line_end:]
    new = f"{text[start : key.end_mark.index]}: {_flow(value)}"
    return text[:start] + _comments(text[start:end], indent) + new + text[end:]


def without(text: str, keys: Sequence[str], unset: Any = None) -> str:
    """Removes a key. Where `<<` would bring in another value, it becomes `unset` instead."""
    text, root, trail = _followed(text, keys)
    holder = trail[len(keys) - 2][1] if len(keys) > 1 else root
    if any(key.value == "<<" for key, _ in holder.value):
        return with_value(text, keys, unset)
    key, old = trail[len(keys) - 1]
    start, end = key.start_mark.index, _end(text, old)
    before = text[:start] + _comments(text[start:end], " " * key.start_mark.column)
    after = text[end:].lstrip(" ")
    if holder.flow_style:
        after = re.sub(r"\A\s*, *", "", after)
    if after.startswith("}"):
        return before.rstrip(" ").removesuffix(",") + after
    if after[:1] in ("", "\n") and f"\n{before}".rstrip(" ").endswith("\n"):
        return before.rstrip(" ") + after[1:]
    return before + after


class _Alias(ScalarNode):
    """Stands where the alias is written. Its value is the node that it names."""


class _Composer(yaml.SafeLoader):
    def compose_node(self, parent: Node | None, index: Any) -> Any:
        event: Any = self.peek_event()  # type: ignore[no-untyped-call]
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        if is_alias:
            return _Alias("", node, event.start_mark, event.end_mark)
        return node


def _followed(text: str, keys: Sequence[str]) -> tuple[str, Any, list[tuple[Any, Any]]]:
    """The text, its root, and the keys and values along `keys` for as far as they exist.

    Aliases that would share the edit are written out in that text.
    """
    root = node = yaml.compose(text, _Composer)
    trail = []
    for name in keys:
        pairs = node.value if isinstance(node, MappingNode) else []
        named = [pair for pair in pairs if unicodedata.normalize("NFC", pair[0].value) == name]
        if not named:
            break
        trail.append(named[0])
        node = named[0][1]
    edited = [value for _, value in trail] + (list(_nodes(node)) if len(trail) == len(keys) else [])
    for alias in _nodes(root):
        if isinstance(alias, _Alias) and (alias in edited or alias.value in edited):
            wrapped = SequenceNode("tag:yaml.org,2002:seq", [_copied(alias)], flow_style=True)
            copy = yaml.serialize(wrapped, width=_ONE_LINE, allow_unicode=True).strip()[1:-1]
            start, end = alias.start_mark.index, alias.end_mark.index
            return _followed(text[:start] + copy + text[end:], keys)
    return text, root, trail


def _children(node: Node | None) -> list[Node]:
    if isinstance(node, MappingNode):
        return [half for pair in node.value for half in pair]
    return node.value if isinstance(node, SequenceNode) else []


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for child in _children(node):
        yield from _nodes(child)


def _copied(node: Node) -> Node:
    if isinstance(node, _Alias):
        return _copied(node.value)
    if isinstance(node, MappingNode):
        return MappingNode(node.tag, [(_copied(key), _copied(value)) for key, value in node.value])
    if isinstance(node, SequenceNode):
        return SequenceNode(node.tag, list(map(_copied, node.value)))
    return ScalarNode(node.tag, node.value)


def _is_filled_mapping(node: Node | None) -> bool:
    return isinstance(node, MappingNode) and bool(node.value)


def _end(text: str, node: Any) -> int:
    """A block's own end mark lies beyond the comments and blank lines that follow it."""
    while _children(node) and not node.flow_style:
        node = _children(node)[-1]
    return len(text[: node.end_mark.index].rstrip())


def _line_end(text: str, index: int) -> int:
    return (text + "\n").index("\n", index)


def _appended(text: str, mapping: Any, pairs: dict[str, Any]) -> str:
    end = _end(text, mapping.value[-1][1])
    if mapping.flow_style:
        return f"{text[:end]}, {_flow(pairs)[1:-1]}{text[end:]}"
    indent = " " * mapping.value[0][0].start_mark.column
    end = _line_end(text, end)
    # Comments that are indented further belong to the last value.
    while re.match(rf"\n{indent} +#", text[end:]):
        end = _line_end(text, end + 1)
    return text[:end] + _block(pairs, indent) + text[end:]


def _comments(replaced: str, indent: str) -> str:
    return "".join(f"{comment}\n{indent}" for comment in _COMMENT.findall(replaced))


def _flow(value: Any) -> str:
    text = yaml.safe_dump(
        [value], default_flow_style=True, sort_keys=False, width=_ONE_LINE, allow_unicode=True
    )
    return text.strip()[1:-1]


def _block(pairs: dict[str, Any], indent: str) -> str:
    """Each line has its break before it."""
    return "".join(
        f"\n{indent}{_flow(key)}:"
        + (
            _block(value, indent + "  ")
            if value and isinstance(value, dict)
            else f" {_flow(value)}"
        )
        for key, value in pairs.items()
    )
