"""What each engine does that others do not, as data. `tests/engines` holds it to the engines."""

from enum import Enum, auto
from typing import Any

from msgspec import Struct


class Trait(Enum):
    # Articulations.
    FIXES_JOINTED_BASE = auto()  # unless the root is marked on a body, any world joint is a weld
    PULLS_MARKED_BASE = auto()  # if it is, the world joint pulls that body to its frame
    REFUSES_KINEMATIC_ROOTS = auto()
    REFUSES_KINEMATIC_LINKS = auto()  # below the root
    REFUSES_DISTANCE_LINKS = auto()
    REFUSES_DISTANCE_LOOPS = auto()
    REFUSES_PARALLEL_JOINTS = auto()
    ADDS_PARALLEL_FREEDOMS = auto()  # of several joints between two bodies
    REFUSES_WORLD_LOOPS = auto()
    REFUSES_REVERSED_JOINTS = auto()
    LOCKS_GENERIC_SLIDES = auto()
    LOCKS_HALF_OPEN_RANGES = auto()
    SPLITS_JOINT_FEATURES = auto()  # some work only in an articulation, and some only outside
    NEEDS_DYNAMIC_END = auto()  # of every joint

    # Mimics.
    MIMICS_NEED_ARTICULATION = auto()
    MIMICS_NEED_LIMITS = auto()
    MIMICS_NEED_RATIO = auto()  # other than 0
    MIMICS_NEED_ONE_FREEDOM = auto()
    REFUSES_MIMIC_CHAINS = auto()

    # Mass and contact.
    WEIGHS_DISABLED_COLLIDERS = auto()
    HULLS_MOVING_MESHES = auto()  # a triangle mesh on a dynamic body becomes its convex hull
    COARSENS_HULLS = auto()  # to a few dozen corners, and weighs those
    REFUSES_INVALID_LINKS = auto()  # even where the welded group's inertia is valid
    RAISES_TINY_INERTIAS = auto()
    INVENTS_MASS = auto()  # 1 kg for a body that has none
    COMPILES_MASSES = auto()  # from shells and weightless shapes too, and to a stated total
    LIMITS_HULL_SHAPE = auto()  # a sliver cannot run on the GPU
    MERGES_WELDS = auto()  # a welded group is one body, also in who may touch whom
    COLLIDES_WITH_FIXED_PARENT = auto()  # a joint to what is fixed does not filter the pair
    TAKES_UNSET_FRICTION_AS_ZERO = auto()
    HAS_STATIC_FRICTION = auto()

    # Stepping.
    STEPS_GAINS_EXPLICITLY = auto()  # which ones depends on the integrator

    # Reading.
    IGNORES_GROUP_COLLIDERS = auto()  # the shapes below a group that is marked as a collider
    DOUBLES_GROUP_COLLIDERS = auto()  # a child of such a group that is a collider itself
    IGNORES_UNITS = auto()
    READS_ANY_PRECISION = auto()
    READS_JOINT_ZERO = auto()  # limits count from it, and not from the start pose
    READS_POLYNOMIAL_MIMICS = auto()
    REFUSES_LAX_FILES = auto()


class Engine(Struct, frozen=True):
    key: str  # as --profile takes it
    name: str
    traits: frozenset[Trait]
    friction: float | None = None  # of a collider with no material
    friction_combination: str | None = None  # of two surfaces, where all its solvers agree

    def __contains__(self, trait: Trait) -> bool:
        return trait in self.traits


def _engine(key: str, name: str, *traits: Trait, **facts: Any) -> Engine:
    return Engine(key, name, frozenset(traits), **facts)


PHYSX = _engine(
    "physx",
    "PhysX",
    Trait.FIXES_JOINTED_BASE,
    Trait.PULLS_MARKED_BASE,
    Trait.REFUSES_KINEMATIC_ROOTS,
    Trait.REFUSES_KINEMATIC_LINKS,
    Trait.REFUSES_DISTANCE_LINKS,
    Trait.REFUSES_PARALLEL_JOINTS,
    Trait.LOCKS_GENERIC_SLIDES,
    Trait.LOCKS_HALF_OPEN_RANGES,
    Trait.SPLITS_JOINT_FEATURES,
    Trait.NEEDS_DYNAMIC_END,
    Trait.MIMICS_NEED_ARTICULATION,
    Trait.MIMICS_NEED_LIMITS,
    Trait.MIMICS_NEED_RATIO,
    Trait.MIMICS_NEED_ONE_FREEDOM,
    Trait.WEIGHS_DISABLED_COLLIDERS,
    Trait.HULLS_MOVING_MESHES,
    Trait.COARSENS_HULLS,
    Trait.LIMITS_HULL_SHAPE,
    Trait.TAKES_UNSET_FRICTION_AS_ZERO,
    Trait.READS_ANY_PRECISION,
    Trait.DOUBLES_GROUP_COLLIDERS,
    Trait.INVENTS_MASS,
    Trait.HAS_STATIC_FRICTION,
    friction=0.5,
    friction_combination="average",
)
NEWTON = _engine(
    "newton",
    "Newton",
    Trait.REFUSES_KINEMATIC_LINKS,
    Trait.REFUSES_DISTANCE_LOOPS,
    Trait.REFUSES_WORLD_LOOPS,
    Trait.REFUSES_REVERSED_JOINTS,
    Trait.MIMICS_NEED_ONE_FREEDOM,
    Trait.REFUSES_MIMIC_CHAINS,
    Trait.RAISES_TINY_INERTIAS,
    Trait.IGNORES_GROUP_COLLIDERS,
    Trait.IGNORES_UNITS,
    Trait.READS_JOINT_ZERO,
    Trait.READS_POLYNOMIAL_MIMICS,
    Trait.ADDS_PARALLEL_FREEDOMS,
    Trait.TAKES_UNSET_FRICTION_AS_ZERO,
    friction=1.0,
)
MUJOCO = _engine(
    "mujoco",
    "MuJoCo",
    Trait.MERGES_WELDS,
    Trait.COLLIDES_WITH_FIXED_PARENT,
    Trait.REFUSES_INVALID_LINKS,
    Trait.STEPS_GAINS_EXPLICITLY,
    Trait.READS_JOINT_ZERO,
    Trait.READS_POLYNOMIAL_MIMICS,
    Trait.ADDS_PARALLEL_FREEDOMS,
    Trait.COMPILES_MASSES,
    friction=1.0,
    friction_combination="max",
)
ROS = _engine("ros", "ROS", Trait.MERGES_WELDS, Trait.REFUSES_LAX_FILES)
X_ITE = _engine("x_ite", "X_ITE")  # how it reads a file is in the X3D adapter

ENGINES = {engine.key: engine for engine in (PHYSX, NEWTON, MUJOCO, ROS, X_ITE)}
Engines = tuple[Engine, ...]
