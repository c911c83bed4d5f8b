"""Makes a failing program as small and plain as it can be while it fails in the same way."""

from dataclasses import fields, is_dataclass, replace
from itertools import islice

from model import Invalid, simulate
from nested import model as nested_model
from nested import program as nested
from program import (
    Chain,
    Item,
    Kernel,
    Matrix,
    Name,
    Options,
    Refill,
    Region,
    Repeat,
    find_all,
)

# The plainest value of each field that has one.
PLAIN = {
    Item: {"modifier": "", "form": "section", "bounds": "int"},
    Kernel: {"construct": "target"},
    Matrix: {"element": "int", "layout": "scattered", "origins": (), "slots": ()},
    Options: {"condition": None, "device": None, "place": "inline", "finalize": False},
    Repeat: {"count": 1},
    nested.Item: {"modifier": ""},
    nested.Kernel: {"construct": "target"},
    nested.Link: {"count_type": "int", "allocator": "malloc", "nullable": False},
    nested.Struct: {"built": "inline", "has_stale": False},
    nested.Use: {"way": "direct"},
}
LISTS = ("body", "items", "uses", "members")
CANDIDATES_PER_FILE = 24


def shorter(values):
    """The tuple less one or two of its values, or with a nested step replaced by its body."""
    for k, value in enumerate(values):
        yield values[:k] + values[k + 1 :]
        if isinstance(value, (Region, Repeat, Chain)):
            yield values[:k] + value.body + values[k + 1 :]
    # An entry can only go together with its exit.
    for k in range(len(values)):
        for other in range(k + 1, len(values)):
            yield values[:k] + values[k + 1 : other] + values[other + 1 :]


def variants(node):
    """Each way to change one thing in a part of a program; the largest cuts come first."""
    if isinstance(node, tuple):
        for k, value in enumerate(node):
            yield from (node[:k] + (new,) + node[k + 1 :] for new in variants(value))
    elif is_dataclass(node) and not isinstance(node, Name):
        for field in reversed(fields(node)):
            value = getattr(node, field.name)
            options = list(shorter(value)) if field.name in LISTS else []
            options += [None] if field.name == "source" and value else []
            options += {PLAIN.get(type(node), {}).get(field.name, value)} - {value}
            yield from (replace(node, **{field.name: new}) for new in (*options, *variants(value)))


def without_unused(program):
    """The program less the names, and the last matrices, that no step uses."""
    used = set(find_all(Name, program.body))
    used |= {name.copy_of for name in used}
    names = tuple(name for name in program.names if name in used)
    numbers = [name.matrix for name in names] + [r.matrix for r in find_all(Refill, program.body)]
    return replace(program, names=names, matrices=program.matrices[: max(numbers, default=0) + 1])


def without_unused_roots(program):
    """The nested program less the roots, and the last shapes, that no step uses."""
    used = set(find_all(nested.Root, program.body))
    roots = tuple(root for root in program.roots if root in used) or program.roots
    return replace(program, roots=roots, shapes=program.shapes[: roots[-1].shape + 1])


def is_valid(program):
    try:
        (nested_model.simulate if isinstance(program, nested.Program) else simulate)(program)
    except Invalid:
        return False
    return True


def shrink(program, still_failing):
    """`still_failing` takes a list of programs, and returns those that fail as `program` does."""
    tidied = without_unused_roots if isinstance(program, nested.Program) else without_unused
    while True:
        candidates = filter(is_valid, dict.fromkeys([tidied(program), *variants(program)]))
        candidates = (candidate for candidate in candidates if candidate != program)
        failing = []
        while not failing:
            some = list(islice(candidates, CANDIDATES_PER_FILE))
            if not some:
                return program
            failing = still_failing([replace(p, seed=k) for k, p in enumerate(some)])
        program = replace(min(failing, key=lambda p: len(repr(p))), seed=program.seed)
