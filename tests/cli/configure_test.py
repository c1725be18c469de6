"""`configure` with each library in a prefix of its own."""
import re

from cli import DYNO, CommandTest
from runner import ROOT, Outcome

# Each pkg-config module, and how the names of its headers start.
HEADERS = {"icu-uc": "unicode/", "gmp": "gmp.h", "zydis": "Zydis/", "papi": "papi.h",
           "libunwind": "libunwind.h", "double-conversion": "double-conversion/", "libedit": "editline/",
           "yaml-0.1": "yaml.h", "jansson": "jansson.h", "gsl": "gsl/", "criterion": "criterion/"}
ENGINE = list(HEADERS)[:6]


class Configure(CommandTest):
    def configure(self, status: int) -> Outcome:
        for name in HEADERS:
            self.write(f"modules/{name}.pc", f"Name: {name}\nDescription:\nVersion: 99\n"
                       f"Cflags: -I{self.folder}/{name}/include\nLibs: -L{self.folder}/{name}/lib -l{name}\n")
        compilers = re.findall("^(CC|CXX) = (.*)", (DYNO.parent / "Makefile").read_text(), re.M)
        return self.expect(status, ROOT / "configure", "--disable-dependency-tracking",
                           f"PKG_CONFIG_PATH={self.folder}/modules", *map("=".join, compilers))

    def make(self, *arguments: str) -> str:
        return self.expect(0, "env", "-u", "MAKEFLAGS", "make", "V=1", *arguments).stdout

    def test_every_command_names_the_folders_that_it_needs(self) -> None:
        self.configure(0)
        programs = {"dyno": [*ENGINE, "libedit"], "libdyno.so": ENGINE,
                    "dyno-lab": ["yaml-0.1", "jansson", "gsl"],
                    "tests/unit-tests": [*ENGINE, "criterion", "gsl"]}
        commands = self.make("--dry-run", *programs).replace("\\\n", "").splitlines()
        compiled = set()
        for command in commands:
            for source in re.findall(r" -c -o .*?([\w/-]+/[\w-]+\.cc?)\b", command):
                for name, header in HEADERS.items():
                    if f"#include <{header}" in (ROOT / source).read_text():
                        self.assertIn(f"-I{self.folder}/{name}/include", command)
                        compiled.add(name)
        self.assertGreater(len(compiled), 7)
        for program, names in programs.items():
            [link] = [command for command in commands if f" -o {program} " in command]
            for name in names:
                self.assertIn(f"-rpath,{self.folder}/{name}/lib", link)
                self.assertEqual(f" -l{name} " in link, name not in ("papi", "libunwind"), name)
        lint_flags = self.make("-s", "print-lint-flags", "dyno-uninstalled.pc")
        for name in HEADERS:
            self.assertIn(f"-I{self.folder}/{name}/include", lint_flags)
        for_plugins = (self.folder / "dyno-uninstalled.pc").read_text()
        for name in ENGINE:
            self.assertIn(f"-I{self.folder}/{name}/include", for_plugins)

    def test_an_old_icu_is_refused(self) -> None:
        self.write("icu-uc/include/unicode/uvernum.h", "#define U_ICU_VERSION_MAJOR_NUM 69\n")
        self.assertIn("needs ICU 70", self.configure(1).stderr)
