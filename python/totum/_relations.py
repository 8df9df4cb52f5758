"""A lowered plan taken apart into its relations, so that each can be run alone.

This works on the binary form: DataFusion's JSON has no NaN, which lowered plans hold.
"""

from __future__ import annotations

from typing import NamedTuple

# Field numbers of Substrait's messages.
_PLAN_RELATIONS = 3
_PLAN_REL, _PLAN_ROOT = 1, 2
_ROOT_INPUT = 1
_READ, _FILTER, _FETCH, _PROJECT = 1, 2, 3, 7
_INPUT = 2
_FETCH_COUNT = 4


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1


def _take(message: bytes, number: int) -> tuple[bytes, bytes]:
    """A field's content, and the rest. These messages hold only varints and other messages."""
    end = 0
    while True:
        start = end
        tag, content = _varint(message, start)
        length, end = _varint(message, content)
        if tag & 7:
            content, end = end, end + length
        if tag >> 3 == number:
            return message[content:end], message[:start] + message[end:]


def _field(number: int, content: bytes) -> bytes:
    head, length = [number << 3 | 2], len(content)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + content


def _top(plan: bytes) -> tuple[bytes, bytes]:
    """A plan's last relation, and its declarations."""
    relation, declarations = _take(plan, _PLAN_RELATIONS)
    return _take(_take(relation, _PLAN_ROOT)[0], _ROOT_INPUT)[0], declarations


class Relation(NamedTuple):
    """One relation without its input."""

    kind: int
    fields: bytes
    declarations: bytes

    @property
    def is_row_level(self) -> bool:
        """Whether what it makes of a row depends on no other."""
        return self.kind in (_FILTER, _PROJECT)

    @property
    def limit(self) -> int | None:
        """The most rows that a fetch gives."""
        return _varint(_take(self.fields, _FETCH_COUNT)[0], 0)[0] if self.kind == _FETCH else None

    def plan(self, source: bytes | None = None) -> bytes:
        """A plan of this relation over `source`, a plan that calls no function."""
        fields = self.fields + (_field(_INPUT, _top(source)[0]) if source else b"")
        relation = _field(_PLAN_REL, _field(self.kind, fields))
        return self.declarations + _field(_PLAN_RELATIONS, relation)


def relations(plan: bytes) -> list[Relation]:
    """Those of a plan that Totum lowered, from its read upwards."""
    rest, declarations = _top(plan)
    found = []
    while (kind := rest[0] >> 3) != _READ:
        rest, fields = _take(_take(rest, kind)[0], _INPUT)
        found.append(Relation(kind, fields, declarations))
    return [Relation(_READ, _take(rest, _READ)[0], declarations), *reversed(found)]
