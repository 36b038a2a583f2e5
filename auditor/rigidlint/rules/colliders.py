"""Rules about collision shapes and their materials."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import inf, isclose
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import length, names_of, number, quote
from rigidlint.rules.examples import (
    BALL,
    CYLINDER,
    LINK,
    SPHERE,
    urdf,
    usd,
    usd_mesh,
    x3d,
    x3d_adding,
)
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import breaking, reported
from rigidlint.scene import (
    ROUND_KINDS,
    TRIANGLES,
    Approximation,
    Body,
    Collider,
    ReadIssueKind,
    Repair,
    Scene,
    Shape,
    Trait,
)

if TYPE_CHECKING:
    from rigidlint.physics import Physics

collider_rule = partial(rule, family="colliders")

SCALE_TOLERANCE = 1e-4  # relative; a matrix printed with five digits is uniform to this
EXTENT_TOLERANCE = 0.01
MISFIT = 0.1  # of its size. Less is a deliberate offset, such as a margin
NEARLY_CONVEX = 0.9  # the share of its hull that a mesh fills
SLIVER_RATIO = 100.0  # beyond it, PhysX cannot cook a convex mesh for the GPU

ENCLOSING: tuple[Approximation, ...] = (*TRIANGLES, "several hulls", "distance field")
BROKEN = ("collider-mesh-invalid", "collider-zero-volume", "body-transform-invalid")

TETRAHEDRON = """\
<IndexedTriangleSet index="0 2 1  0 1 3  1 2 3  2 0 {}">
  <Coordinate point="0 0 0  0.2 0 0  0 0.2 0  0 0 0.2"/>
</IndexedTriangleSet>"""
SCALE = (
    'radius = 0.1; double3 xformOp:scale = ({}); uniform token[] xformOpOrder = ["xformOp:scale"]'
)
TURNED_CYLINDER = '<origin rpy="1.5708 0 0"/>\n...'
EXTENT = "float3[] extent = [(-0.1, -0.1, -0.1), (0.1, 0.1, 0.1)]"
OFFSET = """...
<CollidableOffset containerField="geometry">
  <CollidableShape containerField="collidable" translation="{} 0 0">
    <Shape containerField="shape"><Sphere radius="0.1"/></Shape>
  </CollidableShape>
</CollidableOffset>"""


def shaped(scene: Scene, *kinds: str) -> Iterator[tuple[int, Collider, Shape]]:
    """The enabled colliders that have a shape, of these kinds if any are given, with their rows."""
    for row, collider in enumerate(scene.colliders):
        if collider.enabled and collider.shape and (not kinds or collider.shape.kind in kinds):
            yield row, collider, collider.shape


def is_dynamic(collider: Collider) -> bool:
    return collider.body is not None and collider.body.kind == "dynamic"


def bad_dimension(owner: Body | Collider, shape: Shape, *, may_be_flat: bool) -> Fault | None:
    for value in shape.dimensions:
        for amount in value.si if isinstance(value.si, tuple) else (value.si,):
            if not 0 <= amount < inf or (amount == 0 and not may_be_flat):
                flaw = "has no volume" if amount == 0 else "is not a real size"
                message = f"A {shape.kind} with {quote(value)} {flaw}. Engines drop it or fail."
                return Fault(owner, message, "write a size above 0.", value)
    return None


@collider_rule(
    "error",
    usd("radius = 0.1", "radius = 0"),
    x3d('radius="0.1"', 'radius="-0.1"'),
    yields_to=("body-transform-invalid", "collider-mesh-invalid", "field-invalid"),
)
def collider_zero_volume(scene: Scene, physics: Physics) -> Faults:
    """A collider or massDensityModel has a negative size, or no volume on a dynamic body.

    Volume is that of the real geometry at world scale, so a tilted flat mesh has none. Flat
    static ground is fine.
    """
    solid, finite = physics.solids.has_volume.tolist(), physics.solids.finite.tolist()
    for row, collider, shape in shaped(scene):
        flat = not solid[row] and is_dynamic(collider) and shape.kind != "plane"
        if fault := bad_dimension(collider, shape, may_be_flat=not flat):
            yield fault
        elif not finite[row] and shape.kind != "plane":
            message = "Its world transform is not finite, so engines cannot place it."
            yield Fault(collider, message, "correct its position, rotation and scale.")
        elif flat:
            yield Fault(
                collider,
                f"At world scale this {shape.kind} is flat. On a dynamic body it has no volume "
                "to give mass or stable contacts.",
                "give it thickness, or use a thin box.",
                shape.mesh.field if shape.mesh else None,
            )
    for body in scene.bodies:
        model = body.inertial.model
        if model and (fault := bad_dimension(body, model, may_be_flat=body.kind != "dynamic")):
            yield fault


@collider_rule(
    "error",
    usd("0, 3]", "0, 9]", "...", (BALL, usd_mesh())),
    x3d(SPHERE, TETRAHEDRON.format(9), TETRAHEDRON.format(3)),
    peers=("PXR",),
    yields_to=("field-invalid", "reference-unresolved"),
)
def collider_mesh_invalid(scene: Scene, physics: Physics) -> Faults:
    """A mesh has no points, a stray index, counts that disagree, or points that are not finite."""
    yield from reported(scene, ReadIssueKind.BAD_POINTS)
    solids = physics.solids
    for row, collider, shape in shaped(scene, "mesh"):
        measures = solids.measures[row]
        faceless = not measures.has_faces and solids.approximation[row] in ENCLOSING
        if defect := measures.defect or (faceless and "has no faces"):
            yield Fault(
                collider,
                f"Its mesh {defect}. Engines cannot build a collider from it.",
                "export the mesh again.",
                shape.mesh.field if shape.mesh else None,
                # A layer that was not read can explain data that is absent, not data that is wrong.
                yields_to=("field-invalid",)
                if measures.has_faces and measures.has_points
                else None,
                rests_on=(collider,),
            )


@collider_rule(
    "warning",
    usd(BALL, usd_mesh("sdf", faces=3), usd_mesh("sdf"), (LINK, "float physics:density = 900")),
    yields_to=(*BROKEN, "collider-concave-dynamic"),
)
def collider_mesh_open(scene: Scene, physics: Physics) -> Faults:
    """A mesh whose enclosed volume gives a body's mass is open or inside out.

    Equal points are welded first. A mesh that is used as its convex hull need not be closed. A
    distance field that is inside out is an info whatever gives the mass, since PhysX turns it.
    """
    solids = physics.solids
    for row, collider, _ in shaped(scene, "mesh"):
        measures, is_field = solids.measures[row], solids.approximation[row] == "distance field"
        is_weighed = collider.body in physics.masses.derived
        if is_field and not (is_weighed or measures.defect) and measures.is_inside_out:
            message = "Its mesh is inside out, and a distance field takes its sign from the faces."
            yield Fault(collider, message, "reverse its faces.", measures.mesh.field, "info")
    for body, shares in physics.masses.derived.items():
        for share in shares if body.kind == "dynamic" else ():
            row = physics.row[share.collider]
            enclosing = row in solids.measures and solids.approximation[row] in ENCLOSING
            if enclosing and share.density and share.volume:
                measures = solids.measures[row]
                if not measures.closed or measures.is_inside_out:
                    yield Fault(
                        share.collider,
                        f"Its mesh is {'inside out' if measures.closed else 'open'}, so the "
                        f"{number(share.mass)} kg that come from its volume are a guess, and "
                        "engines will differ.",
                        "repair the mesh, or author the mass.",
                        measures.mesh.field,
                    )


def convex_approximation(scene: Scene, physics: Physics, collider: Collider) -> Repair:
    is_hollow = physics.solids.measures[physics.row[collider]].is_hollow(NEARLY_CONVEX)
    edits = scene.editor.approximation(collider, "several hulls" if is_hollow else "hull")
    return Repair(edits, "its hollows matter" if is_hollow else "its convex hull is close enough")


@collider_rule("warning", usd(BALL, usd_mesh("none"), usd_mesh()), yields_to=BROKEN)
def collider_concave_dynamic(scene: Scene, physics: Physics) -> Faults:
    """A dynamic USD body has a mesh collider with no convex or SDF approximation."""
    engines = scene.engines_with(Trait.HULLS_MOVING_MESHES)
    for row, collider, _ in shaped(scene, "mesh") if engines else ():
        if is_dynamic(collider) and physics.solids.approximation[row] in TRIANGLES:
            yield from breaking(
                engines,
                collider,
                "It is a triangle mesh on a dynamic body. {} swaps in its convex hull, which "
                "fills any hollow.",
                scene.dialect.remedies.convex_mesh,
                collider.approximation,
                repair=convex_approximation(scene, physics, collider),
            )


@collider_rule(
    "error",
    usd(BALL, usd_mesh("convexhull"), usd_mesh()),
    x3d(SPHERE, '<PointSet><Coordinate point="0 0 0"/></PointSet>'),
    peers=("RB.COL.001", "RB.COL.002", "PXR"),
    yields_to=("reference-unresolved",),
)
def collider_unsupported(scene: Scene, physics: Physics) -> Faults:
    """A collider has no shape that engines can use.

    That is points or lines in X3D, a plane on a dynamic body, or an unknown approximation.
    CollisionAPI on a group makes colliders of the shapes below it in PhysX, and none in Newton.
    MeshCollisionAPI on a primitive is harmless, and an info.
    """
    yield from reported(scene, ReadIssueKind.HARMLESS_SCHEMA, "info")
    for fault in reported(scene, ReadIssueKind.GROUP_AS_SHAPE, "warning"):
        yield replace(fault, breaks=True, rests_on=(fault.entity,))
    for fault in reported(scene, ReadIssueKind.NO_SHAPE):
        # Content that was not read can explain a shape that is absent, not a field that is wrong.
        yield replace(fault, rests_on=(fault.entity,), yields_to=() if fault.field else None)
    for _, collider, _ in shaped(scene, "plane"):
        if is_dynamic(collider):
            message = "A plane is infinite, so it cannot be part of a dynamic body."
            yield Fault(collider, message, "use a thin box, or make the body static.", yields_to=())


@collider_rule(
    "error",
    usd("radius = 0.1", SCALE.format("1, 1, 0.5"), SCALE.format("0.9, 0.9, 0.9")),
    peers=("RB.COL.003", "PXR"),
    yields_to=BROKEN,
)
def collider_scale_nonuniform(
    scene: Scene, physics: Physics, *, tolerance: float = SCALE_TOLERANCE
) -> Faults:
    """A sphere, capsule, cylinder or cone has a non-uniform world scale.

    It is an info on a cylinder or a cone that stays round, which only validators refuse.
    """
    scales = physics.solids.scale.tolist()
    for row, collider, shape in shaped(scene, *ROUND_KINDS):
        if max(scales[row]) - min(scales[row]) > tolerance * max(scales[row]):
            x_first = [scales[row][(axis - shape.axis - 1) % 3] for axis in range(3)]
            stays_round = shape.kind in ("cylinder", "cone") and isclose(
                *scales[row][:2], rel_tol=tolerance
            )
            outcome = (
                "It stays round, but OpenUSD's validator refuses that."
                if stays_round
                else "Engines keep it round and take the largest scale across it, or refuse it."
            )
            yield Fault(
                collider,
                f"This {shape.kind} has the world scale {number(x_first)}. {outcome}",
                "scale it uniformly and set its radius and height, or use a convex mesh.",
                severity="info" if stays_round else None,
            )


@collider_rule(
    "warning",
    usd("double radius = 0.1", EXTENT, f"...; {EXTENT}"),
    yields_to=("field-invalid",),
)
def collider_extent_mismatch(
    scene: Scene, physics: Physics, *, tolerance: float = EXTENT_TOLERANCE
) -> Faults:
    """A collider authors only an extent, which its default dimensions do not match."""
    for _, collider, shape in shaped(scene, "box", *ROUND_KINDS):
        if collider.extent:
            extents = shape.extents
            if not all(
                isclose(a, b, rel_tol=tolerance) for a, b in zip(extents, collider.extent.si)
            ):
                yield Fault(
                    collider,
                    f"Its extent is {number(collider.extent.si)} m, but engines ignore that "
                    f"and use the default {shape.kind} of {number(extents)} m.",
                    f"author its {' and '.join(value.field for value in shape.dimensions)}.",
                    collider.extent,
                )


@collider_rule(
    "warning",
    usd(BALL, "...\n" + BALL.replace("Ball", "Copy")),
    x3d('position="0 0.3 0">', OFFSET.format(0), OFFSET.format(0.1)),
    yields_to=(*BROKEN, "field-invalid", "collider-pose-conflict"),
)
def collider_duplicate(scene: Scene, physics: Physics) -> Faults:
    """Two colliders of one body have the same shape and pose."""
    for first, second in physics.duplicates():
        yield Fault(
            second,
            f"It has the same shape and pose as {first.name}, which doubles the contacts and any "
            "mass derived from them.",
            "remove one of the two.",
            related=(first,),
            repair=Repair(scene.editor.removal(second), "the second is there by mistake"),
        )


@collider_rule("info", usd(BALL, usd_mesh(top="0.001"), usd_mesh()), yields_to=BROKEN)
def collider_sliver(scene: Scene, physics: Physics, *, ratio: float = SLIVER_RATIO) -> Faults:
    """A convex mesh is over `ratio` times longer than it is thick."""
    solids = physics.solids
    engines = scene.engines_with(Trait.LIMITS_HULL_SHAPE)
    hulls = [row for row, _, _ in shaped(scene, "mesh") if engines and solids.is_hull(row)]
    for row, (longest, thinnest) in solids.thin_rows(1 / ratio, hulls).items():
        if solids.has_volume[row]:
            yield Fault(
                scene.colliders[row],
                f"Its hull is {length(longest)} long and {length(thinnest)} thick. "
                f"{names_of(engines)} cannot run such a sliver on the GPU.",
                "thicken it, or use a box.",
                engines=engines,
            )


@collider_rule(
    "warning", x3d_adding("Ball", 'translation="0 % 0"', "0.1", "0.3"), yields_to=("field-invalid",)
)
def collider_pose_conflict(scene: Scene, physics: Physics) -> Faults:
    """An X3D body's direct collidable has a pose that is neither zero nor the body's.

    X_ITE discards its translation and its rotation. Other players put the body there.
    """
    return reported(scene, ReadIssueKind.POSE_CONFLICT)


@collider_rule("warning", urdf(CYLINDER, TURNED_CYLINDER), yields_to=(*BROKEN, "field-invalid"))
def collider_misplaced(scene: Scene, physics: Physics, *, share: float = MISFIT) -> Faults:
    """A URDF link's only collider has the geometry of its only visual, and another pose.

    Their surfaces are apart by over `share` of their size, so a turn that a symmetry hides is fine.
    """
    for collider, misfit in physics.misfits():
        if misfit > share:
            yield Fault(
                collider,
                f"It has the size of its link's visual, but lies {misfit:.0%} of that away from "
                "it. The link will touch things where it is not seen.",
                "give it the origin of the visual.",
                "origin",
                shared_cause="origin",
            )


@collider_rule(
    "info",
    x3d('<CollidableShape USE="Ball" containerField="collidables"/>', ""),
    yields_to=("not-simulated",),
)
def collider_unlisted(scene: Scene, physics: Physics) -> Faults:
    """The world has a CollisionCollection that leaves this collidable out."""
    for collider in scene.colliders:
        if collider.enabled and not collider.listed:
            yield Fault(
                collider,
                "Its world's collision collection does not list it, so some players let it pass "
                "through everything.",
                "add it to the collection's collidables.",
            )
