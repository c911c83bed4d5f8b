"""Plants each kind of violation in a small tree, and expects layers.py to report just that."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import layers


def including(*headers):
    return "".join(f'#include "{header}"\n' for header in headers)


SOUND_TREE = {
    "rules/CMakeLists.txt": "add_subdirectory(core) # core/Type.cpp\n",
    "rules/core/CMakeLists.txt": "add_library(core Type.cpp inner/Part.cpp)\n",
    "rules/core/Type.h": including("llvm/ADT/StringRef.h"),
    "rules/model/Item.h": including("rules/core/Type.h", "clang/AST/Expr.h"),
    "rules/model/Plain.h": "",
    "rules/analysis/flow/DataFlow.h": including("rules/analysis/flow/State.h"),
    "rules/fix/Planner.h": including("rules/analysis/flow/DataFlow.h"),
    "rules/fix/emit/Emit.cpp": including("rules/model/Item.h"),
    "rules/fortran/flang/Flang.cpp": including("rules/core/Type.h", "flang/Parser/parsing.h"),
    "tool/cli/Main.cpp": including("tool/cli/Session.h", "rules/fix/Planner.h"),
}

# A file, its text, and the end of the report.
VIOLATIONS = [
    ("rules/model/A.h", including("rules/fix/Planner.h"), "which is in a later layer"),
    ("rules/model/A.h", "  # include <tool/driver/Job.h>\n", "which is in a later layer"),
    ("rules/model/A.h", including("../fix/Planner.h"), "by a relative path"),
    ("rules/model/A.h", including("test/unit/Mock.h"), "which is part of the tests"),
    ("tool/driver/A.h", including("tool/cli/Session.h"), "which is part of an entry point"),
    ("tool/clangd/A.cpp", including("tool/cli/Session.h"), "which is part of an entry point"),
    ("rules/core/A.h", including("clang/AST/Expr.h"), "must not depend on clang/AST/Expr.h"),
    ("rules/fortran/A.h", including("clang-tidy/GlobList.h"), "on clang-tidy/GlobList.h"),
    ("tool/support/A.h", including("rules/model/Item.h"), "must not depend on clang/AST/Expr.h"),
    ("rules/fortran/A.h", including("rules/model/Plain.h"), "but may use only rules/core"),
    ("rules/fortran/A.cpp", including("flang/Parser/parsing.h"), "on flang/Parser/parsing.h"),
    ("rules/fix/emit/A.cpp", including("rules/fix/Planner.h"), "on rules/analysis/flow/DataFlow.h"),
    ("rules/fix/A.cpp", including("rules/analysis/flow/State.h"), "private to rules/analysis/flow"),
    ("rules/misc/A.cpp", "", "is in no layer"),
    ("tool/cli/CMakeLists.txt", "add_executable(a ../../rules/core/Type.cpp)", "of another folder"),
    ("tool/cli/CMakeLists.txt", "add_executable(a ${TOP}/Type.cpp)", "of another folder"),
    ("CMakeLists.txt", "add_library(a rules/core/Type.cpp)", "of another folder"),
]


class Layers(unittest.TestCase):
    def tree(self, changes):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        root = Path(folder.name)
        for name, text in (SOUND_TREE | changes).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root

    def test_each_violation_is_reported(self):
        for name, text, ending in VIOLATIONS:
            with self.subTest(name, text=text):
                (fault,) = layers.faults(self.tree({name: text}))
                self.assertTrue(fault.startswith(name) and fault.endswith(ending), fault)

    def test_a_header_beside_the_file_is_followed(self):
        root = self.tree({
            "tool/support/A.cpp": including("B.h"),
            "tool/support/B.h": including("clang/AST/Expr.h"),
        })
        self.assertIn("tool/support/A.cpp must not depend on clang/AST/Expr.h", layers.faults(root))

    def test_exit_status(self):
        for changes, expected in (
            ({}, (0, "")),
            ({"tool/A.h": ""}, (1, "tool/A.h is in no layer\n")),
        ):
            command = [sys.executable, layers.__file__, self.tree(changes)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, done.stdout), expected)


if __name__ == "__main__":
    unittest.main()
