"""What urdfdom, the parser of ROS, refuses of what other readers accept."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind
from rigidlint.scene.engines import ROS

REFUSES = "so ROS refuses the file"
DROPS_LINK = "so ROS logs an error and reads no more of the link"
INERTIA = " and ".join(f"@i{entry}" for entry in ("xx", "xy", "xz", "yy", "yz", "zz"))
NUMBERS = " or ".join(
    f"name() = '{name}'" for name in ("xyz", "rpy", "lower", "upper", "effort", "velocity")
)


class Refusal(NamedTuple):
    where: str  # an XPath from <robot> to the links, joints or the robot at fault
    flaw: str
    remedy: str
    outcome: str = REFUSES


REFUSALS = (
    Refusal("self::*[not(@name)]", "<robot> has no name", "name the robot."),
    Refusal("self::*[@version > 1.1]", "Its version is above 1.1", "write version 1.0 or 1.1."),
    Refusal("joint[not(@name)]", "It has no name", "name the joint."),
    Refusal(
        "joint[@name = preceding-sibling::joint/@name]",
        "Another joint has its name",
        "rename one of the joints.",
    ),
    Refusal("joint[@type = 'spherical']", "Its type is spherical", "use three revolute joints."),
    Refusal(
        "joint[(@type = 'revolute' or @type = 'prismatic') and not(limit)]",
        "It has no <limit>",
        "give it a <limit>; a joint that turns freely is continuous.",
    ),
    Refusal(
        "joint[limit[1][not(@effort and @velocity)]]",
        "Its <limit> lacks effort or velocity",
        "give the limit both.",
    ),
    Refusal(
        "joint[dynamics[1][not(@damping or @friction)]]",
        "Its <dynamics> has neither damping nor friction",
        "remove the element.",
    ),
    Refusal("joint[mimic[1][not(@joint)]]", "Its <mimic> has no joint", "name the leader."),
    Refusal(
        "joint[safety_controller[1][not(@k_velocity)]]",
        "Its <safety_controller> has no k_velocity",
        "give it one.",
    ),
    Refusal(
        "joint[(parent | child)/@link = 'world' and not(../link/@name = 'world')]",
        "It names the link world, which is not declared",
        'add <link name="world"/>.',
    ),
    Refusal(
        f"joint[*/@*[({NUMBERS}) and contains(., '_')]]",
        "One of its numbers has an underscore",
        "write plain digits.",
    ),
    Refusal(
        "link[not(@name = ../joint/child/@link)][position() > 1]",
        "It is a second link that is no joint's child",
        "join it to the others.",
    ),
    Refusal(
        f"link[inertial[1][not(mass/@value and inertia[{INERTIA}])]]",
        "Its <inertial> lacks the mass or an entry of the inertia",
        "write the mass and all six entries.",
        DROPS_LINK,
    ),
    Refusal(
        "link[collision/geometry/capsule and not(../@version = 1.1)]",
        "It has a <capsule>, which needs version 1.1",
        'write <robot version="1.1">.',
        "so ROS gives it no such collider",
    ),
)


def refusals(root: Any, entities: dict[Any, Entity]) -> Iterator[ReadIssue]:
    """`entities` are the robot, its links and its joints, by their elements."""
    for where, flaw, remedy, outcome in REFUSALS:
        for element in root.xpath(where):
            yield ReadIssue(
                ReadIssueKind.REFUSED,
                entities[element],
                f"{flaw}, {outcome}.",
                remedy,
                engines=(ROS,),
                shared_cause=flaw,
            )
