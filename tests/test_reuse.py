"""Leaving copies or the rest of a variant unread changes no result."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from pxr import Sdf, Usd

import rigidlint
from helpers import at, audit, cube, joint, prim, stage
from rigidlint.physics import Physics
from rigidlint.physics.broadphase import intersecting_pairs
from rigidlint.physics.contacts import Contacts
from rigidlint.physics.crowds import LEAST_CROWD, lanes_of, teams_of
from rigidlint.run import shortcuts
from rigidlint_adapters.usd.reader import StageReader

METRES = 'metersPerUnit = 1\nupAxis = "Z"\ndefaultPrim = "{}"'
HINGE = 'point3f physics:localPos0 = (0.3, 0, 0)\nuniform token physics:axis = "Y"'
WEAK = "float drive:angular:physics:stiffness = 50\nfloat drive:angular:physics:maxForce = 0.1"
OFF_CENTER = "point3f physics:centerOfMass = (0.04, 0, 0)"


def arm(*more, root="ArticulationRoot", mass=1, hinge=""):
    elbow = joint("Revolute", "elbow", "/A/a", "/A/b", HINGE, hinge, apis="PhysicsDriveAPI:angular")
    return prim("Xform", "A", root, cube("a"), cube("b", 0.3, OFF_CENTER, mass=mass), elbow, *more)


MOUNT = joint("Fixed", "mount", None, "/A/a")
ASSETS = {
    "sound": arm(),
    "negative": arm(mass=-1),
    "dense": arm(mass=900),
    "loose": arm(root=""),
    "weak": arm(MOUNT, hinge=WEAK),
    "pinned": arm(MOUNT, root=""),
    "crowded": arm(cube("c", 0.35), joint("Fixed", "weld", "/A/a", "/A/c", "point3f physics:localPos0 = (0.35, 0, 0)")),
    "vendor": arm(hinge="float physxVendor:thing = 2"),
    "reset": arm(cube("c", 0.6).replace('Order = [', 'Order = ["!resetXformStack!", ')),
    "nested": prim("Cube", "A", "RigidBody Collision", "double size = 0.2", cube("c", 0.1)),
    "shelf": prim("Cube", "A", "Collision", "double size = 0.5"),
    "ball": prim("Sphere", "A", "RigidBody Collision", "double radius = 0.1"),
    "unbound": arm("rel material:binding:physics = </A/gone>"),
}  # fmt: skip
SURROUNDINGS = {
    "plane": prim("Plane", "ground", "Collision", at(z=-0.05)),
    "slab": prim("Cube", "slab", "Collision", at(z=-0.14, scale=(9, 9, 0.1))),
    "crate": cube("crate", 2),
    "tether": cube("post", -3) + "\n" + joint("Fixed", "tether", "/W/post", "/W/row1/c3/a"),
    "filter": cube("ghost", 4, "rel physics:filteredPairs = </W/row0/c2>", apis="FilteredPairs"),
    "group": prim("PhysicsCollisionGroup", "g", "CollectionAPI:colliders", "rel collection:colliders:includes = </W/row1>", "rel physics:filteredGroups = </W/g>"),
    "sideways": prim("PhysicsScene", "world", "", "vector3f physics:gravityDirection = (0, 1, 0)"),
}  # fmt: skip
OVERRIDE = 'over "b" {\nfloat physics:mass = 0.0001\n}'
rarely = lambda usual, *others: st.sampled_from([usual] * 16 + list(others))  # noqa: E731
placings = st.fixed_dictionaries(
    {
        "back": rarely(0, 1.7, 2),
        "z": rarely(0, -0.03),
        "scale": rarely((1, 1, 1), (3, 3, 3), (1, 2, 1), (-1, 1, 1), (0, 1, 1)),
        "turn": rarely((0, 0, 0), (0, 0, 37), (0, 0, 90), (90, 0, 0)),
        "more": rarely("", OVERRIDE),
        "metadata": rarely("", "active = false"),
    }
)


def outcome(report):
    (file,) = report.files
    found = Counter(
        (f.rule, f.severity, f.field, f.engines, f.variant, copy.object, copy.related)
        for f in file.findings
        for copy in f.instances
    )
    edits = Counter(
        (edit.object, edit.field, edit.new)
        for f in file.findings
        for edit in (f.fix.edits if f.fix else ())
        if edit.object in {copy.object for copy in f.instances}
    )
    unexamined = [(line.name, line.count) for line in file.unexamined]
    return file.status, found, edits, unexamined, file.bodies, file.colliders, file.joints


def write_scene(folder, names, places, around):
    for name in names:
        (folder / f"{name}.usda").write_text(stage(ASSETS[name], metadata=METRES.format("A")))
    copies = [
        prim("", f"c{n}", "", at(2 * n - p["back"], 0, p["z"], p["scale"], p["turn"]), p["more"], metadata=f"references = @./{names[n % len(names)]}.usda@\n{p['metadata']}")
        for n, p in enumerate(places)
    ]  # fmt: skip
    rows = (prim("Xform", f"row{n}", "", *own) for n, own in enumerate((copies[:3], copies[3:])))
    world = prim("Xform", "W", "", *rows, *map(SURROUNDINGS.get, around))
    (path := folder / "scene.usda").write_text(stage(world, metadata=METRES.format("W")))
    return path


@settings(max_examples=60, phases=[Phase.generate])
@given(
    st.lists(st.sampled_from(list(ASSETS)), min_size=1, max_size=2),
    st.lists(placings, min_size=20, max_size=20),
    st.lists(st.sampled_from(list(SURROUNDINGS)), max_size=2, unique=True),
)
def test_copies_are_judged_as_in_the_flattened_stage(tmp_path_factory, names, places, around):
    path = write_scene(tmp_path_factory.mktemp("copies"), names, places, around)
    Usd.Stage.Open(str(path)).Export(str(flat := path.with_name("flat.usda")))
    assert outcome(audit(path)) == outcome(audit(flat))


@pytest.fixture
def bodies_read(monkeypatch):
    paths, add_body = [], StageReader.add_body
    monkeypatch.setattr(StageReader, "add_body", lambda self, attributes, inertial: paths.append(attributes.prim.GetPath()) or add_body(self, attributes, inertial))  # fmt: skip
    return paths


PLAIN = {"back": 0, "z": 0, "scale": (1, 1, 1), "turn": (0, 0, 0), "more": "", "metadata": ""}


@pytest.mark.parametrize("name", ["negative", "weak", "crowded"])
def test_of_copies_that_stand_on_a_floor_one_is_read(tmp_path, bodies_read, name):
    places = [PLAIN | {"turn": (0, 0, 10 * n)} for n in range(30)]
    (file,) = audit(write_scene(tmp_path, [name], places, ["plane"])).files
    assert file.bodies == 30 * len(bodies_read)
    assert sum(f.count for f in file.findings if f.severity != "info") == 30


CLIP = 'over "row" {\nover "c7" {\nover "b" {\nfloat physics:mass.timeSamples = {0: -1}\n}\n}\n}'
CLIPS = 'clips = {\ndictionary default = {\ndouble2[] active = [(0, 0)]\nasset[] assetPaths = [@./clip.usda@]\nstring primPath = "/row"\n}\n}'


@pytest.mark.parametrize(("own", "metadata", "rule"), [("float physics:mass = 2", "", "field-unknown"), ("", CLIPS, "mass-invalid")])  # fmt: skip
def test_what_a_group_of_copies_has_itself_is_read(write, own, metadata, rule):
    write("a.usda", stage(arm().replace("float physics:mass = 1", "float physics:mass"), metadata=METRES.format("A")))  # fmt: skip
    write("clip.usda", f"#usda 1.0\n{CLIP}")
    copies = [prim("", f"c{n}", "", at(2 * n), metadata="references = @./a.usda@") for n in range(12)]  # fmt: skip
    world = prim("Xform", "W", "", copies[0], prim("Xform", "row", "", own, *copies[1:], metadata=metadata))  # fmt: skip
    report = audit(write("scene.usda", stage(world, metadata=METRES.format("W"))))
    assert rule in {finding.rule for finding in report.findings}


def test_a_message_names_its_own_copy(tmp_path):
    (file,) = audit(write_scene(tmp_path, ["unbound"], [PLAIN] * 9, [])).files
    assert len(file.findings) == 9
    assert all(f"names {f.object}/gone," in f.message for f in file.findings)


def test_a_layer_may_be_collected_just_as_it_is_found(write, monkeypatch):
    garbage = [Usd.Stage.Open(str(path := write("a.usda", stage(cube("a")))))]
    find = Sdf.Layer.Find

    class Found:
        """Loses the layer's owner just after the layer was seen to be there."""

        def __init__(self, *arguments):
            self.layer = find(*arguments)

        def __bool__(self):
            was_open = bool(self.layer)
            garbage.clear()
            return was_open

        def __getattr__(self, name):
            return getattr(self.layer, name)

    monkeypatch.setattr(Sdf.Layer, "Find", Found)
    assert audit(path).ok


# What a variant of the prim `v` may bring.
CHANGES = {
    "nothing": "",
    "negative mass": 'over "b" {\nfloat physics:mass = -1\n}',
    "grows into a neighbour": 'over "b" {\ndouble size = 4\n}',
    "loses a body": 'over "b" (active = false) {}',
    "loses all": 'over "a" (active = false) {}\nover "b" (active = false) {}',
    "holds a far body": joint("Fixed", "grip", "/W/v/b", "/W/arm7/a"),
    "holds scenery": joint("Fixed", "grip", "/W/v/b", "/W/mark"),
    "has the body that another holds": cube("tool", 0.6),
    "has members": "rel collection:set:includes = </W/heap>",
    "reaches the tray": cube("poker", -2.3),
    "adds a world": prim("PhysicsScene", "own", "", "float physics:gravityMagnitude = 900"),
    "adds a plane": prim("Plane", "lid", "Collision", at(z=1)),
    "binds a far material": 'over "b" (prepend apiSchemas = ["MaterialBindingAPI"]) {\nrel material:binding:physics = </W/ice>\n}',
    "loses its root": 'over "elbow" (delete apiSchemas = ["PhysicsArticulationRootAPI"]) {}',
}
BESIDE = {
    **{name: SURROUNDINGS[name] for name in ("plane", "slab", "sideways")},
    "joint to its tool": joint("Fixed", "leash", "/W/v/tool", "/W/arm3/b"),
    "joint to its body": joint("Fixed", "tie", "/W/v/b", "/W/arm5/b"),
    "heir": prim("", "heir", "", at(0, 9), metadata="inherits = </W/v>"),
    "group": SURROUNDINGS["group"].replace("/W/row1", "/W"),
    "group of its members": SURROUNDINGS["group"].replace("/W/row1", "/W/v.collection:set")
    + "\n"
    + prim("Xform", "heap", "", at(20), cube("m"), cube("n", 0.02)),
    "tray": prim(
        "Xform",
        "load",
        "",
        cube("p", -3.7),
        cube("q", -3),
        prim("Cube", "tray", "RigidBody Collision", at(-3, scale=(0.7, 0.1, 0.1))),
    ),
}


def varied_stage(changes, beside, root):
    def parts(name, elbow_apis=""):
        paths = f"/W/{name}/a", f"/W/{name}/b"
        return cube("a"), cube("b", 0.3), joint("Revolute", "elbow", *paths, HINGE, apis=elbow_apis)

    bodies = "\n".join(parts("v", "ArticulationRoot"))
    variants = "\n".join(f'"v{n}" {{\n{CHANGES[name]}\n}}' for n, name in enumerate(changes))
    # A variant is weaker than the prim's own opinions, so those come from a reference.
    choice = 'references = </Parts>\nvariantSets = "kind"\nvariants = {\nstring kind = "v0"\n}'
    varied = prim(
        "Xform",
        "v",
        "CollectionAPI:set",
        f'variantSet "kind" = {{\n{variants}\n}}',
        metadata=choice,
    )
    arms = (prim("Xform", f"arm{n}", root, at(0, n + 1), *parts(f"arm{n}")) for n in range(30))
    ice = prim("Material", "ice", "Material", "float physics:dynamicFriction = 0.1")
    world = prim(
        "Xform", "W", "", *arms, varied, ice, prim("Xform", "mark"), *map(BESIDE.get, beside)
    )
    source = f'class "Parts" {{\n{bodies.replace("/W/v", "/Parts")}\n}}'
    return stage(source, world, metadata=METRES.format("W"))


@settings(max_examples=30, phases=[Phase.explicit, Phase.generate])
@example(["nothing", "has members"], ["group of its members"], "")
@example(["has members", "nothing"], ["group of its members"], "")
@example(["nothing", "reaches the tray"], ["tray"], "")
@given(
    st.lists(st.sampled_from(list(CHANGES)), min_size=2, max_size=4, unique=True),
    st.lists(st.sampled_from(list(BESIDE)), max_size=2, unique=True),
    st.sampled_from(["ArticulationRoot", ""]),
)
def test_a_variant_is_judged_as_in_the_whole_stage(tmp_path_factory, changes, beside, root):
    path = tmp_path_factory.mktemp("variants") / "scene.usda"
    path.write_text(varied_stage(changes, beside, root))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortcuts, "LEAST_FOR_EXCERPTS", 10**9)
        whole = outcome(audit(path))
        patch.setattr(shortcuts, "LEAST_FOR_EXCERPTS", 0)
        assert outcome(audit(path)) == whole


def test_a_variant_does_not_read_the_far_bodies_again(write, bodies_read, monkeypatch):
    monkeypatch.setattr(shortcuts, "LEAST_FOR_EXCERPTS", 0)
    report = audit(write("a.usda", varied_stage(["nothing", "negative mass"], ["plane"], "")))
    assert [f.variant for f in report.findings if f.rule == "mass-invalid"] == ["/W/v{kind=v1}"]
    assert bodies_read.count("/W/arm20/a") == 1


@settings(max_examples=20)
@given(st.data())
def test_sorting_out_crowds_loses_no_pair_that_may_touch(data):
    count = 2 * LEAST_CROWD + 16
    homes = data.draw(
        st.sampled_from([[n % 2 for n in range(count)], [n // 4 for n in range(count)]])
    )
    names = [f"</g{n}>" for n in sorted(set(homes))]
    inverts = data.draw(st.booleans())
    groups = [
        prim("PhysicsCollisionGroup", f"g{n}", "", f"bool physics:invertFilteredGroups = {int(inverts)}",
             f"rel physics:filteredGroups = [{', '.join({name, *data.draw(st.lists(st.sampled_from(names), max_size=1))})}]",
             f"rel collection:colliders:includes = [{', '.join(f'</b{b}>' for b in range(1, count) if homes[b] == n)}]")
        for n, name in enumerate(names)
    ]  # fmt: skip
    world = prim(
        "PhysicsScene",
        "s",
        "PhysxSceneAPI",
        f"bool physxScene:invertCollisionGroupFilter = {int(inverts)}",
    )
    layer = Sdf.Layer.CreateAnonymous(".usda")
    layer.ImportFromString(stage(world, *groups, *(cube(f"b{n}") for n in range(count))))
    scene = rigidlint.load(Usd.Stage.Open(layer))
    colliders, engines = scene.colliders, [Contacts(Physics(scene), e) for e in scene.engines]
    crowds = {
        "lanes": lanes_of(colliders, engines),
        "teams": teams_of(colliders, engines, scene.filters),
    }
    chunks = intersecting_pairs(np.zeros((count, 3)), np.ones((count, 3)), **crowds)
    kept = {tuple(pair) for chunk in chunks for pair in chunk.tolist()}
    lost = set(combinations(range(count), 2)) - kept
    assert lost or inverts == (len(names) == 2)  # too many to be a lane, or too few to be a team
    assert not any(e.allowed(colliders[a], colliders[b]) for a, b in lost for e in engines)
