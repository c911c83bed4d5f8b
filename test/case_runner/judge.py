#!/usr/bin/env python3
"""Runs a case's programs, and holds them to what the case promises.

A bundle of cases carries this file as its 'run-cases' command, so it stands alone.
"""

import argparse
import collections
import concurrent.futures
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

STOP = re.compile(r"^.*:\d+: rowmap: error: .*", re.MULTILINE)
LOADER = "ld-linux-x86-64.so.2"
# Programs start much sooner with these, but their queues no longer overlap.
ONE_QUEUE = dict.fromkeys(["CUDA_DEVICE_MAX_CONNECTIONS", "LIBOMPTARGET_NUM_INITIAL_STREAMS",
                           "LIBOMPTARGET_NUM_INITIAL_EVENTS"], "1")


def observe(command, probe, environment):
    """Runs a program in an empty folder with a probe preloaded, and describes the run."""
    with tempfile.TemporaryDirectory(prefix="rowmap-run-") as folder:
        report = Path(folder, "report.json")
        environment = {**os.environ, **environment, "LD_PRELOAD": str(probe),
                       "ROWMAP_REPORT": str(report), "OMP_TARGET_OFFLOAD": "MANDATORY",
                       "OMP_DEFAULT_DEVICE": "0"}
        try:
            done = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                                  capture_output=True, encoding="utf-8", errors="replace",
                                  timeout=60, check=False)
        except subprocess.TimeoutExpired as error:
            return {"failure": f"ran for more than {error.timeout:.0f} s"}
        # A program that is killed may leave no report, or an empty one.
        lines = report.read_text().splitlines() if report.exists() else []
    counts = json.loads(lines[-1]) if lines else {}
    failure = counts.get("blind_spot")
    if done.returncode:
        last_words = STOP.findall(done.stderr)[:1] or done.stderr.strip().splitlines()[-3:]
        failure = f"exited with status {done.returncode}: " + "\n".join(last_words)
    return {"failure": failure, "kernels": counts.get("kernels", 0),
            "leaked_blocks": counts.get("leaked_blocks", 0)}


def problems(programs, expectation):
    """What is wrong with the runs of a case's programs, given by name; a line each."""
    fixed = {name: program for name, program in programs.items() if name != "original"}
    found = []
    for name, program in (fixed or programs).items():
        if program["failure"]:
            if not (name in expectation["may_stop"] and STOP.search(program["failure"])):
                found.append(f"{name}: {program['failure']}")
        elif fixed and not program["kernels"]:
            found.append(f"{name}: ran no kernel")
        elif fixed and program["leaked_blocks"]:
            found.append(f"{name}: leaves {program['leaked_blocks']} blocks on the device")
    if (fixed and "original" in programs and not programs["original"]["failure"]
            and not expectation["original_passes"]):
        found.append("original: passes")
    return found


def wake_gpu():
    """The GPU's name. The driver stays open, so that each program finds it awake."""
    name = ctypes.create_string_buffer(256)
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        sys.exit(f"there is no GPU: {error}")
    if driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), 0):
        sys.exit("there is no GPU")
    return name.value.decode()


def run_entry(bundle, folder):
    """Runs what one compiler made of one case, and returns the problems."""
    entry = json.loads((folder / "entry.json").read_text())
    libraries = bundle / entry["libraries"]
    search_path = filter(None, [str(libraries), os.environ.get("LD_LIBRARY_PATH")])
    environment = {"LD_LIBRARY_PATH": ":".join(search_path),
                   **({} if entry["overlaps"] else ONE_QUEUE)}
    programs = {
        name: observe([*libraries.glob(LOADER), folder / name], bundle / entry["probe"], environment)
        if (folder / name).exists() else {"failure": "not built"} for name in entry["programs"]}
    found = problems(programs, entry)
    for text in found:
        print(f"FAILED {folder.parent.name}/{folder.name}: {' '.join(text.split())[:300]}\n",
              end="", flush=True)
    return found


def main():
    parser = argparse.ArgumentParser(description="Runs the bundled cases on this machine's GPU.")
    parser.add_argument("filters", nargs="*", metavar="FILTER",
                        help="a part of COMPILER/TOPIC+NAME")
    parser.add_argument("-j", "--jobs", type=int, default=min(os.cpu_count(), 16))
    options = parser.parse_args()
    bundle = Path(__file__).resolve().parent
    folders = [file.parent for file in sorted(bundle.glob("*/*/entry.json"))
               if any(word in str(file.parent.relative_to(bundle))
                      for word in options.filters or [""])]
    print("device:", wake_gpu(), flush=True)
    total = collections.Counter(folder.parent.name for folder in folders)
    done, passed = collections.Counter(), collections.Counter()
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        for folder, found in zip(folders, pool.map(lambda each: run_entry(bundle, each), folders)):
            compiler = folder.parent.name
            done[compiler] += 1
            passed[compiler] += not found
            if done[compiler] == total[compiler]:
                print(f"{compiler}: {passed[compiler]} of {total[compiler]} passed\n",
                      end="", flush=True)
    return 0 if total and passed == total else 1


if __name__ == "__main__":
    sys.exit(main())
