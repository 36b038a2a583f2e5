"""Rules about drives."""

from __future__ import annotations

from math import sqrt
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import number, quote
from rigidlint.rules.examples import (
    HINGE,
    applying,
    usd,
    usd_adding,
)
from rigidlint.rules.joints import joint_rule
from rigidlint.rules.mass import MASS_IN_DOUBT
from rigidlint.rules.shared import DEFAULT_TIME_STEP, reported
from rigidlint.scene import Quantity, ReadIssueKind, Scene, first_value

if TYPE_CHECKING:
    from rigidlint.physics import Physics

# Natural frequency times the step. Explicit steps fail above 2; implicit ones lose the gain.
STIFFNESS_INFO = 10.0
STIFFNESS_WARNING = 1000.0

STIFFNESS = "float drive:angular:physics:stiffness = %"
DRIVEN = applying("PhysicsDriveAPI:angular")


@joint_rule(
    "info",
    usd_adding(HINGE, STIFFNESS, "1e6", "10", DRIVEN),
    peers=("DJ.006",),
    yields_to=("joint-parameter-range", "joint-axis-invalid", "inertia-invalid", *MASS_IN_DOUBT),
)
def drive_too_stiff(
    scene: Scene,
    physics: Physics,
    *,
    info_above: float = STIFFNESS_INFO,
    warning_above: float = STIFFNESS_WARNING,
) -> Faults:
    """A drive is far too stiff for what it moves and for the time step.

    The measure is sqrt(stiffness / driven inertia) times the step, which is 1/60 s if the scene
    gives none. It is an info above 10, and a warning above 1000.
    """
    rates = [rate.si for world in scene.worlds if (rate := world.setting(Quantity.STEP_RATE))]
    step = 1 / max(rates) if rates and max(rates) > 0 else DEFAULT_TIME_STEP
    driven = [
        (joint, axis)
        for joint, axis in physics.frames.axes
        if joint.enabled
        and (gain := first_value(axis.settings, Quantity.STIFFNESS))
        and gain.si > 0
    ]
    for joint, axis, inertia in physics.driven_inertias(driven) if driven else ():
        gain, armature = (
            first_value(axis.settings, name) for name in (Quantity.STIFFNESS, Quantity.ARMATURE)
        )
        inertia += armature.si if armature else 0
        if first_value(axis.settings, Quantity.DRIVES_ACCELERATION):
            inertia = 1.0
        if gain and inertia > 0 and (measure := sqrt(gain.si / inertia) * step) > info_above:
            soft = (gain.written or gain.si) * (info_above / measure) ** 2
            yield Fault(
                joint,
                f"{quote(gain)} rings at {number(measure, 3)} radians per time step of "
                f"{number(step * 1000, 3)} ms. The solver cannot resolve that, so the gain has no "
                "meaning and the joint may jitter.",
                f"lower it to {number(soft, 2)} or less, or shorten the step.",
                gain,
                "warning" if measure > warning_above else None,
            )


@joint_rule(
    "warning", usd(DRIVEN[0], "...", DRIVEN[1], (HINGE, "...\n" + STIFFNESS.replace("%", "10")))
)
def drive_ignored(scene: Scene, physics: Physics) -> Faults:
    """Drive gains are written without DriveAPI, so no engine reads them."""
    return reported(scene, ReadIssueKind.UNREAD_DRIVE)
