"""Rules about friction and restitution."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import names_of, quote
from rigidlint.rules.colliders import collider_rule
from rigidlint.rules.examples import BALL, PARTS, usd, x3d_adding
from rigidlint.rules.shared import out_of_range, reported
from rigidlint.scene import Edit, Quantity, ReadIssueKind, Repair, Scene, Trait
from rigidlint.scene.edits import rounded

if TYPE_CHECKING:
    from rigidlint.physics import Physics

MATERIAL = """def Material "Rubber" (apiSchemas = ["PhysicsMaterialAPI"])
{{
    {}
}}"""
BOUND = BALL.replace('API"]', 'API", "MaterialBindingAPI"]').replace(
    "0.1;", "0.1; rel material:binding:physics = </Arm/Rubber>;"
)
BOUNCE = "float physics:restitution = "
SLIDING = "float physics:dynamicFriction = 1"


@collider_rule(
    "error",
    usd(PARTS, MATERIAL.format(BOUNCE + "1.5"), MATERIAL.format(BOUNCE + "0.5")),
    x3d_adding("Contacts", 'bounce="%"', "1.5", "0.5"),
)
def material_range(scene: Scene, physics: Physics) -> Faults:
    """Friction or density is negative, or restitution, bounce or softness is out of range.

    An unknown name in appliedParameters is a warning.
    """
    yield from out_of_range(
        scene, "material", "Contacts will add energy, or engines will refuse it."
    )
    yield from reported(scene, ReadIssueKind.UNKNOWN_CONTACT_OPTION, "warning")


@collider_rule(
    "warning",
    usd(
        SLIDING,
        "...",
        "...\nfloat physics:staticFriction = 1",
        (BALL, BOUND),
        (PARTS, MATERIAL.format(SLIDING)),
    ),
    yields_to=("material-range", "field-invalid"),
)
def friction_unset(scene: Scene, physics: Physics) -> Faults:
    """A physics material that is in use leaves a friction at USD's fallback, which is 0.

    With no material at all, PhysX would take 0.5.
    """
    engines = scene.engines_with(Trait.TAKES_UNSET_FRICTION_AS_ZERO)
    used = dict.fromkeys(c.material for c in scene.colliders if c.enabled) if engines else {}
    for material in filter(None, used):
        static, sliding = map(
            material.setting, (Quantity.STATIC_FRICTION, Quantity.DYNAMIC_FRICTION)
        )
        if static or (sliding and not sliding.si > 0):
            continue
        repair, field = None, scene.dialect.field_for(Quantity.STATIC_FRICTION)
        if sliding and field:
            repair = Repair(
                [Edit(material, field, rounded(sliding.si))], "it grips at rest as when it slides"
            )
        if sliding:
            message = (
                f"{quote(sliding)}, but its static friction is left at 0. No real surface grips "
                "less at rest than when it slides."
            )
            hint = "author a static friction that is at least as high."
        else:
            message = (
                f"It authors no friction, so in {names_of(engines)} what it is bound to has none."
            )
            hint = "author its static and dynamic friction."
        yield Fault(
            material, message, hint, sliding, engines=engines, shared_cause=hint, repair=repair
        )
