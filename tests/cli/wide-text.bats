# Characters that are not one column wide.
load common

@test "wide characters and combining accents line up in a text table" {
    need python3
    printf '%s\n' '画像を読む;leaf 30' $'cafe\xcc\x81;leaf 20' 'plain_function;leaf 10' >in.folded
    same "$(tracemill report in.folded --view edges | python3 -c '
import sys, unicodedata
def width(c): return 0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W")
lines = [line for line in sys.stdin.buffer.read().decode().splitlines() if line.endswith("leaf")]
print(len(lines), len({sum(map(width, line)) for line in lines}))')" "3 1"
}
