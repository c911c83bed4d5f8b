#!/usr/bin/env python3
"""Turns the output of 'bench.py run' into Markdown tables and an SVG plot."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

from bench import BUILDS, FORMS, OTHERS, Form

NAMES = {"clang": "Clang", "gcc": "GCC", "openacc": "OpenACC"}
BARS = (
    ("#8a8f98", "flattened by hand"),
    ("#1f6fd0", "rowmap"),
    ("#d98a1f", "pinned cudaMemcpy"),
)


class Results:
    """The lines of one run."""

    def __init__(self, path: Path) -> None:
        self.machine, *lines = map(json.loads, path.read_text().splitlines())
        self.lines = {(line["build"], line["command"]): line for line in lines}

    def ms(self, build: str, command: str, key: str = "median") -> float | None:
        time: float | None = self.lines.get((build, command), {"ms": {}})["ms"].get(key)
        return time

    def times(self, form: Form, build: str, key: str = "median") -> list[float | None]:
        """Those of the flat program, the fix and the link."""
        return [
            self.ms(BUILDS[build][2], form.flat, key),
            self.ms(build, form.fixed, key),
            self.ms("cuda", f"link {form.link}"),
        ]

    def cell(self, form: Form, build: str, key: str = "median") -> str:
        """The fix's time and its ratio to the flat program's, or why there is none."""
        flat, time, _ = self.times(form, build, key)
        if time is None:
            status = self.lines.get((build, form.fixed), {}).get("status", "")
            return str(status).split(":")[0]
        return number(time) + (f" ({time / flat:.2f})" if flat else "")


def number(ms: float | None) -> str:
    return "" if ms is None else f"{ms:,.{2 if ms < 1 else 1 if ms < 100 else 0}f}"


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|")


def print_table(results: Results, key: str) -> None:
    titles = []
    for build in BUILDS:
        titles += [f"{NAMES[build]}: flat", "fix"] if build in NAMES else ["portable"]
    print_row(["Form", *titles, "link"])
    print_row(["---", *["--:"] * (len(titles) + 1)])
    for form in FORMS:
        cells = [form.title]
        for build in BUILDS:
            flat, _, link = results.times(form, build, key)
            cells += [number(flat)] if build in NAMES else []
            cells.append(results.cell(form, build, key))
        print_row([*cells, number(link)])
    print()


def print_tables(results: Results) -> None:
    for key in ("median", "first"):
        print(f"## The {key} run\n")
        print_table(results, key)
    for command, builds in OTHERS:
        for build in builds:
            time = results.ms(build, command) or results.ms(build, command, "first")
            print(f"{command}, {NAMES[build]}: {number(time)}")


def plot(results: Results) -> str:
    """Each form's times as parts of the flat program's, a panel for each model."""
    left, panel, top, pitch, unit = 235, 230, 62, 42, 80
    width, height = left + panel * len(NAMES), top + pitch * len(FORMS) + 34
    parts = [f'<rect width="{width}" height="{height}" fill="#fff"/>']

    def text(x: float, y: float, words: str, style: str = "") -> None:
        parts.append(f'<text x="{x:.0f}" y="{y}" {style}>{words}</text>')

    def bar(x: float, y: float, length: float, colour: str) -> None:
        size = f'width="{length:.1f}" height="11"'
        parts.append(f'<rect x="{x}" y="{y}" {size} fill="{colour}"/>')

    bold = 'font-weight="bold"'
    text(12, 22, "Times in ms. Bars are relative to the flat program, and cut at twice its time.", bold)
    for index, (colour, meaning) in enumerate(BARS):
        bar(left + 170 * index, height - 22, 11, colour)
        text(left + 16 + 170 * index, height - 12, meaning)
    for column, (build, name) in enumerate(NAMES.items()):
        x = left + panel * column
        text(x, top - 12, name, bold)
        for row, form in enumerate(FORMS):
            y = top + pitch * row
            if not column:
                text(left - 10, y + 22, form.title.replace("`", ""), 'text-anchor="end"')
            times = results.times(form, build)
            for index, time in enumerate(times):
                ratio = time / times[0] if time and times[0] else 0
                length = min(ratio, 2) * unit
                bar(x, y + 12 * index, length, BARS[index][0])
                label = ("» " if ratio > 2 else "") + number(time)
                text(x + length + 4, y + 12 * index + 10, label, 'font-size="11"')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="13">\n' + "\n".join(parts) + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--plot", type=Path, help="the SVG file to write")
    args = parser.parse_args()
    try:
        results = Results(args.results)
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {args.results}: {error}")
    print(", ".join(f"{key}: {value}" for key, value in results.machine.items()), "\n")
    print_tables(results)
    if args.plot:
        args.plot.write_text(plot(results), encoding="utf-8")


if __name__ == "__main__":
    main()
