"""Packets for traces of an app's launch and frames. All times are in milliseconds."""

from perfetto_packets import *

MS = 1000000
SYSTEM, APP, RENDER = 500, 700, 701
PACKAGE = "org.example.app"


def tasks(name=PACKAGE):
    return process(0, SYSTEM, "system_server") + process(0, APP, name, threads=[(RENDER, "RenderThread")])


def mark(time, tid, text):
    return time, atrace(round(time * MS), tid, text)


def span(start, end, name, tid=APP, pid=APP):
    return [mark(start, tid, f"B|{pid}|{name}"), mark(end, tid, f"E|{pid}")]


def kernel(*lists, **fields):
    """One bundle, with the events of all the lists in time order."""
    return bundle(*(event for _, event in sorted(sum(lists, []), key=lambda timed: timed[0])), **fields)


def frame(start, end, token=None):
    """The render thread takes the last millisecond."""
    suffix = f" {token}" if token else ""
    return span(start, end - 0.5, "Choreographer#doFrame" + suffix) + span(end - 1, end, "DrawFrame" + suffix, RENDER)


def launch(start, ttid, package=PACKAGE):
    """A cold start as Android 11 marks it. It ends 2 ms after its first frame."""
    observer, end = "MetricsLogger:launchObserverNotify", start + ttid + 2
    return (span(start, start + 0.1, observer + "IntentStarted", SYSTEM, SYSTEM)
            + [mark(start + 1, SYSTEM, f"S|{SYSTEM}|launching: {package}|0"), mark(end, SYSTEM, f"F|{SYSTEM}|launching: {package}|0")]
            + span(start + 2, start + 3, "bindApplication") + span(start + 3.5, start + 4, "activityStart")
            + span(start + 4.5, start + 5, "activityResume") + frame(start + ttid - 10, start + ttid)
            + span(end + 1, end + 1.1, observer + "ActivityLaunchFinished", SYSTEM, SYSTEM))


def fully_drawn(end):
    return span(end - 8, end - 7, "reportFullyDrawn() for x") + frame(end - 5, end)


def timeline(token, start, deadline, end, jank=1):
    surface = {"f2": token, "f4": APP, "f5": "layer"}
    events = [(start, {"f3": message(f1=2 * token, **surface)}), (start, {"f4": message(f1=2 * token + 1, f9=jank, **surface)}),
              (deadline, {"f5": message(f1=2 * token)}), (end, {"f5": message(f1=2 * token + 1)})]
    return b"".join(packet(round(time * MS), 6, f76=message(**event)) for time, event in events)


def scroll(lengths):
    """A frame of each length, 100 ms apart and due in 16 ms."""
    starts = {token: 100 * token for token in range(1, len(lengths) + 1)}
    frames = [(token, start, start + length) for (token, start), length in zip(starts.items(), lengths)]
    return (tasks() + kernel(*(frame(start, end, token) for token, start, end in frames))
            + b"".join(timeline(token, start, start + 16, end, 64 if end > start + 16 else 1) for token, start, end in frames))
