"""Usage: waits.py PART TRACE ANSWERS [TOLERANCE_NS].

Compares tracemill's reports on TRACE with one part of ANSWERS, which are trace_processor's. Prints
each difference, and fails if there is any, or if nothing was compared.
"""

import json
import subprocess
import sys
from collections import Counter

STATE_KEYS = {"cpu": "running", "runnable": "runnable", "sleeping": "sleeping",
              "uninterruptible": "uninterruptible", "io": "io_wait"}


def rows(trace, *options):
    command = ["tracemill", "report", trace, "--format", "json", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)["rows"]


def states(trace, answers):
    """A trace with no blocked reasons has an unknown `io`, where trace_processor says 0."""
    ours = rows(trace, "--view", "states")
    for thread in answers["states"]:
        holders = [row for row in ours if row["tid"] == thread["tid"]]
        row = min(holders, key=lambda row: abs(row["cpu"] - thread["running"]))
        yield f"pid of {thread['tid']}", row["pid"] or 0, thread["pid"] or 0
        for key, theirs in {**STATE_KEYS, "preempted": "preempted", "other": "other"}.items():
            yield f"{key} of {thread['tid']}", row[key] or 0, thread[theirs]


def slices(trace, answers):
    wanted = {}
    if answers["trace"]["switches"]:
        wanted.update(STATE_KEYS)
    elif any(named["thread_clock"] for named in answers["slices"]):
        wanted["cpu"] = "thread_clock"
    yield from lengths(trace, answers)
    yield from slice_metrics(trace, answers, wanted)


def lengths(trace, answers):
    return slice_metrics(trace, answers, {"wall": "wall", "calls": "count"})


def slice_metrics(trace, answers, wanted):
    for metric, theirs in wanted.items():
        ours = Counter()
        for row in rows(trace, "--source", "slices", "--raw", "--metric", metric):
            ours[row["function"]] += row["calls" if metric == "calls" else "total"]
        for named in answers["slices"]:
            yield f"{metric} of {named['name']}", ours[named["name"]], named[theirs] or 0


def heap(trace, answers):
    for theirs in answers["heap"]:
        name = theirs["heap"].replace("unknown", "libc.malloc")
        for metric, key in {"live": "live_bytes", "allocated": "allocated_bytes", "allocations": "allocations"}.items():
            ours = rows(trace, "--raw", "--metric", metric, "--process", str(theirs["pid"]), "--thread", name)
            yield f"{metric} of {name}", sum(row["self"] for row in ours), theirs[key]
            for function in theirs["functions"] if metric != "allocations" else []:
                total = max((row["total"] for row in ours if row["function"] == function["name"]), default=0)
                yield f"{metric} under {function['name']}", total, function[key]


def binder(trace, answers):
    ours, theirs = Counter(), Counter()
    for row in rows(trace, "--view", "binder"):
        for key in ("calls", "total", "server_total"):
            ours[f"{key} of {row['pid']} to {row['server_pid']}"] += row[key]
        ours[f"main thread of {row['pid']}"] += row["main_thread"]
    for client in answers["binder"]:
        theirs[f"main thread of {client['pid']}"] += client["main_thread_dur"]
        for server in client["servers"]:
            for key, their_key in {"calls": "count", "total": "client_dur", "server_total": "server_dur"}.items():
                theirs[f"{key} of {client['pid']} to {server['pid']}"] += server[their_key]
    return ((what, ours[what], theirs[what]) for what in ours.keys() | theirs.keys())


def locks(trace, answers):
    """trace_processor drops a wait whose slice does not name the owner's method."""
    ours, theirs = Counter(), Counter()
    for row in rows(trace, "--view", "locks"):
        for key in ("calls", "total") if row["owner_function"] else ():
            ours[f"{key} of {row['tid']} for {row['owner']}"] += row[key]
    for thread in answers["contention"]:
        for owner in thread["owners"]:
            theirs[f"calls of {thread['tid']} for {owner['name']}"] += owner["count"]
            theirs[f"total of {thread['tid']} for {owner['name']}"] += owner["dur"]
    return ((what, ours[what], theirs[what]) for what in ours.keys() | theirs.keys())


PARTS = {part.__name__: part for part in (states, slices, lengths, heap, binder, locks)}


def main(part, trace, answers_path, tolerance_ns=0):
    with open(answers_path, encoding="utf-8") as answers:
        compared = list(PARTS[part](trace, json.load(answers)))
    wrong = [(what, ours, theirs) for what, ours, theirs in compared
             if abs(ours - theirs) > (0 if what.startswith(("pid", "calls")) else int(tolerance_ns))]
    for what, ours, theirs in wrong:
        print(f"{trace}: {what} is {ours}, not {theirs}")
    sys.exit(1 if wrong or not compared else 0)


main(*sys.argv[1:])
