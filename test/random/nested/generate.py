"""Draws the shapes of a nested program, and then steps that the model finds legal."""

import random
from dataclasses import replace
from itertools import count

from model import Invalid
from program import Dialect, Options, Region, Repeat, Show, Transfer, find_all

from nested.model import Machine
from nested.program import (
    CONSTANT_LENGTHS,
    LOCAL_LENGTH,
    OWN_LENGTHS,
    Item,
    Kernel,
    Link,
    Member,
    Program,
    Root,
    Struct,
    Use,
)

ELEMENTS = ("int", "double", "float", "long", "short")
# The kinds of the links of a member or root, with their weights. C++ adds its own to those of C.
LEAVES = {
    "c": {"pointer": 10, "array pointer": 2, "pointer pointer": 2, "string": 1, "pointer string": 1,
          "array string": 0.5, "array": 1, "": 1},
    "c++": {"vector": 12, "vector vector": 4, "array vector": 2, "unique": 5, "std::string": 3,
            "vector std::string": 2, "pointer vector": 1},
}
BRANCHES = {
    "c": {"": 3, "pointer": 5, "single": 2, "array": 2, "pointer single": 2, "array single": 1},
    "c++": {"vector": 10, "unique": 3, "vector single": 1},
}
ROOTS = {
    "c": {"": 6, "single": 4, "pointer": 6, "array": 1, "pointer single": 1},
    "c++": {"vector": 4},
}
LENGTHS = {"before": 5, "after": 3, "plus one": 1, "product": 1, "stated": 1, "above": 3,
           "macro": 2, "local": 1}
CONSTRUCTS = {"target": 6, "target parallel for": 1, "target teams distribute": 1}
MAP_TYPES = {"tofrom": 6, "to": 3, "from": 2, "alloc": 2}
MAX_LINKS = 4


class Generator:
    def __init__(self, seed, dialect):
        self.random = random.Random(f"nested {dialect.name} {seed}")
        self.dialect = dialect
        self.numbers = count(1)
        self.language = "c++" if self.chance(0.1) else "c"
        # With constant lengths alone, a kernel can use an object that was never copied in.
        self.is_regular = self.chance(0.15)
        self.is_by_hand = self.chance(0.12)
        # GCC 12 crashes on `map(p[0:1], p->v[0:n])`, or maps it wrongly.
        self.may_name_pointees = dialect == Dialect.CLANG_OPENMP or not self.is_by_hand
        self.shares_shape = self.chance(0.15)
        self.program = self.draw_roots(seed)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, weights):
        return self.random.choices(list(weights), weights.values())[0]

    def kinds(self, table):
        weights = table["c"] | table[self.language]
        if self.dialect != Dialect.CLANG_OPENMP:
            # GCC 12 calls a type with a static member unmappable.
            weights = {kinds: weight for kinds, weight in weights.items() if "std::" not in kinds}
        return self.pick(weights).split()

    def link(self, kind, lengths):
        number = next(self.numbers)
        nullable = kind in ("pointer", "single", "string") and not self.is_regular and self.chance(0.12)
        if kind in ("array", "single"):
            return Link(number, kind, "macro", 1 if kind == "single" else 2, nullable=nullable)
        if kind not in ("pointer", "unique"):
            return Link(number, kind, "inside", 4, nullable=nullable)
        length = self.pick({k: LENGTHS[k] for k in (CONSTANT_LENGTHS if self.is_regular else lengths)})
        size = {"local": LOCAL_LENGTH, "macro": 2, "plus one": 3, "product": 3}.get(length, 4)
        allocator = self.pick({"malloc": 6, "calloc": 2, "wrapper": 1, "unless empty": 1})
        count_type = self.pick({"int": 4, "size_t": 2, "unsigned": 1})
        return Link(number, kind, length, size, count_type, allocator, nullable)

    def member(self, room, level):
        """A member of a struct that has `level` structs above it, with room for so many links."""
        is_branch = room > 1 and level < 3 and self.chance(0.5)
        kinds = self.kinds(BRANCHES if is_branch else LEAVES)[is_branch - room :]
        lengths = [*OWN_LENGTHS, *CONSTANT_LENGTHS, *["above"] * (level > 0)]
        name = f"m{next(self.numbers)}"
        links = tuple(self.link(kind, lengths) for kind in kinds)
        # A comment can state the length of a member's first link only.
        links = links[:1] + tuple(
            replace(link, length="before") if link.length == "stated" else link for link in links[1:]
        )
        if is_branch:
            return Member(name, links, self.struct(room - len(links), level + 1))
        if kinds == ["pointer"] and not self.shares_shape and self.chance(0.06):
            links = (replace(links[0], allocator="pool"),)
        is_text = kinds and kinds[-1].endswith("string")
        return Member(name, links, "char" if is_text else self.random.choice(ELEMENTS))

    def struct(self, room, level):
        members = [self.member(room, level) for _ in range(self.pick({1: 5, 2: 4, 3: 1}))]
        last = members[-1]
        if [link.kind for link in last.links] == ["pointer"] and not last.members and self.chance(0.1):
            members.append(replace(last, name=f"m{next(self.numbers)}", alias_of=last.name))
        built = self.pick({"inline": 6, "init": 2, "returned": 1})
        return Struct(f"s{next(self.numbers)}", tuple(members), built, self.chance(0.15))

    def shape_by_hand(self, name):
        """One struct, most or all of whose members the directives name."""
        members = []
        for k in range(self.random.randint(1, 3)):
            link = Link(next(self.numbers), "pointer", self.random.choice(("plus one", "macro")), 3)
            members.append(Member(f"m{link.number}", (link,), "double", None, not k or self.chance(0.8)))
        links = (Link(0, "single", "macro", 1),) * (self.may_name_pointees and self.chance(0.4))
        return Member(name, links, Struct(f"s{next(self.numbers)}", tuple(members)))

    def shape(self, is_this):
        name = f"m{next(self.numbers)}"
        if self.is_by_hand:
            return self.shape_by_hand(name)
        is_plain = not is_this and self.chance(0.12)
        kinds = [] if is_this else ["pointer"] if is_plain else self.kinds(ROOTS)
        links = tuple(
            Link(0, kind, "macro", 1)
            if kind == "single"
            else Link(0, kind, "local" if kind != "array" and self.chance(0.7) else "macro", LOCAL_LENGTH)
            for kind in kinds
        )
        if is_plain:
            return Member(name, links, self.random.choice(ELEMENTS))
        room = self.random.randint(1, MAX_LINKS - len(links))
        return Member(name, links, self.struct(room, 0))

    def root(self, label, number, shape):
        window = range(shape.links[0].size if shape.links else 1)
        if shape.links and shape.links[0].kind == "pointer" and self.chance(0.3):
            window = self.part_of(window)
        return Root(label, number, self.random.randrange(12), window)

    def part_of(self, span):
        start = self.random.choice(span)
        return range(start, self.random.randint(start + 1, span.stop))

    def draw_roots(self, seed):
        # GCC 12 doesn't let OpenACC name `this`.
        may_be_this = self.language == "c++" and self.dialect != Dialect.GCC_OPENACC
        is_this = may_be_this and not self.is_by_hand and self.chance(0.3)
        shapes = [self.shape(is_this)]
        roots = [self.root("this" if is_this else "a", 0, shapes[0])]
        if self.shares_shape and not is_this:
            roots.append(self.root("b", 0, shapes[0]))
        elif self.chance(0.15):
            shapes.append(self.shape(False))
            roots.append(self.root("b", 1, shapes[1]))
        return Program(seed, self.language, self.dialect, tuple(shapes), tuple(roots))

    def options(self):
        return Options(place="function" if self.may_name_pointees and self.chance(0.25) else "inline")

    def some_roots(self):
        roots = self.program.roots
        return roots if self.chance(0.5) else (self.random.choice(roots),)

    def item(self, root, kinds):
        kind, modifier = self.pick(kinds), ""
        if self.is_by_hand:
            # A struct that is copied again would take its host pointers along.
            return Item(root, root.window, {"alloc": "to", "from": "tofrom"}.get(kind, kind))
        if self.dialect != Dialect.GCC_OPENACC and kind != "alloc" and self.chance(0.12):
            modifier = "always"
        elif self.dialect != Dialect.GCC_OPENMP and kind == "alloc" and "from" in kinds:
            modifier = "present" * self.chance(0.5)
        return Item(root, root.window, kind, modifier)

    def use(self, root, action, leaf=None):
        leaf = leaf or self.random.choice(list(self.program.routes(root)))
        way = self.pick({"direct": 6, "local": 2, "call": 1})
        return Use(root, leaf, action, self.random.randrange(50), way)

    def kernel(self, machine):
        items, uses = [], []
        for root in self.some_roots():
            if self.chance(0.3) and self.is_regular:
                uses += [self.use(root, "set", leaf) for leaf in self.program.routes(root)]
            else:
                actions = [self.pick({"change": 5, "read": 3, "set": 1}) for _ in range(2)]
                uses += [self.use(root, action) for action in actions[: self.random.randint(1, 2)]]
            if self.chance(0.3 if machine.is_present(root) else 1 if self.is_by_hand else 0.8):
                item = self.item(root, MAP_TYPES)
                is_plain = not self.program.shape(root).members
                may_be_bare = is_plain and root.window == self.program.whole(root)
                items.append(replace(item, is_bare=may_be_bare and self.chance(0.5)))
        construct = self.pick(CONSTRUCTS)
        if self.is_by_hand and self.dialect == Dialect.GCC_OPENACC:
            # GCC 12 takes no struct beside its members on a combined construct.
            construct = "target"
        return Kernel(construct, tuple(items), self.options(), tuple(uses))

    def update(self, kind, roots):
        items = []
        for root in roots:
            links = self.program.shape(root).links
            is_part = links and links[0].kind == "pointer" and self.chance(0.3)
            items.append(Item(root, self.part_of(root.window) if is_part else root.window, kind))
        return Transfer("update", tuple(items), self.options())

    def filled(self, machine, items, depth):
        """The steps inside a region, or between an entry and its exit."""
        inner = machine.fork()
        for item in items:
            inner.enter(item, inner.held)
        unset = [i.root for i in items if i.kind in ("alloc", "from") and not self.is_regular]
        first = [self.update("to", unset)] if unset else []
        return (*first, *self.steps(inner.run(*first), depth + 1))

    def candidate(self, machine, depth):
        """One step, or a few that belong together."""
        mapped = [root for root in self.program.roots if machine.is_present(root)]
        nests = (4, 1, 0)[min(depth, 2)]
        weights = {"kernel": 5, "region": nests, "entry": nests, "repeat": nests / 6, "write": 1,
                   "show": bool(mapped), "update": 3 * bool(mapped)}
        match self.pick(weights):
            case "kernel":
                return [self.kernel(machine)]
            case "region":
                items = tuple(self.item(root, MAP_TYPES) for root in self.some_roots())
                return [Region(items, Options(), self.filled(machine, items, depth))]
            case "entry":
                items = tuple(self.item(root, {"to": 4, "alloc": 1}) for root in self.some_roots())
                kind = self.pick({"from": 5, "release": 2, "delete": 1})
                exits = tuple(Item(item.root, item.span, kind) for item in items)
                return [
                    Transfer("enter data", items, self.options()),
                    *self.filled(machine, items, depth),
                    Transfer("exit data", exits, self.options()),
                ]
            case "repeat":
                return [Repeat(2, self.steps(machine, depth + 1))]
            case "write":
                write = self.use(self.random.choice(self.program.roots), "change")
                is_sent = write.root in mapped and self.chance(0.6)
                return [write, *[self.update("to", [write.root])] * is_sent]
            case "update":
                kind = self.pick({"from": 2, "to": 1})
                return [self.update(kind, mapped), *[Show()] * (kind == "from")]
        return [Show()]

    def steps(self, machine, depth):
        """Legal steps, with a kernel among them if one can be found."""
        body, wanted = [], self.random.randint(1, 3 if depth else 2)
        for _ in range(30):
            try:
                steps = self.candidate(machine, depth) if wanted > 0 else [self.kernel(machine)]
                after = machine.fork().run(*steps)
            except Invalid:
                continue
            # rowmap may refuse to fix a program that drops its results, so few do.
            if after.losses > machine.losses and self.chance(0.85):
                continue
            machine = after
            body += steps
            wanted -= 1
            if wanted <= 0 and any(find_all(Kernel, tuple(body))):
                break
        return tuple(body)


def generate(seed, dialect):
    generator = Generator(seed, dialect)
    return replace(generator.program, body=generator.steps(Machine(generator.program), 0))
