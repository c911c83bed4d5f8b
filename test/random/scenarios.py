"""Right and wrong ways to get one kernel's work done on the device.

Each is C text with placeholders that plant.py fills in. The matrix is the table `a`, and `x` is its
slab where a scenario needs one. $T is the element type, $N and $M are the extents, and $W is the
length of row i. A line `@ CLAUSES` is the kernel on `a`, `@NAME CLAUSES` the kernel on a flat block.
The lines between `<` and `>` become a function of their own.
"""

from dataclasses import dataclass

SHALLOW = "rowmap-shallow-map"
UNATTACHED = "rowmap-unattached-rows"
LOST = "rowmap-lost-copy-back"
SPACE = "rowmap-wrong-memory-space"


@dataclass(frozen=True)
class Scenario:
    name: str
    # The check that must report it, or None if it is right.
    check: str | None
    text: str
    needs_slab: bool = False
    may_stay: bool = False


def each_row(*lines):
    return "for (int i = 0; i < $N; i++) {\n" + "\n".join(lines) + "\n}\n"


def enter(clauses):
    return f"#pragma omp target enter data {clauses}\n"


def leave(clauses):
    return f"#pragma omp target exit data {clauses}\n"


TABLE_IN, TABLE_OUT = enter("map(to: a[0:$N])"), leave("map(release: a[0:$N])")
ROWS_IN, ROWS_OUT = each_row(enter("map(to: a[i][0:$W])")), each_row(leave("map(from: a[i][0:$W])"))
LOCAL_ROW_IN = "$T *row = a[i];\n" + enter("map(to: row[0:$W])")
LOCAL_ROWS_OUT = each_row("$T *row = a[i];", leave("map(from: row[0:$W])"))
SLAB_IN, SLAB_OUT = enter("map(to: x[0:$N * $M])"), leave("map(from: x[0:$N * $M])")
SLAB_DELETE, SLAB_RELEASE = SLAB_OUT.replace("from", "delete"), SLAB_OUT.replace("from", "release")
SLAB_REGION = "#pragma omp target data map(tofrom: x[0:$N * $M])\n"
VIEW = "$T *view = x;\n"
DEVICES = "int gpu = omp_get_default_device(), host = omp_get_initial_device();\n"
BUFFER = DEVICES + "size_t bytes = (size_t)($N * $M) * sizeof($T);\n$T *d = ($T *)omp_target_alloc(bytes, gpu);\n"
UPLOAD = "omp_target_memcpy(d, x, bytes, 0, 0, gpu, host);\n"
DOWNLOAD = "omp_target_memcpy(x, d, bytes, 0, 0, host, gpu);\n"
ON_BUFFER, FREE = "@d is_device_ptr(d)\n", "omp_target_free(d, gpu);\n"


def on_slab(name, check, text):
    return Scenario(name, check, text, needs_slab=True, may_stay=check == SPACE)


FAULTS = (
    Scenario("the table alone on the kernel", SHALLOW, "@ map(tofrom: a[0:$N])\n"),
    Scenario("the bare pointer", SHALLOW, "@ map(a)\n"),
    Scenario("no map", SHALLOW, "@\n"),
    Scenario(
        "the table alone on a region",
        SHALLOW,
        "#pragma omp target data map(tofrom: a[0:$N])\n{\n@\n}\n",
    ),
    Scenario("the table alone enters", SHALLOW, TABLE_IN + "@\n" + leave("map(from: a[0:$N])")),
    Scenario(
        "an iterator over the rows",
        SHALLOW,
        "@ map(to: a[0:$N]) map(iterator(i = 0:$N), tofrom: a[i][0:$W])\n",
        may_stay=True,
    ),
    Scenario("rows before the table", UNATTACHED, ROWS_IN + TABLE_IN + "@\n" + ROWS_OUT + TABLE_OUT),
    Scenario("rows without the table", UNATTACHED, ROWS_IN + "@\n" + ROWS_OUT),
    Scenario("rows, and the table on the kernel", UNATTACHED, ROWS_IN + "@ map(to: a[0:$N])\n" + ROWS_OUT),
    Scenario(
        "rows through a local",
        UNATTACHED,
        TABLE_IN + each_row(LOCAL_ROW_IN) + "@\n" + LOCAL_ROWS_OUT + TABLE_OUT,
    ),
    on_slab("delete before from", LOST, SLAB_IN + "@x\n" + SLAB_DELETE + SLAB_OUT),
    on_slab("the last release before from", LOST, SLAB_IN + "@x\n" + SLAB_RELEASE + SLAB_OUT),
    on_slab("delete of two references", LOST, SLAB_IN * 2 + "@x\n" + SLAB_DELETE + SLAB_OUT),
    on_slab("delete inside a region", LOST, SLAB_REGION + "{\n@x\n" + SLAB_DELETE + "}\n"),
    on_slab(
        "delete through an alias",
        LOST,
        VIEW + SLAB_IN + "@view\n" + leave("map(delete: view[0:$N * $M])") + SLAB_OUT,
    ),
    on_slab(
        "delete of a row of the slab",
        LOST,
        SLAB_IN + "@x\n$T *row = a[1];\n" + leave("map(delete: row[0:$M])") + SLAB_OUT,
    ),
    on_slab(
        "the host reads device memory",
        SPACE,
        BUFFER + UPLOAD + ON_BUFFER + "for (int k = 0; k < $N * $M; k++)\nx[k] = d[k];\n" + FREE,
    ),
    on_slab("the host frees device memory", SPACE, BUFFER + UPLOAD + ON_BUFFER + DOWNLOAD + "free(d);\n"),
    on_slab("a host pointer in is_device_ptr", SPACE, SLAB_REGION + "{\n@x is_device_ptr(x)\n}\n"),
    on_slab(
        "a copy with its devices swapped",
        SPACE,
        BUFFER + UPLOAD + ON_BUFFER + DOWNLOAD.replace("host, gpu", "gpu, host") + FREE,
    ),
    on_slab(
        "omp_target_alloc in a kernel",
        SPACE,
        "#pragma omp target map(tofrom: x[0:1])\nx[0] = omp_target_alloc(8, 0) != NULL;\n",
    ),
    on_slab(
        "omp_target_free in a kernel",
        SPACE,
        BUFFER + UPLOAD + ON_BUFFER + DOWNLOAD + "#pragma omp target is_device_ptr(d)\n" + FREE,
    ),
)

RIGHT = (
    Scenario("the table, then its rows", None, TABLE_IN + ROWS_IN + "@\n" + ROWS_OUT + TABLE_OUT),
    Scenario(
        "rows attached by a kernel",
        None,
        TABLE_IN
        + each_row(LOCAL_ROW_IN, "#pragma omp target", "a[i] = row;")
        + "@\n"
        + LOCAL_ROWS_OUT
        + TABLE_OUT,
    ),
    Scenario(
        "rows mapped under another name",
        None,
        "$T **b = a;\n" + TABLE_IN + ROWS_IN.replace("a[i]", "b[i]") + "@\n" + ROWS_OUT + TABLE_OUT,
    ),
    Scenario(
        "rows mapped in a callee",
        None,
        TABLE_IN + "<\n" + ROWS_IN + ">\n@\n<\n" + ROWS_OUT + ">\n" + TABLE_OUT,
    ),
    Scenario(
        "rows replaced by device rows",
        None,
        DEVICES
        + "$T *kept[8];\n"
        + each_row(
            "kept[i] = a[i];",
            "a[i] = ($T *)omp_target_alloc((size_t)$W * sizeof($T), gpu);",
            "omp_target_memcpy(a[i], kept[i], (size_t)$W * sizeof($T), 0, 0, gpu, host);",
        )
        + "@ map(to: a[0:$N])\n"
        + each_row(
            "omp_target_memcpy(kept[i], a[i], (size_t)$W * sizeof($T), 0, 0, host, gpu);",
            "omp_target_free(a[i], gpu);",
            "a[i] = kept[i];",
        ),
    ),
    Scenario(
        "a kernel that stays on the host",
        None,
        "@ if(0) map(tofrom: a[0:$N])\n",
    ),
    Scenario(
        "a kernel that only compares row pointers",
        None,
        "int missing = 0;\n#pragma omp target map(to: a[0:$N]) map(tofrom: missing)\n"
        + each_row("missing += a[i] == NULL;")
        + "if (!missing) {\n@ if(0)\n}\n",
    ),
    on_slab(
        "a table built on the device",
        None,
        SLAB_IN
        + enter("map(alloc: a[0:$N])")
        + "#pragma omp target\n"
        + each_row("a[i] = x + i * $M;")
        + "@\n"
        + TABLE_OUT
        + SLAB_OUT,
    ),
    on_slab(
        "a table of addresses from use_device_ptr",
        None,
        SLAB_REGION
        + "{\n#pragma omp target data use_device_ptr(x)\n"
        + each_row("a[i] = x + i * $M;")
        + "@ map(to: a[0:$N])\n}\n"
        + each_row("a[i] = x + i * $M;"),
    ),
    on_slab("a release that is not the last", None, SLAB_IN * 2 + "@x\n" + SLAB_RELEASE + SLAB_OUT),
    on_slab("from, then delete", None, SLAB_IN + "@x\n" + SLAB_OUT + SLAB_DELETE),
    on_slab(
        "an update before the delete",
        None,
        SLAB_IN + "@x\n#pragma omp target update from(x[0:$N * $M])\n" + SLAB_DELETE + SLAB_OUT,
    ),
    on_slab("a delete, then a new entry", None, SLAB_IN + SLAB_DELETE + SLAB_IN + "@x\n" + SLAB_OUT),
    on_slab(
        "a delete that never runs",
        None,
        SLAB_IN + "@x\nif (hidden(1) == 0) {\n" + SLAB_DELETE + "return;\n}\n" + SLAB_OUT,
    ),
    on_slab(
        "an entry in a callee",
        None,
        SLAB_IN + "<\n" + SLAB_IN + ">\n@x\n" + SLAB_RELEASE + SLAB_OUT,
    ),
    on_slab("a device buffer", None, BUFFER + UPLOAD + ON_BUFFER + DOWNLOAD + FREE),
    on_slab(
        "a pointer that changes sides",
        None,
        BUFFER + UPLOAD + ON_BUFFER + DOWNLOAD + FREE + "d = x;\nd[0] += 0;\n",
    ),
    on_slab(
        "is_device_ptr inside use_device_ptr",
        None,
        SLAB_REGION + "#pragma omp target data use_device_ptr(x)\n{\n@x is_device_ptr(x)\n}\n",
    ),
    on_slab(
        "an address from omp_get_mapped_ptr",
        None,
        SLAB_IN
        + "$T *d = ($T *)omp_get_mapped_ptr(x, omp_get_default_device());\n"
        + ON_BUFFER
        + SLAB_OUT,
    ),
)
