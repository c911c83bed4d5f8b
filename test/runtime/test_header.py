"""Builds the programs in this folder and runs them on the guarded CPU device.

The environment names the tools: ROWMAP, ROWMAP_LLVM_BIN and ROWMAP_GUARD.
"""

import json
import os
import platform
import shutil
import signal
import subprocess
import tempfile
import unittest
from itertools import product
from pathlib import Path

from toolchains import (
    FOR_GCC_DEVICE,
    GCC_HAS_OFFLOAD,
    GCC_VERSION,
    HAS_LLVM_DEVICE,
    LLVM,
    NO_GCC_OFFLOAD,
    NO_LLVM_DEVICE,
)

HERE = Path(__file__).resolve().parent
CLANG = LLVM / "clang"
WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wshadow",
    "-pedantic",
    "-Werror",
    "-DROWMAP_SHOW_WARNINGS",
]
OFFLOAD = [
    "-fopenmp",
    "-fopenmp-targets=x86_64-pc-linux-gnu",
    f"-Wl,-rpath,{LLVM.parent / 'lib'}",
]

GCC = [*FOR_GCC_DEVICE, "-Wno-unknown-pragmas"]
if not GCC_HAS_OFFLOAD:
    GCC.append("-DWITHOUT_DECLARE_TARGET")
# The compiler and the flags for each runtime.
RUNTIMES = {
    "LLVM": (CLANG, OFFLOAD),
    "libgomp": ("gcc", ["-fopenmp", *GCC]),
    "OpenACC": ("gcc", ["-fopenacc", *GCC]),
}


class HeaderTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def build(self, source, *flags, compiler=CLANG, output="program"):
        if OFFLOAD[1] in flags and not HAS_LLVM_DEVICE:
            self.skipTest(NO_LLVM_DEVICE)
        program = self.folder / output
        command = [compiler, *WARNINGS, f"-I{HERE.parent.parent}", *flags]
        command += [HERE / source, "-o", program]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        return program

    def each_runtime(self):
        """Yields the name, the compiler and the flags of those that are here."""
        for runtime, (compiler, offload) in RUNTIMES.items():
            if runtime == "LLVM" and not HAS_LLVM_DEVICE:
                with self.subTest(runtime):
                    self.skipTest(NO_LLVM_DEVICE)
            else:
                yield runtime, compiler, offload

    def execute(self, *command, **environment):
        return subprocess.run(
            command,
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def passes(self, *command, **environment):
        result = self.execute(*command, **environment)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertEqual(result.stderr, "")

    def passes_guarded(self, *command):
        """Returns the guard's counts, once sure that nothing stayed behind."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        self.passes(
            *command,
            LD_PRELOAD=os.environ["ROWMAP_GUARD"],
            ROWMAP_REPORT=str(report),
            OMP_TARGET_OFFLOAD="MANDATORY",
            OMP_NUM_THREADS="16",
            OMP_WAIT_POLICY="passive",
        )
        counts = json.loads(report.read_text())
        self.assertEqual(counts["leaked_blocks"], 0)
        return counts

    def stops(self, command, source, message):
        result = self.execute(*command, LD_PRELOAD=os.environ["ROWMAP_GUARD"])
        self.assertEqual(result.returncode, -signal.SIGABRT, result.stderr)
        self.assertRegex(result.stderr, rf"{source}:\d+: rowmap: error: 'a' .*{message}")


class Behaviour(HeaderTest):
    def check(self, source):
        for runtime, *flags in (
            ("LLVM",),
            ("LLVM", "-DWITH_MACROS"),
            ("LLVM", "-DWITH_MACROS", "-DROWMAP_PORTABLE"),
            ("libgomp", "-DWITH_MACROS"),
            ("libgomp", "-DROWMAP_PORTABLE"),
        ):
            with self.subTest(runtime, flags=flags):
                compiler, offload = RUNTIMES[runtime]
                program = self.build(source, *offload, *flags, compiler=compiler)
                self.assertGreater(self.passes_guarded(program)["kernels"], 0)

    def test_counting(self):
        self.check("counting.c")

    def test_sharing(self):
        self.check("sharing.c")
        if not GCC_HAS_OFFLOAD:
            with self.subTest("declare target"):
                self.skipTest(NO_GCC_OFFLOAD)

    def test_shapes(self):
        self.check("shapes.c")

    def test_entry_and_exit_in_two_libraries_that_share_no_symbol(self):
        script = self.folder / "exports"
        script.write_text("{ global: *_in_library; local: *; };")
        for runtime in ("LLVM", "libgomp"):
            compiler, offload = RUNTIMES[runtime]
            user = self.build("library_user.c", *offload, compiler=compiler)
            for portable in ([], ["-DROWMAP_PORTABLE"]):
                flags = [*offload, *portable, "-shared", "-fPIC", "-fno-exceptions"]
                flags.append(f"-Wl,--version-script={script}")
                first = self.build("library.cpp", *flags, compiler=compiler, output="a.so")
                second = shutil.copy(first, self.folder / "b.so")
                with self.subTest(runtime, portable=portable):
                    # The header takes no shortcuts with a GCC that it isn't tested on.
                    if portable or (compiler == "gcc" and GCC_VERSION != 12):
                        self.stops([user, first, second], "library.cpp", "by another library")
                    else:
                        self.passes_guarded(user, first, second)

    def test_no_second_copy(self):
        program = self.build("dialects.c", *OFFLOAD)
        self.assertGreater(self.passes_guarded(program)["bytes_from"], 0)
        self.passes(program, OMP_TARGET_OFFLOAD="DISABLED")
        counts = self.passes_guarded(
            self.build("dialects.c", *OFFLOAD, "-DSHARED_MEMORY")
        )
        self.assertEqual(counts["allocations"], 0)


class Lifecycle(HeaderTest):
    def test_each_is_right_or_stops(self):
        for runtime, compiler, offload in self.each_runtime():
            program = self.build("lifecycle.c", *offload, compiler=compiler)
            with self.subTest(runtime):
                self.assertGreater(self.passes_guarded(program, "right_programs")["kernels"], 0)
            for scenario, message in {
                "released_then_used": "released by a directive that rowmap has not",
                "released_at_the_end": "released by a directive that rowmap has not",
                "row_replaced": "was re-pointed",
                "kernel_swaps_rows": "changed the row pointers on the device",
                "missing_columns": "columns that are not on the device",
                "missing_rows": "only some are on the device",
                "rows_never_entered": "the rows that this names are not",
                "not_present": "says 'present'",
            }.items():
                with self.subTest(runtime, scenario=scenario):
                    self.stops([program, scenario], "lifecycle.c", message)

    def test_the_host_as_the_device(self):
        for runtime, compiler, offload in self.each_runtime():
            program = self.build("lifecycle.c", *offload, compiler=compiler)
            with self.subTest(runtime):
                # Without the guard, libgomp has no device. LLVM has four, and 4 is the host.
                self.passes(program, "without_a_second_copy", OMP_DEFAULT_DEVICE="4")
                self.passes(program, "without_a_second_copy", OMP_TARGET_OFFLOAD="DISABLED")

    def test_shared_memory(self):
        program = self.build("lifecycle.c", *OFFLOAD, "-DSHARED_MEMORY")
        counts = self.passes_guarded(program, "without_a_second_copy")
        self.assertEqual((counts["kernels"], counts["allocations"]), (1, 0))


class Objects(HeaderTest):
    def check(self, program, source, stops):
        self.assertGreater(self.passes_guarded(program, "right_programs")["kernels"], 0)
        self.passes(program, "without_a_second_copy", OMP_TARGET_OFFLOAD="DISABLED")
        for scenario, message in stops.items():
            with self.subTest(scenario):
                self.stops([program, scenario], source, message)

    def test_structs(self):
        for runtime, compiler, offload in self.each_runtime():
            with self.subTest(runtime):
                self.check(self.build("objects.c", *offload, compiler=compiler), "objects.c", {
                    "repointed_then_sent": "was re-pointed",
                    "repointed_then_released": "was re-pointed",
                    "repointed_then_entered": "was re-pointed",
                    "kernel_changes_a_pointer": "has changed a pointer",
                    "released_by_a_directive": "released by a directive that rowmap has not",
                    "more_than_was_entered": "elements that are not on the device",
                    "longer_than_a_shared_target": "extends beyond what is mapped",
                    "walk_skips_a_level": "lies in nothing that it has named",
                    "negative_length": "out of range",
                    "walk_follows_an_array": "not a pointer",
                    "table_of_entered_objects": "name those objects here",
                    "sorted_on_the_host_only": "swapped on the host only",
                })

    def test_random_histories(self):
        for runtime, compiler, offload in self.each_runtime():
            with self.subTest(runtime):
                compiler = "g++" if compiler == "gcc" else f"{compiler}++"
                program = self.build("histories.cpp", *offload, compiler=compiler)
                self.assertGreater(self.passes_guarded(program)["kernels"], 100)

    def test_containers(self):
        builds = {name: (compiler, *flags) for name, compiler, flags in self.each_runtime()}
        if "LLVM" in builds:
            builds["libc++"] = (*builds["LLVM"], "-stdlib=libc++")
        for name, (compiler, *flags) in builds.items():
            with self.subTest(name):
                compiler = "g++" if compiler == "gcc" else f"{compiler}++"
                quiet = "-Wno-openmp-mapping" if compiler != "g++" else "-w"
                # The linker takes the shape function of the file without offload.
                library = [flag for flag in flags if flag.startswith("-stdlib")]
                serial = self.build("containers.cpp", "-c", "-DONLY_THE_SHAPE", *library,
                                    compiler=compiler, output="shape.o")
                program = self.build("containers.cpp", *flags, quiet, serial, compiler=compiler)
                self.check(program, "containers.cpp", {
                    "resized": "resized or replaced",
                    "string_grew": "resized or replaced",
                    "beyond_a_vector": "more elements than a container has",
                    "another_layout": "layout is not that of",
                })


class Sanitizers(HeaderTest):
    """The programs of the other suites, under AddressSanitizer and UBSan."""

    FLAGS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g1")
    PROGRAMS = (("counting.c",), ("sharing.c",), ("shapes.c",), ("lifecycle.c", "right_programs"),
                ("objects.c", "right_programs"))

    def execute(self, *command, **environment):
        # The programs don't free their tables.
        return super().execute(*command, ASAN_OPTIONS="detect_leaks=0", **environment)

    def test_llvm(self):
        # No guard: LLVM's CPU device takes its memory from the sanitizer's malloc.
        # The runtime is named by hand, since Clang would link it into the kernels' library too.
        asked = self.execute(CLANG, f"-print-file-name=libclang_rt.asan-{platform.machine()}.so")
        runtime = Path(asked.stdout.strip())
        flags = [*self.FLAGS, "-fno-sanitize-link-runtime", runtime, f"-Wl,-rpath,{runtime.parent}"]
        for source, *scenario in self.PROGRAMS:
            with self.subTest(source):
                program = self.build(source, *OFFLOAD, "-DWITH_MACROS", *flags)
                self.passes(program, *scenario, OMP_TARGET_OFFLOAD="MANDATORY")
        with self.subTest("transfers in many pieces, by several threads"):
            program = self.build("costs.c", *OFFLOAD, "-Wl,--wrap=omp_target_is_present", *flags)
            self.passes(program, "add_three_scattered_tables", OMP_TARGET_OFFLOAD="MANDATORY",
                        OMP_NUM_THREADS="4", OMP_WAIT_POLICY="passive")

    def check_gcc(self, runtime, source, scenario, *flags):
        # Linked statically, the sanitizer's malloc comes before the guard's.
        compiler, offload = RUNTIMES[runtime]
        flags = [*offload, *flags, *self.FLAGS, "-static-libasan"]
        program = self.build(source, *flags, compiler=compiler)
        self.assertGreater(self.passes_guarded(program, *scenario)["kernels"], 0)

    def test_libgomp_by_the_portable_path(self):
        for source, *scenario in self.PROGRAMS:
            with self.subTest(source):
                self.check_gcc("libgomp", source, scenario, "-DROWMAP_PORTABLE")

    def test_openacc(self):
        self.check_gcc("OpenACC", "lifecycle.c", ["right_programs"])


class Costs(HeaderTest):
    def test_copies_calls_and_memory(self):
        program = self.build(
            "costs.c", *OFFLOAD, "-O1", "-Wl,--wrap=omp_target_is_present"
        )
        with self.subTest("196,608 scattered rows"):
            counts = self.passes_guarded(program, "add_three_scattered_tables")
            matrix = 65536 * 256 * 8
            self.assertLessEqual(counts["copies_to"] + counts["copies_from"], 200)
            self.assertLessEqual(counts["bytes_to"], 1.01 * 2 * matrix)
            # The table comes back too, to show that no kernel has changed it.
            self.assertEqual(counts["bytes_from"], matrix + 65536 * 8)
        with self.subTest("a slab and its table are one copy each; inner maps none"):
            counts = self.passes_guarded(program, "inner_maps_of_a_slab")
            self.assertEqual((counts["copies_to"], counts["copies_from"]), (2, 0))
        with self.subTest("host memory"):
            self.passes(
                program,
                "host_memory_is_bounded",
                OMP_NUM_THREADS="16",
                OMP_WAIT_POLICY="passive",
            )


class Batches(HeaderTest):
    """Copies don't grow in number with the rows."""

    def test_with_kernels(self):
        for runtime, compiler, offload in self.each_runtime():
            program = self.build("batches.c", *offload, "-DROWMAP_KERNELS", compiler=compiler)
            for scenario in ("jagged", "structs", "halos", "faces"):
                with self.subTest(runtime, scenario=scenario):
                    counts = [self.passes_guarded(program, scenario, n) for n in ("300", "3000")]
                    few, many = (c["copies_to"] + c["copies_from"] for c in counts)
                    self.assertLessEqual(many, min(few, 20))

    def test_through_a_driver(self):
        flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
        driver = self.build("driver.c", *flags, output="libcuda.so.1")
        link = ["-Wl,--no-as-needed", driver, f"-Wl,-rpath,{self.folder}"]
        for runtime, compiler, offload in self.each_runtime():
            program = self.build("batches.c", *offload, "-DWITH_DRIVER", *link, compiler=compiler)
            for scenario in ("jagged", "structs", "halos", "faces"):
                with self.subTest(runtime, scenario=scenario):
                    counts = self.passes_guarded(program, scenario, "3000")
                    if compiler == "gcc" and GCC_VERSION != 12 and scenario in ("halos", "faces"):
                        self.skipTest("of the GCCs, the header uses the driver only with 12")
                    self.assertLessEqual(counts["copies_to"] + counts["copies_from"], 20)


class Benchmark(HeaderTest):
    def test_its_programs_give_right_results(self):
        bench = HERE.parent / "bench" / "gpu"
        sources = [bench / "flat.c"]
        for strategy in ("rows", "table"):
            sources.append(self.folder / f"{strategy}.c")
            command = [
                os.environ["ROWMAP"],
                f"--strategy={strategy}",
                "-o",
                sources[-1],
            ]
            result = self.execute(*command, bench / "sections.c")
            self.assertEqual(result.returncode, 0, result.stderr)
        for source in sources:
            program = self.build(
                source, *OFFLOAD, f"-I{bench}", bench / "main.c", "-lm"
            )
            layout = "slab" if source.stem == "flat" else "shuffled"
            for form in ("construct 4", "construct 1", "entered 1", "stencil 1", "halos 1", "jagged 1"):
                with self.subTest(source.name, form=form):
                    self.passes(program, *form.split(), "9", "7", layout, OMP_NUM_THREADS="1")
        program = self.build(bench / "structs.c", *OFFLOAD, f"-I{HERE.parent.parent}/rules/runtime")
        for method in ("packed", "deep", "deep-named", "members", "mapper"):
            with self.subTest(method):
                self.passes(program, "40", method, OMP_NUM_THREADS="1")


class Failures(HeaderTest):
    def test_each_stops_with_the_variable_the_size_and_the_line(self):
        wrapped = "--wrap=omp_target_alloc,--wrap=omp_target_memcpy,--wrap=malloc"
        program = self.build("failures.c", *OFFLOAD, f"-Wl,{wrapped}")
        lines = (HERE / "support.h").read_text().splitlines()
        first = next(n for n, text in enumerate(lines, 1) if "ROWMAP_2D" in text)
        place = rf"support\.h:({first}|{first + 1}): rowmap: error: 'a' on device 0: "
        for scenario, message in {
            "no_device_memory": "cannot allocate 320 bytes of device memory",
            "no_host_memory": r"cannot allocate \d+ bytes of host memory",
            "failed_copy_to": "cannot copy 80 bytes to the device",
            "failed_copy_from": "cannot copy 80 bytes from the device",
            "overlapping_rows": "rows of 32 bytes partly overlap",
            "longer_rows": "a row of 32 bytes extends beyond what is mapped",
            "other_columns": "cannot map 16 bytes of a row while another part",
            "negative_length": "a length of -2 elements is out of range",
            "repointed_row": "a row of 32 bytes was re-pointed",
        }.items():
            with self.subTest(scenario):
                result = self.execute(program, scenario)
                self.assertEqual(result.returncode, -signal.SIGABRT)
                self.assertRegex(result.stderr, place + message)


class Dialects(HeaderTest):
    STANDARDS = ("c89", "c99", "c11", "c17", "c2x")
    STANDARDS += ("c++98", "c++11", "c++14", "c++17", "c++20", "c++2b")

    def check(self, compiler, *openmp):
        for standard in self.STANDARDS:
            with self.subTest(standard):
                language = "-xc++" if "++" in standard else "-xc"
                flags = [language, f"-std={standard}", "-fno-exceptions", *openmp]
                # As a system header, it may have variadic macros in any standard.
                if standard in ("c89", "c++98"):
                    flags.append("-UROWMAP_SHOW_WARNINGS")
                # Some warnings need the optimiser, which takes a while.
                if standard in ("c89", "c++17"):
                    flags.append("-O2")
                self.passes(self.build("dialects.c", *flags, compiler=compiler))

    def test_stricter_warnings_and_the_users_names(self):
        source = self.folder / "strict.cpp"
        source.write_text('int size, count;\n#include "rules/runtime/rowmap.h"\n')
        flags = ["-UROWMAP_SHOW_WARNINGS", "-Wold-style-cast", "-Wconversion"]
        self.build(source, "-fopenmp", "-c", *flags)

    @unittest.skipUnless(Path("/usr/include/stdio.h").exists(), "the system has no C headers")
    def test_macos_needs_no_offload_library(self):
        source = self.folder / "mac.c"
        source.write_text(
            '#include "rules/runtime/rowmap.h"\n'
            "void f(double **a) { ROWMAP_ENTER_DATA(to, a, 0, 1, 0, 1); ROWMAP_EXIT_DATA(from, a); }\n"
        )
        headers = ["-isystem/usr/include", f"-isystem/usr/include/{platform.machine()}-linux-gnu"]
        # glibc's headers stand in for Apple's, less their types of 128 bits.
        (self.folder / "bits").mkdir()
        (self.folder / "bits/floatn.h").touch()
        headers.insert(0, f"-isystem{self.folder}")
        flags = ["--target=x86_64-apple-macos13", "-U__nonnull", "-w", *headers, "-fopenmp", "-c"]
        needed = self.execute(LLVM / "llvm-nm", "-u", self.build(source, *flags))
        self.assertIn("_omp_get_num_devices", needed.stdout)
        self.assertNotRegex(needed.stdout, "omp_target_|__tgt_")

    def test_without_openmp(self):
        source = self.folder / "serial.c"
        source.write_text(
            '#include "rules/runtime/rowmap.h"\nint main(void) { return 0; }\n'
        )
        self.passes(self.build(source, "-std=c89", "-UROWMAP_SHOW_WARNINGS"))

    def test_walks_draw_no_warning(self):
        source = self.folder / "walk.c"
        source.write_text(
            '#include "rules/runtime/rowmap.h"\n'
            "struct s { long n; const char **names; void *bytes; };\n"
            "static inline void shape(const struct s *s) {\n"
            "  ROWMAP_EACH(i, s->names, 0, s->n) ROWMAP_FOLLOW_STRING(s->names[i]);\n"
            "  ROWMAP_FOLLOW(s->bytes, 0, s->n);\n}\n"
            "void f(struct s *a) { ROWMAP_ENTER(deep, to, ROWMAP_OBJECTS(a, 0, 2, k, shape(&a[k])));\n"
            "  ROWMAP_UPDATE(to, ROWMAP_OBJECT(*a)); ROWMAP_EXIT(deep, from); }\n"
        )
        strict = ["-UROWMAP_SHOW_WARNINGS", "-Wconversion", "-Wsign-conversion", "-Wcast-qual"]
        for compiler, language, model in product(
            (CLANG, "gcc"), ("-xc", "-xc++"), ("-fopenmp", "-fno-openmp")
        ):
            with self.subTest(compiler, language=language, model=model):
                self.build(source, "-fsyntax-only", language, model, *strict, compiler=compiler)

    def test_clang(self):
        self.check(CLANG, "-fopenmp", f"-Wl,-rpath,{LLVM.parent / 'lib'}")

    @unittest.skipUnless(shutil.which("gcc") and shutil.which("g++"), "no GCC")
    def test_gcc(self):
        self.check("gcc", "-fopenmp", "-foffload=disable")


if __name__ == "__main__":
    unittest.main()
