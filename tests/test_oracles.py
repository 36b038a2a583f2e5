"""Verdicts against those of MuJoCo and of OpenUSD's own validators."""

import mujoco
import numpy as np
import pytest
from pxr import Usd, UsdValidation
from scipy.spatial.transform import Rotation

import rigidlint
from helpers import CASES, at, audit, prim, stage
from rigidlint.physics import Physics

OURS = {
    "JointInvalidPrimRel": {"joint-body-missing"},
    "JointMultiplePrimsRel": {"joint-body-missing"},
    "JointNoEnabledRigidBody": {"joint-body-missing"},
    "JointRelNotXformable": {"joint-body-missing"},
    "MassInvalidValues": {"mass-invalid"},
    "DensityInvalidValues": {"mass-invalid"},
    "InertiaInvalidValues": {"inertia-invalid", "inertia-incomplete"},
    "RigidBodyNonInstanceable": {"body-instanced"},
    "RigidBodyNonXformable": {"body-transform-invalid"},
    "RigidBodyOrientationScale": {"body-transform-invalid"},
    "ArticulationOnStaticBody": {"articulation-invalid"},
    "NestedArticulation": {"articulation-invalid"},
    "ColliderPlaneDynamic": {"collider-unsupported"},
    "ColliderNonUniformScale": {"collider-scale-nonuniform"},
    "ColliderSpherePointsDataMissing": {"collider-mesh-invalid"},
}


def reported_by_openusd_and_us(paths):
    validators = UsdValidation.ValidationContext(
        keywords=["UsdPhysicsValidators"], includeAllAncestors=False
    )
    total = 0
    for path in paths:
        opened = Usd.Stage.Open(str(path))
        ours = {(f.rule, copy.object) for f in audit(path).findings for copy in f.instances}
        for error in validators.Validate(opened):
            where = str(error.GetSites()[0].GetPrim().GetPath())
            assert any((rule, where) in ours for rule in OURS[error.GetName()]), (
                path,
                error.GetMessage(),
            )
            total += 1
    return total


def test_what_openusd_reports_on_the_cases_we_report_too():
    assert reported_by_openusd_and_us(sorted(CASES.rglob("*.usda"))) > 20


def test_what_openusd_reports_on_the_corpus_we_report_too(corpus):
    assert (
        reported_by_openusd_and_us(p for p in corpus.rglob("*.usd*") if "Payload" not in p.parts)
        > 20
    )


def test_mujoco_refuses_the_same_tensors(write):
    random, links, refused = np.random.default_rng(1), [], set()
    while len(links) < 300:
        moments = np.sort(random.uniform(-0.1, 1, 3))
        if min(abs(moments[0] + moments[1] - moments[2]), *abs(moments)) < 0.001:
            continue
        turn = Rotation.random(rng=random).as_matrix()
        entries = (turn @ np.diag(moments) @ turn.T)[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        inertial = f'<inertial pos="0 0 0" mass="1" fullinertia="{" ".join(map(str, entries))}"/>'
        name = f"link{len(links)}"
        try:
            mujoco.MjModel.from_xml_string(
                f"<mujoco><worldbody><body><freejoint/>{inertial}</body></worldbody></mujoco>"
            )
        except ValueError:
            refused.add(name)
        tensor = " ".join(
            f'i{key}="{entry}"' for key, entry in zip(["xx", "yy", "zz", "xy", "xz", "yz"], entries)
        )
        links.append(
            f'<link name="{name}"><inertial><mass value="1"/><inertia {tensor}/></inertial></link>'
        )
    findings = audit(
        write("a.urdf", f'<robot name="r">{"".join(links)}</robot>'), select="inertia-invalid"
    ).findings
    assert 50 < len(refused) < 250
    assert {finding.object for finding in findings} == refused


def random_primitive(random, name, position):
    """The same body in USD and in MJCF."""
    kind, (a, b, c) = (
        random.choice(["sphere", "box", "capsule", "cylinder"]),
        random.uniform(0.05, 0.15, 3).tolist(),
    )
    angles = tuple(random.uniform(-180, 180, 3).tolist())
    quaternion = Rotation.from_euler("xyz", angles, degrees=True).as_quat(scalar_first=True)
    sizes = f"double radius = {a}\ndouble height = {2 * b}"
    shape = (
        prim("Cube", "c", "Collision", at(scale=(a, b, c)))
        if kind == "box"
        else prim(kind.title(), "c", "Collision", sizes)
    )
    pose = f'pos="{" ".join(map(str, position))}" quat="{" ".join(map(str, quaternion))}"'
    return (
        prim("Xform", name, "RigidBody", at(*position, turn=angles), shape),
        f'<body {pose}><freejoint/><geom type="{kind}" size="{a} {b} {c}"/></body>',
    )


def farthest_along(model, data, geom, directions):
    """How far a geom reaches along each unit direction, in closed form."""
    local, size = directions @ data.geom_xmat[geom].reshape(3, 3), model.geom_size[geom]
    lengthwise = size[1] * np.abs(local[:, 2])
    own = {
        mujoco.mjtGeom.mjGEOM_SPHERE: size[0],
        mujoco.mjtGeom.mjGEOM_BOX: np.abs(local) @ size,
        mujoco.mjtGeom.mjGEOM_CAPSULE: size[0] + lengthwise,
        mujoco.mjtGeom.mjGEOM_CYLINDER: size[0] * np.hypot(*local.T[:2]) + lengthwise,
    }
    return directions @ data.geom_xpos[geom] + own[mujoco.mjtGeom(model.geom_type[geom])]


def shortest_way_out(model, data, first, second):
    """The least overlap along any direction, by a random search that narrows round the best."""
    random, best = np.random.default_rng(0), np.zeros((40, 3))
    for spread in 0.6 ** np.arange(22):
        directions = np.vstack([best, *(best + random.normal(0, spread, (100, *best.shape)))])[
            40 * (spread == 1) :
        ]
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        overlap = farthest_along(model, data, first, directions) + farthest_along(
            model, data, second, -directions
        )
        best = directions[np.argsort(overlap)[:40]]
    return overlap.min()


def test_mujoco_finds_the_same_overlaps(write):
    random, pairs = np.random.default_rng(2), 200
    starts = np.repeat(np.arange(pairs) * 2.0, 2)[:, None] * [1, 0, 0] + random.uniform(
        -0.17, 0.17, (2 * pairs, 3)
    )
    usd, mjcf = zip(
        *(random_primitive(random, f"b{n}", start.tolist()) for n, start in enumerate(starts))
    )
    model = mujoco.MjModel.from_xml_string(
        f"<mujoco><worldbody>{''.join(mjcf)}</worldbody></mujoco>"
    )
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    theirs = np.array(
        [-mujoco.mj_geomDistance(model, data, 2 * n, 2 * n + 1, 1, None) for n in range(pairs)]
    )
    path = write("a.usda", stage(*usd))
    reported = {
        int(finding.object[2:]) // 2 for finding in audit(path, select="bodies-overlap").findings
    }
    # The threshold is 2% of the smaller shape, so between 2 and 12 mm.
    assert 50 < len(reported) < 150
    assert set(np.flatnonzero(theirs > 0.013)) <= reported <= set(np.flatnonzero(theirs > 0.0015))
    depths = {
        int(hit.first.body.name[1:]) // 2: hit.depth
        for hit in Physics(rigidlint.load(path)).overlaps(0.001, 0.02)
    }
    assert depths.keys() == reported
    for n, depth in depths.items():
        assert depth == pytest.approx(shortest_way_out(model, data, 2 * n, 2 * n + 1), rel=0.011), n
        # For some deep contacts MuJoCo gives a way out that is not the shortest.
        assert depth <= 1.011 * theirs[n], n
