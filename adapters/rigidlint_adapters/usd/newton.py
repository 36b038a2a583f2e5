"""What Newton refuses or passes over in its own schemas."""

from collections.abc import Iterator, Mapping

from rigidlint.scene import Joint, ReadIssueKind
from rigidlint.scene.engines import NEWTON
from rigidlint_adapters.usd.attributes import Attributes

ACTUATOR = "NewtonActuator"
FIELD_API, MESH_API = "NewtonSDFCollisionAPI", "NewtonMeshCollisionAPI"
RESOLUTION, HYDROELASTIC = "newton:sdfMaxResolution", "newton:hydroelasticEnabled"
TILE = 8  # a distance field is allocated in cubes of this many cells a side


def fallbacks(attributes: Attributes) -> Iterator[tuple[str, str, str]]:
    """Each field, what Newton does in place of reading it, and the remedy."""
    has_field, tensor = FIELD_API in attributes.apis, attributes.peek("newton:inertia")
    if hasattr(tensor, "__len__") and len(tensor) not in (0, 6):
        outcome = f"has {len(tensor)} entries, so Newton ignores it"
        yield "newton:inertia", outcome, "write xx, yy, zz, xy, xz and yz."
    cells = attributes.peek(RESOLUTION)
    if isinstance(cells, int) and (cells <= 0 or cells % TILE):
        outcome = f"is {cells}, so Newton takes its default"
        yield RESOLUTION, outcome, f"write a positive multiple of {TILE}."
    is_sized = has_field or cells or attributes.peek("newton:sdfTargetVoxelSize")
    if attributes.peek(HYDROELASTIC) is True and attributes.kind == "Mesh" and not is_sized:
        outcome = "is on a mesh with no distance field, so Newton turns it off"
        yield HYDROELASTIC, outcome, f"apply {FIELD_API}."
    if has_field and MESH_API in attributes.apis:
        yield (
            MESH_API,
            f"is applied beside {FIELD_API}, which Newton prefers",
            "remove one of them.",
        )


def note_newton_fallbacks(attributes: Attributes) -> None:
    if attributes.physics.has_newton:
        for name, outcome, remedy in fallbacks(attributes):
            kind, detail = ReadIssueKind.NO_EFFECT, f"{name} {outcome}."
            attributes.issues.add(kind, detail, remedy, name, engines=(NEWTON,), shared_cause=name)


def note_refused_actuator(attributes: Attributes, joints: Mapping[str, Joint]) -> None:
    name = "newton:targets"
    paths = list(map(attributes.context.name, attributes.targets(name)))
    attributes.put_back(name)
    if not (paths and paths[0] in joints and len(joints[paths[0]].axes) == 1):
        flaw = f"names {paths[0]}, which is no joint with one freedom" if paths else "names nothing"
        detail, remedy = f"{name} {flaw}, so Newton refuses the file.", "name a hinge or a slider."
        attributes.issues.add(ReadIssueKind.REFUSED, detail, remedy, name, engines=(NEWTON,))
