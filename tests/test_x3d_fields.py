"""Every field of every physics node in X3D's object model: another value is a difference."""

import pytest

from helpers import ROOT, audit, diff, loud, x3d
from rigidlint_adapters.x3d import model

SHAPE = '<Shape containerField="shape"><Box size=".1 .2 .3"/></Shape>'
# A Contact exists only at run time.
KINDS = sorted(model.PHYSICS_NODES)
OTHER_VALUES = {
    "SFFloat": "0.3",
    "SFTime": "0.3",
    "SFInt32": "2",
    "SFVec2f": "0.3 0.3",
    "SFVec3f": "0.6 0 0.8",
    "MFVec3f": "1 0 0",
    "SFRotation": "0 0 1 0.3",
    "SFMatrix3f": "2 0 0 0 2 0 0 0 2",
    "MFString": "&quot;SLIP-1&quot;",
}


def scene(kind, text):
    def fields(name):
        return text if name == kind else ""

    joint = kind if kind in model.JOINT_KINDS else "BallJoint"
    return x3d(f"""
<RigidBodyCollection {fields("RigidBodyCollection")}>
  <RigidBody DEF="a" position="0 -1 0"><CollidableShape DEF="own" containerField="geometry">{SHAPE}</CollidableShape></RigidBody>
  <RigidBody DEF="b" {fields("RigidBody")}>
    <CollidableOffset DEF="outer" containerField="geometry" {fields("CollidableOffset")}>
      <CollidableShape containerField="collidable" {fields("CollidableShape")}>{SHAPE}</CollidableShape>
    </CollidableOffset>
  </RigidBody>
  <{joint} {fields(joint)}><RigidBody USE="a" containerField="body1"/><RigidBody USE="b" containerField="body2"/></{joint}>
  <CollisionCollection DEF="contacts" {fields("CollisionCollection")}>
    <CollidableShape USE="own" containerField="collidables"/>
    <CollisionSpace containerField="collidables" {fields("CollisionSpace")}><CollidableOffset USE="outer" containerField="collidables"/></CollisionSpace>
  </CollisionCollection>
</RigidBodyCollection>
<CollisionSensor {fields("CollisionSensor")}><CollisionCollection USE="contacts"/></CollisionSensor>""")


def value_fields(kind):
    for name, (field_type, default) in model.declarations(kind).items():
        if name not in (*model.NOT_PHYSICS, "DEF", "USE", "IS") and not field_type.endswith("Node"):
            yield (
                name,
                str(not default).lower() if field_type == "SFBool" else OTHER_VALUES[field_type],
            )


FIELDS = [(kind, name, value) for kind in KINDS for name, value in value_fields(kind)]


@pytest.mark.parametrize(("kind", "name", "value"), FIELDS)
def test_another_value_is_a_difference(write, kind, name, value):
    paths = write("a.x3d", scene(kind, "")), write("b.x3d", scene(kind, f'{name}="{value}"'))
    for pair in (diff(*paths), diff(*paths[::-1])):
        assert set(loud(pair)) - {"fault-introduced"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_default_that_is_written_out_is_none(write, kind):
    defaults = {name: model.declarations(kind)[name][1] for name, _ in value_fields(kind)}
    texts = {
        n: " ".join(map(str, v)) if isinstance(v, tuple | list) else str(v).lower()
        for n, v in defaults.items()
    }
    written = write(
        "b.x3d", scene(kind, " ".join(f'{name}="{text}"' for name, text in texts.items()))
    )
    assert diff(write("a.x3d", scene(kind, "")), written).findings == []
    assert "setting-ignored" not in loud(audit(written))


def test_the_table_of_fields_is_current_and_whole():
    from x3d_to_usd import page

    assert (ROOT / "docs/x3d-to-usd.md").read_text("utf-8") == page()
    sections = {part.partition("\n")[0]: part for part in page().split("\n## ")}
    assert [(kind, name) for kind, name, _ in FIELDS if f"`{name}`" not in sections[kind]] == []
