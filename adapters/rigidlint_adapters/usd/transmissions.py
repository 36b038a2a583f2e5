"""MjcActuator and MjcTendon, and the sites that they act on."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from math import inf
from typing import Any

from pxr import UsdGeom, Vt

from rigidlint.scene import (
    Actuator,
    Body,
    Joint,
    ReadIssueKind,
    Scene,
    Site,
    Tendon,
    TendonStep,
)
from rigidlint_adapters.common.actuators import in_effect
from rigidlint_adapters.common.mujoco_fields import ACTUATOR_FIELDS, TENDON_FIELDS, UNLIMITED
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes
from rigidlint_adapters.usd.mujoco_values import FIGURES, MujocoValues
from rigidlint_adapters.usd.placement import Placement
from rigidlint_adapters.usd.shapes import read_shape
from rigidlint_adapters.usd.traversal import schemas_of

WRAPPED = ("Sphere", "Cylinder")
Target = Joint | Tendon | Site | Body


def inherited_range(target: Target, share: float) -> tuple[float, float]:
    """That of a joint or a tendon, widened about its middle."""
    low, high = -inf, inf
    if isinstance(target, Tendon):
        low, high = target.amount(TENDON_FIELDS["range"].quantity)
    elif isinstance(target, Joint) and (axis := next(iter(target.axes), None)):
        low, high = (
            end.si + axis.zero if end else free
            for end, free in zip((axis.lower, axis.upper), UNLIMITED)
        )
    middle, half = (low + high) / 2, (high - low) / 2 * share
    return (middle - half, middle + half) if half < inf else UNLIMITED


class Transmissions:
    """Each method gives None for a prim that names something which is not there."""

    def __init__(
        self, scene: Scene, placement: Placement, body_at: Callable[[str], Body | None]
    ) -> None:
        self.placement, self.body_at = placement, body_at
        targets: list[Target] = [*scene.bodies, *scene.joints]
        self.known = {target.path: target for target in targets}

    def site(self, attributes: Attributes, path: Any) -> Site | None:
        prim, context = attributes.prim.GetStage().GetPrimAtPath(path), attributes.context
        if not (prim and prim.IsActive() and prim.IsA(UsdGeom.Xformable)):
            return None
        own = Attributes(prim, *schemas_of(prim), context, attributes.units)
        is_wrapped = own.kind in WRAPPED and own.apis.isdisjoint(schema.SITES)
        return Site(
            **own.identity(),
            body=self.body_at(context.name(path)),
            pose=self.placement.poses([self.placement.matrix(prim, context)])[0],
            shape=read_shape(own) if is_wrapped else None,
        )

    def named_by(self, attributes: Attributes, name: str) -> list[Target] | None:
        found = []
        for path in attributes.targets(name):
            target = self.known.get(attributes.context.name(path)) or self.site(attributes, path)
            if not target:
                self.note_idle(attributes, name, f"names {path}, which is not there to act on")
                return None
            found.append(target)
        return found

    def sites(self, attributes: Attributes, *names: str) -> list[Site]:
        found = (target for name in names for target in self.named_by(attributes, name) or ())
        return [target for target in found if isinstance(target, Site)]

    @staticmethod
    def note_idle(attributes: Attributes, name: str, flaw: str) -> None:
        detail, remedy = f"{name} {flaw}, so it moves nothing.", "name what it should act on."
        attributes.issues.add(ReadIssueKind.NO_EFFECT, detail, remedy, name)
        attributes.put_back(name)

    def tendon(self, attributes: Attributes) -> Tendon | None:
        if (targets := self.named_by(attributes, "mjc:path")) is None:
            return None
        values, sides = MujocoValues(attributes), self.sites(attributes, "mjc:sideSites")
        order, branches, side_order = (
            list(values.get(name, Vt.IntArray, ()))
            for name in ("path:indices", "path:segments", "sidesites:indices")
        )
        factors, divisors = (
            list(values.get(f"path:{n}", FIGURES, ())) for n in ("coef", "divisors")
        )
        values.get("type", str)  # its targets tell that
        steps, last_branch = list[TendonStep](), None
        columns = zip_longest(order or range(len(targets)), factors, branches, side_order)
        for index, factor, branch, side in columns:
            through = dict(enumerate(targets)).get(index)
            if not isinstance(through, Joint | Site):
                self.note_idle(attributes, "mjc:path", "has a step that is no joint and no site")
                return None
            divisor = dict(enumerate(divisors)).get(branch, 1.0)
            if branch != last_branch and (steps or divisor != 1):
                steps.append(TendonStep(None, divisor))
            side_site = dict(enumerate(sides)).get(side)
            steps.append(TendonStep(through, 1.0 if factor is None else factor, side_site))
            last_branch = branch
        stated = values.values(TENDON_FIELDS)
        if rest := stated.pop("springlength", None):
            stated |= {"springlength": (rest[0], rest[-1])} if rest[0] != -1 else {}
        settings = values.as_settings(TENDON_FIELDS, stated)
        tendon = Tendon(**attributes.identity(), steps=steps, settings=settings)
        self.known[tendon.path] = tendon
        return tendon

    def actuator(self, attributes: Attributes, groups_off: Sequence[int]) -> Actuator | None:
        """Call once the tendons are read."""
        if not (targets := self.named_by(attributes, "mjc:target")):
            if targets is not None:
                self.note_idle(attributes, "mjc:target", "names nothing")
            return None
        values = MujocoValues(attributes)
        stated = in_effect(values.values(ACTUATOR_FIELDS))
        if share := values.get("inheritrange", float):
            field = "actrange" if stated.get("dyntype") == "integrator" else "ctrlrange"
            stated[field] = inherited_range(targets[0], share)
        if "muscle" not in (stated.get("gaintype"), stated.get("biastype")):
            del stated["lengthrange"]
        values.get("actdim", int)
        return Actuator(
            **attributes.identity(),
            target=targets[0],
            guide=next(iter(self.sites(attributes, "mjc:refSite", "mjc:sliderSite")), None),
            enabled=values.get("group", int, 0) not in groups_off,
            settings=values.as_settings(ACTUATOR_FIELDS, stated),
        )
