"""What urdfdom, the parser of ROS, refuses of what other readers accept."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind
from rigidlint.scene.engines import ROS

REFUSES = "so ROS refuses the file"
DROPS_LINK = "so ROS logs an error and reads no more of the link"
INERTIA = " and ".join(f"@i{entry}" for entry in ("xx", "xy", "xz", "yy", "yz", "zz"))
REGEX = {"re": "http://exslt.org/regular-expressions"}
NUMBER = r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"  # white space may only come before it
JOINT_NUMBERS = (
    "limit/@lower | limit/@upper | limit/@effort | limit/@velocity | dynamics/@damping"
    " | dynamics/@friction | mimic/@multiplier | mimic/@offset | safety_controller/@*"
    " | calibration/@rising | calibration/@falling"
)
PLAIN_NUMBERS = "write finite numbers in plain digits, with only spaces between them."


def odd_numbers(scalars: str, vectors: str) -> str:
    """An XPath test of these attributes, and of xyz and rpy on those elements."""
    return (
        rf"({scalars})[not(re:test(., '^{NUMBER}\Z'))] or "
        rf"({vectors}/@xyz | {vectors}/@rpy)[not(re:test(., '^({NUMBER} +){{2}}{NUMBER} *\Z'))]"
    )


class Refusal(NamedTuple):
    where: str  # an XPath from <robot> to the links, joints or the robot at fault
    flaw: str
    remedy: str
    outcome: str = REFUSES


REFUSALS = (
    Refusal("self::*[not(@name)]", "<robot> has no name", "name the robot."),
    Refusal(
        "self::*[@version != '1.0' and @version != '1.1']",
        "Its version is neither 1.0 nor 1.1",
        "write one of those.",
    ),
    Refusal(
        "self::*[material[@name = preceding-sibling::material/@name]]",
        "Two of its materials have one name",
        "remove one.",
    ),
    Refusal(
        "joint[../@version = '1.1' and origin[@rpy and @quat_xyzw]]",
        "Its origin has both rpy and quat_xyzw",
        "keep one.",
    ),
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
        f"joint[{odd_numbers(JOINT_NUMBERS, '(origin | axis)')}]",
        "One of its numbers is not written plainly",
        PLAIN_NUMBERS,
    ),
    Refusal(
        f"link[{odd_numbers('inertial/mass/@value | inertial/inertia/@*', 'inertial/origin')}]",
        "One of the numbers of its <inertial> is not written plainly",
        PLAIN_NUMBERS,
        DROPS_LINK,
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
# An XML parser turns these into spaces, so they are looked for in the text, outside comments.
BROKEN_VECTOR = re.compile(rb'<!--.*?-->|\b(xyz|rpy)="[^"]*[\d.][\t\r\n]', re.DOTALL)
IN_A_VECTOR = Refusal(
    "self::*",
    "An xyz or rpy has a tab or a line end after a number",
    PLAIN_NUMBERS,
    "which ROS cannot read",
)


def refusals(root: Any, entities: dict[Any, Entity], data: bytes) -> Iterator[ReadIssue]:
    """`entities` are the robot, its links and its joints, by their elements. `data` is the file."""
    is_broken = any(found[1] for found in BROKEN_VECTOR.finditer(data))
    for where, flaw, remedy, outcome in (*REFUSALS, *[IN_A_VECTOR] * is_broken):
        for element in root.xpath(where, namespaces=REGEX):
            yield ReadIssue(
                ReadIssueKind.REFUSED,
                entities[element],
                f"{flaw}, {outcome}.",
                remedy,
                engines=(ROS,),
                shared_cause=flaw,
            )
