"""Usage: long_text.py atrace|chrome|perf-script FILE.gz MEGABYTES.

Prints a trace of about that size, which is the data of FILE repeated at later times.
"""

import gzip
import re
import sys

# What precedes the digits of a time that are shifted, what follows them, and the shift of a round.
TIMES = {"atrace": (rb" ", rb"\.\d{6}: ", 100), "perf-script": (rb" ", rb"\.\d{6}: ", 100),
         "chrome": (rb'"ts":', rb",", 100_000_000)}


def main(kind, path, megabytes):
    with gzip.open(path) as file:
        text = file.read()
    opening = b""
    if kind == "atrace":
        opening = b"# tracer: nop\n"
        text = b"".join(re.findall(rb"(?m)^.*\] \S+ +\d+\.\d{6}: .*\n", text))
    elif kind == "chrome":
        opening = b"["
        text = text[text.index(b"[") + 1:text.rindex(b"]")] + b",\n"
    before, after, shift = TIMES[kind]
    pieces = re.split(rb"(?<=%s)(\d+)(?=%s)" % (before, after), text)
    times = [int(digits) for digits in pieces[1::2]]
    sys.stdout.buffer.write(opening)
    for turn in range(round(int(megabytes) * 1e6 / len(text))):
        pieces[1::2] = [b"%d" % (time + turn * shift) for time in times]
        sys.stdout.buffer.write(b"".join(pieces))


main(*sys.argv[1:])
