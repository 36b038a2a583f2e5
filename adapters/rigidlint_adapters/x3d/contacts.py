"""Collision collections: their contact fields, and the collidables that they list."""

from collections import defaultdict

from rigidlint.scene import (
    Collider,
    Material,
    ReadIssue,
    ReadIssueKind,
    Setting,
    Value,
    World,
)
from rigidlint.scene.spelling import evident, nearest
from rigidlint_adapters.common.issues import own_repair
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.collidables import Collidables
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.idle import changed_figures, make_idle, switch_contact_fields
from rigidlint_adapters.x3d.nodes import Node
from rigidlint_adapters.x3d.recorder import Recorder


def applied_parameters(fields: Fields) -> list[str]:
    """As they are written. Both spellings are in use in every version."""
    written = [word for text in fields[model.SWITCHES] for word in text.replace(",", " ").split()]
    known = [
        model.spelt(option, fields.node.document.version) for option in model.APPLIED_PARAMETERS
    ]
    for option in written:
        if option.replace("-", "_") not in model.APPLIED_PARAMETERS:
            detail = f"{model.SWITCHES} has {option}, which players do not know."
            remedy = f"did you mean {nearest(option, known, cutoff=0)}?"
            meant = [evident(word, known) or word for word in written]
            repair = own_repair(model.SWITCHES, meant, written) if evident(option, known) else None
            fields.complain(
                ReadIssueKind.UNKNOWN_CONTACT_OPTION, detail, remedy, model.SWITCHES, repair=repair
            )
    return written


def add_material(recorder: Recorder, node: Node) -> tuple[Material, dict[Node, bool]]:
    """A collision collection's material, and each collidable in it with whether it is on."""
    fields = Fields(node)
    settings, options = (
        fields.settings(model.CONTACT_FIELDS, defaults=True),
        applied_parameters(fields),
    )
    material = Material(**recorder.identity(node), settings=settings)
    switch_contact_fields(fields, material, options, recorder.scene.read_as)
    switches = " ".join(sorted({option.replace("-", "_") for option in options})) or "none"
    # Its effect shows in the other settings.
    material.idle += (
        Setting(
            model.APPLIED, Value(switches, model.SWITCHES, None, model.SWITCHES in node.values)
        ),
    )
    members: dict[Node, bool] = {}
    spaces = [(fields, True)]
    for space, outer in spaces:
        enabled = space["enabled"] and outer
        for child in space.children()["collidables"]:
            if child.kind == "CollisionSpace" and child not in members:
                spaces.append((Fields(child), enabled))
            members[child] = enabled or members.get(child, False)
        recorder.finish(material, space)
    recorder.scene.materials.append(material)
    return material, {child: on for child, on in members.items() if child.kind in model.COLLIDABLES}


def note_unused(recorder: Recorder, material: Material) -> None:
    changed = [s.value.field for s in material.settings if any(changed_figures(s))]
    for name in changed[:1]:
        detail = f"No world and no sensor has this collection, so {name} has no effect."
        remedy = "make it the collider of its bodies' RigidBodyCollection."
        issue = ReadIssue(ReadIssueKind.NO_EFFECT, material, detail, remedy, name)
        recorder.scene.read_issues.append(issue)
    make_idle(material, changed)
    for setting in (s for s in material.idle if s.parameter is model.APPLIED):
        setting.value = Value("none", model.SWITCHES)


def add_contacts(collidables: Collidables, owners: dict[Node, World]) -> None:
    """`owners` has the world of each collection that is some world's `collider`."""
    recorder, users = collidables.recorder, defaultdict[Node, list[Collider]](list)
    for collider, chain in collidables.chains.items():
        for link in chain:
            users[link].append(collider)
    listed, selective = set[Collider](), set(owners.values())
    sensed = {link.node for sensor in recorder.each("CollisionSensor") for link in sensor.links}
    for node in recorder.each("CollisionCollection"):
        material, members = add_material(recorder, node)
        if recorder.scene.worlds and node not in owners and node not in sensed:
            note_unused(recorder, material)
        # One that is wired through a sensor belongs to the world of the bodies that it lists.
        worlds = {c.body.world for member in members for c in users[member] if c.body}
        world = owners.get(node) or (worlds.pop() if len(worlds) == 1 else None)
        selective.update([world] if world else [])
        for member, enabled in members.items():
            if not users[member]:
                users[member] = [scenery := collidables.add_collider(member, None, None)]
                scenery.world, scenery.enabled = world, scenery.enabled and enabled
            for collider in users[member]:
                collider.material = collider.material or material
                if collider.world is not world:  # scenery that several worlds share
                    collider.world = None
            listed.update(users[member] if enabled else ())
    for collider in recorder.scene.colliders:
        collider.listed = (
            collider in listed or not collider.body or collider.body.world not in selective
        )
