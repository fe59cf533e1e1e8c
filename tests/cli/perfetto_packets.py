"""Builds and takes apart Perfetto traces, for tests and benchmarks."""

CLEARED, NEEDS_STATE = 1, 2
REALTIME, MONOTONIC, BOOTTIME = 1, 3, 6


def varint(value):
    value &= 2**64 - 1
    out = bytearray()
    while value >= 128:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes(out + bytes([value]))


def message(**fields):
    """message(f1=7, f2="text", f3=[1, 2]) has those fields. None is left out."""
    out = []
    for name, values in fields.items():
        tag = int(name[1:]) << 3
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                out.append(varint(tag) + varint(value))
            elif value is not None:
                data = value.encode() if isinstance(value, str) else value
                out.append(varint(tag | 2) + varint(len(data)) + data)
    return b"".join(out)


def take_varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def fields_of(data):
    """Yields the number, the value and the whole encoding of each varint or nested field."""
    at = 0
    while at < len(data):
        start = at
        tag, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
        yield tag >> 3, value, data[start:at]


def packet(time=None, sequence=2, **fields):
    return message(f1=message(f8=time, **fields, f10=sequence))


def snapshot(clocks, sequence=1):
    readings = [message(f1=clock, f2=reading) for clock, reading in clocks.items()]
    return packet(sequence=sequence, f6=message(f1=readings))


def process(time, pid, name, parent=1, threads=()):
    return packet(time, 3, f2=message(
        f1=message(f1=pid, f2=parent, f3=name),
        f2=[message(f1=tid, f2=thread, f3=pid) for tid, thread in threads]))


def definitions(stacks, path="/system/lib64/libx.so", timebase=None, **fields):
    """Clears the state, and defines stacks 2, 3 and so on. A frame is a name or an address."""
    frames = sorted({frame for stack in stacks for frame in stack}, key=str)
    numbered = list(enumerate(frames, 1))
    parts = list(enumerate(path.strip("/").split("/"), 1))
    return packet(f13=CLEARED, **fields, f59=timebase and message(f12=message(f1=timebase)), f12=message(
        f5=[message(f1=i, f2=frame) for i, frame in numbered if isinstance(frame, str)],
        f16=message(f1=1, f2=b"\xab\xcd"),
        f17=[message(f1=i, f2=part) for i, part in parts],
        f19=message(f1=1, f2=1, f4=0x7000, f5=0x9000, f7=[i for i, _ in parts]),
        f6=[message(f1=i, f3=1, f2=i) if isinstance(frame, str) else message(f1=i, f3=1, f4=frame)
            for i, frame in numbered],
        f7=[message(f1=i, f2=[frames.index(frame) + 1 for frame in stack])
            for i, stack in enumerate(stacks, 2)]))


def sample(time, stack=2, pid=10, tid=10, **fields):
    return packet(time, f13=NEEDS_STATE, f66=message(f2=pid, f3=tid, f4=stack), **fields)


def kernel_event(time, tid, **body):
    return message(f1=time, f2=tid, **body)


def atrace(time, tid, text):
    return kernel_event(time, tid, f3=message(f2=text + "\n"))


def switch(time, old_tid, new_tid, state=0):
    return kernel_event(time, old_tid, f4=message(f2=old_tid, f4=state, f6=new_tid))


def waking(time, tid, waker=0, event=20):
    """Event 20 is sched_waking, and 17 is sched_wakeup."""
    return kernel_event(time, waker, **{f"f{event}": message(f2=tid)})


def bundle(*events, cpu=0, **fields):
    return packet(sequence=4, f1=message(f1=cpu, f2=list(events), **fields))


def thread_track(uuid, pid, tid, name=None, is_apart=None):
    return packet(0, 5, f60=message(f1=uuid, f2=name, f4=message(f1=pid, f2=tid), f9=is_apart))


def track_event(time, uuid, name=None, **fields):
    """A beginning if it has a name, and else an end."""
    return packet(time, 5, f11=message(f9=1 if name else 2, f11=uuid, f23=name), **fields)


def session(start, end, *packets, stats=b""):
    """The packets, with what the tracing service writes around them."""
    return b"".join([
        snapshot({BOOTTIME: start}), packet(sequence=1, f36=b"marker"), packet(start, 1, f69=message(f2=1)),
        *packets,
        packet(end, 1, f69=message(f5=1)), packet(end, 1, f69=message(f4=1)), packet(sequence=1, f35=stats)])


def slices(*spans, name="draw", **fields):
    """A bundle with a slice for each pair of times."""
    return bundle(*(event for start, end in spans
                    for event in (atrace(start, 10, "B|10|" + name), atrace(end, 10, "E|10"))), **fields)


def binder_send(time, tid, transaction, is_reply=0, flags=0):
    return kernel_event(time, tid, f50=message(f1=transaction, f5=is_reply, f7=flags))


def binder_receive(time, tid, transaction):
    return kernel_event(time, tid, f51=message(f1=transaction))


def binder_call(start, end, client, server, name=None):
    """The events of a call that the server has for all but 2 ns at each end, in the slice `name`."""
    inside = [atrace(start + 3, server, f"B|{server}|{name}"), atrace(end - 3, server, "E")] if name else []
    return [binder_send(start, client, start), binder_receive(start + 2, server, start), *inside,
            binder_send(end - 2, server, end, is_reply=1), binder_receive(end, client, end)]


def span(start, end, tid, name, pid=None):
    return [atrace(start, tid, f"B|{pid or tid}|{name}"), atrace(end, tid, "E")]
