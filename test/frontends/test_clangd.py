"""rowmap-clangd, over the Language Server Protocol."""

import re
import unittest

from harness import BUILD, CHECK, EXAMPLE, SOURCE, Case, kernel, main, main_calling
from headers import CURRENT, LICENCE, OLDER
from lsp import Client, apply_edits

CLANGD = BUILD / "bin/rowmap-clangd"
ERROR = 1


def findings(diagnostics):
    return [d for d in diagnostics if d.get("code") == CHECK and d["severity"] <= 2]


def errors(diagnostics):
    return [d["message"] for d in diagnostics if d["severity"] == ERROR]


@unittest.skipUnless(CLANGD.exists(), "rowmap-clangd is not part of this build")
class EditorCase(Case):
    def start(self, **abilities):
        client = Client([CLANGD, "--log=error", "--background-index=false"], self.dir, **abilities)
        self.addCleanup(lambda: self.assertEqual(client.close(), 0))
        return client


CREATES = {"workspace_edit": {"documentChanges": True, "resourceOperations": ["create"]}}
EDITORS = (
    CREATES,
    {},
    {"literals": False},
    {"literals": False, "workspace_edit": {"documentChanges": True}},
)


class Header(EditorCase):
    """A quick fix that calls rowmap.h brings it along, in every kind of editor."""

    def each_editor(self, editors=EDITORS):
        for abilities in editors:
            self.fresh_folder()
            self.write(".clang-tidy", "CheckOptions: {rowmap.Strategy: table}\n")
            yield self.start(**abilities)

    def action(self, client, name):
        path = self.write(name, kernel("k"))
        (action,) = client.actions(path, findings(client.open(path))[0])
        return action

    def test_missing_header_is_created_when_the_fix_is_chosen(self):
        for client in self.each_editor():
            action = self.action(client, "ü 1%/k.c")
            self.assertEqual(list(self.dir.rglob("rowmap.h")), [])
            client.choose(action)
            self.assertEqual(self.read("ü 1%/rowmap.h"), CURRENT)
            self.assertEqual(client.change(self.dir / "ü 1%/k.c", self.read("ü 1%/k.c")), [])
        self.write("main.c", main_calling("k"))
        self.assert_works("ü 1%/k.c", "main.c")

    def test_editor_that_creates_files_gets_one_edit(self):
        for client in self.each_editor([CREATES]):
            action = self.action(client, "k.c")
            self.assertNotIn("command", action)
            self.assertEqual(action["edit"]["documentChanges"][0]["kind"], "create")

    def test_older_header_is_renewed(self):
        for client in self.each_editor():
            self.write("rowmap.h", (LICENCE + OLDER).replace("\n", "\r\n"))
            client.choose(self.action(client, "k.c"))
            self.assertEqual(self.read("rowmap.h"), (LICENCE + CURRENT).replace("\n", "\r\n"))

    def test_edited_header_disables_the_fix(self):
        for client in self.each_editor():
            self.write("rowmap.h", OLDER + "/* tuned */\n")
            action = self.action(client, "k.c")
            self.assertRegex(action["title"], "not fixed: .*rowmap.h.* has edits")
            before = self.snapshot()
            client.choose(action)
            self.assertEqual(self.snapshot(), before)

    def test_unsaved_header_is_not_written_twice(self):
        for client in self.each_editor([CREATES]):
            header = self.write("rowmap.h", "")
            client.open(header)
            self.assertIn(header.as_uri(), str(self.action(client, "first.c")))
            client.change(header, CURRENT)
            self.assertNotIn(header.as_uri(), str(self.action(client, "second.c")))

    def test_header_of_the_project_is_used(self):
        for client in self.each_editor([CREATES]):
            self.write("a/rowmap.h", OLDER)
            self.write("a/old.c", '#include "rowmap.h"\n')
            self.database({"a/old.c": "gcc -fopenmp", "b/k.c": "gcc -fopenmp"})
            client.choose(self.action(client, "b/k.c"))
            self.assertEqual(list(self.dir.rglob("rowmap.h")), [self.dir / "a/rowmap.h"])
            self.assertEqual(self.read("a/rowmap.h"), CURRENT)
            self.assertIn('#include "../a/rowmap.h"', self.read("b/k.c"))


class Editor(EditorCase):
    def test_misspelled_check_leaves_the_checks_on(self):
        self.write(".clang-tidy", f"Checks: '-*,{CHECK}s'\n")
        self.assertTrue(findings(self.start().open(self.write("k.c", kernel("k")))))

    def test_quick_fix_needs_no_configuration(self):
        path = self.write("add.c", EXAMPLE)
        client = self.start()
        diagnostics = client.open(path)
        self.assertEqual(errors(diagnostics), [])
        (fix,) = client.quick_fixes(path, findings(diagnostics)[0])
        for other in findings(diagnostics)[1:]:
            self.assertEqual(client.quick_fixes(path, other), [fix])
        fixed = apply_edits(EXAMPLE, fix)
        self.assertEqual(fixed, self.rowmap("add.c", "-o", "-").stdout)
        self.assertEqual(client.change(path, fixed), [])
        self.write("add.c", fixed)
        self.assert_works("add.c")

    def test_each_fix_stands_alone(self):
        text = kernel("a") + kernel("b")
        path = self.write("k.c", text)
        self.rowmap("--write-header")
        client = self.start()
        diagnostics = client.open(path)
        for left in (1, 0):
            (fix,) = client.quick_fixes(path, findings(diagnostics)[-1])
            text = apply_edits(text, fix)
            diagnostics = client.change(path, text)
            self.assertEqual((len(findings(diagnostics)), errors(diagnostics)), (left, []))
        self.write("k.c", text)
        self.write("main.c", main_calling("a", "b"))
        self.assert_works("k.c", "main.c")

    def test_foreign_commands_and_constant_bounds(self):
        commands = {
            "nvc.c": "nvc -mp=gpu -gpu=cc80 -Minfo=mp -DN=8",
            "gcc.c": "gcc -fopenmp -foffload=nvptx-none -Wlogical-op -Werror -DN=8",
            "amd.c": "amdclang -fopenmp --offload-arch=gfx90a -DN=8",
        }
        self.database(commands)
        self.write(".clang-tidy", "Checks: '-*'\n")
        client = self.start()
        for name in commands:
            text = "#include <omp.h>\n" + kernel("k").replace("[0:n][0:n]", "[0:N][0:n]")
            diagnostics = client.open(self.write(name, text))
            self.assertEqual((len(findings(diagnostics)), errors(diagnostics)), (1, []), name)

    def test_fallback_header_and_new_spellings(self):
        text = "#include <openacc.h>\nint g = acc_device_host;\n#pragma omp declare target enter(g)\n"
        self.assertEqual(errors(self.start().open(self.write("k.c", text))), [])

    def test_cuda_with_any_toolkit_or_none(self):
        commands = {"nvcc.cu": "nvcc -gencode arch=compute_80,code=sm_80", "bare.cu": "clang++ -nocudainc"}
        self.database(commands)
        text = "__global__ void k(int *p) { *p = threadIdx.x; }\nvoid f(int *p) { k<<<1, 1>>>(p); }\n"
        client = self.start()
        for name in commands:
            self.assertEqual(client.open(self.write(name, text)), [], name)

    def test_hip_with_rocm_or_none(self):
        commands = {"rocm.cpp": "hipcc --offload-arch=gfx90a", "bare.hip": "clang++ -nogpuinc"}
        self.database(commands)
        text = ("#include <hip/hip_runtime.h>\n__global__ void k(int *p) { *p = threadIdx.x; }\n"
                "void f() { int x[1]; hipLaunchKernelGGL(k, 1, 1, 0, 0, x); }\n")
        client = self.start()
        for name in commands:
            found = client.open(self.write(name, text))
            self.assertEqual([each["code"] for each in found if each["severity"] <= 2],
                             ["rowmap-wrong-memory-space"], name)

    def test_requirement_among_the_includes_counts(self):
        text = """void f(void) {
  double x[4];
#pragma omp target enter data map(to: x)
#pragma omp target
  x[0] = 1;
#pragma omp target exit data map(delete: x)
#pragma omp target exit data map(from: x)
}
"""
        client = self.start()
        self.assertTrue(client.open(self.write("apart.c", text)))
        requires = "#include <stddef.h>\n#pragma omp requires unified_shared_memory\n"
        diagnostics = client.open(self.write("shared.c", requires + text))
        self.assertEqual([d for d in diagnostics if d.get("code", "").startswith("rowmap")], [])

    def test_a_finding_links_to_its_page(self):
        (found,) = findings(self.start().open(self.write("k.c", kernel("k"))))
        self.assertEqual(found["codeDescription"]["href"],
                         (SOURCE / f"docs/checks/{CHECK}.md").as_uri())

    def test_helpers_in_headers_are_followed(self):
        self.write("matrix.h", """#include <stdlib.h>
static inline double **matrix(int rows, int columns) {
  double **m = malloc(rows * sizeof *m);
  for (int i = 0; i < rows; i++)
    m[i] = calloc(columns, sizeof **m);
  return m;
}
""")
        text = """#include "matrix.h"
int main(void) {
  int n = 3;
  double **a = matrix(n, n);
#pragma omp target map(tofrom: a[0:n])
  a[2][2] = 1;
  return a[2][2] != 1;
}
"""
        path = self.write("main.c", text)
        client = self.start()
        (found,) = (d for d in client.open(path) if d.get("code") == "rowmap-shallow-map")
        (fix,) = client.quick_fixes(path, found)
        self.assertEqual(apply_edits(text, fix), self.rowmap("main.c", "-o", "-").stdout)

    def test_check_can_be_turned_off(self):
        self.write(".clangd", f"Diagnostics:\n  ClangTidy:\n    Remove: {CHECK}\n")
        self.assertEqual(findings(self.start().open(self.write("k.c", kernel("k")))), [])

    def test_other_checks_and_warnings_still_work(self):
        self.write(".clang-tidy", "Checks: '-*,bugprone-suspicious-semicolon'\n")
        self.write("compile_flags.txt", "-fopenmp\n-Wunused-variable\n")
        path = self.write("k.c", "void f(int n) {\n  int unused;\n  if (n);\n    f(n - 1);\n}\n")
        codes = {d.get("code") for d in self.start().open(path)}
        self.assertLessEqual({"bugprone-suspicious-semicolon", "-Wunused-variable"}, codes)

    def test_half_typed_code(self):
        text = """struct S { double ***t; };
void f(struct S *s, double **a, int n) {
#pragma omp target enter data map(always, to: s->t[0:2][:n][1:n]) if(n) nowait
#pragma omp target data map(a[0:8][0:n])
  {
#pragma omp target update from(a[1:1][0:n])
#pragma acc parallel loop copy(a[0:n][0:n]) async(1)
    for (int i = 0; i < n; i++)
      a[i][0] = 1;
  }
}
"""
        path = self.write("k.c", text)
        client = self.start()
        whole = client.open(path)
        self.assertTrue(findings(whole))
        for cut in (token.end() for token in re.finditer(r"\w+|\S", text)):
            # The line is half typed, with and without the lines after it.
            client.change(path, text[:cut] + text[text.index("\n", cut) :])
            if cut % 4 == 0:
                client.change(path, text[:cut])
        self.assertEqual(client.change(path, text), whole)


if __name__ == "__main__":
    main()
