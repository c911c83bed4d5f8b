"""Code that only other compilers take."""

import json

from harness import CHECK, Case, kernel, main

ACC_CHECK = "rowmap-acc-pointer-section"
OMP = "omp target teams distribute parallel for"
ACC = "acc parallel loop"
MAP = "map(tofrom: a[0:n][0:n])"
COPY = "copy(a[0:n][0:n])"


def program(outer, inner="", before="", test="i < n", body="a[i][j] = i + j;"):
    """Two loops over a table, each with a directive."""
    return f"""#include <stdlib.h>
{before}
int main(int n, char **words) {{
  double **a = (double **)malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    a[i] = (double *)calloc(n, sizeof **a);
#pragma {outer}
  for (int i = 0; {test}; i++) {{
{f"#pragma {inner}" if inner else ""}
    for (int j = 0; j < n; j++) {{
      {body}
    }}
  }}
  return a[0][0] != 0;
}}
"""


class Dialect(Case):
    def assert_fixed(self, text, *flags, name="k.c"):
        """One finding is fixed, and the result is clean."""
        self.write(name, text)
        done = self.rowmap("--fix", name, "--", *flags)
        self.assertIn("1 fixed, 0 left", done.stderr)
        self.assertNotIn("not checked", done.stderr)
        self.assertNotIn("a[0:n][0:n])", self.read(name))
        self.rowmap(name, "--", *flags)
        return done


class ErrorsInDirectives(Dialect):
    def test_errors_without_bearing_on_data_are_passed_over(self):
        for word, text in {
            "routine": program(f"{ACC} {COPY}", before="#pragma acc routine\nvoid f(void) {}"),
            "bind": program(f"omp target teams loop {MAP}", "omp loop bind(parallel)"),
            "num_gangs": program(f"{ACC} num_gangs(GONE) {COPY}"),
            "warps": program(f"{ACC} warps(4), {COPY}"),
            "ompx_lanes": program(f"{OMP} ompx_lanes(4) {MAP}"),
            "induction": program(f"{OMP} induction(step(1), +: n) {MAP}"),
            "reduction": program(f"acc kernels reduction(+: n) {COPY}"),
            "reverse": program(f"{OMP} {MAP}", before="#pragma omp requires reverse_offload"),
            "collapse": program(f"{ACC} collapse(3) {COPY}"),
            "omp target": program(f"{OMP} if(parallel: n) {MAP}", test="i * i < n * n"),
            "acc parallel": program(f"{ACC} {COPY}", test="i < n && n > 1"),
            "gang": program(f"{ACC} vector {COPY}", "acc loop gang"),
            "atomic": program(f"{ACC} {COPY}", body="\n#pragma acc atomic update\na[i][j] = 1;"),
            "_Pragma": program(
                f"{OMP} {MAP}", before='#define LANES _Pragma("omp lanes")', body="LANES a[i][j]++;"
            ),
        }.items():
            with self.subTest(word):
                self.assertIn("passed over an error", self.assert_fixed(text).stderr)
                self.assertIn(word, self.read("k.c"))

    def test_templates_and_members(self):
        member = kernel("k", "T **a").replace("target", "target lanes(n)")
        text = f"template <class T> struct S {{\n{member}}};\ntemplate struct S<int>;\n"
        self.assert_fixed(text, name="k.cpp")

    def test_errors_that_bear_on_data_fail_the_file(self):
        for culprit, text in {
            "gone": program(f"{OMP} lanes(4) map(gone)"),
            "mpa": program(f"{OMP} mpa(to: a)"),
            "copyinn": program(f"{ACC} copyinn(a)"),
            "send": program(f"{OMP} send(a[0:n][0:n])"),
            "targte": program("omp targte"),
            "num_teams": program(f"{OMP} num_teams(4 map(a)"),
            "queue": program(f"{ACC} async(queue) {COPY}"),
            "omp for": program(f"omp for {MAP}"),
            "typo": program(f"{ACC} warps(4) {COPY}", body="typo++;"),
        }.items():
            with self.subTest(culprit):
                self.write("k.c", text)
                self.assertIn(culprit, self.rowmap("--fix", "k.c", status=2).stderr)
                self.assertEqual(self.read("k.c"), text)

    def test_number_of_the_host(self):
        before = "#include <omp.h>\nstatic const int host = omp_initial_device;"
        for name in ("k.c", "k.cpp"):
            text = program(f"{OMP} device(n ? 0 : omp_initial_device) {MAP}", before=before)
            self.assert_fixed(text, name=name)
            self.write(name, program(f"{OMP} device(omp_initial_device) map(a[0:n])"))
            self.rowmap(name)
        self.assert_fixed(program(f"{OMP} {MAP}", before="int omp_initial_device;"))


class OtherCompilers(Dialect):
    def project(self, command, text, *args, name="k.c", status=0):
        self.write(name, text)
        self.database({name: command})
        return self.rowmap("-p", "build", *args, status=status)

    def test_shared_memory(self):
        acc, omp = f"{ACC} copy(a[0:n])", f"{OMP} map(a[0:n])"
        for directive, flags, status in (
            (acc, "-acc -gpu=cc80,managed", 0),
            (acc, "-acc -gpu=mem:unified:nomanagedalloc", 0),
            (acc, "-ta=tesla:managed", 0),
            (acc, "-acc -gpu=managed -gpu=nomanaged", 1),
            (omp, "-fopenmp -fopenmp-force-usm", 0),
            (omp, "-mp=gpu -gpu=mem:separate", 1),
            (omp, "-mp=gpu -stdpar", 0),
            (omp, "-mp=gpu -stdpar=gpu -gpu=cc80", 0),
            (omp, "-mp=gpu -stdpar=multicore", 1),
            (omp, "-mp=gpu -gpu=mem:separate -stdpar=gpu", 1),
        ):
            with self.subTest(flags):
                self.project(f"nvc {flags}", program(directive), status=status)

    def test_nvc_maps_the_rows_of_an_openacc_section(self):
        text = program(f"{ACC} {COPY}")
        for command in ("nvc -acc", "/opt/pgi/bin/pgcc -acc", "mpicc -acc=gpu"):
            self.project(command, text)
        self.project("nvc -acc", text, "--checks=rowmap-*")
        self.project("nvc -acc", text, f"--checks={ACC_CHECK}", status=1)
        self.project("gcc -fopenacc", text, status=1)
        self.write(".clang-tidy", f"Checks: 'rowmap-*,{ACC_CHECK}'\n")
        self.project("nvc -acc", text, status=1)

    def test_openmp_section_under_nvc_is_not_portable(self):
        self.assertIn("is not portable", self.project("nvc -mp", kernel("k"), status=1).stdout)
        self.assertIn("is not one block", self.project("nvcc", kernel("k"), status=1).stdout)

    def test_cuda_without_its_header_or_extension(self):
        launch = "__global__ void g() {}\nvoid f() { cudaSetDevice(0); g<<<1, 1>>>(); }"
        text = program(f"{OMP} {MAP}", before=launch)
        self.assert_fixed(text, "-cuda", "-mp=gpu", "-nocudainc", name="k.cpp")
        self.write("k.CU", launch)
        self.rowmap("k.CU", "--", "-nocudainc")

    def test_signatures_of_cuda_12_and_13(self):
        text = """#include <cuda_runtime.h>
void f(double4_32a *p) {
  struct cudaMemLocation where = {cudaMemLocationTypeDevice, 0};
  cudaMemPrefetchAsync(p, 8, where, 0, 0);
  cudaMemAdvise(p, 8, cudaMemAdviseSetReadMostly, where);
  cudaMemPrefetchAsync(p, 8, 0, 0);
  cudaMemAdvise(p, 8, cudaMemAdviseSetReadMostly, 0);
}
"""
        for name in ("k.c", "k.cu"):
            self.write(name, text)
            self.rowmap(name, "--", "-nocudainc")

    def test_toolchain_named_by_its_compiler(self):
        text = "#include <cstddef>\n" + kernel("k")
        for path in ("/usr/bin/gcc", "/usr/bin", "/gone/bin/gcc"):
            self.project(f"nvc++ --gcc-toolchain={path}", text, name="k.cpp", status=1)

    def test_macro_of_clang_cl(self):
        done = self.project("clang-cl /DGPU /openmp", f"#ifdef GPU\n{kernel('k')}#endif\n", "--fix")
        self.assertIn("1 fixed", done.stderr)

    def test_inactive_branch_is_a_note_where_the_flags_are_known(self):
        text = f"#ifdef GPU\n{kernel('k')}#endif\n"
        done = self.project("gcc -fopenmp", text)
        self.assertRegex(done.stdout, rf"k.c:3:\d+: note: .*\[{CHECK}\]")
        self.assertIn("1 note on code that the build leaves out", done.stderr)
        log = json.loads(self.project("gcc -fopenmp", text, "--format=sarif").stdout)
        self.assertEqual([found["level"] for found in log["runs"][0]["results"]], ["note"])
        self.rowmap("k.c", "--", "-fopenmp", status=1)


if __name__ == "__main__":
    main()
