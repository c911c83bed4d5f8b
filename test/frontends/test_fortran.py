"""The command on Fortran files. Whole programs that are also run are in test/cases/fortran."""

import gzip
import json
import shutil
import unittest

import harness

CHECK = "rowmap-lost-copy-back"
UPDATE = "!$omp target update from(t)\n"
KERNEL = "!$omp target\np(1) = 2\n!$omp end target\n"
SWEEP = KERNEL.replace("p(1) = 2\n", "do i = 2, 7\np(i) = i\nend do\n")
ENTER = "p => t\n!$omp target enter data map(to: t, p)\n"
START = ENTER + KERNEL
DROP = "!$omp target exit data map(delete: p)\n"
RELEASE = DROP.replace("delete", "release")
FETCH = "!$omp target exit data map(from: t)\n"
DATA = "real, target :: t(8), u(8)\nreal, pointer :: p(:)\n"
MODULE = f"module data\n{DATA}end module\n"
USER = f"program user\nuse data\n{START}{DROP}{FETCH}end\n"


def procedure(body, name="run"):
    return f"subroutine {name}(a, b, n)\nlogical :: a, b\n{DATA}{body}end\n"


LOSING = procedure(START + DROP + FETCH)


def tree(leaf, depth, width, body):
    """A program that loses results after `body`, with procedures that each call the one before."""
    text = f"module data\n{DATA}integer :: calls\ncontains\n"
    for i in range(depth + 1):
        inner = f"call f{i - 1}(x)\n" * width if i else f"real, allocatable :: own(:)\n{leaf}"
        text += f"subroutine f{i}(x)\nreal :: x(8)\n{inner}end subroutine\n"
    return (f"{text}subroutine finish\n{DROP}{FETCH}end subroutine\nend module\n"
            f"program user\nuse data\n{body}call finish\nend\n")


def guarded(condition, body):
    return f"if ({condition}) then\n{body}end if\n"


@unittest.skipUnless((harness.BUILD / "lib/rowmap/fortran/rowmap-fortran").exists(),
                     "rowmap was built without Flang")
class WithFlang(harness.Case):
    def assert_fixed(self, text, fixed, name="a.f90"):
        self.write(name, text)
        self.rowmap("--fix", name)
        self.assertEqual(self.read(name), fixed)

    def test_right_code_is_quiet(self):
        bodies = {
            "no kernel": ENTER + DROP + FETCH,
            "reading kernel": ENTER + KERNEL.replace("p(1) = 2", "u(1) = p(1)") + DROP + FETCH,
            "private": ENTER + KERNEL.replace("target\np(1)", "target private(t)\nt(1)") + DROP + FETCH,
            "one directive": START + DROP.rstrip() + " map(from: t)\n",
            "updated": START + UPDATE + DROP + FETCH,
            "maybe updated": START + guarded("a", UPDATE) + DROP + FETCH,
            "updated in a loop": ENTER + f"do i = 1, n\n{KERNEL}{UPDATE}end do\n" + DROP + FETCH,
            "always": ENTER + KERNEL.replace("target\n", "target map(always, from: t)\n", 1) + DROP + FETCH,
            "overwritten": START + DROP + "t = 0\n" + FETCH,
            "unseen callee": START + "call other(p)\n" + DROP + FETCH,
            "unseen entry": "call other(t)\n" + START + RELEASE + FETCH,
            "entries in a loop": START + f"do i = 1, n\n{ENTER}end do\n" + RELEASE + FETCH,
            "either target": START + "if (a) p => u\n" + DROP + FETCH,
            "disassociated": START + "p => null()\n" + DROP + FETCH,
            "returns": START + guarded("a", DROP + "return\n") + FETCH,
            "stops": START + guarded("a", DROP + "error stop\n") + FETCH,
            "jumps": START + guarded("a", DROP + "goto 9\n") + FETCH + "9 continue\n",
            "exits": START + "b1: block\n" + guarded("a", DROP + "exit b1\n") + FETCH + "end block b1\n",
            "opposite": START + guarded("n > 0", DROP) + guarded("n <= 0", FETCH),
            "flag flips": START + guarded("a", DROP) + "a = .not. a\n" + guarded("a", FETCH),
            "cases": START + f"select case (n)\ncase (1)\n{DROP}case default\n{FETCH}end select\n",
            "other device": START + DROP.rstrip() + " device(n)\n" + FETCH,
            "new default device": START + "call omp_set_default_device(n)\n" + DROP + FETCH,
            "device address": "p => t\n!$omp target data map(to: t) use_device_addr(t)\n"
                              f"{KERNEL}!$omp end target data\n{FETCH}",
            "updated in parts": f"{ENTER}{SWEEP}do i = 1, 8\n{UPDATE.replace('(t)', '(t(i))')}end do\n{DROP}{FETCH}",
            "the one element updated": START + UPDATE.replace("(t)", "(t(1))") + DROP + FETCH,
            "read anew": f"{ENTER}{SWEEP}read *, (t(i), i = 1, 8)\n{DROP}{FETCH}",
            "cleared": f"{ENTER}{SWEEP}forall (i = 1:8) t(i) = 0\n{DROP}{FETCH}",
            "callee only reads": f"{ENTER}!$omp target\ncall copy(p, u)\n!$omp end target\n{DROP}{FETCH}"
                                 "contains\nsubroutine copy(x, y)\nreal :: x(8), y(8)\ny = x\nend subroutine\n",
            "declare target": "save t\n!$omp declare target (t)\n" + START + DROP + FETCH,
        }
        self.write("a.f90", "".join(
            procedure(body, name.replace(" ", "_")) for name, body in bodies.items()))
        self.assertEqual(self.rowmap("a.f90").stdout, "")

    def test_shared_memory_has_no_copies(self):
        self.write("a.f90", procedure("!$omp requires unified_shared_memory\n" + START + DROP + FETCH))
        self.write("b.f90", LOSING)
        self.rowmap("a.f90")
        self.rowmap("b.f90", "--", "-gpu=mem:unified")

    def test_losses_on_harder_paths_are_fixed(self):
        bodies = [
            f"do i = 1, n\n{START}@{RELEASE}{FETCH}end do\n",
            f"{ENTER}do\n{KERNEL}if (a) exit\nend do\n@{RELEASE}{FETCH}",
            f"{START}call unrelated(u)\nprint *, size(t)\n@{RELEASE}{FETCH}",
            START + guarded("associated(p)", "@" + DROP) + FETCH,
            guarded("a", START) + guarded("a", "@" + RELEASE) + guarded("a", FETCH),
            f"{START}associate (s => t)\n@{DROP.replace(': p', ': s')}end associate\n{FETCH}",
            f"p => t\n!$omp target data map(tofrom: t)\n{KERNEL}@{DROP}!$omp end target data\n",
            f"{START}p(0:) => t(3:6)\n@{DROP}nullify (p)\n{FETCH}",
            (f"{ENTER}!$omp target\ncall set(p)\n!$omp end target\n@{DROP}{FETCH}contains\n"
             "subroutine set(x)\nreal, intent(out) :: x(8)\nx = 1\nend subroutine\n"),
            (f"{ENTER}do k = 1, n\n{SWEEP}!$omp target update from(t(7))\nt(1) = t(7)\n"
             f"!$omp target update to(t(1:1))\nend do\n@{DROP}{FETCH}"),
            (f"{START.replace('=> t', '=> view()')}@{DROP}{FETCH}contains\n"
             "function view() result(r)\nreal, pointer :: r(:)\nr => t\nend function\n"),
            (f"block\nuse iso_c_binding\n{START.replace('p => t', 'call c_f_pointer(c_loc(t), p, [8])')}"
             f"@{DROP}{FETCH}end block\n"),
            f"block\nreal, allocatable, target :: t(:)\nt = u\n{START}@{RELEASE}{FETCH}end block\n",
        ]
        text = "".join(procedure(body, f"run{i}") for i, body in enumerate(bodies))
        self.assert_fixed(text.replace("@", ""), text.replace("@", UPDATE))

    def test_every_kind_of_kernel_writes(self):
        kinds = ("parallel do", "simd", "teams loop", "teams distribute parallel do simd")
        loop = "do i = 1, 8\np(i) = i\nend do\n"
        text = "".join(procedure(f"{ENTER}!$omp target {kind}\n{loop}@{DROP}{FETCH}", f"run{i}")
                       for i, kind in enumerate(kinds))
        self.assert_fixed(text.replace("@", ""), text.replace("@", UPDATE))

    def test_modifiers_are_read_in_each_version(self):
        drops = {"map(delete: p)": 1, "map(present, release: p)": 1, "map(always, from: p)": 0,
                 "map(p)": 0, "map(iterator(k = 1:8), delete: p(k))": 0,
                 "map(delete: p) if(target exit data: .false.)": 0}
        for drop, status in drops.items():
            self.write("a.f90", procedure(f"{START}!$omp target exit data {drop}\n{FETCH}"))
            for version in (52, 60):
                with self.subTest(drop, version=version):
                    self.rowmap("a.f90", "--", f"-fopenmp-version={version}", status=status)

    def test_components_of_elements_and_bound_procedures(self):
        text = """module m
type field
  real, allocatable :: v(:)
contains
  procedure :: drop
end type
contains
subroutine drop(self)
class(field) :: self
!$omp target exit data map(delete: self%v)
end subroutine
subroutine run(f, k)
type(field) :: f(:)
!$omp target enter data map(to: f(k)%v, f(k + 1)%v)
!$omp target
f(k)%v(1) = 1
f(k + 1)%v(1) = 1
!$omp end target
@call f(k)%drop()
!$omp target exit data map(from: f(k + 1)%v, f(k)%v)
end subroutine
end module
"""
        self.assert_fixed(text.replace("@", ""),
                          text.replace("@", "!$omp target update from(f(k)%v)\n"))

    def test_components_are_updated_as_gfortran_12_can(self):
        text = """      type mesh
        real, pointer :: density(:)
      end type
      type(mesh) :: the_coarse_mesh_of_the_model, the_fine_mesh
c$omp target enter data map(to: the_coarse_mesh_of_the_model%density,
c$omp& the_fine_mesh%density)
c$omp target
      the_coarse_mesh_of_the_model%density = 1
      the_fine_mesh%density = 1
c$omp end target
@c$omp target exit data map(delete: the_fine_mesh%density,
c$omp& the_coarse_mesh_of_the_model%density)
c$omp target exit data map(from: the_fine_mesh%density)
c$omp target exit data map(from: the_coarse_mesh_of_the_model%density)
      end
"""
        update = """c$    associate (density => the_fine_mesh%density, density_2 =>
c$   & the_coarse_mesh_of_the_model%density)
c$omp target update from(density, density_2)
c$    end associate
"""
        self.assert_fixed(text.replace("@", ""), text.replace("@", update), "a.f")
        self.run_program("gfortran", "-fopenmp", "-fsyntax-only", "a.f")

    def test_swapped_pointers_write_both_targets(self):
        text = procedure(
            "real, pointer :: q(:), old(:)\np => t\nq => u\n!$omp target enter data map(to: t, u)\n"
            f"do i = 1, n\n{KERNEL}old => p\np => q\nq => old\nend do\n"
            "@!$omp target exit data map(delete: t, u)\n!$omp target exit data map(from: t, u)\n")
        self.assert_fixed(text.replace("@", ""), text.replace("@", UPDATE.replace("(t)", "(t, u)")))

    def test_an_update_waits_as_the_drop_does(self):
        drop = DROP.rstrip() + " nowait depend(inout: t)\n"
        update = UPDATE.rstrip() + " depend(inout: t)\n"
        self.assert_fixed(procedure(START + drop + "!$omp taskwait\n" + FETCH),
                          procedure(START + update + drop + "!$omp taskwait\n" + FETCH))

    def test_a_conditional_call_lends_its_condition(self):
        text = procedure(f"{START}@if (associated(p)) call drop\n{FETCH}"
                         f"contains\nsubroutine drop\n{DROP}end subroutine\n")
        self.assert_fixed(text.replace("@", ""), text.replace("@", UPDATE.rstrip() + " if(associated(p))\n"))
        self.run_program("gfortran", "-fopenmp", "-fsyntax-only", "a.f90")

    def test_a_macro_may_make_the_drop(self):
        text = f"#define DROP(p) {DROP}" + procedure(f"{START}@DROP(p)\n{FETCH}")
        self.assert_fixed(text.replace("@", ""), text.replace("@", UPDATE), "a.F90")

    def test_other_bytes_stay(self):
        head = b"\xef\xbb\xbf! caf\xe9\n"
        self.write("a.f90", head + LOSING.encode())
        self.rowmap("--fix", "a.f90")
        self.assertEqual((self.dir / "a.f90").read_bytes(),
                         head + LOSING.replace(DROP, UPDATE + DROP).encode())

    def test_refusals_say_why(self):
        self.write("drop.inc", DROP)
        inner = "contains\nsubroutine inner\n{}end subroutine\n"
        for reason, body in {
            "included file": START + "include 'drop.inc'\n" + FETCH,
            "depends on a condition": START + DROP + guarded("a", FETCH),
            "depends on an '#if'": START + DROP + f"#ifndef QUIET\n{FETCH}#endif\n",
            "one call both": ENTER + "call inner\n" + FETCH + inner.format(KERNEL + DROP),
            "line of its own": START + "n = 1; call inner\n" + FETCH + inner.format(DROP),
            "kernel itself": "p => t\n" + KERNEL.replace("target\n", "target map(to: t)\n", 1) + UPDATE,
        }.items():
            with self.subTest(reason):
                self.write("a.F90", procedure(body))
                self.assertRegex(self.rowmap("--fix", "a.F90", status=1).stdout,
                                 f"not fixed: .*{reason}")
                self.assertEqual(self.read("a.F90"), procedure(body))

    def test_diff_sarif_and_copy(self):
        self.write("a.f90", LOSING)
        self.assertIn(f"\n+{UPDATE} {DROP}", self.rowmap("--diff", "a.f90", status=1).stdout)
        log = json.loads(self.rowmap("--format=sarif", "a.f90", status=1).stdout)
        (result,) = log["runs"][0]["results"]
        region = result["locations"][0]["physicalLocation"]["region"]
        self.assertEqual((result["ruleId"], region["startLine"], region["startColumn"]),
                         (CHECK, 10, DROP.index("p)") + 1))
        self.assertTrue(result["fixes"])
        self.rowmap("-o", "b.f90", "a.f90")
        self.assertEqual((self.read("a.f90"), self.read("b.f90")),
                         (LOSING, LOSING.replace(DROP, UPDATE + DROP)))

    def test_nolint(self):
        for drop, status in (
            (DROP.rstrip() + " ! NOLINT\n", 0),
            (DROP.rstrip() + " ! NOLINT(rowmap-shallow-map)\n", 1),
            (f"! NOLINTNEXTLINE({CHECK})\n{DROP}", 0),
            (f"! NOLINTBEGIN(rowmap-*)\n{DROP}! NOLINTEND(rowmap-*)\n", 0),
        ):
            self.write("a.f90", procedure(START + drop + FETCH))
            self.rowmap("a.f90", status=status)

    def test_the_check_can_be_turned_off(self):
        self.write("a.f90", LOSING)
        self.rowmap(f"--checks=-{CHECK}", "a.f90")
        self.write(".clang-tidy", f"Checks: -{CHECK}\n")
        self.rowmap("a.f90")

    def test_flags_choose_the_form(self):
        self.write("a.f", LOSING)
        self.rowmap("a.f", status=2)
        self.write("flags", "-ffree-form\n")
        self.rowmap("a.f", "--", "@flags", status=1)

    def test_errors_have_a_place(self):
        self.write("a.f90", "program a\nx = = 1\nend\n")
        self.assertRegex(self.rowmap("a.f90", status=2).stderr, r"a\.f90:2:\d+: error: ")
        self.write("a.f90", "program a\nimplicit none\nx = 1\nend\n")
        self.assertIn("a.f90:3:1: error: ", self.rowmap("a.f90", status=2).stderr)
        self.write("a.f90", "program a\nimplicit none\n!$omp target update from(x)\nend\n")
        self.assertIn("a.f90:3:26: error: ", self.rowmap("a.f90", status=2).stderr)
        self.write("a.f90", LOSING.replace("!$omp end target\n", ""))
        self.assertIn("END TARGET", self.rowmap("a.f90", status=2).stderr)

    def test_what_only_flang_forbids_is_analysed(self):
        text = procedure(f"{START}!$omp parallel reduction(-: n)\nn = n - 1\n!$omp end parallel\n"
                         f"!$omp target is_device_ptr(u)\n!$omp end target\n@{DROP}{FETCH}")
        self.assert_fixed(text.replace("@", ""), text.replace("@", UPDATE))

    def test_modules_are_found_or_missed_aloud(self):
        self.write("app/user.f90", USER)
        self.assertIn("user.f90:2:5: error: can't find module 'data'",
                      self.rowmap("app/user.f90", status=2).stderr)
        self.write("lib/data.mod", gzip.compress(b"GFORTRAN module version '15'"))
        self.assertIn("'lib/data.mod' is another compiler's file",
                      self.rowmap("app/user.f90", "--", "-Ilib", status=2).stderr)
        self.write("lib/any_name.f90", MODULE)
        self.rowmap("app/user.f90", "--", "-Ilib", status=1)
        self.rowmap("app/user.f90", "lib/any_name.f90", status=1)
        self.write("app/one.f90", MODULE)
        self.rowmap("app/user.f90", status=1)
        self.write("app/two.f90", MODULE)
        self.assertIn("module 'data' is defined both in 'app/one.f90' and in 'app/two.f90'",
                      self.rowmap("app/user.f90", status=2).stderr)

    def test_libraries_need_no_source(self):
        text = (f"{MODULE}program user\nuse data\nuse mpi_f08\nimplicit none\ntype(MPI_Comm) :: all\n"
                f"all = MPI_COMM_WORLD\n{START}call MPI_Barrier(comm=all)\n@{DROP}{FETCH}end\n")
        self.write("a.f90", text.replace("@", ""))
        self.assertIn("note: can't find the source of module 'mpi_f08'", self.rowmap("--fix", "a.f90").stderr)
        self.assertEqual(self.read("a.f90"), text.replace("@", UPDATE))

    def test_a_wrapper_gives_its_include_path(self):
        self.write("mpi/mpif.h", "integer, parameter :: mpi_root = 0\n")
        self.write("bin/mpif90", f"#!/bin/sh\necho gfortran -I{self.dir}/mpi\n").chmod(0o755)
        self.write("a.f90", LOSING.replace(DATA, DATA + "include 'mpif.h'\n"))
        self.database({"a.f90": "ccache mpif90"})
        self.rowmap("-p", "build", status=1, env={"PATH": str(self.dir / "bin")})

    def test_functions_of_gfortran_need_no_declaration(self):
        self.write("a.f90", "implicit none\nprint *, iargc()\nend\n")
        self.rowmap("a.f90")

    def test_a_main_program_ties_the_steps_of_a_module_together(self):
        steps = {"start": ENTER, "step": KERNEL, "finish": f"@{DROP}{FETCH}"}
        text = (f"module data\n{DATA}contains\n"
                + "".join(f"subroutine {name}\n{body}end subroutine\n" for name, body in steps.items())
                + "end module\n")
        self.write("data.f90", text.replace("@", ""))
        self.write("main.f90", "use data\n" + "".join(f"call {name}\n" for name in steps) + "end\n")
        self.write("tool.f90", "use elsewhere\nend\n")
        self.database(dict.fromkeys(("data.f90", "main.f90", "tool.f90"), "gfortran"))
        self.rowmap("--fix", "-p", "build")
        self.assertEqual(self.read("data.f90"), text.replace("@", UPDATE))

    def test_a_submodule_sees_its_parent(self):
        self.write("parent.f90", f"module data\n{DATA}interface\nmodule subroutine run\n"
                   "end subroutine\nend interface\nend module\n")
        text = f"submodule (data) body\ncontains\nmodule procedure run\n{START}@{DROP}{FETCH}" \
               "end procedure\nend submodule\n"
        self.assert_fixed(text.replace("@", ""), text.replace("@", UPDATE))

    def test_host_only_trees_hide_nothing(self):
        trees = {
            "counts": ("calls = calls + 1\n", "u"),
            "reads": ("print *, x(1)\n", "t"),
            "writes other data": ("x = 0\n", "u"),
            "allocates": ("allocate(own(3))\n", "t"),
        }
        for name, (leaf, argument) in trees.items():
            for depth, width in ((10, 4), (20, 1)):
                with self.subTest(name, depth=depth):
                    call = f"call f{depth}({argument})\n"
                    self.write("a.f90", tree(leaf, depth, width, f"{call}{START}{call}"))
                    done = self.rowmap("a.f90", status=1)
                    self.assertIn(CHECK, done.stdout)
                    self.assertNotIn("gave up", done.stderr)

    def test_a_tree_that_overwrites_the_results_is_no_false_alarm(self):
        for leaf, argument in (("x = 0\n", "t"), ("t = 0\n", "u")):
            self.write("a.f90", tree(leaf, 20, 1, f"{START}call f20({argument})\n"))
            self.assertEqual(self.rowmap("a.f90").stdout, "")

    def test_giving_up_is_listed(self):
        for depth, width in ((10, 4), (20, 1)):
            self.write("a.f90", tree("!$omp target update to(x)\n", depth, width,
                                     f"call f{depth}(u)\n{START}"))
            self.assertRegex(self.rowmap("a.f90", status=None).stderr,
                             r"a\.f90:\d+: the analysis gave up")

    def test_a_return_before_the_fetch_is_a_condition(self):
        text = procedure(f"{START}{DROP}if (a) return\n{FETCH}")
        self.write("a.f90", text)
        self.assertIn("depends on a condition", self.rowmap("--fix", "a.f90", status=1).stdout)
        self.assertEqual(self.read("a.f90"), text)

    def test_a_project_of_mixed_languages(self):
        self.write("c/add.c", harness.kernel("add"))
        self.write("lib/data.F90", f"#ifdef WITH_DATA\n{MODULE}#endif\n")
        self.write("app/user.f90", USER)
        self.write("app/host.f90", "subroutine host\nuse mpi\nend\n")
        self.database({"c/add.c": "gcc -fopenmp", "lib/data.F90": "gfortran -DWITH_DATA -Jmod",
                       "app/user.f90": "gfortran -fopenmp -Imod", "app/host.f90": "mpif90"})
        found = self.rowmap("-p", "build", status=1).stdout
        self.assertEqual((found.count(f"[{CHECK}]"), found.count(f"[{harness.CHECK}]")), (1, 1))
        self.rowmap("--fix", "-p", "build", "app")
        self.assertEqual(self.read("app/user.f90"), USER.replace(DROP, UPDATE + DROP))


SHALLOW = "rowmap-shallow-map"
TYPES = """module types
type t
integer :: n
real, pointer :: v(:)
end type
type node
real, allocatable :: w(:)
type(node), pointer :: next => null()
end type
end module
"""
USE = "!$acc serial\nx%v(1) = 1\n!$acc end serial\n"
OMP_USE = USE.replace("acc", "omp").replace("serial", "target")
COPYIN = "!$acc enter data copyin(x)\n"
COPYOUT = "!$acc exit data copyout(x)\n"


def objects(body, name="run", start="allocate (x%v(4))\n"):
    return f"subroutine {name}(a)\nuse types\nlogical :: a\ntype(t), target :: x, y\n{start}{body}end\n"


def region(clauses, body):
    return f"!$acc data {clauses}\n{body}!$acc end data\n"


@unittest.skipUnless((harness.BUILD / "lib/rowmap/fortran/rowmap-fortran").exists(),
                     "rowmap was built without Flang")
class Components(harness.Case):
    FAULTY = TYPES + objects(region("copy(x)", USE))
    FIXED = TYPES + objects(region("copy(x)", region("copy(x%v)", USE)))

    def test_right_code_is_quiet(self):
        bodies = {
            "maybe entered": COPYIN + guarded("a", "!$acc enter data copyin(x%v)\n") + USE,
            "one directive": region("copy(x, x%v)", USE),
            "unseen entry": COPYIN + "call other(x)\n" + USE,
            "routine": COPYIN + "call acc_attach(x%v)\n" + USE,
            "set by the kernel": USE.replace("x%v(1)", "allocate (x%v(2))\nx%v(1)"),
            "address only": USE.replace("x%v(1) = 1", "y%v => x%v"),
            "private": USE.replace("serial\n", "serial private(x)\n", 1),
            "pointer": "block\nreal, pointer :: p(:)\np => x%v\n" + USE.replace("x%v", "p") + "end block\n",
            "either object": "block\ntype(t), pointer :: p\np => x\nif (a) p => y\n"
                             + region("copy(p)", region("copy(p%v)", USE)) + "end block\n",
            "component alone": OMP_USE.replace("target\n", "target map(x%v)\n", 1),
        }
        self.write("a.f90", TYPES + "".join(objects(body, name.replace(" ", "_")) for name, body in bodies.items())
                   + f"subroutine dummy(x)\nuse types\ntype(t) :: x\n{USE}end\n")
        self.assertEqual(self.rowmap("a.f90").stdout, "")

    def test_refusals_say_why(self):
        reasons = {
            "never copied back": objects(region("copyin(x)", USE) + "print *, x%v\n"),
            "no update fetches": objects(region("copy(x)", USE + "print *, x%v\n")),
            "no update sends": objects(region("copy(x)", "x%v = 0\n" + USE.replace("= 1", "= x%v(2)"))),
            "while its parent is on": objects(COPYIN + "allocate (x%v(4))\n" + USE, start="nullify (x%v)\n"),
            "may be undefined": objects(USE, start="if (a) allocate (x%v(4))\n"),
            "may not be on the device at its exit": objects(guarded("a", COPYIN) + USE + COPYOUT),
            "can't see": objects(COPYIN + USE + "call other(x)\n" + COPYOUT),
            "for other kernels": objects(region("copy(x)", region("copy(x%v)", USE) + USE)),
            "section with gaps": objects(USE, start="allocate (y%v(8))\nx%v => y%v(1:8:2)\n"),
            "share its data": objects(region("copy(x) copyin(y)", USE.replace("= 1", "= y%v(2)")),
                                      start="allocate (x%v(4))\ny%v => x%v\n"),
            "list or a tree": objects(USE.replace("x%v", "l%next%w"), start="type(node) :: l\n"),
            "polymorphic": objects(USE.replace("x%", "c%"),
                                   start="class(t), allocatable :: c\nallocate (c)\nallocate (c%v(4))\n"),
            "keeps it from running": objects(f"{COPYIN}{USE}#ifdef LOUD\n!$acc update self(x)\n#endif\n{COPYOUT}"),
            "objects that may not be": objects(
                f"allocate (y%v(4))\n{COPYIN}{USE}call free(x)\ncall free(y)\n{COPYOUT}"
                "contains\nsubroutine free(z)\ntype(t) :: z\ndeallocate (z%v)\nend subroutine\n"),
            "attaches no component": objects("!$omp target enter data map(to: x)\n" + OMP_USE),
            "writes the parent": objects(OMP_USE.replace("= 1", "= 1\nx%n = 1")),
        }
        for reason, procedure_text in reasons.items():
            with self.subTest(reason):
                self.write("a.F90", TYPES + procedure_text)
                self.assertRegex(self.rowmap("--fix", "a.F90", status=1).stdout, f"not fixed: .*{reason}")
                self.assertEqual(self.read("a.F90"), TYPES + procedure_text)

    def test_allocatables_in_openmp_depend_on_the_compiler(self):
        self.write("a.f90", TYPES + objects(OMP_USE.replace("x%v", "l%w"), start="type(node) :: l\n"))
        self.assertIn("gfortran before 15", self.rowmap("a.f90", status=1).stdout)
        self.rowmap("a.f90", "--", "-fopenmp-version=52")
        self.database({"a.f90": "gfortran-16 -fopenmp"})
        self.rowmap("-p", "build")

    def test_line_endings_stay(self):
        self.write("a.f90", self.FAULTY.replace("\n", "\r\n").encode())
        self.rowmap("--fix", "a.f90")
        self.assertEqual((self.dir / "a.f90").read_bytes(), self.FIXED.replace("\n", "\r\n").encode())

    def test_the_check_has_its_own_name(self):
        self.write("a.f90", self.FAULTY)
        log = json.loads(self.rowmap("--format=sarif", f"--checks=-{CHECK}", "a.f90", status=1).stdout)
        self.assertEqual([result["ruleId"] for result in log["runs"][0]["results"]], [SHALLOW])
        self.rowmap(f"--checks=-{SHALLOW}", "a.f90")
        self.write("a.f90", self.FAULTY.replace("copy(x)", f"copy(x) ! NOLINT({SHALLOW})"))
        self.rowmap("a.f90")

    def test_each_model_is_read_by_itself(self):
        loop = "!$omp target teams loop\n!$acc parallel loop\ndo i = 1, 4\nx%v(i) = 1\nend do\n"
        self.write("a.f90", TYPES + objects(loop))
        self.assertEqual(self.rowmap("a.f90", status=1).stdout.count(SHALLOW), 2)

    def test_openacc_is_found_in_a_module(self):
        self.write("steps.f90", f"{TYPES}module steps\nuse types\ntype(t) :: x\ncontains\n"
                                f"subroutine step\ninclude 'openacc_lib.h'\n{region('copy(x)', USE)}end subroutine\nend\n")
        self.write("main.f90", "use steps\nallocate (x%v(4))\ncall step\nend\n")
        self.database({"steps.f90": "gfortran", "main.f90": "gfortran"})
        self.rowmap("--fix", "-p", "build")
        self.assertIn(region("copy(x%v)", USE), self.read("steps.f90"))

    def test_a_model_that_is_off_need_not_parse(self):
        self.write("a.f90", "!$acc nonsense(\nend\n")
        self.assertIn("was not checked", self.rowmap("a.f90", "--", "-fopenmp").stderr)
        self.rowmap("a.f90", "--", "-fopenacc", status=2)


class WithoutFlang(harness.Case):
    def test_fortran_is_never_clean(self):
        (self.dir / "bin").mkdir()
        alone = shutil.copy(harness.ROWMAP, self.dir / "bin")
        self.write("a.f90", "end\n")
        self.assertIn("install libflang-22-dev", self.run_program(alone, "a.f90", status=2).stderr)
        self.assertIn("a.f90: this build of rowmap can't read Fortran",
                      self.run_program(alone, "--allow-unchecked", "a.f90").stderr)


if __name__ == "__main__":
    harness.main()
