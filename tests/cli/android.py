"""Usage: android.py startups|jank TRACE ANSWERS [TOLERANCE_NS].

Compares a view of TRACE with ANSWERS, which come from trace_processor's rows and Macrobenchmark's
rules. Prints each difference, and fails if there is any, or if nothing was compared.
"""

import json
import subprocess
import sys

STATE_KEYS = {"cpu": "running", "runnable": "runnable", "sleeping": "sleeping",
              "uninterruptible": "uninterruptible", "io": "io_wait"}
TAG_KEYS = {"self_jank": ["Self Jank"], "other_jank": ["Other Jank"], "dropped": ["Dropped Frame"],
            "stuffing": ["Buffer Stuffing", "SurfaceFlinger Stuffing"]}


def startups(rows, answers):
    yield "the number of startups", str(len(rows)), str(len(answers["startups"]))
    for row, startup in zip(rows, answers["startups"]):
        for key in ("package", "type", "pid"):
            yield key, str(row[key]), str(startup[key])
        # The two readers can differ by microseconds over where a trace begins.
        yield "start", row["start"] - rows[0]["start"], startup["ts"] - answers["startups"][0]["ts"]
        yield "start, within 0.1 ms", str(abs(row["start"] + answers["trace"]["start"] - startup["ts"]) < 100000), "True"
        yield "duration", row["duration"], startup["dur"]
        for key in ("ttid", "ttfd"):
            yield key, row[key], (startup["macrobenchmark"] or {}).get(key)
        for key, theirs in STATE_KEYS.items():
            yield key, row[key] or 0, (startup["main_thread"] or {}).get(theirs, 0)
        ours, theirs = row["breakdown"] or {}, startup["breakdown"] or {}
        for reason in {*ours, *theirs}:
            yield reason, ours.get(reason), theirs.get(reason)


def jank(rows, answers):
    by_pid = {row["pid"]: row for row in rows}
    yield "the processes", sorted(by_pid), sorted(process["pid"] for process in answers["frames"])
    for process in answers["frames"]:
        row = by_pid.get(process["pid"], {})
        timeline, timed = process["timeline"] or {}, process["macrobenchmark"] or {}
        counts = {"frames": timeline.get("count"), "janky": timeline.get("janky"), "timed": timed.get("count")}
        if timeline:
            counts |= {key: sum(timeline["by_jank_tag"].get(tag, 0) for tag in tags) for key, tags in TAG_KEYS.items()}
            yield "causes", row.get("causes"), {cause: count for cause, count in timeline["by_jank_type"].items()
                                                if cause not in ("None", "Unspecified")}
        for key, count in counts.items():
            yield f"{key} of {process['pid']}", str(row.get(key)), str(count)
        for key, theirs in (("duration", "duration_cpu"), ("overrun", "overrun")):
            for p in ("p50", "p90", "p95", "p99"):
                yield f"{key}_{p} of {process['pid']}", row.get(f"{key}_{p}"), (timed.get(theirs) or {}).get(p)


def main(view, trace, answers_path, tolerance_ns=0):
    command = ["tracemill", "report", trace, "--view", view, "--format", "json"]
    rows = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)["rows"]
    with open(answers_path, encoding="utf-8") as answers:
        compared = list({"startups": startups, "jank": jank}[view](rows, json.load(answers)))
    wrong = [(what, ours, theirs) for what, ours, theirs in compared if ours != theirs and not (
        isinstance(ours, int) and isinstance(theirs, int) and abs(ours - theirs) <= int(tolerance_ns))]
    for what, ours, theirs in wrong:
        print(f"{trace}: {what} is {ours}, not {theirs}")
    sys.exit(1 if wrong or not rows else 0)


main(*sys.argv[1:])
