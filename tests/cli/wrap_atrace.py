"""Usage: wrap_atrace.py compressed|page|old-page|json FILE...

Prints the kernel's text in the FILEs as one of its recorders would wrap it.
"""

import json
import sys
import zlib

DUMP = """PROCESS DUMP
USER PID PPID VSZ RSS WCHAN PC S NAME COMM
u0_a7 900 300 4000000 90000 0 0 S com.example.gallery example.gallery
USER PID TID CMD
u0_a7 900 917 RenderThread
"""
BLOCK = '  <script class="trace-data" type="application/text">\n'
HEAD = ("<!DOCTYPE html>\n<html><head><title>Android System Trace</title>\n"
        f"<script>var tag = '{BLOCK.strip()}';\nvar viewer = 1;\n</script></head>\n")


def wrap(form, parts):
    text = "".join(parts)
    if form == "compressed":
        return b"capturing trace... done\n" + b"".join(b"TRACE:\n" + zlib.compress(part.encode()) for part in parts)
    if form == "page":
        blocks = (DUMP, '{"traceEvents": []}', text)
        return (HEAD + "".join(f"{BLOCK}{block}  </script>\n" for block in blocks) + "</html>\n").encode()
    if form == "old-page":
        string = text.replace('"', '\\"').replace("\n", "\\n\\\n")
        string += "dummy-0000  [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0"
        return f'{HEAD}<script>\n  var linuxPerfData = "\\\n{string}\\n";\n</script></html>\n'.encode()
    return json.dumps({"androidProcessDump": DUMP, "systemTraceEvents": text, "traceEvents": []}).encode()


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


sys.stdout.buffer.write(wrap(sys.argv[1], [read(path) for path in sys.argv[2:]]))
