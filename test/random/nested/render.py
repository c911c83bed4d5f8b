"""Prints a nested program as C or C++, or as its twin in C, whose members lie inside its structs."""

from dataclasses import replace

from directives import Directive, openacc, openmp
from model import MODULUS
from program import Dialect, Region, Repeat, Show, Transfer
from render import braced, indent

from nested.model import all_uses, unnamed_items
from nested.objects import (
    Objects,
    Place,
    constant,
    converted,
    count_for,
    is_set,
    length,
)
from nested.program import LOCAL_LENGTH, Kernel, Use


def nested(heads, body):
    for head in reversed(heads):
        body = [head, *indent(body)]
    return body


def statement(use, element, key, kind):
    if use.action == "read":
        return f"sum += ({key} + 1) * (long){element};"
    old = f"3 * (int){element} + " * (use.action == "change")
    return f"{element} = ({kind})(1 + ({old}{use.salt} + {key}) % {MODULUS});"


class Printer:
    """What a program and its twin have in common: the steps and their loops."""

    def __init__(self, program):
        self.program = program
        self.prefix = f"p{program.seed}"
        self.is_openacc = program.dialect == Dialect.GCC_OPENACC
        # The name of each helper, by its parameters and body.
        self.helpers = {}

    def structs(self):
        """Each struct comes after those that it holds."""
        routes = [route for shape in self.program.shapes for route in shape.routes()]
        found = {m.target.name: m.target for route in routes for m in route[:-1]}
        return list(found.values())[::-1]

    def nest(self, use, span):
        route = self.program.routes(use.root)[use.leaf]
        slot, own, above, heads = self.place(use.root), None, None, []
        for member in route:
            if member is not route[0]:
                own, above = slot, own
                slot = own.member(self.name_of(member))
            for link in member.links:
                outer, last = list(heads), slot
                if slot.depth == 0 and member is route[0] and len(span) < link.size:
                    heads.append(slot.loop(span.stop, span.start))
                else:
                    heads += self.heads(link, slot, own, above)
                slot = self.through(link, slot)
        leaf = route[-1]
        is_indirect = use.way != "direct" and leaf.links and leaf.links[-1].kind == "pointer"
        if is_indirect and (lines := self.indirect(use, leaf, last, heads[len(outer) :])):
            return nested(outer, lines)
        return nested(heads, [statement(use, slot.text, slot.key, leaf.target)])

    def pragma(self, construct, items, extra=()):
        texts = [
            (self.modifier(item), item.kind, text)
            for item in items
            for text in self.list_items(item, construct)
        ]
        finalize = any(kind == "delete" for _, kind, _ in texts)
        if self.is_openacc and finalize:
            texts = [(modifier, "release", text) for modifier, _, text in texts]
        directive = Directive(construct, [*texts, *extra], None, None, None, finalize)
        return openacc(directive) if self.is_openacc else openmp(directive)

    def kernel(self, step):
        lines = [line for use in step.uses for line in self.nest(use, use.root.window)]
        is_loop = len(step.uses) == 1 and lines[0].startswith("for") and " < " in lines[0]
        construct = step.construct if is_loop else "target"
        lines = lines if is_loop else braced(lines)
        if all(use.action != "read" for use in step.uses):
            return [self.pragma(construct, self.kernel_items(step)), *lines]
        pragma = self.pragma(construct, self.kernel_items(step), [("", "tofrom", "sum")])
        pragma += " reduction(+: sum)" * (construct != "target")
        return braced(["long sum = 0;", pragma, *lines, 'printf("%ld\\n", sum);'])

    def over_all(self, action):
        uses = all_uses(self.program, action)
        return [line for use in uses for line in self.nest(use, self.program.whole(use.root))]

    def show(self):
        return ["long sum = 0;", *self.over_all("read"), 'printf("%ld\\n", sum);']

    def helper(self, parameters, body):
        return self.helpers.setdefault((parameters, *body), f"{self.prefix}_step{len(self.helpers)}")

    def helper_lines(self, specifier):
        return [
            line
            for (parameters, *body), name in self.helpers.items()
            for line in (f"{specifier}void {name}({parameters}) {{", *indent(body), "}")
        ]

    def step(self, step):
        match step:
            case Kernel():
                roots = [use.root for use in step.uses]
                return self.placed(step.options, roots, lambda: self.kernel(step))
            case Transfer(verb, items, options):
                roots = [item.root for item in items]
                return self.placed(options, roots, lambda: [self.pragma("target " + verb, items)])
            case Region(items, _, body):
                return [self.pragma("target data", items), *braced(self.steps(body))]
            case Repeat(count, body):
                lines = braced(self.steps(body))
                t = f"t{sum('for (int t' in line for line in lines)}"
                return [f"for (int {t} = 0; {t} < {count}; {t}++)", *lines]
            case Use():
                return self.nest(step, step.root.window)
            case Show():
                return self.outline(self.program.roots, self.show)
        raise TypeError(step)

    def steps(self, steps):
        return [line for step in steps for line in self.step(step)]


class PointerPrinter(Printer):
    def __init__(self, program):
        super().__init__(program)
        self.objects = Objects(program)
        self.is_in_helper = False

    def name_of(self, member):
        return member.name

    def modifier(self, item):
        return item.modifier

    def kernel_items(self, step):
        return step.items

    def through(self, link, slot):
        return slot.through(link)

    def is_passed_by_address(self, root):
        is_variable = not self.program.shape(root).links
        return self.is_in_helper and is_variable and not self.objects.is_cxx

    def place(self, root):
        return Place(root.label, str(root.key), 0, self.is_passed_by_address(root))

    def heads(self, link, slot, own, above):
        guard = [f"if ({slot.text})"] * link.nullable
        if link.kind == "single":
            return guard
        if link.kind == "string":
            return [*guard, f"for (int {slot.index} = 0; {slot.text}[{slot.index}]; {slot.index}++)"]
        if link.kind in ("vector", "std::string"):
            return [slot.loop(f"(int){slot.text}.size()")]
        return [*guard, slot.loop(converted(*length(link, own, above), "int"))]

    def indirect(self, use, leaf, slot, heads):
        """The innermost loop, through a local pointer or in a function of its own."""
        link, pointer = leaf.links[-1], "const " * (use.action == "read") + leaf.target + " *row"
        if use.way == "local" or slot.depth == 0:
            row = replace(slot, text="row").through(link)
            loop = nested(heads, [statement(use, row.text, row.key, leaf.target)])
            return braced([f"{pointer} = {slot.text};", *loop])
        start = Place("row", "key", slot.depth)
        row, name = start.through(link), f"{self.prefix}_{use.action}_{leaf.name}_{use.salt}"
        loop = nested([start.loop("n")], [statement(use, row.text, row.key, leaf.target)])
        self.objects.definitions[name] = [
            *["#pragma acc routine seq"] * self.is_openacc,
            f"static long {name}({pointer}, int n, int key) {{",
            *indent(["long sum = 0;", "(void)key;", *loop, "return sum;"]),
            "}",
        ]
        count = heads[-1].split(";")[1].partition(" < ")[2]
        call = "sum += " * (use.action == "read") + f"{name}({slot.text}, {count}, {slot.key});"
        return nested(heads[:-1], [call])

    def list_items(self, item, construct):
        shape, place = self.program.shape(item.root), self.place(item.root)
        first = shape.links[0] if shape.links else None
        if place.text == "this" or place.is_pointer or (first and first.kind == "single"):
            text, place = f"{place.text}[0:1]", replace(place, is_pointer=True)
        elif not first or item.is_bare or first.kind == "vector":
            text = place.text
        elif len(item.span) < first.size:
            text = f"{place.text}[{item.span.start}:{len(item.span)}]"
        elif first.kind == "array" and not self.is_in_helper:
            text = place.text
        else:
            text = f"{place.text}[0:{constant(first)}]"
        members = [
            f"{place.dot(member.name)}[0:{length(member.links[0], place, None)[0]}]"
            for member in shape.members
            if member.by_hand
        ]
        if members and construct == "target update":
            return members
        # GCC's OpenACC takes a struct only before its members.
        is_last = construct == "target exit data" and not self.is_openacc
        return [*members, text] if is_last else [text, *members]

    def parameter(self, root):
        """Its declaration and its argument."""
        shape, label = self.program.shape(root), root.label
        links = tuple(replace(k, kind="pointer") if k.kind == "array" else k for k in shape.links)
        if links and links[0].kind != "vector":
            return self.objects.declaration(links, shape.target, label), label
        if self.objects.is_cxx:
            return self.objects.declaration(links, shape.target, "&" + label), label
        return self.objects.declaration(links, shape.target, "*" + label), "&" + label

    def outline(self, roots, make_body):
        roots = [root for root in dict.fromkeys(roots) if root.label != "this"]
        parameters, arguments = zip(*map(self.parameter, roots), ("int len", "len"))
        self.is_in_helper = True
        body = [" ".join(f"(void){a.lstrip('&')};" for a in arguments), *make_body()]
        self.is_in_helper = False
        return [f"{self.helper(', '.join(parameters), body)}({', '.join(arguments)});"]

    def placed(self, options, roots, make_body):
        return self.outline(roots, make_body) if options.is_outlined else make_body()

    def texts(self):
        objects, start, own = self.objects, [], None
        for root in self.program.roots:
            shape = self.program.shape(root)
            if root.label == "this":
                own = shape.target
            else:
                start.append(objects.declaration(shape.links, shape.target, root.label) + ";")
            # Most lengths are known only when the program runs.
            key = f"(int)hidden({root.key})" if root.key % 4 else str(root.key)
            lines = objects.build(shape.links, shape.target, Place(root.label, key))
            # Two roots of one shape declare the same counts.
            start += braced(lines) if len(self.program.roots) > 1 else lines
        body = [f"int len = {LOCAL_LENGTH};", *objects.first, *start, *self.over_all("set")]
        body += self.steps((*self.program.body, Show()))
        lines = []
        for struct in self.structs():
            if struct is not own:
                lines += [f"struct {self.prefix}_{struct.name} {{", *indent(objects.fields(struct)), "};"]
        lines += [line for definition in objects.definitions.values() for line in definition]
        if own:
            methods = [*self.helper_lines(""), "void run() {", *indent(body), "}"]
            lines += [f"class {self.prefix}_{own.name} {{", "public:", *indent(methods), "private:"]
            lines += [*indent(objects.fields(own)), "};"]
            body = [f"{self.prefix}_{own.name} object;", "object.run();"]
        else:
            lines += self.helper_lines("static ")
        return {"main": "\n".join([*lines, f"static void {self.prefix}(void) {{", *indent(body), "}\n"])}


class TwinPrinter(Printer):
    """Each link is an array. The twin keeps to what GCC 12 knows, whatever its program does."""

    def name_of(self, member):
        return member.alias_of or member.name

    def modifier(self, item):
        return item.modifier if self.is_openacc or item.modifier != "present" else ""

    def kernel_items(self, step):
        return step.items + unnamed_items(step)

    def through(self, link, slot):
        return slot.through(replace(link, kind="array"))

    def place(self, root):
        return Place(f"{self.prefix}_{root.label}", str(root.key))

    def heads(self, link, slot, own, above):
        count = link.size
        if not link.is_constant:
            count = count_for(link, link.key_among(slot, own, above).key)
            count += {"plus one": " + 1", "product": " * 2"}.get(link.length, "")
        return [*[f"if ({is_set(link, slot.key)})"] * link.nullable, slot.loop(count)]

    def indirect(self, *_):
        return None

    def list_items(self, item, _construct):
        section = f"[{item.span.start}:{len(item.span)}]" * bool(self.program.shape(item.root).links)
        return [self.place(item.root).text + section]

    def outline(self, _roots, make_body):
        return [f"{self.helper('void', make_body())}();"]

    def placed(self, _options, _roots, make_body):
        return make_body()

    def declaration(self, member, name):
        kind = f"struct {self.prefix}_{member.target.name}" if member.members else member.target
        return f"{kind} {name}{''.join(f'[{link.capacity}]' for link in member.links)};"

    def texts(self):
        body = self.over_all("set") + self.steps((*self.program.body, Show()))
        lines = []
        for struct in self.structs():
            fields = [self.declaration(m, m.name) for m in struct.members if not m.alias_of]
            lines += [f"struct {self.prefix}_{struct.name} {{", *indent(fields), "};"]
        for root in self.program.roots:
            lines.append("static " + self.declaration(self.program.shape(root), self.place(root).text))
        lines += [*self.helper_lines("static "), f"static void {self.prefix}(void) {{", *indent(body)]
        return {"main": "\n".join([*lines, "}\n"])}
