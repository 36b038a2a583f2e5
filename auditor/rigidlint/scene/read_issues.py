"""What an adapter met and could not carry into the graph. Rules turn these into findings."""

from enum import Enum, auto

from msgspec import Struct

from rigidlint.scene.edits import Repair
from rigidlint.scene.engines import Engines
from rigidlint.scene.values import Entity


class ReadIssueKind(Enum):
    DANGLING_NAME = auto()
    UNOPENED = auto()  # something that may hold physics was not read
    UNOPENED_DECORATION = auto()  # likewise, but used only away from physics
    INVALID_FIELD = auto()
    UNKNOWN_FIELD = auto()
    UNKNOWN_CONTACT_OPTION = auto()
    MISPLACED_NODE = auto()
    UNREAD_MASS = auto()
    UNREAD_DRIVE = auto()
    BAD_JOINT_TARGET = auto()
    NO_SHAPE = auto()
    GROUP_AS_SHAPE = auto()
    BAD_POINTS = auto()
    POSE_CONFLICT = auto()
    LEFT_OUT = auto()  # of every simulation, or of the asset when it is referenced
    FOREIGN_UNITS = auto()
    NO_EFFECT = auto()  # it is written, and changes nothing
    LITTLE_EFFECT = auto()  # likewise, and not much would change if it did
    HARMLESS_SCHEMA = auto()  # a mark for another kind of shape
    REFUSED = auto()  # its `engines` refuse the file, or a part of it
    DROPPED = auto()  # its `engines` do not create it
    UNDECLARED = auto()  # the file's header does not ask for physics
    UNSUPPORTED = auto()  # its `engines` do without it, and the mechanism is another
    READ_OTHERWISE = auto()  # likewise, and only figures differ
    BROKEN_ROUTE = auto()
    REPEATED_NAME = auto()
    WEIGHED_LOOKS = auto()  # geometry that is only shown adds mass
    EMPTY_LIMIT = auto()  # an effort or speed limit of 0, which is read as none


class ReadIssue(Struct, eq=False):
    kind: ReadIssueKind
    entity: Entity
    detail: str  # a sentence in the format's own terms
    remedy: str
    field: str | None = None
    affects: tuple[Entity, ...] = ()  # what else it leaves incomplete
    within: Entity | None = None  # the body that it lies in, of which only a part is affected
    engines: Engines = ()  # those that it holds for, if not all
    shared_cause: str | None = None  # issues that have one are reported together
    repair: Repair | None = None
