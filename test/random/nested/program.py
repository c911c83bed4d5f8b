"""What a nested program is made of: shapes, roots of those shapes, and a tree of steps.

Every object has a key: that of its root, plus a weighted sum of the indices that lead to it.
Lengths, null pointers and values all follow from keys, so a twin needs no member to hold them.
"""

from dataclasses import dataclass

from program import Dialect, Options

WEIGHTS = (1, 5, 7, 11, 13, 17, 19, 23)
NULL_PERIOD = 3
LOCAL_LENGTH = 3
# The lengths that a member of the link's own struct holds.
OWN_LENGTHS = ("before", "after", "plus one", "product", "stated")
CONSTANT_LENGTHS = ("macro", "local")


@dataclass(frozen=True)
class Link:
    """One step from a member towards its elements."""

    # It names the link's length, and salts it.
    number: int
    # array, pointer, single (a pointer to one struct), string, vector, unique or std::string
    kind: str
    # One of OWN_LENGTHS or CONSTANT_LENGTHS; above: a member of the struct above; inside: a
    # string or container knows it.
    length: str
    # A constant length, or the number of values that the count takes.
    size: int
    count_type: str = "int"
    # malloc, calloc, wrapper, unless empty (null if the length is 0), or pool (one for all).
    allocator: str = "malloc"
    nullable: bool = False

    @property
    def is_constant(self):
        return self.length in CONSTANT_LENGTHS

    @property
    def capacity(self):
        return self.size if self.is_constant else self.length_for(self.size - 1)

    def length_for(self, count):
        return {"plus one": count + 1, "product": 2 * count}.get(self.length, count)

    def key_among(self, here, own, above):
        """The key that decides the count: that of the slot, its struct, or the struct above."""
        return {"inside": here, "above": above}.get(self.length, own)


@dataclass(frozen=True)
class Member:
    """`struct s *name[K]` has the links array and single, and a Struct for its target."""

    name: str
    links: tuple[Link, ...]
    target: "str | Struct"
    # The earlier member of the same struct whose pointer this one copies.
    alias_of: str | None = None
    # Whether each directive on the root names this member too.
    by_hand: bool = False

    @property
    def members(self):
        return self.target.members if isinstance(self.target, Struct) else ()

    def routes(self):
        """Each chain of members from this one to one that holds numbers."""
        if not self.members:
            return [(self,)]
        return [(self, *route) for member in self.members for route in member.routes()]


@dataclass(frozen=True)
class Struct:
    name: str
    members: tuple[Member, ...]
    # How it is made: inline, by a function that is given its address, or by one that returns it.
    built: str = "inline"
    # Whether it has one more pointer, to memory that has been freed.
    has_stale: bool = False


@dataclass(frozen=True)
class Root:
    """A variable of the program, or `this`."""

    label: str
    shape: int
    key: int
    # The elements that directives may name.
    window: range


@dataclass(frozen=True)
class Item:
    root: Root
    span: range
    kind: str
    modifier: str = ""
    # Whether a plain pointer is named without its section.
    is_bare: bool = False


@dataclass(frozen=True)
class Use:
    """A loop nest over the numbers at the end of a route, within the root's window."""

    root: Root
    # The name of the route's last member.
    leaf: str
    # read, set or change
    action: str
    salt: int
    # How the innermost loop gets there: direct, or through a local pointer or a call.
    way: str = "direct"


@dataclass(frozen=True)
class Kernel:
    construct: str
    items: tuple[Item, ...]
    options: Options
    uses: tuple[Use, ...]


@dataclass(frozen=True)
class Program:
    """Its steps are Kernel, Use (on the host), and the Region, Transfer, Repeat and Show of tables."""

    seed: int
    language: str
    dialect: Dialect
    shapes: tuple[Member, ...]
    roots: tuple[Root, ...]
    body: tuple = ()

    def shape(self, root):
        return self.shapes[root.shape]

    def routes(self, root):
        return {route[-1].name: route for route in self.shape(root).routes()}

    def whole(self, root):
        links = self.shape(root).links
        return range(links[0].size if links else 1)


def links_of(route):
    return [link for member in route for link in member.links]


def is_pooled(route):
    return any(link.allocator == "pool" for link in route[-1].links)
