"""The data environment, for objects that behave as if what they point to lay inside them.

Running a program here gives the text it must print, or raises Invalid. A cell holds the numbers of
one leaf in one element of a root; on the device it is None until something sets it.
"""

import copy

from model import COPIES_IN, COPIES_OUT, MODULUS, require
from program import Dialect, Region, Repeat, Show, Transfer

from nested.program import NULL_PERIOD, WEIGHTS, Item, Kernel, Use, is_pooled, links_of

# The leaf that stands for all members that hold lengths.
LENGTHS = ""


def length_of(link, here, own, above):
    if link.nullable and (link.number + here) % NULL_PERIOD == 0:
        return 0
    if link.is_constant:
        return link.size
    return link.length_for((link.number + link.key_among(here, own, above)) % link.size)


def keys_of(root, route, element):
    """The key of each number that a route reaches in one element of the root."""
    places, depth = [(root.key, None, None)], 0
    for member in route:
        places = [(here, here, own) for here, own, _ in places]
        for link in member.links:
            is_first = depth == 0 and member is route[0]
            kept = 0 if link.allocator == "pool" else 1
            places = [
                (kept * here + WEIGHTS[depth] * index, own, above)
                for here, own, above in places
                for index in ([element] if is_first else range(length_of(link, here, own, above)))
            ]
            depth += 1
    return [here for here, _, _ in places]


def has_lengths(shape):
    links = [link for route in shape.routes() for link in links_of(route)]
    return any(not link.is_constant or link.nullable or link.kind == "vector" for link in links)


class Machine:
    def __init__(self, program):
        self.program = program
        self.routes = {root: program.routes(root) for root in program.roots}
        self.keys, self.host, self.device = {}, {}, {}
        # For each root, the references of regions and kernels, and those of `enter data`.
        self.held = dict.fromkeys(program.roots, 0)
        self.entered = dict.fromkeys(program.roots, 0)
        # The leaves that kernels have used since their root was mapped, as (root, leaf).
        self.followed = frozenset()
        # The roots that a kernel has written and nothing has fetched, and how many left so.
        self.unfetched, self.losses = frozenset(), 0
        self.output = ()
        # Whether a kernel follows a pointer whose target the program as written doesn't map, and
        # whether it has reached a number that way: its loops may have no trips.
        self.is_suspect = self.is_faulty = False
        for root in program.roots:
            self.create(root)

    def create(self, root):
        routes = self.routes[root]
        for leaf, route in routes.items():
            require(isinstance(route[-1].target, str), "a struct is empty")
            original = routes.get(route[-1].alias_of or leaf)
            require(original and original[-1].links == route[-1].links, "an alias has no original")
            for element in () if route[-1].alias_of else self.program.whole(root):
                keys = self.keys[root.label, leaf, element] = keys_of(root, route, element)
                self.host[root.label, leaf, element] = [1 + key % MODULUS for key in keys]
        if has_lengths(self.program.shape(root)):
            self.host |= {(root.label, LENGTHS, element): [] for element in root.window}

    def fork(self):
        other = copy.copy(self)
        for name in ("host", "device", "held", "entered"):
            setattr(other, name, dict(getattr(self, name)))
        return other

    def is_present(self, root):
        return self.held[root] + self.entered[root] > 0

    def cells(self, item):
        return [cell for cell in self.host if cell[0] == item.root.label and cell[2] in item.span]

    def cell(self, use, element):
        return use.root.label, self.routes[use.root][use.leaf][-1].alias_of or use.leaf, element

    def copy_in(self, item):
        self.device |= {cell: self.host[cell] for cell in self.cells(item)}

    def copy_out(self, item):
        self.unfetched -= {item.root}
        for cell in self.cells(item):
            require(self.device[cell] is not None, "unset memory is copied back")
            is_same = self.device[cell] == self.host[cell]
            require(is_same or cell[:2] in self.followed, "a fix may leave this member alone")
            self.host[cell] = self.device[cell]

    def enter(self, item, counts):
        is_new = not self.is_present(item.root)
        require(not is_new or item.modifier != "present", "not present")
        require(is_new or not item.is_bare, "a bare pointer would lose its mapped target")
        counts[item.root] += 1
        if is_new:
            self.device |= dict.fromkeys(self.cells(item))
            self.followed = frozenset(f for f in self.followed if f[0] != item.root.label)
        if item.kind in COPIES_IN and (is_new or item.modifier == "always"):
            self.copy_in(item)

    def leave(self, item, counts):
        require(counts[item.root], "not entered")
        require(item.kind != "delete" or not self.held[item.root], "a region holds it")
        counts[item.root] = 0 if item.kind == "delete" else counts[item.root] - 1
        if item.kind in COPIES_OUT and (item.modifier == "always" or not self.is_present(item.root)):
            self.copy_out(item)
        if item.root in self.unfetched and not self.is_present(item.root):
            self.unfetched -= {item.root}
            self.losses += 1

    def use(self, use, memory, span):
        """Runs the loop nest, and returns what it adds to the checksum."""
        require(use.leaf in self.routes[use.root], "no such member")
        route = self.routes[use.root][use.leaf]
        require(use.action == "read" or not is_pooled(route), "a twin has no pool to write to")
        total = 0
        for element in span:
            cell = self.cell(use, element)
            require(memory.get((use.root.label, LENGTHS, element), []) is not None, "no lengths")
            keys, values = self.keys[cell], memory[cell]
            require(use.action == "set" or values is not None, "unset memory is read")
            if use.action == "read":
                total += sum((key + 1) * value for key, value in zip(keys, values))
                continue
            carried = [3 * value for value in values] if use.action == "change" else [0] * len(keys)
            memory[cell] = [1 + (old + use.salt + key) % MODULUS for key, old in zip(keys, carried)]
        return total

    def is_pointer(self, root, options):
        """Whether a directive sees the root as a pointer: C passes a variable by its address."""
        links = self.program.shape(root).links
        if not links:
            return options.is_outlined and self.program.language == "c"
        return links[0].kind in ("pointer", "single") or options.is_outlined

    def follows_unmapped(self, use, kernel):
        route = self.routes[use.root][use.leaf]
        first = route[0].links[:1]
        is_named = any(item.root == use.root and not item.is_bare for item in kernel.items)
        if self.is_pointer(use.root, kernel.options) and not (is_named or self.is_present(use.root)):
            return True
        if first and first[0].kind == "vector":
            return True
        inner = links_of(route)[len(first) :]
        return not route[-1].by_hand and any(link.kind != "array" for link in inner)

    def check_unnamed(self, root, options):
        if not self.is_present(root):
            require(root.window == self.program.whole(root), "nothing shows the window")
        elif self.program.dialect == Dialect.GCC_OPENMP:
            require(root.window.start == 0, "GCC 12 looks for the pointer's first element")
        elif self.program.dialect == Dialect.GCC_OPENACC:
            is_direct = not options.is_outlined and not self.is_pointer(root, options)
            require(is_direct, "GCC 12 passes a pointer or reference in no clause as it is")

    def kernel(self, step):
        require(step.uses, "an empty kernel")
        require(all(use.leaf in self.routes[use.root] for use in step.uses), "no such member")
        for use in step.uses:
            if self.follows_unmapped(use, step):
                self.is_suspect = True
                self.is_faulty |= any(self.keys[self.cell(use, e)] for e in use.root.window)
        for item in step.items:
            require(any(use.root == item.root for use in step.uses), "an item is unused")
        implicit = unnamed_items(step)
        for item in implicit:
            self.check_unnamed(item.root, step.options)
        for item in step.items + implicit:
            self.enter(item, self.held)
        total = sum(self.use(use, self.device, use.root.window) for use in step.uses)
        self.followed |= {self.cell(use, 0)[:2] for use in step.uses}
        self.unfetched |= {use.root for use in step.uses if use.action != "read"}
        for item in step.items + implicit:
            self.leave(item, self.held)
        if any(use.action == "read" for use in step.uses):
            self.output += (f"{total}\n",)

    def transfer(self, verb, item):
        if verb == "enter data":
            self.enter(item, self.entered)
        elif verb == "exit data":
            self.leave(item, self.entered)
        else:
            require(self.is_present(item.root), "not present")
            ways = {member.by_hand for member in self.program.shape(item.root).members}
            require(len(ways) < 2, "one update can't name both a struct and its members")
            (self.copy_in if item.kind == "to" else self.copy_out)(item)

    def run(self, *steps):
        for step in steps:
            match step:
                case Kernel():
                    self.kernel(step)
                case Region(items, _, body):
                    require(items, "no item")
                    for item in items:
                        self.enter(item, self.held)
                    self.run(*body)
                    for item in items:
                        self.leave(item, self.held)
                case Transfer(verb, items):
                    require(items, "no item")
                    for item in items:
                        self.transfer(verb, item)
                case Repeat(count, body):
                    self.run(*body * count)
                case Use():
                    self.use(step, self.host, step.root.window)
                case Show():
                    reads = all_uses(self.program, "read")
                    total = sum(self.use(u, self.host, self.program.whole(u.root)) for u in reads)
                    self.output += (f"{total}\n",)
        return self


def unnamed_items(kernel):
    """The maps that a kernel implies for the roots that it uses and doesn't name."""
    named = {item.root for item in kernel.items}
    roots = dict.fromkeys(use.root for use in kernel.uses if use.root not in named)
    return tuple(Item(root, root.window, "tofrom") for root in roots)


def all_uses(program, action):
    return [
        Use(root, leaf, action, 0)
        for root in program.roots
        for leaf, route in program.routes(root).items()
        if not route[-1].alias_of
    ]


def simulate(program):
    machine = Machine(program).run(*program.body, Show())
    require(not any(machine.entered.values()), "data stays on the device")
    return machine
