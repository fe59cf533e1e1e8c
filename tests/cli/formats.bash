# For the tests of file formats.

# build PERL: prints what the expression gives. It may use these:
#   uleb N, sleb N             LEB128 numbers
#   number FIELD, N            a protobuf varint field
#   bytes FIELD, PARTS...      a protobuf string or message
build() {
    perl -e '
        sub uleb { my $n = shift; $n < 128 ? chr $n : chr($n & 127 | 128) . uleb($n >> 7) }
        sub sleb {
            my $n = shift;
            my $low = $n % 128;
            $n >= -64 && $n < 64 ? chr $low : chr($low | 128) . sleb(($n - $low) / 128)
        }
        sub number { uleb($_[0] << 3) . uleb($_[1]) }
        sub bytes { my $field = shift; my $body = join "", @_; uleb($field << 3 | 2) . uleb(length $body) . $body }
        my @parts = eval shift;
        die $@ if $@;
        print @parts;' "$1"
}

# stacks CONVERT_ARGUMENT...: the folded stacks.
stacks() {
    tracemill convert --to folded -o - "$@" 2>/dev/null
}

# note_count CODE REPORT_ARGUMENT...: the count of each note with that code; 0 where it has none.
note_count() {
    query ".notes[] | select(.code == \"$1\") | .count // 0" "${@:2}"
}

# join_lines LINE...
join_lines() {
    printf '%s\n' "$@"
}
