"""The fields of a physics node that the builder did not consume."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from rigidlint.scene import Entity, Unexamined
from rigidlint_adapters.common.unexamined import as_text, hashed
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.fields import Fields, default_of
from rigidlint_adapters.x3d.nodes import Node
from rigidlint_adapters.x3d.values import NOT_ITS_TYPE, array, parser_for, words

TIMELINE = {"key": [], "keyValue": [], "cycleInterval": [1.0]}  # each with its default
CLOCK_SWITCHES = ("enabled", "loop")


def authored_text(fields: Fields, name: str) -> str | None:
    """None where the field only repeats its default."""
    node, written = fields.node, fields.node.values[name]
    try:
        value = parser_for(fields.declared[name][0])(written)
    except NOT_ITS_TYPE:  # or it is not declared
        return as_text(words(written))
    if np.array_equal(value, default_of(node.kind, name, node.document.before_4)):
        return None
    return as_text(sorted(value) if isinstance(value, list) else value)


def timeline_text(node: Node) -> str:
    """The outputs whose events reach a node, and the figures of their interpolators and clocks."""
    outputs = list(dict.fromkeys(node.senders))
    for sender, _ in outputs:
        outputs += [other for other in dict.fromkeys(sender.senders) if other not in outputs]
    parts = [f"{sender.kind}.{field.removesuffix('_changed')}" for sender, field in outputs]
    for sender, name in product(dict(outputs), TIMELINE):
        with suppress(*NOT_ITS_TYPE):
            if (values := array(sender.values[name], float).tolist()) != TIMELINE[name]:
                parts.append(as_text(values))
    for sender, name in product(dict(outputs), CLOCK_SWITCHES):
        if name in sender.values and (text := authored_text(Fields(sender), name)):
            parts.append(f"{name}={text}")
    return " ".join(sorted(parts))


def unexamined_of(fields: Fields, entity: Entity) -> Iterator[Unexamined]:
    """Call once all of the node has been read. What a route does at run time is never examined."""
    node = fields.node
    holds_nodes = model.NODE_FIELDS.get(node.kind, {})
    for name in sorted(node.values.keys() - fields.consumed - model.NOT_PHYSICS):
        is_alias = model.OLD_NAMES.get(name) in fields.declared
        if name in holds_nodes or is_alias or name.startswith(model.PAGE_ATTRIBUTES):
            continue
        if (text := authored_text(fields, name)) is not None:
            yield Unexamined(entity, name, text)
    for name in sorted(node.driven - model.NOT_PHYSICS):
        if not name.startswith("set_"):
            yield Unexamined(entity, f"ROUTE to {name}", timeline_text(node))


def content_text(node: Node) -> str:
    """A hash of a node and of those in it, for a geometry that is not measured."""
    nodes, parts = [node], []
    for inner in nodes:
        parts.append((inner.kind, sorted((name, words(raw)) for name, raw in inner.values.items())))
        nodes += (link.node for link in inner.links if link.node not in nodes)
    return hashed(ascii(parts).encode())
