"""Whether a file's header provides for the physics nodes in it."""

from collections.abc import Iterable, Iterator

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind
from rigidlint.scene.engines import X_ITE
from rigidlint_adapters.x3d.documents import COMPONENT, FIRST_WITH_PHYSICS, Document
from rigidlint_adapters.x3d.nodes import Site
from rigidlint_adapters.x3d.sniffing import PAGES

CATEGORIES = ("angle", "length", "mass", "force")


def header_issues(documents: Iterable[Document], top: Document) -> Iterator[ReadIssue]:
    """`documents` are those with physics nodes. What `top` asks for, the player has for all."""
    for document in documents:
        entity = Entity(path="/", origin=Site(document, document.root))
        for category in sorted(document.units.keys() - CATEGORIES):
            detail = f"Its UNIT statement names {category}, which players ignore."
            remedy = f"name one of {', '.join(CATEGORIES)}."
            yield ReadIssue(ReadIssueKind.INVALID_FIELD, entity, detail, remedy, "unit")
        if not top.path:  # an object in memory has a profile by default
            continue
        if document.version < FIRST_WITH_PHYSICS:
            field, flaw = "version", f"X3D {document.version} has no physics nodes"
            remedy = f"write version {FIRST_WITH_PHYSICS} or later, and the component {COMPONENT}."
        elif not (document.asks_for_physics or top.asks_for_physics):
            field, flaw = (
                "profile",
                f"The profile {document.root.get('profile')} has no physics nodes",
            )
            remedy = f"add the component {COMPONENT} at level 2."
        else:
            continue
        # Xj3D had the component before X3D did, and x3dom reads no header.
        is_page = str(document.path).lower().endswith(PAGES)
        engines = (X_ITE,) * (is_page or f"xj3d_{COMPONENT}".lower() in document.components)
        detail = f"{flaw}, so {'X_ITE loads' if engines else 'players load'} none of its physics."
        yield ReadIssue(ReadIssueKind.UNDECLARED, entity, detail, remedy, field, engines=engines)
