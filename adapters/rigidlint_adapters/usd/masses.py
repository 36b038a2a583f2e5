"""MassAPI, and mass that is written where it does not count."""

from math import inf

from pxr import Usd, Vt

from rigidlint.scene import Inertial, ReadIssueKind, Repair, Setting, Value, Vector
from rigidlint_adapters.common.frames import OWN_AXES
from rigidlint_adapters.common.issues import own_repair
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes, applied
from rigidlint_adapters.usd.traversal import DEFINED, schemas_of

MASS, DENSITY = "physics:mass", "physics:density"


def ignore_mass(
    attributes: Attributes, reason: str, remedy: str, repair: Repair | None = None
) -> None:
    """Complain of any mass or density on a prim from which engines read none."""
    for name in (MASS, DENSITY):
        if (value := attributes.any_number(name)) and value.si:
            detail = f"{name} = {value.si:g} {reason}, so engines ignore it."
            attributes.issues.add(ReadIssueKind.UNREAD_MASS, detail, remedy, name, repair=repair)


def read_amount(
    attributes: Attributes, name: str, factor: float, animated: bool
) -> tuple[Value[float] | None, tuple[Value[float], ...]]:
    """A mass or density, and its time samples."""
    value = attributes.any_number(name, factor)
    if value is None:
        return None, ()
    if value.si and not attributes.is_declared_as(name, "float"):
        declared = attributes.declared_type(name)
        detail = f"{name} = {value.written:g} is written as {declared}, so OpenUSD ignores it."
        attributes.issues.add(
            ReadIssueKind.UNREAD_MASS,
            detail,
            "declare it as float.",
            name,
            repair=own_repair(name, "float", declared, "retype"),
        )
        attributes.put_back(name)  # some engines read it all the same
        return None, ()
    samples: tuple[Value[float], ...] = ()
    if animated:
        attribute = attributes.prim.GetAttribute(name)
        amounts = [attribute.Get(time) for time in attribute.GetTimeSamples()]
        samples = tuple(Value(a * factor, name, a) for a in amounts if isinstance(a, float))
        if not value.si and any(sample.si > 0 for sample in samples):
            detail = f"{name} has only time samples, and engines read the default value."
            attributes.issues.add(
                ReadIssueKind.UNREAD_MASS, detail, "give it a default value.", name
            )
    return (value if value.si else None), samples


def read_inertial(attributes: Attributes, animated: bool) -> Inertial:
    """Zeros, and a centre at minus infinity, are how the schema says "unset"."""
    length, mass_unit = attributes.units
    mass, mass_samples = read_amount(attributes, MASS, mass_unit, animated)
    density, density_samples = read_amount(attributes, DENSITY, mass_unit / length**3, animated)
    inertial = Inertial(mass, density, samples=mass_samples + density_samples)
    inertial.mass_unreadable = attributes.issues.is_invalid(MASS)
    if (center := attributes.vector("physics:centerOfMass", length)) and center.si != (-inf,) * 3:
        inertial.center = center
    factor = mass_unit * length**2
    if (moments := attributes.vector("physics:diagonalInertia", factor)) and any(moments.si):
        x, y, z = moments.si
        inertial.inertia = Value((x, 0, 0, 0, y, 0, 0, 0, z), moments.field, moments.written)
    if (axes := attributes.quaternion("physics:principalAxes")) and any(axes.si):
        inertial.axes = axes
    if bool(moments) != bool(axes) and not (inertial.inertia or inertial.axes):
        inertial.lone_placeholder = next(value.field for value in (moments, axes) if value)
    full = attributes.get("newton:inertia", (Vt.DoubleArray, Vt.FloatArray), ())
    if len(full) not in (0, 6):
        attributes.put_back("newton:inertia")
    elif any(full):
        xx, yy, zz, xy, xz, yz = (entry * factor for entry in full)
        tensor: Value[Vector] = Value(
            (xx, xy, xz, xy, yy, yz, xz, yz, zz), "newton:inertia", list(full)
        )
        if inertial.inertia:
            inertial.other_inertia = tensor
        else:
            inertial.inertia, inertial.axes = tensor, OWN_AXES
    return inertial


def read_mass(attributes: Attributes, animated: bool) -> Inertial | None:
    """What MassAPI states, if the prim has it. A material's density is its own affair."""
    apis, context = attributes.apis, attributes.context
    if schema.MASS not in apis:
        if schema.MATERIAL not in apis and (schema.BODY in apis or context.body):
            remedy = "apply PhysicsMassAPI to a body or collider."
            is_placed = not apis.isdisjoint((schema.BODY, schema.COLLISION))
            ignore_mass(
                attributes,
                "is written without MassAPI",
                remedy,
                applied(schema.MASS) if is_placed else None,
            )
        return None
    inertial = read_inertial(attributes, animated)
    if apis.isdisjoint((schema.BODY, schema.COLLISION, schema.MATERIAL)):
        below = Usd.PrimRange(attributes.prim, DEFINED)
        if context.body or any(schema.BODY in schemas_of(prim)[1] for prim in below):
            attributes.issues.clear()
            reason = "is on a prim that is neither a body nor a collider"
            ignore_mass(attributes, reason, "move it to the body or to a collider.")
        else:
            attributes.put_back(*attributes.physics.properties)
        if context.nearest_body and inertial.mass:
            context.nearest_body.stray_mass += inertial.mass.si
    return inertial


def material_density(attributes: Attributes) -> list[Setting]:
    field = schema.MATERIAL_DENSITY
    density, _ = read_amount(attributes, DENSITY, attributes.units.factor(field), animated=False)
    return [Setting(field.parameter, density)] if density else []
