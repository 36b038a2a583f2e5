"""A rule's examples are small edits of one sound scene per format."""

from msgspec import Struct

USD = """\
#usda 1.0
(
    defaultPrim = "Arm"
    metersPerUnit = 1
    upAxis = "Z"
)

def PhysicsScene "World"
{
    float physics:gravityMagnitude = 9.81
}

def Xform "Arm" (apiSchemas = ["PhysicsArticulationRootAPI"])
{
    def Xform "Base" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])
    {
        float physics:mass = 8
        def Cube "Block" (apiSchemas = ["PhysicsCollisionAPI"]) { double size = 0.2; }
    }
    def Xform "Link" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])
    {
        float physics:mass = 2
        double3 xformOp:translate = (0, 0, 0.3)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Sphere "Ball" (apiSchemas = ["PhysicsCollisionAPI"]) { double radius = 0.1; }
    }
    def PhysicsRevoluteJoint "Hinge"
    {
        rel physics:body0 = </Arm/Base>
        rel physics:body1 = </Arm/Link>
        point3f physics:localPos0 = (0, 0, 0.3)
    }
    def Scope "Parts" {}
}
"""

X3D = """\
<X3D profile="Full" version="4.0">
  <Scene>
    <RigidBodyCollection DEF="World">
      <RigidBody DEF="Base" mass="8">
        <CollidableShape DEF="Block" containerField="geometry">
          <Shape containerField="shape"><Box size="0.2 0.2 0.2"/></Shape>
        </CollidableShape>
      </RigidBody>
      <RigidBody DEF="Link" mass="2" position="0 0.3 0">
        <CollidableShape DEF="Ball" containerField="geometry">
          <Shape containerField="shape"><Sphere radius="0.1"/></Shape>
        </CollidableShape>
      </RigidBody>
      <SingleAxisHingeJoint DEF="Hinge" axis="1 0 0" anchorPoint="0 0.3 0">
        <RigidBody USE="Base" containerField="body1"/>
        <RigidBody USE="Link" containerField="body2"/>
      </SingleAxisHingeJoint>
      <CollisionCollection DEF="Contacts">
        <CollidableShape USE="Block" containerField="collidables"/>
        <CollidableShape USE="Ball" containerField="collidables"/>
      </CollisionCollection>
    </RigidBodyCollection>
  </Scene>
</X3D>
"""

URDF = """\
<robot name="arm">
  <link name="base">
    <inertial>
      <mass value="8"/>
      <inertia ixx="0.05" iyy="0.05" izz="0.05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><box size="0.2 0.2 0.2"/></geometry></collision>
  </link>
  <link name="link">
    <inertial>
      <mass value="2"/>
      <inertia ixx="0.02" iyy="0.02" izz="0.003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <geometry><cylinder radius="0.05" length="0.3"/></geometry>
    </collision>
    <visual><geometry><cylinder length="0.3" radius="0.05"/></geometry></visual>
  </link>
  <joint name="hinge" type="revolute">
    <parent link="base"/>
    <child link="link"/>
    <origin xyz="0 0 0.3"/>
    <limit lower="-1" upper="1" effort="30" velocity="2"/>
  </joint>
</robot>
"""

MJCF = """\
<mujoco>
  <worldbody>
    <body name="link">
      <joint name="hinge" axis="0 1 0" range="-90 90"/>
      <geom type="box" size="0.1 0.1 0.1" pos="0.2 0 0" mass="1"/>
    </body>
  </worldbody>
  <actuator><position joint="hinge" kp="100"/></actuator>
</mujoco>
"""

# Text in the scenes above that examples edit.
WORLD = "float physics:gravityMagnitude = 9.81"
LINK = "float physics:mass = 2"
BALL = 'def Sphere "Ball" (apiSchemas = ["PhysicsCollisionAPI"]) { double radius = 0.1; }'
HINGE = "point3f physics:localPos0 = (0, 0, 0.3)"
PARTS = 'def Scope "Parts" {}'
SPHERE = '<Sphere radius="0.1"/>'
CYLINDER = '<geometry><cylinder radius="0.05" length="0.3"/></geometry>'
LINK_USE = '<RigidBody USE="Link" containerField="body2"/>'

Edit = tuple[str, str]


class Example(Struct, frozen=True):
    suffix: str
    failing: str
    passing: str
    beside: dict[str, str] = {}  # other files that it refers to
    profile: str | None = None  # without which it does not fail


def edited(text: str, old: str, new: str) -> str:
    """Replace `old`, keeping its indentation. In `new`, `...` stands for `old`."""
    start = text.index(old)
    line = text[text.rfind("\n", 0, start) + 1 : start]
    indent = line[: len(line) - len(line.lstrip())]
    return text.replace(old, new.replace("\n", "\n" + indent).replace("...", old), 1)


def _example(suffix: str, text: str, old: str, bad: str, good: str, given: list[Edit]) -> Example:
    for edit in given:
        text = edited(text, *edit)
    return Example(suffix, edited(text, old, bad), edited(text, old, good))


def usd(old: str, bad: str, good: str = "...", *given: Edit) -> Example:
    return _example(".usda", USD, old, bad, good, list(given))


def x3d(old: str, bad: str, good: str = "...", *given: Edit) -> Example:
    return _example(".x3d", X3D, old, bad, good, list(given))


def urdf(old: str, bad: str, good: str = "...") -> Example:
    return _example(".urdf", URDF, old, bad, good, [])


def mjcf(old: str, bad: str, good: str = "...") -> Example:
    return _example(".xml", MJCF, old, bad, good, [])


def usd_adding(after: str, template: str, bad: str, good: str, *given: Edit) -> Example:
    """Add lines in which `%` stands for the bad or the good text."""
    failing, passing = ("...\n" + template.replace("%", text) for text in (bad, good))
    return usd(after, failing, passing, *given)


def x3d_adding(name: str, fields: str, bad: str, good: str) -> Example:
    """Give a named node fields in which `%` stands for the bad or the good text."""
    failing, passing = ("... " + fields.replace("%", text) for text in (bad, good))
    return x3d(f'DEF="{name}"', failing, passing)


def usd_mesh(approximation: str = "convexHull", top: str = "0.1", faces: int = 4) -> str:
    """A tetrahedron, to stand in for the ball."""
    indices = [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3][: 3 * faces]
    return f"""\
def Mesh "Tip" (apiSchemas = ["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"])
{{
    point3f[] points = [(0, 0, 0), (0.2, 0, 0), (0, 0.2, 0), (0, 0, {top})]
    int[] faceVertexCounts = {[3] * faces}
    int[] faceVertexIndices = {indices}
    uniform token physics:approximation = "{approximation}"
}}"""


def usd_joint(kind: str, name: str, first: str, second: str, *lines: str) -> str:
    body = [f"rel physics:body0 = </Arm/{first}>", f"rel physics:body1 = </Arm/{second}>", *lines]
    return f'def Physics{kind}Joint "{name}"\n{{\n    ' + "\n    ".join(body) + "\n}"


def usd_crate(name: str, position: str) -> str:
    return f"""\
def Cube "{name}" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])
{{
    double size = 0.1
    float physics:mass = 1
    double3 xformOp:translate = ({position})
    uniform token[] xformOpOrder = ["xformOp:translate"]
}}"""


def applying(api: str) -> Edit:
    """Apply a schema to the hinge."""
    return 'def PhysicsRevoluteJoint "Hinge"', f'... (apiSchemas = ["{api}"])'
