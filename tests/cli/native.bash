# A small library for the tests of native code, built with the host's tools.

# The source of libfoo.so. `stir` is always inlined, and `hidden` is not exported.
write_source() {
    cat >foo.c <<'C'
volatile int sink;

static inline __attribute__((always_inline)) void stir(int n)
{
    sink += n * SEED;
}

static __attribute__((noinline)) void hidden(int n)
{
	stir(n);
}

void exported(int n) { hidden(n); sink--; }
C
}

# build_library PATH [COMPILER_OPTION...]. SEED makes another build.
build_library() {
    need cc objcopy nm
    [ -f foo.c ] || write_source
    mkdir -p "$(dirname "$1")"
    cc -g -O1 -fPIC -shared -DSEED="${SEED:-3}" -Wl,--build-id foo.c -o "$1" "${@:2}"
}

# address_of ELF SYMBOL: in hex, with no prefix.
address_of() {
    printf '%x' "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')"
}

build_id_of() {
    readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# Protobuf, spelled as escapes for printf %b.
varint() {
    local value=$1
    while ((value >= 128)); do
        printf '\\x%02x' $((value & 127 | 128))
        ((value >>= 7))
    done
    printf '\\x%02x' "$value"
}
number_field() { varint $(($1 << 3)) && varint "$2"; }
bytes_field() { varint $(($1 << 3 | 2)) && varint $((${#2} / 4)) && printf %s "$2"; }
hex_field() { bytes_field "$1" "$(printf %s "$2" | sed 's/../\\x&/g')"; }
text_field() { hex_field "$1" "$(printf %s "$2" | od -An -v -tx1 | tr -d ' \n')"; }

# write_trace DEVICE_PATH BUILD_ID LOAD_BIAS ADDRESS[=NAME]...
# Writes the Perfetto trace `trace`, with one sample of one frame for each address.
write_trace() {
    local interned samples='' id=0 frame
    interned=$(bytes_field 17 "$(number_field 1 1)$(text_field 2 "${1#/}")")
    interned+=$(bytes_field 16 "$(number_field 1 1)$(hex_field 2 "$2")")
    interned+=$(bytes_field 19 "$(number_field 1 1)$(number_field 2 1)$(number_field 6 "$3")$(number_field 7 1)")
    for frame in "${@:4}"; do
        id=$((id + 1))
        [[ $frame == *=* ]] || frame+='='
        interned+=$(bytes_field 5 "$(number_field 1 $id)$(text_field 2 "${frame#*=}")")
        interned+=$(bytes_field 6 "$(number_field 1 $id)$(number_field 2 $id)$(number_field 3 1)$(number_field 4 $((16#${frame%%=*})))")
        interned+=$(bytes_field 7 "$(number_field 1 $id)$(number_field 2 $id)")
        samples+=$(bytes_field 1 "$(number_field 8 $id)$(number_field 10 1)$(bytes_field 66 "$(number_field 2 7)$(number_field 3 7)$(number_field 4 $id)")")
    done
    printf %b "$(bytes_field 1 "$(number_field 10 1)$(number_field 13 1)$(bytes_field 12 "$interned")")$samples" >trace
}

# stacks INPUT OPTION...
stacks() {
    tracemill convert --to folded -o - "$@" 2>/dev/null | sort
}
