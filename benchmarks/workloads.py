"""Generate the benchmark's scenes. Every mesh is different, so no result can be shared."""

import json
import sys
from pathlib import Path

import numpy as np
import trimesh
from lxml import etree
from pxr import Gf, Sdf, Vt

LINKS = 20
PITCH = 0.2
LINK_MASS = 1.5
SPHERE = trimesh.creation.icosphere(subdivisions=3)  # 1,280 triangles


def link_points(random):
    """An egg shape that fills most of a link's length."""
    radii = np.array([0.04, 0.04, 0.09]) * random.uniform(0.9, 1.0, 3)
    return SPHERE.vertices * radii * (1 + random.uniform(-0.05, 0.05) * SPHERE.vertices[:, :1])


def prim(parent, name, kind, apis=(), attributes=()):
    spec = Sdf.PrimSpec(parent, name, Sdf.SpecifierDef, kind)
    if apis:
        spec.SetInfo("apiSchemas", Sdf.TokenListOp.Create(prependedItems=list(apis)))
    for type_name, key, value in attributes:
        Sdf.AttributeSpec(spec, key, Sdf.ValueTypeNames.Find(type_name)).default = value
    return spec


def placed(position):
    return [
        ("double3", "xformOp:translate", Gf.Vec3d(*position)),
        ("token[]", "xformOpOrder", ["xformOp:translate"]),
    ]


def mesh_of(points, triangles):
    return [
        ("point3f[]", "points", Vt.Vec3fArray.FromNumpy(points)),
        ("int[]", "faceVertexCounts", Vt.IntArray.FromNumpy(np.full(len(triangles), 3))),
        ("int[]", "faceVertexIndices", Vt.IntArray.FromNumpy(triangles.ravel())),
    ]


def mesh(random):
    return mesh_of(link_points(random), SPHERE.faces)


def add_geometry(parent, index, random, meshes):
    if meshes:
        prim(parent, "visual", "Mesh", (), mesh(random))
    if meshes and index % 2:
        apis = ["PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"]
        hull = ("token", "physics:approximation", "convexHull")
        prim(parent, "collider", "Mesh", apis, [*mesh(random), hull])
    elif meshes:
        size = [("double", "radius", 0.04), ("double", "height", 0.1)]
        prim(parent, "collider", "Capsule", ["PhysicsCollisionAPI"], size)
    else:
        size = [("double", "radius", 0.04), ("double", "height", 0.18)]
        prim(parent, "collider", "Cylinder", ["PhysicsCollisionAPI"], size)


def add_robot(parent, name, position, random, *, meshes=True, link="link"):
    robot = prim(parent, name, "Xform", ["PhysicsArticulationRootAPI"], placed(position))
    for index in range(LINKS):
        mass = [
            ("float", "physics:mass", LINK_MASS),
            ("float3", "physics:diagonalInertia", Gf.Vec3f(0.003, 0.003, 0.001)),
            ("quatf", "physics:principalAxes", Gf.Quatf(1)),
            ("point3f", "physics:centerOfMass", Gf.Vec3f(0)),
        ]
        apis = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]
        body = prim(robot, f"{link}{index}", "Xform", apis, mass + placed((0, 0, PITCH * index)))
        add_geometry(body, index, random, meshes)
        if index:
            settings = [
                ("point3f", "physics:localPos0", Gf.Vec3f(0, 0, PITCH / 2)),
                ("point3f", "physics:localPos1", Gf.Vec3f(0, 0, -PITCH / 2)),
                ("float", "physics:lowerLimit", -90),
                ("float", "physics:upperLimit", 90),
            ]
            joint = prim(robot, f"{link}_joint{index}", "PhysicsRevoluteJoint", (), settings)
            for side in (0, 1):
                target = robot.path.AppendChild(f"{link}{index - 1 + side}")
                Sdf.RelationshipSpec(joint, f"physics:body{side}").targetPathList.Append(target)


def new_layer(path, default_prim):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    layer = Sdf.Layer.CreateNew(str(path))
    layer.defaultPrim = default_prim
    for key, value in {"metersPerUnit": 1.0, "kilogramsPerUnit": 1.0, "upAxis": "Z"}.items():
        layer.pseudoRoot.SetInfo(key, value)
    return layer


def grid(index):
    return (index % 64, index // 64, 0)


def robot(path, seed=0):
    layer = new_layer(path, "Robot")
    add_robot(layer, "Robot", (0, 0, 0), np.random.default_rng(seed))
    layer.Save()


def robot_folder(folder, count):
    for index in range(count):
        robot(Path(folder) / f"robot{index:03}.usdc", seed=index)


def robot_stage(path, count, *, meshes=True, renamed=False):
    layer = new_layer(path, "World")
    world, random = prim(layer, "World", "Xform"), np.random.default_rng(0)
    name, link = ("machine", "part") if renamed else ("robot", "link")
    for index in range(count):
        add_robot(world, f"{name}{index}", grid(index), random, meshes=meshes, link=link)
    layer.Save()


def referencing_stage(path, count):
    """Copies of the first ten robots in `robots/`."""
    layer = new_layer(path, "World")
    world = prim(layer, "World", "Xform")
    for index in range(count):
        copy = prim(world, f"robot{index}", "Xform", (), placed(grid(index)))
        copy.referenceList.Prepend(Sdf.Reference(f"./robots/robot{index % 10:03}.usdc"))
    layer.Save()


def varied_stage(path, source, count):
    """The stage in `source`, where one link has this many masses to choose from."""
    layer = new_layer(path, "World")
    layer.subLayerPaths.append(f"./{source}")
    link = Sdf.CreatePrimInLayer(layer, "/World/robot7/link3")
    variants = Sdf.VariantSetSpec(link, "load")
    for index in range(count):
        weight = prim(
            Sdf.VariantSpec(variants, f"v{index}").primSpec,
            "weight",
            "Sphere",
            ["PhysicsCollisionAPI"],
        )
        Sdf.AttributeSpec(weight, "radius", Sdf.ValueTypeNames.Double).default = 0.01 + index / 2000
    link.variantSetNameList.Prepend("load")
    link.variantSelections["load"] = "v0"
    layer.Save()


def cloned_stage(path, count):
    """As Isaac Lab clones: all on one spot, each in a group that collides only with itself."""
    layer = new_layer(path, "World")
    world = prim(layer, "World", "Xform")
    inverted = [("bool", "physxScene:invertCollisionGroupFilter", True)]
    prim(world, "scene", "PhysicsScene", ["PhysxSceneAPI"], inverted)
    for index in range(count):
        apis = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"]
        values = [("double", "size", 0.1), ("float", "physics:mass", 1)]
        box = prim(world, f"box{index}", "Cube", apis, values)
        only = [("bool", "physics:invertFilteredGroups", True)]
        group = prim(world, f"group{index}", "PhysicsCollisionGroup", (), only)
        Sdf.RelationshipSpec(group, "collection:colliders:includes").targetPathList.Append(box.path)
        Sdf.RelationshipSpec(group, "physics:filteredGroups").targetPathList.Append(group.path)
    layer.Save()


def sharing_assets(folder, count):
    """Props that each take their shape from one layer, which has the shapes of all."""
    library, random = new_layer(folder / ".shapes" / "library.usdc", ""), np.random.default_rng(0)
    for index in range(count):
        add_geometry(shape := prim(library, f"shape{index}", "Xform"), 1, random, True)
        layer = new_layer(folder / f"prop{index}.usda", "Prop")
        apis, mass = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"], [("float", "physics:mass", 1)]
        body = prim(layer, "Prop", "Xform", apis, mass)
        body.referenceList.Prepend(Sdf.Reference("./.shapes/library.usdc", shape.path))
        layer.Save()
    library.Save()


def dense_mesh(path, rings):
    """A ring of 2 x rings² triangles, whose mass must be derived."""
    layer, ring = new_layer(path, "Ring"), trimesh.creation.torus(0.1, 0.03, rings, rings)
    apis = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMeshCollisionAPI"]
    field = ("token", "physics:approximation", "sdf")
    prim(layer, "Ring", "Mesh", apis, [*mesh_of(ring.vertices, ring.faces), field])
    layer.Save()


def x3d_robots(count, collider):
    """The robots of `robot_stage`. `collider` gives each link's geometry node."""
    for robot_index in range(count):
        x, y, _ = grid(robot_index)
        for index in range(LINKS):
            name = f"robot{robot_index}_link{index}"
            yield (
                f'<RigidBody DEF="{name}" mass="{LINK_MASS}" position="{x} {PITCH * index:g} {-y}" '
                'centerOfMass="0 0 0" inertia="0.003 0 0 0 0.001 0 0 0 0.003">\n'
                '<CollidableShape containerField="geometry"><Shape containerField="shape">'
                f"{collider()}</Shape></CollidableShape>\n</RigidBody>\n"
            )
            if index:
                yield (
                    f'<SingleAxisHingeJoint anchorPoint="{x} {PITCH * (index - 0.5):g} {-y}" '
                    'axis="1 0 0" minAngle="-1.5708" maxAngle="1.5708">\n'
                    f'<RigidBody USE="robot{robot_index}_link{index - 1}" containerField="body1"/>'
                    f'<RigidBody USE="{name}" containerField="body2"/>\n</SingleAxisHingeJoint>\n'
                )


def x3d_scene(path, count, *, meshes=False):
    random, indices = np.random.default_rng(0), " ".join(map(str, SPHERE.faces[:, ::-1].ravel()))

    def collider():
        if not meshes:
            return '<Cylinder radius="0.04" height="0.18"/>'
        points = " ".join(map("{:.6g}".format, link_points(random)[:, [0, 2, 1]].ravel().tolist()))
        coordinates = f'<Coordinate point="{points}"/>'
        return f'<IndexedTriangleSet index="{indices}">{coordinates}</IndexedTriangleSet>'

    with open(path, "w") as file:
        file.write('<X3D profile="Full" version="4.0"><Scene><RigidBodyCollection>\n')
        file.writelines(x3d_robots(count, collider))
        file.write("</RigidBodyCollection></Scene></X3D>\n")


def other_encodings(path):
    """An XML scene again as Classic VRML and as JSON, beside it."""
    fields = {"RigidBody": "bodies", "SingleAxisHingeJoint": "joints", "Cylinder": "geometry"}

    def split(node):
        values = {k: v for k, v in node.items() if k != "containerField"}
        children = {}
        for child in node:
            field = child.get("containerField") or fields.get(child.tag, "children")
            children.setdefault(field, []).append(child)
        return values, children

    def classic(node):
        values, children = split(node)
        if "USE" in values:
            return f"USE {values['USE']}"
        name = f"DEF {values.pop('DEF')} " if "DEF" in values else ""
        lines = [f"{key} {value}" for key, value in values.items()]
        lines += [f"{k} [ {' '.join(map(classic, v))} ]" for k, v in children.items()]
        return f"{name}{node.tag} {{ {' '.join(lines)} }}\n"

    def as_json(node):
        values, children = split(node)
        content = {
            f"@{k}": v if k in ("DEF", "USE") else [float(word) for word in v.split()]
            for k, v in values.items()
        }
        return {node.tag: content | {f"-{k}": list(map(as_json, v)) for k, v in children.items()}}

    scene = etree.parse(path).getroot()[0]
    path.with_suffix(".x3dv").write_text(f"#X3D V4.0 utf8\n{classic(scene[0])}")
    path.with_suffix(".x3dj").write_text(json.dumps({"X3D": as_json(scene)}))


def small_files(folder, count):
    """Props of one body each, in folders of a hundred."""
    for index in range(count):
        path = Path(folder) / str(index // 100) / f"prop{index}.usda"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            '#usda 1.0\n(\n    metersPerUnit = 1\n)\ndef Cube "Prop" (apiSchemas = '
            '["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])\n'
            f"{{\n    double size = 0.1\n    float physics:mass = {1 + index / count}\n}}\n"
        )


def generate(folder):
    robot(folder / "robot.usdc")
    robot_folder(folder / "robots", 200)
    robot_stage(folder / "stage.usdc", 500)
    robot_stage(folder / "renamed.usdc", 500, renamed=True)
    robot_stage(folder / "tenth.usdc", 50)
    robot_stage(folder / "plain.usdc", 500, meshes=False)
    robot_stage(folder / "plain_renamed.usdc", 500, meshes=False, renamed=True)
    referencing_stage(folder / "references.usdc", 1000)
    robot_stage(folder / "unvaried.usdc", 200)
    varied_stage(folder / "varied.usdc", "unvaried.usdc", 40)
    for size, (groups, assets, rings) in {"1": (800, 100, 224), "10": (8000, 1000, 708)}.items():
        cloned_stage(folder / f"clones{size}.usdc", groups)
        sharing_assets(folder / f"sharing{size}", assets)
        dense_mesh(folder / f"ring{size}.usdc", rings)
    x3d_scene(folder / "plain.x3d", 500)
    other_encodings(folder / "plain.x3d")
    x3d_scene(folder / "meshes.x3d", 148, meshes=True)
    small_files(folder / "small", 5000)
    small_files(folder / "few", 500)


if __name__ == "__main__":
    generate(Path(sys.argv[1]))
