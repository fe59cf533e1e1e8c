#!/usr/bin/env bats
# What the samples of a Perfetto trace measure.

load common
load perfetto

@test "a frequency on events weighs a sample by what its CPU's counter gained" {
    # The skipped sample is written before an earlier one, as the profiler does.
    build_trace t 'definitions([["few"], ["many"]], timebase=message(f2=100, f4=2)),
        *(packet(time, f66=message(f1=cpu, f2=10, f3=10, f4=stack, f6=count, f18=None if stack else 4))
          for time, cpu, stack, count in [(1, 0, 2, 1), (2, 1, 3, 500), (4, 0, None, 7000),
              (3, 0, 3, 491), (5, 0, 2, 7009)])'
    same "$(stacks --metric page-faults t)" "few 10|many 990"
    same "$(stacks t) $(stacks --metric samples t)" "few 10|many 990 few 2|many 2"
    same "$(stacks --since 2ns t)" "few 9|many 490"
    run -2 tracemill report --metric cpu t
}

@test "samples on different events are not added up" {
    build_trace t 'definitions([["a"]], timebase=message(f2=100)), sample(1),
        definitions([["b"]], timebase=message(f1=50, f4=2), sequence=7), sample(2, sequence=7)'
    same "$(stacks t) $(stacks --metric cpu t) $(stacks --metric page-faults t)" "a 1 a 10000000 b 50"
}

@test "a StackSample's counters keep their own meaning" {
    local samples='*(packet(1, f135=message(f5=message(f1=message(f1=name)), f11=weight, f14=3))
        for name, weight in [("small", 1), ("small", 1), ("huge", 900)])'
    build_trace t "packet(f13=CLEARED, f59=message(f100=message(
        f2=message(f2='alloc', f3=4, f5=1024), f3=message(f2='calls', f3=9)))), $samples"
    same "$(stacks t) $(stacks --metric samples t)" "huge 921600|small 2048 huge 1|small 2"
    same "$(stacks --metric calls-events t)" "huge 3|small 6"
    build_trace t "packet(f13=CLEARED, f59=message(f100=message(f2=message(f2='wall-time', f3=1)))), $samples"
    same "$(stacks --metric wall t)" "huge 900|small 2"
    run -2 tracemill report --metric cpu t
}

@test "samples that never had stacks do not hide slices, but those that lost them do" {
    build_trace t 'sample(5, stack=None), slices((10, 20))'
    same "$(stacks t)" "draw 10"
    build_trace t 'packet(5, f66=message(f2=10, f3=10, f18=1)), slices((10, 20))'
    same "$(query .total t) $(losses t)" "0 process-unreadable=1"
}
