"""XML as a tree that knows its line numbers, which the standard library's tree does not.

Tags and attribute names are in lower case and without namespace. Nothing outside the file is ever
opened, and no entity can be declared.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from bayesnets.core.arrays import Floats
from bayesnets.core.errors import BayesNetsError
from bayesnets.formats.draft import problem
from bayesnets.formats.storage import MAX_DEPTH, MAX_ITEMS, check_limit

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
CHARACTER = "[ -~\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]"  # those that XML keeps as they are


@dataclass(frozen=True, slots=True)
class Element:
    line: int
    tag: str
    attributes: dict[str, str]
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def one(self, *tags: str) -> "Element":
        found = self.all(*tags)
        if len(found) != 1:
            raise problem(self.line, f"<{self.tag}> needs one <{tags[0]}>, but has {len(found)}.")
        return found[0]

    def attribute(self, name: str) -> str:
        if name not in self.attributes:
            raise problem(self.line, f"<{self.tag}> needs the attribute {name!r}.")
        return self.attributes[name]


def parse(data: bytes, encoding: str) -> Element:
    """The document, whose one child is the root element. Under "utf-8" it may declare its own."""
    check_limit(data.count(b"<") + data.count(b"="), MAX_ITEMS, "tags and attributes")
    parser, path = expat.ParserCreate(), [Element(1, "file", {})]
    parser.buffer_text = True
    parser.specified_attributes = True  # a long default could otherwise be copied to each element

    def start(tag: str, attributes: dict[str, str]) -> None:
        check_limit(len(path), MAX_DEPTH, "levels of nesting")
        named = {_local(key): value for key, value in attributes.items()}
        path.append(Element(parser.CurrentLineNumber, _local(tag), named))
        path[-2].children.append(path[-1])

    def entity(name: str, *_: object) -> None:
        raise problem(
            parser.CurrentLineNumber,
            f"The entity {name!r} is not one of XML's own five. Put its text in its place.",
        )

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = lambda text: path[-1].pieces.append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = entity
    try:
        parser.Parse(data if encoding == "utf-8" else data.decode(encoding), True)
    except BayesNetsError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        reason = str(error).partition(": line ")[0]
        raise problem(
            parser.CurrentLineNumber,
            f"Not sound XML: {reason}. Check that the file is whole, or name its encoding=.",
        ) from None
    return path[0]


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def rows_as_text(table: Floats) -> Iterator[str]:
    return (" ".join(map(repr, row.tolist())) for row in table.reshape(-1, table.shape[-1]))
