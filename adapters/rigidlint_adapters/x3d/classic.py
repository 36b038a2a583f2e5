"""The Classic VRML encoding."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from rigidlint.scene import UnreadableError
from rigidlint_adapters.x3d.tree import Parsed

# A whole run of numbers is one token, which keeps meshes fast.
GRAMMAR = r"""
start: (_header | _statement)*
_header: PROFILE | component | "META" STRING STRING | unit
component: COMPONENT
unit: "UNIT" ID ID NUMBERS
_statement: _node | _inner | import_ | export | "NULL"
_inner: proto | externproto | route
_node: node | named | use
named: "DEF" ID node
use: "USE" ID
node: ID "{" (field | declaration | _inner)* "}"
field: ID (value | link)
link: "IS" ID
value: NUMBERS+ | BOOL | STRING | _node | "NULL"
     | "[" (NUMBERS | BOOL | STRING | _node | _inner | "NULL")* "]"
declaration: EVENT ID ID link? | STORED ID ID (value | link)
external: (EVENT | STORED) ID ID
proto: "PROTO" ID "[" declaration* "]" body
body: "{" _statement* "}"
externproto: "EXTERNPROTO" ID "[" external* "]" value
route: "ROUTE" ID "." ID "TO" ID "." ID
import_: "IMPORT" ID "." ID ("AS" ID)?
export: "EXPORT" ID ("AS" ID)?

PROFILE.2: /PROFILE\s+[\w-]+/
COMPONENT.2: /COMPONENT\s+[\w-]+\s*:\s*\d+/
EVENT.2: /(?:inputOnly|outputOnly|eventIn|eventOut)(?=\s)/
STORED.2: /(?:initializeOnly|inputOutput|exposedField|field)(?=\s)/
BOOL.2: /(?:TRUE|FALSE|true|false)(?![^\s,\]}#])/
NUMBERS.2: /(?:[-+.\d]|(?:NaN|nan|Infinity|inf)\b)(?:[-+.\d\s,]++|(?<=[-+\d.])\w++)*+/
STRING: /"(?:[^"\\]++|\\[\s\S])*+"/
ID: /[^\x00-\x20"#',.\[\\\]{}\x7f0-9+-][^\x00-\x20"#',.\[\\\]{}\x7f]*/
%ignore /(?:[\s,]++|#\/\*[\s\S]*?\*\/#|#[^\r\n]*+)++/
"""

HEAD = ("profile", "component", "unit")
Content = tuple[str | None, list[Parsed]] | Token  # text and nodes, or the name after IS


def statement(tag: str, first: Token, **attributes: str) -> Parsed:
    return Parsed(
        tag,
        {key: str(value) for key, value in attributes.items()},
        [],
        first.line,
        first.start_pos or 0,
    )


def refuse_odd_spaces(word: Token) -> Token:
    """Text pasted from a web page has spaces that X3D takes for letters of a name."""
    if any(map(str.isspace, word)):
        raise UnreadableError(f"it has a non-breaking or other special space at line {word.line}")
    return word


@v_args(inline=True)
class TreeBuilder(Transformer[Token, Any]):
    def start(self, *items: Any) -> list[Parsed]:
        profiles = (item for item in items if isinstance(item, Token) and item.type == "PROFILE")
        return [
            *(statement("profile", word, name=word.split()[1]) for word in profiles),
            *(item for item in items if isinstance(item, Parsed)),
        ]

    def component(self, words: Token) -> Parsed:
        return statement("component", words, name=words.partition(":")[0].split()[1])

    def unit(self, category: Token, name: Token, factor: Token) -> Parsed:
        return statement("unit", category, category=category, conversionFactor=factor)

    def named(self, name: Token, node: Parsed) -> Parsed:
        node.attributes["DEF"] = str(name)
        return node

    def use(self, name: Token) -> Parsed:
        return statement("", name, USE=name)

    def link(self, name: Token) -> Token:
        return name

    def value(self, *items: Any) -> Content:
        words = [item for item in items if isinstance(item, Token)]
        return " ".join(words) or None, [item for item in items if isinstance(item, Parsed)]

    def field(self, name: Token, content: Content) -> tuple[Token, Content]:
        return name, content

    def node(self, kind: Token, *items: Any) -> Parsed:
        """A prototype's instance looks like any node here; the linker knows its name."""
        node = statement(str(refuse_odd_spaces(kind)), kind)
        for item in items:
            if isinstance(item, Parsed):
                node.children.append(item)
            elif isinstance(item[1], Token):
                connect = statement("connect", item[1], nodeField=item[0], protoField=item[1])
                node.children.append(Parsed("IS", {}, [connect]))
            else:
                name, (text, nodes) = str(item[0]), item[1]
                if name in node.field_names and name not in node.attributes:
                    node.repeated_fields.append(name)
                node.field_names[name] = item[0]
                if not nodes:
                    node.attributes[name] = text or ""
                for child in nodes:
                    child.attributes["containerField"] = name
                node.children += nodes
        return node

    def declaration(self, access: Token, kind: Token, name: Token, content: Any = None) -> Parsed:
        declared = statement("field", name, name=name, type=kind, accessType=access)
        if isinstance(content, tuple):
            declared.attributes["value"], declared.children = content[0] or "", content[1]
            declared.field_names["value"] = name
        return declared

    external = declaration

    def body(self, *items: Parsed) -> Parsed:
        return Parsed("ProtoBody", {}, list(items))

    def proto(self, name: Token, *items: Parsed) -> Parsed:
        interface = Parsed("ProtoInterface", {}, list(items[:-1]))
        return Parsed("ProtoDeclare", {"name": str(name)}, [interface, items[-1]], name.line)

    def externproto(self, name: Token, *items: Any) -> Parsed:
        declared = statement("ExternProtoDeclare", name, name=name, url=items[-1][0] or "")
        declared.children = list(items[:-1])
        return declared

    def route(self, source: Token, output: Token, target: Token, field: Token) -> Parsed:
        return statement(
            "ROUTE", source, fromNode=source, fromField=output, toNode=target, toField=field
        )

    def import_(self, inline: Token, name: Token, alias: Token | None = None) -> Parsed:
        return statement("IMPORT", inline, inlineDEF=inline, importedDEF=name, AS=alias or name)

    def export(self, name: Token, alias: Token | None = None) -> Parsed:
        return statement("EXPORT", name, localDEF=name, AS=alias or name)


@cache
def parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", transformer=TreeBuilder(), maybe_placeholders=False)


def parse_classic(text: str) -> Parsed:
    try:
        items: Any = parser().parse(text)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", None) == "$END":
            raise UnreadableError("its text ends in the middle of a node") from None
        found = text[error.pos_in_stream :][:30].partition("\n")[0].strip()
        if "\xa0" in text.split("\n")[error.line - 1]:
            raise UnreadableError(f"it has a non-breaking space at line {error.line}") from None
        raise UnreadableError(
            f"it has a syntax error at line {error.line}, near {found!r}"
        ) from None
    version = re.match(r"\s*#(?:X3D|VRML)\s+V(\S+)", text)
    head = Parsed("head", {}, [item for item in items if item.tag in HEAD])
    scene = Parsed("Scene", {}, [item for item in items if item.tag not in HEAD])
    profile = next((item.get("name") for item in head if item.tag == "profile"), "")
    attributes = {"version": version[1] if version else "", "profile": profile}
    return Parsed("X3D", attributes, [head, scene], 1)
