"""Variants: nested, combined, compared and chosen."""

import json

import pytest

import rigidlint
from helpers import at, audit, cli, cube, diff, joint, loud, prim, stage
from rigidlint.run import variants
from rigidlint.run.variants import VariantWalk


def variant_set(name, choices):
    return (
        f'variantSet "{name}" = {{\n'
        + "\n".join(f'"{n}" {text}' for n, text in choices.items())
        + "\n}"
    )


def selecting(**selected):
    chosen = "; ".join(f'string {name} = "{variant}"' for name, variant in selected.items())
    return f"variantSets = {json.dumps(list(selected))}\nvariants = {{{chosen}}}"


def with_sets(name, sets, *lines, apis=""):
    """The first variant of each set is selected."""
    blocks = (
        variant_set(n, {v: f"{{\n{text}\n}}" for v, text in choices.items()})
        for n, choices in sets.items()
    )
    return prim(
        "Xform",
        name,
        apis,
        *lines,
        *blocks,
        metadata=selecting(**{n: next(iter(c)) for n, c in sets.items()}),
    )


def engines(mass, name="A"):
    """As SimReady lays an asset out: its physics is off by default."""
    return stage(with_sets(name, {"Physics": {"None": "", "PhysX": cube("box", mass=mass)}}))


def selections(path):
    return [scene.variant for (scene,) in VariantWalk([rigidlint.load(path)], {}, {})]


def test_a_set_inside_an_unselected_variant(write):
    tool = with_sets("tool", {"Size": {"small": cube("box"), "large": cube("box", mass=-8)}})
    (finding,) = audit(
        write("a.usda", stage(with_sets("A", {"Physics": {"None": "", "PhysX": tool}})))
    ).findings[:1]
    assert (finding.rule, finding.variant) == (
        "mass-invalid",
        "/A{Physics=PhysX} /A/tool{Size=large}",
    )


def test_a_set_that_a_variant_adds_to_its_own_prim(write):
    inner = variant_set("Size", {"small": "{}", "large": f"{{\n{cube('box', mass=-8)}\n}}"})
    outer = variant_set(
        "Physics", {"None": "{}", "PhysX": f"(\n{selecting(Size='small')}\n) {{\n{inner}\n}}"}
    )
    path = write("a.usda", stage(prim("Xform", "A", "", outer, metadata=selecting(Physics="None"))))
    assert [(f.rule, f.variant) for f in audit(path).findings] == [
        ("mass-invalid", "/A{Physics=PhysX}{Size=large}")
    ]


def test_a_fault_that_only_a_combination_has(write):
    sets = {
        "Size": {"usual": "", "tiny": 'over "box" { double size = 0; }'},
        "Physics": {"None": "", "PhysX": cube("box")},
    }
    (finding,) = audit(write("a.usda", stage(with_sets("A", sets)))).findings
    assert (finding.rule, finding.variant) == (
        "collider-zero-volume",
        "/A{Physics=PhysX}{Size=tiny}",
    )


def test_sets_on_jointed_bodies_are_combined(write):
    def link(name, x, other_mass):
        return with_sets(
            name,
            {
                "Mass": {
                    "usual": "float physics:mass = 1",
                    "other": f"float physics:mass = {other_mass}",
                }
            },
            at(x),
            apis="RigidBody Mass",
        )

    path = write(
        "a.usda", stage(link("a", 0, 50), link("b", 0, 0.02), joint("Spherical", "j", "/a", "/b"))
    )
    assert [(f.rule, f.variant) for f in audit(path).findings if f.severity != "info"] == [
        ("mass-ratio", "/a{Mass=other} /b{Mass=other}")
    ]


def test_props_that_have_nothing_to_do_with_each_other_are_not_combined(write):
    props = (
        with_sets(f"p{n}", {"Mass": {"light": cube("box", n), "heavy": cube("box", n, mass=2)}})
        for n in range(12)
    )
    assert len(selections(write("a.usda", stage(*props)))) == 1 + 12


def test_sets_of_looks_and_bookkeeping_are_not_composed(write):
    write(
        "notes.usda",
        stage(
            prim("Xform", "A", "", 'over "box" { string isaac:nameOverride = "x"; }'),
            metadata='defaultPrim = "A"',
        ),
    )
    colours = {f"v{n}": f"color3f[] primvars:displayColor = [({n}, 0, 0)]" for n in range(300)}
    text = stage(with_sets("A", {"Colour": colours, "Notes": {"off": "", "on": ""}}, cube("box")))
    assert selections(
        write("a.usda", text.replace('"on" {', '"on" (payload = @./notes.usda@) {'))
    ) == [None]


def test_a_payload_that_only_reshapes_a_collider_is_composed(write):
    write(
        "flat.usda",
        stage(
            prim("Xform", "A", "", 'over "ball" { double radius = 0; }'),
            metadata='defaultPrim = "A"',
        ),
    )
    text = stage(
        with_sets("A", {"Shape": {"round": "", "flat": ""}}, prim("Sphere", "ball", "Collision"))
    )
    assert selections(
        write("a.usda", text.replace('"flat" {', '"flat" (payload = @./flat.usda@) {'))
    ) == [None, "/A{Shape=flat}"]


@pytest.mark.parametrize(("count", "status"), [(3, "passed"), (4, "incomplete")])
def test_past_the_limit_nothing_passes(write, monkeypatch, count, status):
    monkeypatch.setattr(variants, "MAX_SELECTIONS", 2**3 - 1)
    sets = {f"S{n}": {"a": "", "b": f"float newton:gain{n} = 1"} for n in range(count)}
    path = write("a.usda", stage(with_sets("A", sets, cube("box"))))
    assert audit(path).files[0].status == status
    assert diff(path, path).status == status.replace("passed", "equivalent")


def test_diff_compares_the_variants_that_both_sides_have(write):
    source = write("a.usda", engines(2))
    assert diff(source, write("b.usda", engines(2, "Renamed"))).findings == []
    (finding,) = diff(source, write("b.usda", engines(3, "Renamed"))).findings
    assert (finding.rule, finding.variant) == ("mass-changed", "/Renamed{Physics=PhysX}")


def test_a_variant_that_only_one_side_has(write):
    source, flat = write("a.usda", engines(2)), write("b.usda", stage(prim("Xform", "A")))
    assert [(f.rule, f.severity) for f in diff(source, flat).findings] == [
        ("variant-unpaired", "error")
    ]
    assert [(f.rule, f.severity) for f in diff(flat, source).findings] == [
        ("variant-unpaired", "info")
    ]


def test_choosing_a_variant(write):
    path, plain = write("a.usda", engines(2)), write("b.usda", stage(cube("box", mass=2)))
    assert (
        json.loads(cli("inspect", path, "--variant", "Physics=PhysX", "--format", "json").stdout)[
            "total_mass"
        ]
        == 2
    )
    assert loud(diff(plain, path)) == ["body-lost"]
    for pair in ((plain, path), (path, plain)):
        assert diff(*pair, variants={"Physics": "PhysX"}).findings == []
    assert len(rigidlint.load(path, variants={"Physics": "PhysX"}).bodies) == 1


def test_choosing_inside_an_instance_and_inside_another_choice(write):
    tool = with_sets("tool", {"Size": {"small": cube("box"), "large": cube("box", mass=5)}})
    write("part.usda", stage(with_sets("A", {"Physics": {"None": "", "PhysX": tool}})))
    path = write(
        "a.usda",
        stage(prim("", "copy", metadata="instanceable = true\nreferences = @./part.usda@</A>")),
    )
    (box,) = rigidlint.load(path, variants={"Size": "large", "Physics": "PhysX"}).bodies
    assert box.inertial.mass.si == 5


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ("Physic=PhysX", 'did you mean "Physics"'),
        ("Physics=Newton", "only None, PhysX"),
        ("PhysX", "SET=NAME"),
    ],
)
def test_a_variant_that_does_not_exist_is_refused(write, wanted, words):
    path = write("a.usda", engines(2))
    for arguments in (("inspect", path), ("diff", path, path)):
        result = cli(*arguments, "--variant", wanted)
        assert (result.exit_code, result.stdout) == (2, "") and words in result.stderr


def switch(name, kind, off, on, *lines, apis=""):
    """A prim whose set `v` has these variants, each given as its metadata and its content."""
    variants = "".join(f'"{n}" ({m}) {{\n{c}\n}}\n' for n, (m, c) in (("off", off), ("on", on)))
    metadata = 'variants = {string v = "off"}\nprepend variantSets = "v"'
    return prim(kind, name, apis, *lines, f'variantSet "v" = {{\n{variants}}}', metadata=metadata)


SOLID = 'prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"]'
NEGATIVE = "float physics:mass = -1"


@pytest.mark.parametrize(
    "prims",
    [
        [switch("a", "Cube", ("active = false", ""), (SOLID, NEGATIVE))],
        [
            prim(
                "PointInstancer", "p", "", "rel prototypes = </p/a>", "int[] protoIndices = [0]",
                "point3f[] positions = [(0, 0, 0)]", switch("a", "Cube", ("", ""), (SOLID, NEGATIVE)),
            )
        ],
        [
            switch("a", "Cube", ("", ""), (SOLID, "")),
            prim("", "b", "", at(5), NEGATIVE, metadata="references = </a>"),
        ],
    ],
    ids=["inactive", "prototype", "overridden copy"],
)  # fmt: skip
def test_sets_that_a_walk_could_miss(write, prims):
    findings = audit(write("a.usda", stage(*prims))).findings
    assert any(f.rule == "mass-invalid" and "v=on" in (f.variant or "") for f in findings)


def test_a_variant_that_only_the_source_has_leaves_the_pair_incomplete(write):
    source = write("a.usda", stage(cube("a"), switch("b", "Cube", ("", ""), (SOLID, ""), at(5))))
    pair = diff(source, write("b.usda", stage(cube("a"))))
    assert (pair.status, loud(pair)) == ("incomplete", ["variant-unpaired"])


def test_a_set_that_its_own_variant_authors_again_is_chosen_once(write):
    write(
        "part.usda", stage(switch("a", "Cube", ("", ""), (SOLID, "")), metadata='defaultPrim = "a"')
    )
    outer = switch("a", "Cube", ("payload = @./part.usda@", ""), (SOLID, ""))
    scene = rigidlint.load(write("a.usda", stage(outer)))
    assert [found.variant for (found,) in VariantWalk([scene], {}, {})] == [None, "/a{v=on}"]


def test_a_moved_copy_whose_physics_is_in_another_variant(write):
    def scene(name, x):
        original = switch("a", "Cube", ("", ""), (SOLID, ""))
        return write(
            name,
            stage(
                original, cube("fixed", -9), prim("", "b", "", at(x), metadata="references = </a>")
            ),
        )

    assert diff(scene("a.usda", 5), scene("b.usda", 5)).status == "equivalent"
    assert diff(scene("a.usda", 5), scene("b.usda", 9)).status == "different"
