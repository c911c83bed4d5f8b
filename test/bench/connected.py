"""Writes a project whose findings show only when its files are analysed together.

Of every twenty files one has a kernel, one its driver, two are host code that the driver calls with
plain numbers, and the rest are host code that nothing calls. Each kernel maps a table without its rows.
"""

import json
from pathlib import Path

FILES_PER_KERNEL = 20

HEADER = """\
#ifdef __cplusplus
#define NEW(type, count) new type[count]()
#define DELETE(block) delete[] block
#else
#define NEW(type, count) calloc(count, sizeof(type))
#define DELETE(block) free(block)
#endif

double **table_new(int n, int m);
void table_free(double **a, int n);
"""
ALLOCATOR = """
double **table_new(int n, int m) {
  double **a = NEW(double *, n);
  for (int i = 0; i < n; i++)
    a[i] = NEW(double, m);
  return a;
}

void table_free(double **a, int n) {
  for (int i = 0; i < n; i++)
    DELETE(a[i]);
  DELETE(a);
}
"""
PART_HEADER = """\
double drive@(int n, int m);
void kernel@(double **a, int n, int m, double by);
double host@_0(double x, int terms);
double host@_1(double x, int terms);
"""
KERNEL = """
void kernel@(double **a, int n, int m, double by) {
#pragma omp target teams distribute parallel for map(tofrom: a[0:n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += by;
}
"""
DRIVER = """
double drive@(int n, int m) {
  double **a = table_new(n, m);
  kernel@(a, n, m, host@_0(0.5, n));
  double result = host@_1(a[0][0], m);
  table_free(a, n);
  return result;
}
"""
HOST = """
double host@(double x, int terms) {
  double sum = 0;
#pragma omp parallel for reduction(+: sum)
  for (int k = 1; k <= terms; k++)
    sum += x / k;
  return sum;
}
"""


def sources(files: int) -> dict[str, str]:
    """The text of each source file, by its name without a suffix."""
    parts = range(files // FILES_PER_KERNEL)
    includes = "".join(f'#include "part{part}.h"\n' for part in parts)
    calls = "".join(f"  sum += drive{part}(argc + 3, argc + 5);\n" for part in parts)
    texts = {
        "table": '#include "table.h"\n' + ALLOCATOR,
        "main": f"{includes}\nint main(int argc, char **argv) {{\n  double sum = 0;\n{calls}  return sum == 0;\n}}\n",
    }
    for part in parts:
        include = f'#include "part{part}.h"\n'
        texts[f"kernel{part}"] = include + KERNEL.replace("@", str(part))
        texts[f"driver{part}"] = include + '#include "table.h"\n' + DRIVER.replace("@", str(part))
    for index in range(files - len(texts)):
        number, part = divmod(index, len(parts))
        name = f"{part}_{number}"
        texts[f"host{name}"] = f'#include "part{part}.h"\n' + HOST.replace("@", name)
    return texts


def write_connected(folder: Path, suffix: str, preamble: str, files: int) -> Path:
    """Writes `files` sources that start with `preamble`, their headers and their database."""
    folder.mkdir()
    (folder / "table.h").write_text(HEADER)
    for part in range(files // FILES_PER_KERNEL):
        (folder / f"part{part}.h").write_text(PART_HEADER.replace("@", str(part)))
    entries = []
    for stem, text in sources(files).items():
        name = f"{stem}.{suffix}"
        (folder / name).write_text(preamble + text)
        entries.append({"directory": str(folder), "file": name, "command": f"cc -fopenmp -c {name}"})
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return folder
