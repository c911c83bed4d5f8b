"""Prints the types of a nested program, and the code that allocates its objects."""

from dataclasses import dataclass

from render import indent

from nested.program import NULL_PERIOD, OWN_LENGTHS, WEIGHTS, Struct

INDICES = "ijklpqrs"
CONTAINERS = {"vector": "std::vector<{}>", "unique": "std::unique_ptr<{}[]>", "std::string": "std::string"}


@dataclass(frozen=True)
class Place:
    """An expression, with the text of its key and the number of links that lead to it."""

    text: str
    key: str
    depth: int = 0
    # Whether the text is a pointer to the object meant.
    is_pointer: bool = False

    def dot(self, name):
        if self.text == "this":
            return name
        return self.text + ("->" if self.is_pointer else ".") + name

    def member(self, name):
        return Place(self.dot(name), self.key, self.depth)

    @property
    def index(self):
        return INDICES[self.depth]

    def through(self, link):
        """An element of this place, in a loop over `index`."""
        if link.kind == "single":
            return Place(self.text, self.key, self.depth + 1, True)
        term = self.index if self.depth == 0 else f"{WEIGHTS[self.depth]} * {self.index}"
        key = term if link.allocator == "pool" else f"{self.key} + {term}"
        cast = "(size_t)" * (link.kind in CONTAINERS)
        return Place(f"{self.text}[{cast}{self.index}]", key, self.depth + 1)

    def loop(self, stop, start=0):
        return f"for (int {self.index} = {start}; {self.index} < {stop}; {self.index}++)"


def count_for(link, key):
    return f"({link.number} + {key}) % {link.size}"


def is_set(link, key):
    return f"({link.number} + {key}) % {NULL_PERIOD}"


def constant(link):
    return "len" if link.length == "local" else f"N{link.size}"


def length(link, own, above):
    """The length of a pointer as the program keeps it, and its type. `above` may be parameters."""
    if link.is_constant:
        return constant(link), "int"
    name = f"n{link.number}"
    if link.length == "above":
        return above.dot(name) if above else name, link.count_type
    tail = {"plus one": " + 1", "product": f" * {own.dot(f'w{link.number}')}"}.get(link.length, "")
    return own.dot(name) + tail, link.count_type


def converted(text, have, want):
    if have == want:
        return text
    return f"({want})({text})" if " " in text or text[0] == "N" else f"({want}){text}"


def links_in(struct, lengths):
    """The links of the struct's members that have one of these lengths."""
    links = (link for member in struct.members for link in member.links)
    return list(dict.fromkeys(link for link in links if link.length in lengths))


def lent_links(struct):
    """The links one struct further down whose lengths this one holds."""
    return [link for m in struct.members if m.members for link in links_in(m.target, ["above"])]


class Objects:
    def __init__(self, program):
        self.prefix = f"p{program.seed}"
        self.is_cxx = program.language == "c++"
        # The lines of the functions and pools that the allocations use, by name.
        self.definitions = {}
        # What must run before any object is made.
        self.first = []

    def type_of(self, target):
        if isinstance(target, Struct):
            return "struct " * (not self.is_cxx) + f"{self.prefix}_{target.name}"
        return target

    def declaration(self, links, target, name):
        if not links:
            return f"{self.type_of(target)} {name}".strip()
        link, rest = links[0], links[1:]
        if link.kind in CONTAINERS:
            return f"{CONTAINERS[link.kind].format(self.declaration(rest, target, ''))} {name}".strip()
        name = f"{name}[N{link.size}]" if link.kind == "array" else f"*{name}"
        return self.declaration(rest, target, name)

    def fields(self, struct):
        lines = []
        for link in links_in(struct, OWN_LENGTHS) + lent_links(struct):
            factor = f", w{link.number}" * (link.length == "product")
            lines.append(f"{link.count_type} n{link.number}{factor};")
        for member in struct.members:
            if member.links and member.links[0].length == "stated":
                lines.append(f"// rowmap: {member.name}[0:n{member.links[0].number}]")
            lines.append(self.declaration(member.links, member.target, member.name) + ";")
        return lines + ["double *stale;"] * struct.has_stale

    def allocation(self, link, element, count, count_type):
        size = converted(count, count_type, "size_t")
        if link.length == "stated":
            size = f"hidden({size})"
        if link.allocator == "wrapper":
            name = f"{self.prefix}_new{link.number}"
            body = f"new {element}[n]" if self.is_cxx else f"malloc(n * sizeof({element}))"
            self.definitions[name] = [f"static {element} *{name}(size_t n) {{ return {body}; }}"]
            return f"{name}({size})"
        if self.is_cxx:
            text = f"new {element}[{size}]" + "()" * (link.allocator == "calloc")
        elif link.allocator == "calloc":
            text = f"calloc({size}, sizeof({element}))"
        else:
            size = f"({size})" if count_type == "size_t" and "+" in size else size
            text = f"malloc({size} * sizeof({element}))"
        may_be_empty = not link.is_constant and link.length != "plus one"
        return f"{count} > 0 ? {text} : NULL" if may_be_empty and link.allocator == "unless empty" else text

    def pool(self, link, element):
        name = f"{self.prefix}_pool{link.number}"
        self.definitions[name] = [f"static {element} *{name};"]
        self.first.append(f"{name} = {self.allocation(link, element, str(link.capacity), 'size_t')};")
        return name

    def allocate(self, link, element, slot, own, above):
        """The lines that give a slot its target, and the number of elements as an int."""
        if link.length == "inside":
            count, count_type = count_for(link, slot.key), "int"
        elif link.length == "after":
            count, count_type = f"c{link.number}", link.count_type
        else:
            count, count_type = length(link, own, above)
        match link.kind:
            case "array":
                lines = []
            case "vector":
                lines = [f"{slot.text}.resize({converted(count, 'int', 'size_t')});"]
            case "std::string":
                lines = [f"{slot.text} = word({count});"]
            case "string":
                size = f"strlen(word({count})) + 1"
                value = f"new char[{size}]" if self.is_cxx else f"malloc({size})"
                lines = [f"{slot.text} = {value};", f"strcpy({slot.text}, word({count}));"]
            case "single":
                value = f"new {element}" if self.is_cxx else f"malloc(sizeof *{slot.text})"
                lines = [f"{slot.text} = {value};"]
            case "unique":
                lines = [f"{slot.text}.reset({self.allocation(link, element, count, count_type)});"]
            case _ if link.allocator == "pool":
                lines = [f"{slot.text} = {self.pool(link, element)};"]
            case _:
                lines = [f"{slot.text} = {self.allocation(link, element, count, count_type)};"]
        return lines, converted(count, count_type, "int")

    def build(self, links, target, slot, own=None, above=None):
        """Allocates all that lies behind a slot of the struct `own`."""
        if not links:
            return self.construct(target, slot, own) if isinstance(target, Struct) else []
        link, rest = links[0], links[1:]
        lines, count = self.allocate(link, self.declaration(rest, target, ""), slot, own, above)
        inner = self.build(rest, target, slot.through(link), own, above)
        if inner and link.kind != "single":
            inner = [slot.loop(count) + " {", *indent(inner), "}"]
        if not link.nullable:
            return lines + inner
        test = f"if ({is_set(link, slot.key)}) {{"
        return [test, *indent(lines + inner), "} else", f"  {slot.text} = NULL;"]

    def contents(self, struct, own, above):
        before, after = [], []
        for link in links_in(struct, OWN_LENGTHS) + lent_links(struct):
            name, count = own.dot(f"n{link.number}"), count_for(link, own.key)
            count = converted(count, "int", link.count_type)
            if link.length == "after":
                before.append(f"{link.count_type} c{link.number} = {count};")
                after.append(f"{name} = c{link.number};")
            else:
                before.append(f"{name} = {count};")
            if link.length == "product":
                before.append(f"{own.dot(f'w{link.number}')} = 2;")
        for member in struct.members:
            if member.alias_of:
                before.append(f"{own.dot(member.name)} = {own.dot(member.alias_of)};")
            else:
                before += self.build(member.links, member.target, own.member(member.name), own, above)
        if struct.has_stale:
            stale = own.dot("stale")
            after += [f"{stale} = {'(double *)' * self.is_cxx}malloc(64);", f"free({stale});"]
        return before + after

    def construct(self, struct, own, above):
        if struct.built == "inline" or own.text == "this":
            return self.contents(struct, own, above)
        name, kind = f"{self.prefix}_make_{struct.name}", self.type_of(struct)
        lent = links_in(struct, ["above"])
        parameters = ", ".join(["int key, int len", *(f"{k.count_type} n{k.number}" for k in lent)])
        arguments = ", ".join([own.key, "len", *(above.dot(f"n{k.number}") for k in lent)])
        body = self.contents(struct, Place("self", "key", own.depth, struct.built == "init"), None)
        body.insert(0, " ".join(f"(void){p.split()[-1]};" for p in parameters.split(", ")))
        if struct.built == "init":
            head = f"static void {name}({kind} *self, {parameters}) {{"
            self.definitions[name] = [head, "  (void)self;", *indent(body), "}"]
            return [f"{name}({'&' * (not own.is_pointer)}{own.text}, {arguments});"]
        body = [f"{kind} self{'{}' if self.is_cxx else ' = {0}'};", *body, "return self;"]
        self.definitions[name] = [f"static {kind} {name}({parameters}) {{", *indent(body), "}"]
        return [f"{'*' * own.is_pointer}{own.text} = {name}({arguments});"]
