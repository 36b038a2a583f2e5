"""A verdict does not depend on where a scene stands, on its units, or on its format."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from helpers import problems
from mechanisms import Hinge, as_usd, as_x3d, moved, random_mechanism, solid


def plant(mechanism, rule):
    link, joint = mechanism.links[-1], mechanism.joints[-1]
    if rule == "inertia-invalid":
        link.moments = link.moments * [1, 1, 10]
    elif rule == "inertia-implausible":
        link.moments = link.moments * 1000
    elif rule == "center-of-mass-outside":
        link.center = link.center + np.array([0, 0.8, 0])
    elif rule == "mass-invalid":
        link.mass = -link.mass
    elif rule == "joint-limits-inverted":
        mechanism.joints[-1] = Hinge(
            "bad", "hinge", joint.first, joint.second, joint.anchor, joint.axis, (1, -1)
        )
    elif rule == "bodies-overlap":
        middle = link.position + link.rotation.apply(link.offset)
        mechanism.links.append(solid("stray", middle, 1000, "sphere", (0.05,)))


FAULTS = [
    None,
    "inertia-invalid",
    "inertia-implausible",
    "center-of-mass-outside",
    "mass-invalid",
    "joint-limits-inverted",
    "bodies-overlap",
]


@given(
    st.integers(0, 10**6),
    st.sampled_from(FAULTS),
    st.sampled_from([1, 0.01, 0.001, 0.0254]),
    st.sampled_from([1, 0.001]),
)
def test_verdicts_survive_rigid_motion_and_other_units(write, seed, rule, length, mass):
    random = np.random.default_rng(seed)
    mechanism = random_mechanism(random)
    plant(mechanism, rule)
    elsewhere = moved(mechanism, Rotation.random(rng=random), random.uniform(-50, 50, 3))
    forms = {
        "a.usda": as_usd(mechanism),
        "b.usda": as_usd(elsewhere, length, mass, up="Z"),
        "a.x3d": as_x3d(mechanism),
        "b.x3d": as_x3d(elsewhere, length, mass, angle=np.pi / 180),
    }
    for name, content in forms.items():
        assert problems(write(name, content), ignore="mass-ratio") == ([rule] if rule else []), name
