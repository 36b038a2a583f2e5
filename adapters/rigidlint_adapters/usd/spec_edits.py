"""Carrying out an edit on a layer, of either format."""

from typing import Any, NamedTuple

from pxr import Sdf

from rigidlint.scene import Edit

SCHEMAS = "apiSchemas"
LIST_OPERATIONS = {
    "": "explicitItems",
    "prepend": "prependedItems",
    "append": "appendedItems",
    "add": "addedItems",
    "delete": "deletedItems",
}


class Target(NamedTuple):
    """A prim's spec, which need not exist yet, with how one of its properties is to be declared."""

    path: Any
    type_name: Any = None  # None for a relationship
    is_uniform: bool = False
    value: Any = None


def schema_lists(spec: Any) -> dict[str, list[str]]:
    """By the word that stands before each in text."""
    listed = spec.GetInfo(SCHEMAS)
    lists = {word: list(getattr(listed, name)) for word, name in LIST_OPERATIONS.items()}
    return {
        word: items for word, items in lists.items() if items or (listed.isExplicit and not word)
    }


def edit_schemas(spec: Any, edit: Edit) -> None:
    lists = schema_lists(spec)
    holder = next((word for word in lists if word != "delete" and edit.old in lists[word]), None)
    if holder is not None:
        renamed = (edit.new if name == edit.old else name for name in lists[holder])
        lists[holder] = list(dict.fromkeys(filter(None, renamed)))
    else:
        if edit.old and "" not in lists:  # a weaker layer applies it
            lists.setdefault("delete", []).append(edit.old)
        if edit.new:
            word = next((word for word in lists if word != "delete"), "prepend")
            lists[word] = list(dict.fromkeys([*lists.get(word, ()), edit.new]))
    listed = Sdf.TokenListOp()
    for word, items in lists.items():
        setattr(listed, LIST_OPERATIONS[word], items)
    if listed.isExplicit or any(lists.values()):
        spec.SetInfo(SCHEMAS, listed)
    else:
        spec.ClearInfo(SCHEMAS)


def edit_property(spec: Any, target: Target, edit: Edit) -> None:
    found = spec.properties.get(edit.field)
    if edit.action == "rename" and found:
        found.name = edit.new
    elif target.type_name is None:
        found = found or Sdf.RelationshipSpec(spec, edit.field, custom=False)
        found.targetPathList.explicitItems = [target.value] if target.value else []
    else:
        variability = Sdf.VariabilityUniform if target.is_uniform else Sdf.VariabilityVarying
        found = found or Sdf.AttributeSpec(spec, edit.field, target.type_name, variability)
        if edit.action == "retype":
            found.SetInfo("typeName", str(target.type_name))
        found.default = target.value


def carry_out(layer: Any, target: Target, edit: Edit) -> None:
    if target.path == Sdf.Path.absoluteRootPath:
        layer.pseudoRoot.SetInfo(edit.field, edit.new)
        return
    spec = Sdf.CreatePrimInLayer(layer, target.path)
    if not edit.field:
        spec.typeName = edit.new
    elif edit.field == SCHEMAS:
        edit_schemas(spec, edit)
    else:
        edit_property(spec, target, edit)
