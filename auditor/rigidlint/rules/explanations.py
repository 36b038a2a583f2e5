"""Which finding of `check` explains the failure of a trial."""

from collections.abc import Collection, Sequence

from rigidlint.findings.builder import Raised
from rigidlint.findings.records import RANK
from rigidlint.scene import Articulation, Entity, Scene, World

MASSES = ("mass-unresolvable", "mass-invalid", "inertia-invalid")
PLACING = (
    "joint-frames-apart",
    "bodies-overlap",
    "joint-pose-outside-limits",
    "joint-body-missing",
)
LOCKS = (
    "joint-immobile",
    "joints-parallel",
    "joint-limits-units",
    "joint-limits-inverted",
    "joint-axis-invalid",
)
STRUCTURE = ("articulation-invalid", "articulation-loop", "mimic-invalid", "mimic-conflict")
SHAPES = (
    "collider-mesh-invalid",
    "collider-zero-volume",
    "collider-unsupported",
    "collider-concave-dynamic",
)
DRIVES = ("drive-too-weak", "drive-ignored", "target-outside-limits", "joint-parameter-range")
EVEN_AS_INFOS = (
    "body-without-collider",
    "collider-unlisted",
    "bodies-overlap",
    "joint-pose-outside-limits",
)
# By trial, the rules that can, likeliest first.
CAUSES = {
    "trial-load": (
        *STRUCTURE,
        *LOCKS,
        *MASSES,
        *SHAPES,
        "joint-body-missing",
        "setting-ignored",
        "not-simulated",
        "mass-ignored",
    ),
    "trial-stable": (
        "drive-too-stiff",
        *MASSES,
        "inertia-too-small",
        *PLACING,
        *STRUCTURE,
        "mass-ratio",
        "inertia-implausible",
    ),
    "trial-rest": (*PLACING, "joint-state-mismatch", "keyframe-inconsistent", *STRUCTURE, *LOCKS),
    "trial-move": (*LOCKS, *STRUCTURE, *DRIVES, "bodies-overlap", "mass-ratio"),
    "trial-hold": (*DRIVES, "gravity-implausible", "density-implausible", "center-of-mass-outside"),
    "trial-drop": (
        "body-without-collider",
        "collider-unlisted",
        *SHAPES,
        "material-range",
        *PLACING,
        "mass-ratio",
        "center-of-mass-outside",
    ),
}


def explanation(failure: Raised, checked: Sequence[Raised]) -> Raised | None:
    """One on the same mechanism or the whole scene. One on the very same object comes first."""
    rules, fault = CAUSES[failure.rule], failure.fault
    near: Collection[Entity] = {fault.entity, *(fault.rests_on or ())}
    wholes = Scene | World | Articulation

    def is_near(raised: Raised) -> bool:
        subjects = raised.fault.entity, *raised.fault.related
        return not fault.rests_on or any(e in near or isinstance(e, wholes) for e in subjects)

    def likelihood(raised: Raised) -> tuple[int, bool, int]:
        return RANK[raised.severity], raised.fault.entity is fault.entity, -rules.index(raised.rule)

    fitting = (
        raised
        for raised in checked
        if raised.rule in rules
        and (raised.severity != "info" or raised.rule in EVEN_AS_INFOS)
        and is_near(raised)
    )
    return max(fitting, key=likelihood, default=None)
