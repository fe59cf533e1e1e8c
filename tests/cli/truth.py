"""Compares tracemill's call counts for a qtrace with a truth.tsv, and prints each difference.

Usage: truth.py TRUTH_TSV TRACE [TRACEMILL_OPTION]...
"""
import collections
import csv
import json
import subprocess
import sys

truth_path, *arguments = sys.argv[1:]


def report(*options):
    command = ["tracemill", "report", "--raw", "--format", "json", *arguments, *options]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    return json.loads(output.stdout)["rows"]


def is_java(row):
    return row["module"].endswith((".apk", ".jar"))


def compare(label, expected, actual):
    for key in sorted(expected):
        if sorted(expected[key]) != sorted(actual[key]):
            print(label, *key, "expected", expected[key], "got", actual[key])


def check_functions(rows, frames):
    expected, actual = collections.defaultdict(list), collections.defaultdict(list)
    for row in rows:
        expected[row["module"], row["function"]].append(int(row["calls"]))
    for row in report("--frames", frames):
        actual[row["module"], row["function"] + row["signature"]].append(row["calls"])
    compare(frames, expected, actual)


def check_edges(rows, *options):
    """Namesakes are added up. A callee that the truth knows may have no other caller."""
    expected, actual = collections.Counter(), collections.Counter()
    for row in rows:
        expected[row["caller"], row["module"], row["function"]] += int(row["calls"])
    callees = {key[1:] for key in expected}
    for row in report("--view", "edges", *options):
        if (row["module"], row["function"]) in callees:
            actual[row["caller"], row["module"], row["function"]] += row["calls"]
    for key in sorted(set(expected) | set(actual)):
        if expected[key] != actual[key]:
            print(*options, *key, "expected", expected[key], "got", actual[key])


with open(truth_path, encoding="utf-8") as truth_file:
    truth = list(csv.DictReader(truth_file, delimiter="\t"))
functions = [row for row in truth if row["row"] == "function"]
edges = [row for row in truth if row["row"] == "edge" and not is_java(row)]
check_functions(functions, "mixed")
check_functions([row for row in functions if not is_java(row)], "native")
check_functions([row for row in functions if is_java(row)], "java")
if edges:
    tasks = sorted({row["pid"] for row in edges})
    check_edges(edges, "--frames", "native", *(f"--thread={task}" for task in tasks))
print(len(functions), "functions and", len(edges), "edges")
