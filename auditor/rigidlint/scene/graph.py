"""A scene: the lists of everything that is physical in it."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from msgspec import Struct, field

from rigidlint.scene.bodies import Body, Collider, ContactPair, Filter, Material, World
from rigidlint.scene.dialect import Dialect
from rigidlint.scene.edits import Editor
from rigidlint.scene.engines import Engine, Engines, Trait
from rigidlint.scene.joints import Articulation, Joint, Keyframe
from rigidlint.scene.read_issues import ReadIssue
from rigidlint.scene.repeats import Repeat
from rigidlint.scene.shapes import Geometry
from rigidlint.scene.transmissions import Actuator, Tendon
from rigidlint.scene.values import Entity, Location, Value, Vector
from rigidlint.scene.variants import Choice, VariantSet

EARTH = 9.81  # m/s²


class Unexamined(Struct, gc=False):
    """Physics that is authored, and that nothing else in the graph stands for."""

    entity: Entity  # one of the scene's, or a plain `Entity` for what is none, such as a cloth
    name: str  # a field, in the format's own terms
    value: str  # as written, with spaces between its items
    refers_to: tuple[str, ...] = ()  # the paths in the value, which a conversion may rename
    is_stored_state: bool = False  # such as a keyframe, which moves nothing until it is loaded


def _nowhere(entity: Entity, field: str | None) -> Location:
    return Location(site=entity.path)


def _no_visuals(body: Body) -> list[Geometry]:
    return []


def _reads_all(field: str) -> bool:
    return True


def _no_variants(choices: Sequence[Choice]) -> None:
    return None


def _no_excerpts(choices: Sequence[Choice], paths: Collection[str]) -> None:
    return None


class Scene(Entity, kw_only=True):
    """Everything that is physical in one file, or in one variant of it."""

    dialect: Dialect
    worlds: list[World] = []
    bodies: list[Body] = []
    colliders: list[Collider] = []
    materials: list[Material] = []
    joints: list[Joint] = []
    articulations: list[Articulation] = []
    filters: list[Filter] = []
    contact_pairs: list[ContactPair] = []
    actuators: list[Actuator] = []  # in the order of their controls
    tendons: list[Tendon] = []
    keyframes: list[Keyframe] = []
    read_issues: list[ReadIssue] = []
    unexamined: list[Unexamined] = []
    read_as: Engine | None = None  # the engine whose reading this is, if one was asked for
    # The engines that each read this file in a way of their own, with a way to get that reading.
    readings: "dict[Engine, Callable[[], Scene]]" = {}
    reads: Callable[[str], bool] = _reads_all  # whether this reading takes a field, by its name
    total_mass: Value[float] | None = None  # to which all masses are to be scaled
    up: Vector = (0.0, 1.0, 0.0)
    length_unit: Value[float] = field(default_factory=lambda: Value(1.0, "", authored=False))
    mass_unit: float = 1.0
    variant: str | None = None  # the selections that differ from the file's own
    is_fragment: bool = False  # it is not meant to run as it is, so only its values are judged
    variant_sets: list[VariantSet] = []
    # Reads the file again with these choices. Gives None if one of them does not exist then.
    choose: "Callable[[Sequence[Choice]], Scene | None]" = _no_variants
    # Likewise, but reads only what the choices can change, what is at these paths, and all that
    # those are tied to. Gives None too where that is most of the scene.
    excerpt: "Callable[[Sequence[Choice], Collection[str]], Scene | None]" = _no_excerpts
    repeats: list[Repeat] = []  # only where `Reading.folds_copies`
    # With repeats: reads the file again, with the copies at these paths each as it stands.
    unfold: "Callable[[Collection[str]], Scene] | None" = None
    # Both are costly, so they are asked only to confirm or to place a finding.
    locate: Callable[[Entity, str | None], Location] = _nowhere
    visuals: Callable[[Body], list[Geometry]] = _no_visuals
    # For each engine that can load the file itself, what its module in `simulation` takes.
    native: dict[Engine, Any] = {}
    editor: Editor = field(default_factory=Editor)

    @property
    def default_gravity(self) -> Vector:
        """What holds where the file has no word on gravity."""
        return tuple(-EARTH * part + 0.0 for part in self.up)

    @property
    def engines(self) -> Engines:
        """Those that read its format."""
        return tuple(dict.fromkeys((*self.dialect.engines, *filter(None, [self.read_as]))))

    @property
    def engine(self) -> Engine | None:
        """The one that it is read as, or the only one of its format."""
        return self.read_as or (self.engines[0] if len(self.engines) == 1 else None)

    def engines_with(self, trait: Trait) -> Engines:
        return tuple(engine for engine in self.engines if trait in engine)

    def is_read_with(self, trait: Trait) -> bool:
        return self.read_as is not None and trait in self.read_as

    @property
    def has_physics(self) -> bool:
        return bool(
            self.worlds
            or self.bodies
            or self.colliders
            or self.joints
            or self.materials
            or self.articulations
            or self.unexamined
        )
