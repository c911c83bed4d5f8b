"""Where install-deps.sh takes packages from, with stand-ins for the package managers."""

import shutil

from harness import SOURCE, Case, main

# It leaves what a real one would: a record of each package, and LLVM's programs.
CONDA = """action=$1
while [ "$1" != --prefix ]; do shift; done
prefix=$2; shift 5
mkdir -p "$prefix/conda-meta" "$prefix/bin"
for package; do : >"$prefix/conda-meta/${package%%=*}-1.json"; done
ln -sf /bin/sh "$prefix/bin/llvm-config"
echo "conda $action $*" >>"$LOG"
"""


class InstallDeps(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "bin").mkdir()
        for tool in ("bash", "dirname", "env", "ln", "mkdir", "realpath", "rm"):
            (self.dir / "bin" / tool).symlink_to(shutil.which(tool))

    def stand_in(self, name, script):
        self.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def give_apt(self, lacking="nothing"):
        self.stand_in("bin/sudo", '[ "$1" = --non-interactive ] || exec "$@"')
        self.stand_in("bin/dpkg-query", '[ "$3" = cmake ] && echo installed')
        self.stand_in("bin/apt-cache", f'[ "$2" != {lacking} ]')
        self.stand_in("bin/apt-get", '[ "$2" = update ] || echo "apt $*" >>"$LOG"')

    def install(self, *groups, status=0, **env):
        """What the package managers were asked to install, and the script's messages."""
        log = self.write("log", "")
        env |= {"PATH": str(self.dir / "bin"), "LOG": str(log),
                "ROWMAP_BUILD_DIR": str(self.dir / "my build")}
        unset = dict.fromkeys(("MAMBA_EXE", "CONDA_EXE", "ROWMAP_PACKAGES", "ROWMAP_CONDA_PREFIX"), "")
        done = self.run_program(SOURCE / "tool/scripts/install-deps.sh", *groups,
                                status=status, env=unset | env)
        return log.read_text(), done.stderr

    def test_apt_comes_first_and_says_what_it_lacks(self):
        self.give_apt(lacking="libflang-22-dev")
        self.stand_in("bin/micromamba", CONDA)
        asked, said = self.install()
        self.assertRegex(asked, r"^apt .* llvm-22-dev .*\n$")
        self.assertNotRegex(asked, "cmake|libflang")
        self.assertIn("left out: libflang-22-dev", said)
        self.assertRegex(self.install(ROWMAP_PACKAGES="conda")[0], "^conda create")

    def test_conda_where_apt_has_no_llvm_and_from_then_on(self):
        self.give_apt(lacking="llvm-22-dev")
        self.stand_in("elsewhere/conda", CONDA)
        conda = {"CONDA_EXE": str(self.dir / "elsewhere/conda")}
        self.assertRegex(self.install(**conda)[0], r"^conda create .* llvmdev=22\.1 .*\n$")
        self.give_apt()
        self.assertEqual(self.install(**conda), ("", ""))
        self.assertRegex(self.install("build", "test", **conda)[0], r"^conda install .* gtest .*\n$")

    def test_a_failed_installation_stops_the_script(self):
        self.stand_in("bin/mamba", "exit 7")
        self.install(status=7)

    def test_without_a_package_manager(self):
        self.assertIn("going on with what is here", self.install()[1])
        self.assertIn("conda, mamba or micromamba", self.install(status=1, ROWMAP_PACKAGES="conda")[1])
        self.assertIn("not apt, conda or none", self.install(status=2, ROWMAP_PACKAGES="yum")[1])
        self.assertIn("not build, test or lint", self.install("all", status=2)[1])


if __name__ == "__main__":
    main()
