from rigidlint import scene as graph


def read(path, reading):
    from rigidlint.scene.poses import IDENTITY, pose

    scene = graph.Scene(path="/", dialect=graph.Dialect(name="Balls"))
    for line in path.read_text().splitlines():
        try:
            name, *numbers = line.split()
            mass, radius, x, y, z = map(float, numbers)
        except ValueError:
            raise graph.UnreadableError(f"{line!r} is not a ball") from None
        place = pose(IDENTITY[:3, :3], (x, y, z))
        inertial = graph.Inertial(mass=graph.Value(mass, "mass"))
        body = graph.Body(path=name, name=name, pose=place, inertial=inertial)
        shape = graph.Shape("sphere", (radius, radius, 0))
        body.colliders.append(graph.Collider(path=name, pose=place, shape=shape, body=body))
        scene.bodies.append(body)
        scene.colliders += body.colliders
    yield scene


FORMAT = graph.Format(name="balls", suffixes=(".balls",), read=read)
