"""Usage: seeds.py perfetto|archive|perfdata CORPUS. Builds small seeds for the parts of these readers
that the head of a real recording does not reach. What is compressed is stored, so that a changed
byte gets through to the parser behind."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import zipfile
import zlib
from struct import pack

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "cli"))
from perfetto_packets import *


def zstd_stored(data):
    return b"\x28\xb5\x2f\xfd\0\x38" + pack("<I", len(data) << 3 | 1)[:3] + data


def session(*packets):
    sampler = message(f3=8, f8=500, f13=9, f17=64, f15=message(f2=100, f11=2), f16=message(f3=2))
    config = message(
        f1=[message(f1=32), message(f1=64, f4=2)], f3=1000, f8=1, f10=99, f21=message(f1=500),
        f2=[message(f1=message(f1="linux.perf", f111=sampler)),
            message(f1=message(f1="linux.ftrace", f2=1, f100=message(f2="gfx")))])
    return [
        snapshot({REALTIME: 10**18, MONOTONIC: 1, BOOTTIME: 2}),
        packet(sequence=1, f36="mark", f33=config, f89=message(f1=1), f45=message(f2="a/b")),
        packet(2, 1, f69=message(f2=1)), process(3, 10, "app x", threads=[(11, "worker")]), *packets,
        packet(f34=message(f1=2, f2=message(f3=4))), packet(900, 1, f69=message(f4=1, f5=1)),
        packet(sequence=1, f35=message(f1=[message(f1=999, f3=1, f13=7), message(f18=2)]))]


def perfetto_samples():
    return [
        definitions([["main", 0x20], ["main"]], timebase=message(f2=250)),
        *(sample(10 + i, 2 + i % 2, tid=10 + i % 3) for i in range(12)),
        *(packet(30, f66=message(f2=10, f3=11, **trouble)) for trouble in [
            {"f17": 5}, {"f18": 1}, {"f18": 3}, {"f18": 4}, {"f19": b""}, {"f4": 2, "f16": 3}]),
        sample(40, f42=1), process(45, 10, "heir", parent=7),
        definitions([["a.b", 1]], "/data/app/~~x/com.app-y/base.odex"), sample(50),
        packet(f44=message(f1=5, f2=6, f5="ui", f6=1)), packet(f54=message(f1=[2, 2], f2=[1, 1])),
        packet(60, f135=message(f1=message(f2=5, f3=6), f6=2, f9=message(f3=1, f5=9), f11=7)),
        packet(61, f135=message(f5=message(f1=[message(f1="x", f2="x.c", f3=1)]))),
        packet(f39=message(f1=message(f2=10, f5=10**18, f6="TestRunner", f8="started: a(b.C)"))),
        packet(f61=message(f1="/system/lib64/libx.so", f2=b"\xab\xcd",
                           f3=message(f1=0x20, f2=[message(f1="inner"), message(f1="outer")]))),
        packet(f64=message(f1="com.app", f3=message(f1="a", f2="Cart", f4=message(f1="b", f2="add"))))]


def perfetto_ftrace():
    texts = ["B|10|doFrame 7", "I|10|commit 1.5 #2", "S|7|draw|1", "G|7|t|draw|2", "F|7|draw|1",
             "H|7|t|2", "E"]
    events = [
        (235, message(f1=12, f2="new", f3=0x10000)), (235, message(f1=13, f2="child")),
        (236, message(f1=12, f3="named")), (4, message(f1="x", f2=11, f5="y", f6=12)),
        (50, message(f1=1, f3=20)), (51, message(f1=1)), (50, message(f1=2, f5=1)), (51, message(f1=2)),
        (50, message(f1=3, f7=1)), (486, message(f1=0x7205)), (53, b""), (54, b""), (55, b""),
        (58, message(f2=1)), (57, b""), (417, b""), (418, b""), (331, message(f1=1, f2="gpu")),
        (333, message(f1=10, f2="sde", f5=0)), (240, message(f2=10))]
    return [
        packet(f82=message(f4=message(f1=message(f1="gpu", f2="GPU")))),
        bundle(*(atrace(10 + i, 10, text) for i, text in enumerate(texts)), f3=1, f10=5),
        bundle(*(kernel_event(20 + i, 10, **{f"f{kind}": body}) for i, (kind, body) in enumerate(events)),
               cpu=1, f4=message(f1=b"\1\2", f3=b"\12\13", f5=["a", "b"], f6=b"\0\1"), f5=4, f6=1, f7=2)]


def perfetto_methods():
    return [thread_track(9, 10, 10, "main (Method Trace)", is_apart=1),
            track_event(11, 9, "app.Cart.add: (I)V"), track_event(15, 9)]


def perfetto_track_events():
    return [
        packet(1, 5, f13=CLEARED, f59=message(f11=message(f11=1)),
               f12=message(f1=message(f1=1, f2="cat"), f2=message(f1=1, f2="draw"))),
        packet(None, 5, f6=message(f1=[message(f1=64, f2=7, f3=1, f4=10), message(f1=3, f2=20)])),
        thread_track(1, 10, 10), packet(1, 5, f60=message(f1=2, f2="child", f5=1)),
        packet(1, 5, f60=message(f1=3, f3=message(f1=10, f6="app"))),
        packet(1, 5, f44=message(f1=10, f2=11, f6=1)),
        track_event(1, 1, "outer", f58=64), track_event(90, 2, "inner"), track_event(95, 1),
        *(packet(None, 5, f11=message(f1=1, f3=1, f10=1, f11=0, f6=message(f2=ord(phase), f3=2, f6=1)))
          for phase in "BXXiEbe"),
        *perfetto_methods()]


def perfetto_seeds():
    samples, ftrace, tracks = perfetto_samples(), perfetto_ftrace(), perfetto_track_events()
    few = b"".join(samples[:8])
    traces = [session(*samples), session(*ftrace), tracks, session(few, *ftrace),
              session(*perfetto_methods()) + session(few),
              [packet(f50=zlib.compress(few, 0)), packet(f133=zstd_stored(few))]]
    # The size chooses the options, and zeros between packets are passed over.
    return [b"".join(trace) + bytes(padding) for trace in traces for padding in range(10)]


def zipped(members, compression=zipfile.ZIP_STORED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        link = tarfile.TarInfo("q/symbols/link")
        link.type, link.linkname = tarfile.SYMTYPE, "kernel"
        archive.addfile(link)
    return out.getvalue().rstrip(b"\0") + bytes(1024)


def archive_seeds():
    system, methods = b"".join(perfetto_ftrace()), b"".join(perfetto_methods())
    benchmark = {"MethodTrace.pb": methods, "part": process(1, 10, "app"), "Trace_output.pb": system}
    stacks = b"main;work 1\n"
    folded = {"README": b"text", ".hidden": b"", "a.folded": stacks}
    packed = {"a.gz": gzip.compress(stacks, 0, mtime=0), "b.xz": lzma.compress(stacks), "c.bz2": bz2.compress(stacks),
              "wide": stacks.decode().encode("utf-16"), "mangled": system.replace(b"\n", b"\r\n")}
    bundle = {"trace.perfetto": system, "symbols.pb": b"\x0a\x03\xea\x03\x00"}
    qtrace = {"q/qtrace.static": b"", "q/qtrace.bb": b"", "q/symbols/kernel": b""}
    seeds = [pack_all(members) for pack_all in (zipped, tarred) for members in [
        benchmark, folded, packed, bundle, qtrace, {"MethodTrace.pb": stacks, "Trace_output.pb": b""},
        {"inner.zip": zipped(folded)}]]
    return [seed + bytes(padding) for padding in range(5) for seed in seeds] + [
        zipped(benchmark, zipfile.ZIP_DEFLATED), lzma.compress(tarred(benchmark)),
        zipped(benchmark).replace(b"\n", b"\r\n")]


def words(*values):
    return pack(f"<{len(values)}Q", *(value % 2**64 for value in values))


def counted(data):
    return pack("<I", len(data)) + data


def record(kind, body, flags=0):
    return pack("<IHH", kind, flags, len(body) + 8) + body


def perf_records():
    task, end, chain = pack("<II", 7, 7), words(7, 1, 11), [-128, 0xF010, -512, 0x1010, 0x2000, 0x3000]
    kernel_symbols = record(32769, counted(b"f000 T schedule\nf100 t idle\n"))
    return b"".join([
        record(32772, kernel_symbols[:9]), record(32772, kernel_symbols[9:]), record(32773, b""),
        record(32774, words(1, 1, 13)), record(3, task + b"app\0" + end, 1 << 13),
        record(1, task + words(0xF000, 0x1000, 0) + b"[kernel.kallsyms]_text\0" + end, 1),
        *(record(10, task + words(start, 0x1000, 0, 8, 1, 0, bits) + path + end, 2 | 1 << 14)
          for start, bits, path in [(0x1000, 0, b"/a.so\0"), (0x2000, 0, b"/a.jar\0"),
                                    (0x3000, 0x4000, b"x_jit_app_cache\0")]),
        record(7, pack("<4I", 8, 7, 8, 7) + end),
        *(record(9, words(11, 0xF010, pid << 32 | pid, pid, 250, 7, *chain, 0x7000), 1) for pid in (8, 7)),
        record(9, words(12, 0x1000, 7, 9, 1, 1, 2, 3, 0) + counted(b"data") + words(0, 1, 5, 8), 2),
        record(2, words(11, 5) + end), record(13, words(6) + end), record(5, end)])


def perf_features():
    def file(path, kind, start, name, rest):
        return counted(path + pack("<BIQIQI", 0, kind, 0, 1, start, 0x100) + name + b"\0" + rest)

    return {
        2: record(67, bytes(4) + b"i" * 24 + b"/a.so\0"), 4: counted(b"6.1"), 6: counted(b"arm"),
        11: pack("<I", 1) + counted(b"perf"), 12: pack("<3I", 1, 0, 0) + counted(b"cpu-clock"),
        128: file(b"/a.jar", 3, 0, b"a.B.c", pack("<IQ", 1, 0)) + file(b"perf-7.map", 4, 0x7000, b"f", b"")
        + file(b"x_jit_app_cache", 2, 0x3000, b"void a.B.d()", words(0)),
        129: b"event_type_info\0cpu-clock,1\nsched:sched_switch,2\0record_stat\0userspace_lost_samples=1\0",
        132: counted(message(f1="/a.so", f2=2, f3=0, f4=message(f1=0, f2=99, f3="g"), f6=message(f1=0)))}


def perf_file(events, records, features):
    head = words(11, 12) + b"".join(event + words(104 + 8 * i, 8) for i, event in enumerate(events))
    table, offset = b"", 104 + len(head) + len(records) + 16 * len(features)
    for content in features.values():
        table, offset = table + words(offset, len(content)), offset + len(content)
    return (b"PERFILE2" + words(104, 112, 120, len(head) - 16, 104 + len(head), len(records), 0, 0)
            + sum(1 << number for number in features).to_bytes(32, "little")
            + head + records + table + b"".join(features.values()))


def perfdata_seeds():
    records, features = perf_records(), perf_features()
    events = [words(96 << 32 | kind, 0, 250, fields, 8 | 1, 1 << 18, 0, 0, 0, 0, 1, 0)
              for kind, fields in [(1, 0x10127), (2, 0x13D37)]]
    piped = [b"PERFILE2", words(16), *(record(64, event + words(11 + i)) for i, event in enumerate(events)),
             record(80, words(4) + features[4]), features[2], record(66, words(0)), record(71, words(0)), records]
    return [perf_file(events, records, features), perf_file(events, records, {2: features[2]}),
            perf_file(events, record(81, zstd_stored(records)), features), b"".join(piped)]


def recording_seeds():
    with open("testdata/recording/version-1.rec", "rb") as file:
        rest = file.read()[12:]
    frames = {}
    while rest:
        end = 9 + int.from_bytes(rest[1:5], "little")
        frames[rest[:1]] = frames.get(rest[:1], b"") + rest[9:end]
        rest = rest[end:]
    empty_last_block = b"\1\0\0"
    return [b"NEXTPART".join(subprocess.check_output(["zstd", "-dc"], input=frames[kind] + empty_last_block)
                             for kind in (b"T", b"E"))]


SEEDS = {"recording_records": recording_seeds,
         "perfetto": perfetto_seeds, "archive": archive_seeds, "perfdata": perfdata_seeds}
for index, seed in enumerate(SEEDS[sys.argv[1]]()):
    with open(os.path.join(sys.argv[2], f"seed-built-{index}"), "wb") as out:
        out.write(seed)
