"""The installed tree, its CMake package, the .deb, and what configuring says when LLVM is missing."""

import shutil
import unittest

from harness import (
    BUILD,
    CHECK,
    EXAMPLE,
    LLVM,
    SOURCE,
    Case,
    kernel,
    main,
    main_calling,
)

PROJECT = """cmake_minimum_required(VERSION 3.20)
project(solver C)
find_package(rowmap 0.2 REQUIRED)
rowmap_add_targets(OPTIONS --checks=rowmap-pointer-section)
add_subdirectory(src)
file(COPY vendor DESTINATION .)
add_subdirectory(${CMAKE_BINARY_DIR}/vendor vendor-build EXCLUDE_FROM_ALL)
"""
SOLVER = """add_executable(solver main.c k.c)
target_compile_definitions(solver PRIVATE REAL=double)
target_compile_options(solver PRIVATE -fopenmp -foffload=disable -fno-builtin)
target_link_libraries(solver PRIVATE rowmap::header -fopenmp -foffload=disable)
"""


class Install(Case):
    def assert_main_job_runs(self, prefix):
        self.write("job/add.c", EXAMPLE)
        tidy = self.run_program(
            LLVM / "clang-tidy", "-load", prefix / "lib/librowmap-tidy.so",
            "-checks=-*,rowmap-*", "job/add.c", "--", "-fopenmp",
        )
        self.assertIn(CHECK, tidy.stdout)
        if (BUILD / "bin/rowmap-clangd").exists():
            self.write("job/acc.c", "#include <openacc.h>\n#include <stddef.h>\n")
            log = self.run_program(prefix / "bin/rowmap-clangd", "--check=job/acc.c").stderr
            self.assertIn(str(prefix / "lib/rowmap/fallback"), log)
        self.run_program(prefix / "bin/rowmap", "verify", "--device=cpu", "job/add.c")
        self.run_program(prefix / "bin/rowmap", "--fix", "--strategy=table", "job/add.c")
        self.assert_works_with_gcc("-fopenmp", "job/add.c")
        self.assertTrue((prefix / "share/man/man1/rowmap.1").exists())

    def test_installed_tree_can_be_moved(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.dir / "first")
        self.assert_main_job_runs((self.dir / "first").rename(self.dir / "second place"))

    def test_cmake_package_checks_fixes_and_supplies_the_header(self):
        self.run_program("cmake", "--install", BUILD, "--prefix", self.dir / "first")
        prefix = (self.dir / "first").rename(self.dir / "second place")
        self.write("my project/CMakeLists.txt", PROJECT)
        self.write("my project/src/CMakeLists.txt", SOLVER)
        self.write("my project/src/k.c", kernel("k", "REAL **a"))
        self.write("my project/src/main.c", main_calling("k"))
        self.write("my project/vendor/CMakeLists.txt", "add_library(vendor v.c)\n")
        self.write("my project/vendor/v.c", kernel("v"))
        self.run_program("cmake", "-S", "my project", "-B", "my project/build", "-G", "Ninja",
                         f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_C_COMPILER=gcc")
        build = ("cmake", "--build", "my project/build", "--target")
        self.assertIn(CHECK, self.run_program(*build, "rowmap-check", status=1).stdout)
        self.run_program(*build, "rowmap-fix")
        self.run_program(*build, "rowmap-check")
        self.assertIn('#include "rowmap.h"', self.read("my project/src/k.c"))
        self.assertEqual(list(self.dir.glob("my project/**/rowmap.h")), [])
        self.assertEqual(self.read("my project/build/vendor/v.c"), kernel("v"))
        self.run_program(*build, "solver")
        status, counts = self.run_guarded(self.dir / "my project/build/src/solver")
        self.assertEqual((status, counts["kernels"]), (0, 1))

    def test_conda_recipe_has_this_version(self):
        version = self.rowmap("--version").stdout.split()[1]
        self.assertIn(f"  version: {version}\n", (SOURCE / "packaging/conda/recipe.yaml").read_text())

    @unittest.skipUnless(LLVM.is_relative_to("/usr/lib"), "this LLVM is not Debian's")
    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is not installed")
    def test_debian_package(self):
        self.run_program(
            "cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir / "packed"
        )
        (package,) = self.dir.glob("packed/rowmap_*.deb")
        depends = self.run_program("dpkg-deb", "--field", package, "Depends").stdout
        names = {entry.split()[0] for entry in depends.split(",")}
        self.assertLessEqual({"libclang-cpp22", "libllvm22", "libomp-22-dev"}, names)
        self.run_program("dpkg-query", "--show", *names)
        self.run_program("dpkg-deb", "--extract", package, "root")
        self.assert_main_job_runs(self.dir / "root/usr")

    def test_missing_llvm_is_explained(self):
        done = self.run_program(
            "cmake", "-S", SOURCE, "-B", "build", "-G", "Ninja",
            "-DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON", status=1,
        )
        self.assertIn("apt-get install clang-22 llvm-22-dev", done.stderr)


if __name__ == "__main__":
    main()
