"""Rules about what could not be read."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Faults
from rigidlint.rules.examples import LINK, LINK_USE, PARTS, usd, usd_adding, x3d
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import reported
from rigidlint.scene import ReadIssueKind, Scene

if TYPE_CHECKING:
    from rigidlint.physics import Physics

file_rule = partial(rule, family="file")


@file_rule(
    "error",
    usd(PARTS, 'def "Gripper" (payload = @./gripper.usda@) {}'),
    x3d(LINK_USE, LINK_USE.replace("Link", "Lnk")),
)
def reference_unresolved(scene: Scene, physics: Physics) -> Faults:
    """A name, layer, payload, Inline, prototype or collider mesh cannot be found.

    Remote addresses are never fetched, so they count as missing. Except for a dangling USE, the
    file is then `incomplete` until the finding is ignored or waived. An external prototype that
    is used only outside physics nodes gives an info. Textures and shaders are not looked for.
    """
    yield from reported(scene, ReadIssueKind.DANGLING_NAME)
    yield from reported(scene, ReadIssueKind.UNOPENED)
    yield from reported(scene, ReadIssueKind.UNOPENED_DECORATION, "info")


@file_rule(
    "error",
    usd_adding(LINK, "% physics:velocity = (0, 0, 1)", "double3", "vector3f"),
    x3d('mass="2"', 'mass="2kg"'),
)
def field_invalid(scene: Scene, physics: Physics) -> Faults:
    """A value that physics depends on cannot be read as its type."""
    return reported(scene, ReadIssueKind.INVALID_FIELD)


@file_rule(
    "warning",
    usd_adding(LINK, "point3f physics:% = (0, 0, 0)", "centreOfMass", "centerOfMass"),
    x3d('mass="2"', 'mas="2"'),
)
def field_unknown(scene: Scene, physics: Physics) -> Faults:
    """A field or schema does not exist, or a field lacks its schema, so it has no effect."""
    return reported(scene, ReadIssueKind.UNKNOWN_FIELD)


@file_rule("error", x3d('DEF="Ball" containerField="geometry"', 'DEF="Ball"'))
def node_misplaced(scene: Scene, physics: Physics) -> Faults:
    """A node has a missing or wrong containerField, for which players drop it.

    The node is audited where it was evidently meant to be, so no other finding follows from it.
    """
    return reported(scene, ReadIssueKind.MISPLACED_NODE)
