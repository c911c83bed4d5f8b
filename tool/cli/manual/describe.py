"""Fills the template of the man page, or of a shell's completion, from rowmap's --help.

usage: describe.py ROWMAP TEMPLATE OUTPUT
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

OPTION = re.compile(r"  (--?[\w-]+)(?:[= ]<(\w+)>)? +- (.*)")
CHOICE = re.compile(r"    =(\S+) +- +(.*)")


@dataclass
class Option:
    name: str
    # The word that stands for its value, such as FILE. Empty for a switch.
    value: str
    help: str
    choices: dict[str, str] = field(default_factory=dict)

    @property
    def is_long(self) -> bool:
        return self.name.startswith("--")


def ask(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def read_options(help_text: str, checks: list[str]) -> list[Option]:
    options: list[Option] = []
    for line in help_text.partition("\nOPTIONS:\n")[2].splitlines():
        if match := OPTION.fullmatch(line):
            options.append(Option(match[1], match[2] or "", match[3]))
        elif match := CHOICE.fullmatch(line):
            options[-1].choices[match[1]] = match[2]
        elif line.startswith(" "):
            sys.exit(f"describe.py: can't read this line of --help: {line}")
    for option in options:
        if option.value in ("CHECK", "GLOBS"):
            option.choices = dict.fromkeys(checks, "")
        if option.name == "--help":
            option.help = "List the options"
    # LLVM adds this one to each of its commands.
    return [option for option in options if option.name != "--help-list"]


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def for_man(option: Option) -> str:
    described = {name: text for name, text in option.choices.items() if text}
    value = "|".join(described) or option.value
    separator = ("=" if option.is_long else " ") if value else ""
    lines = [".TP", f"\\fB{roff(option.name)}\\fR{separator}\\fI{roff(value)}\\fR"]
    lines.append(roff(option.help) + (":" if described else "."))
    for name, text in described.items():
        lines += [".br", f"\\fB{roff(name)}\\fR: {roff(text)}"]
    return "\n".join(lines)


def for_bash(option: Option) -> str:
    """An element of an array that has, for each option, compgen's way to list its values."""
    ways = {"FILE": "-f", "DIR": "-d", "COMPILER": "-c", "COMMAND": "-c"}
    way = "-W" + " ".join(option.choices) if option.choices else ways.get(option.value, "-W")
    return f"      [{option.name}{'=' * (option.is_long and bool(option.value))}]=" + (
        shlex.quote(way if option.value else "")
    )


def for_zsh(option: Option) -> str:
    ways = {"FILE": "_files", "DIR": "_files -/", "COMPILER": "_command_names -e",
            "COMMAND": "_cmdstring"}
    way = f"({' '.join(option.choices)})" if option.choices else ways.get(option.value, " ")
    text = re.sub(r"[][:\\]", r"\\\g<0>", option.help)
    spec = f"*{option.name}{'=' * (option.is_long and bool(option.value))}[{text}]"
    return "      " + shlex.quote(f"{spec}:{option.value}:{way}" if option.value else spec)


def for_fish(option: Option) -> str:
    ways = {"FILE": ["-rF"], "DIR": ["-xa", "(__fish_complete_directories)"],
            "COMPILER": ["-xa", "(__fish_complete_command)"]}
    words = ["-l" if option.is_long else "-s", option.name.lstrip("-"), "-d", option.help]
    if option.choices:
        words += ["-xa", " ".join(option.choices)]
    elif option.value:
        words += ways.get(option.value, ["-x"])
    return "complete -c rowmap -n $when " + shlex.join(words)


FORMS: dict[str, Callable[[Option], str]] = {
    ".man": for_man, ".bash": for_bash, ".zsh": for_zsh, ".fish": for_fish,
}


def main() -> None:
    rowmap, template, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    checks = re.findall(r"^rowmap-\S+$", ask(rowmap, "--list-checks"), re.MULTILINE)

    def options_of(*command: str) -> str:
        options = read_options(ask(rowmap, *command, "--help"), checks)
        return "\n".join(map(FORMS[template.suffix], options))

    parts = {
        "VERSION": ask(rowmap, "--version").split()[1],
        "OPTIONS": options_of(),
        "VERIFY_OPTIONS": options_of("verify"),
        "CHECKS": "\n.br\n".join(map(roff, checks)),
    }
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(re.sub(r"@([A-Z_]+)@", lambda match: parts[match[1]], template.read_text()))


if __name__ == "__main__":
    main()
