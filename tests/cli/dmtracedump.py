"""Checks a dmtrace file against a report, with dmtracedump as the reader. Prints what differs.

Usage: dmtracedump.py DMTRACE UNITS_PER_MICROSECOND < JSON_REPORT

dmtracedump shows a function as CLASS.NAME, where a native function's class is its module's base name.
"""
import collections
import json
import re
import subprocess
import sys

path, divisor = sys.argv[1], int(sys.argv[2])
report = json.load(sys.stdin)
dump = subprocess.run(["dmtracedump", path], check=True, stdout=subprocess.PIPE).stdout.decode()
exclusive = dump.split("Exclusive elapsed times for each method")[1].split("=====")[0]

actual = collections.Counter()
for usecs, name in re.findall(r"^ *(\d+) +[\d.]+ +[\d.]+ +\[\d+\] +(.*?) \([^()]*\)\S*$", exclusive, re.M):
    spelled = re.sub(rb"\\x(..)", lambda match: bytes.fromhex(match[1].decode()), name.encode())
    actual[spelled.decode(errors="backslashreplace")] += int(usecs)

expected, slack = collections.Counter(), collections.Counter()
for row in report["rows"]:
    name = row["function"]
    candidates = [f'{row["module"].rsplit("/", 1)[-1]}.{name}', f"slice.{name}", f"event.{name}", f"?.{name}", name]
    name = next((candidate for candidate in candidates if candidate in actual), None)
    expected[name] += row["self"] / divisor
    # Each record's time is rounded down to a microsecond, and those errors mostly cancel.
    slack[name] += 0 if divisor == 1 else 2 + row["self"] / divisor / 100 + (row["calls"] or 0)

# Under None is whatever dmtracedump does not list, or lists with its name cut.
actual[None] = sum(usecs for name, usecs in actual.items() if name not in expected)
for name in expected:
    if abs(expected[name] - actual[name]) > slack[name]:
        print(name, "expected", expected[name], "got", actual[name])
named = sum(usecs for name, usecs in expected.items() if name)
if named < report["total"] / divisor * 0.9:
    print("only", named, "of", report["total"] / divisor, "was found by name")
