"""Real scenes by other people, where they lie beside the checkout."""

import csv
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import rigidlint
from helpers import HERE, audit, diff, ledger, loud


@pytest.fixture(scope="module")
def results(corpus):
    return {file.path.removeprefix(f"{corpus}/"): file for file in audit(corpus).files}


def test_counts(corpus, results):
    with open(corpus / "SOURCES.tsv") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["joints"].isdigit()]
    # These list every element of the schema under a root of their own, and are no scenes.
    rows = [row for row in rows if "web3d-all-elements" not in row["path"]]
    assert len(rows) > 90
    for row in rows:
        found = results[row["path"]]
        assert (found.bodies, found.joints) == (int(row["bodies"]), int(row["joints"])), row["path"]


def test_no_field_of_the_schema_is_unknown(corpus, write):
    for catalogue in (corpus / "x3d/web3d-all-elements").glob("*.xml"):
        lines = catalogue.read_text().splitlines()
        nodes = [
            line
            for line in lines
            if line.startswith(("<Rigid", "<Collision", "<Collidable")) or "Joint " in line
        ]
        scene = write("all.x3d", "<X3D version='4.0'><Scene>" + "\n".join(nodes) + "</Scene></X3D>")
        report = audit(scene, select="field-unknown,field-invalid")
        assert (report.files[0].bodies, report.files[0].joints, report.findings) == (1, 6, [])


def test_only_true_errors(results):
    errors = Counter()
    for path, file in results.items():
        if "other-encodings" not in path:
            errors.update(
                (path.rpartition("/")[2], f.rule) for f in file.findings if f.severity == "error"
            )
    assert errors == {
        ("allegro_hand_right.usda", "inertia-invalid"): 13,
        ("allegro_hand_description_right.urdf", "inertia-invalid"): 9,  # four more are welded
        ("cf2.usdc", "mass-unresolvable"): 4,
        ("SingleHingeJoint.x3d", "joint-axis-invalid"): 2,
        ("Nodes.x3dv", "joint-body-missing"): 6,  # every node once, with no fields
        ("minimal_scene.usda", "mass-unresolvable"): 1,  # its cube is no collider
        ("Empty.usd", "mass-unresolvable"): 1,  # its ground is a dynamic quad
        ("Empty.usd", "collider-zero-volume"): 1,
        ("json_toXMLString.x3dj", "reference-unresolved"): 1,
    }


def test_urdf_findings_have_their_lines(corpus):
    (path,) = corpus.glob("conversions/source/allegro/*/*.urdf")
    lines = path.read_text().splitlines()
    findings = audit(path, select="inertia-invalid").findings
    assert sum(finding.count for finding in findings) == 13
    assert all("<inertia " in lines[finding.line - 1] for finding in findings)


def test_each_converted_robot_is_reported_once(corpus):
    assert sum(file.status != "part" for file in audit(corpus / "conversions/converted").files) == 8


def robots(corpus):
    for name, robot in json.loads((corpus / "robot-masses.json").read_text())["robots"].items():
        yield name, robot, corpus / robot["usd"]
        folder = corpus / robot["usd"].replace("converted", "source").rpartition("/")[0]
        if "source" in folder.parts:
            (source,) = (path for path in folder.rglob("*") if path.suffix in (".urdf", ".xml"))
            yield name, robot, source


def test_masses_agree_with_mujoco(corpus):
    compared = 0
    for name, robot, path in robots(corpus):
        lines = [line for line in ledger(path).bodies if line.mass]
        expected = [body for body in robot["bodies"] if body["mass"] > 0]
        known = {line.path: line for line in lines}
        for number, body in enumerate(expected):
            line = known.get(body["prim"]) or known.get(body["name"]) or lines[number]
            turn = Rotation.from_quat(body["principal_axes_wxyz"], scalar_first=True).as_matrix()
            tensor = turn @ np.diag(body["principal_inertia"]) @ turn.T
            assert line.mass == pytest.approx(body["mass"], rel=1e-5), (path, line.path)
            assert line.center_of_mass == pytest.approx(body["com"], abs=1e-5), (path, line.path)
            if "allegro" not in name:  # MuJoCo alters its impossible inertias
                assert np.abs(line.inertia - tensor).max() < 1e-5 * np.abs(tensor).max(), (
                    path,
                    line.path,
                )
            compared += 1
    assert compared > 150


def test_other_encodings_give_the_same_scene_and_findings(corpus):
    others = list((corpus / "x3d/other-encodings").iterdir())
    assert len(others) > 25
    for other in others:
        originals = list(corpus.glob(f"x3d/*/{other.stem}.x3d"))
        (original,) = [path for path in originals if not diff(path, other).findings]
        ours, theirs = (audit(path).files[0] for path in (original, other))
        assert (ours.bodies, ours.colliders, ours.joints) == (
            theirs.bodies,
            theirs.colliders,
            theirs.joints,
        )
        assert Counter(f.rule for f in ours.findings) == Counter(f.rule for f in theirs.findings), (
            other
        )


@pytest.mark.parametrize(
    ("original", "repackaged"),
    [
        ("usd/omnidrones/dragon-4.usd", "dragon-4.usdz"),
        ("conversions/converted/humanoid/Humanoid.usda", "humanoid.usdz"),
        ("usd/openusd/usdPhysicsJoints.usda", "joints.usdz"),
        ("conversions/converted/kuka_iiwa/lbr_iiwa.usda", "kuka_flat.usdc"),
        ("usd/ovphysx/links_chain_sample.usda", "links_chain.usdc"),
        ("conversions/converted/so_arm100/so_arm100.usda", "so_arm100.usdz"),
    ],
)
def test_repackaging_changes_nothing(corpus, original, repackaged):
    pair = diff(corpus / original, corpus / "usd/repackaged" / repackaged)
    assert (pair.status, pair.findings) == ("equivalent", [])


def test_every_scene_is_equivalent_to_itself(corpus):
    report = rigidlint.diff(corpus, corpus, **HERE)
    others = {Path(p.source).name: p.status for p in report.pairs if p.status != "equivalent"}
    assert others == {"json_toXMLString.x3dj": "incomplete"}  # its Inline is missing
    assert set(loud(report)) <= {"match-ambiguous", "reference-unresolved"}


def test_lost_hinge_axes(corpus):
    pair = diff(
        corpus / "x3d/xj3d/single_hinge_joint.x3dv", corpus / "x3d/web3d-basic/SingleHingeJoint.x3d"
    )
    changes = [
        (f.source_value, f.converted_value) for f in pair.findings if f.rule == "joint-changed"
    ]
    assert changes == [("0, 0, 1", "0, 0, 0")] * 2


def test_real_conversions(corpus):
    report = rigidlint.diff(corpus / "conversions/source", corpus / "conversions/converted", **HERE)
    pairs = {
        Path(pair.source).parts[Path(pair.source).parts.index("source") + 1]: pair
        for pair in report.pairs
    }
    holding = {
        name: [e for e, status in pair.engines.items() if status == "equivalent"]
        for name, pair in pairs.items()
    }
    assert len(pairs) == 8
    assert {name: own for name, own in holding.items() if own} == {
        "four_bar": ["newton", "mujoco"],
        "humanoid": ["mujoco"],
    }
    causes = {
        name: {f.cause or f.key for f in pair.findings if f.severity == "error"}
        for name, pair in pairs.items()
    }
    assert causes["ant"] == causes["walker"] == {"contact-pair"}  # the converter drops contype
    assert causes["kuka_iiwa"] == {"default-density", "ignored-attribute"}
    assert [f.cause for f in pairs["crazyflie"].findings if f.engines == ("physx",)] == [
        "invented-mass"
    ]
