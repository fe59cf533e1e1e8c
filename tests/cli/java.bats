#!/usr/bin/env bats
# Dex files, JIT maps and mappings, against their real producers and readers.

load common
load native

JAVA=$DATA/java

note_codes() { query '[.notes[].code] | sort | join(" ")' "$@"; }

# cart.dex, with its last method stretched over the next 8 KiB.
write_long_method() {
    python3 - "$JAVA/cart.dex" <<'PYTHON'
import hashlib, struct, sys, zlib
dex = bytearray(open(sys.argv[1], "rb").read()) + bytes(8192)
struct.pack_into("<I", dex, 0x20, len(dex))
struct.pack_into("<I", dex, 0x250 - 4, 4096)
dex[12:32] = hashlib.sha1(dex[32:]).digest()
struct.pack_into("<I", dex, 8, zlib.adler32(dex[12:]))
sys.stdout.buffer.write(dex)
PYTHON
}

# Prints "OFFSET NAME SIGNATURE LINE" for each position in the line tables of a dex file.
positions() {
    dexlist "$1" | awk '/^0x/ { print $1, $3 "." $4, $5 }' >methods
    dexdump "$1" | awk '/insns size/ { method++ } /^ +0x[0-9a-f]+ line=/ { print method, $1, substr($2, 6) }' |
        awk 'function hex(s,  i, n) {
                for (i = 3; i <= length(s); i++) n = 16 * n + index("0123456789abcdef", substr(s, i, 1)) - 1
                return n
            }
            NR == FNR { start[NR] = hex($1); name[NR] = $2 " " $3; next }
            { last[start[$1] + 2 * hex($2)] = name[$1] " " $3 }
            END { for (offset in last) print offset, last[offset] }' methods -
}

# agrees_with_dexdump DEX: each offset has a weight of its own, so that a swap of two shows.
agrees_with_dexdump() {
    positions "$1" >wanted
    [ -s wanted ]
    awk -v name="${1##*/}" '{ printf "%s+0x%x %d\n", name, $1, $1 }' wanted >input
    same "$(query '.rows[] | "\(.function) \(.signature) \(.line) \(.self)"' input --view lines --dex "$1" | sort)" \
        "$(awk '{ sum[$2 " " $3 " " $4] += $1 } END { for (key in sum) printf "%s %.0f\n", key, sum[key] }' wanted | sort)"
}

@test "names and lines in a dex file equal those of dexlist and dexdump" {
    need dexlist dexdump
    agrees_with_dexdump "$JAVA/cart.dex"
}

@test "so do those of the corpus's app" {
    need_corpus
    need dexlist dexdump unzip
    unzip -q "$CORPUS/qtrace/methods/product/system/app/Orders.apk" classes.dex
    agrees_with_dexdump classes.dex
}

@test "an offset in a multidex apk is found under --symbols" {
    need zip
    cp "$JAVA/obfuscated.dex" classes.dex && cp "$JAVA/cart.dex" classes2.dex
    mkdir -p symbols/app && zip -q -0 symbols/app/shop.apk classes.dex classes2.dex
    start=$(grep -aboP 'dex\n035' -z symbols/app/shop.apk | tr '\0' '\n' | grep -a : | tail -n 1)
    printf 'shop.apk+0x%x 3\n' $((${start%%:*} + 0x230)) >input
    same "$(stacks input --symbols symbols)" 'com.example.Cart.add 3'
}

@test "the apk in a Gradle folder is taken for base.apk only if the recorded names agree" {
    need zip
    mkdir build
    cp "$JAVA/obfuscated.dex" classes.dex && zip -q build/app-release.apk classes.dex
    write_trace '/data/app/shop/base.apk!classes.dex' '' 0 230=com.example.Cart.add
    prints_nothing query '.rows[].signature' trace --symbols build
    contains "$(query '.notes[].message' trace --dex build/app-release.apk)" 'it is another build'
    cp "$JAVA/cart.dex" classes.dex && zip -q build/shop-debug.apk classes.dex
    same "$(query '.rows[].file' trace --symbols build --view lines)" Cart.java
    write_trace '/data/app/shop/base.apk!classes.dex' '' 0 230
    same "$(query '.rows[].file' trace --symbols build --view lines | grep -c Cart)" 0
}

@test "a qtrace gets the names of its dexlist from the apk, and none from another build" {
    need_corpus
    need python3
    local methods=$CORPUS/qtrace/methods names='[.rows[] | select(.module == "/system/app/Orders.apk")
        | .function + .signature] | sort | .[]'
    mkdir trace && cp "$methods"/qtrace.{bb,exc,method,pid,static} trace
    same "$(query "$names" trace --dex "$methods/product/system/app/Orders.apk")" \
        "$(query "$names" "$methods")"
    write_long_method >Orders.dex
    same "$(query "$names" trace --dex Orders.dex | grep -vc '^Orders.apk+0x')" 0
    contains "$(query '.notes[].message' trace --dex Orders.dex)" \
        'Orders.dex: the recorded addresses do not fit its methods'
}

@test "a dex file within a vdex is read" {
    { printf 'vdex027\0........'; cat "$JAVA/cart.dex"; } >base.vdex
    echo 'base.vdex+0x228 1' >input
    same "$(stacks input --dex base.vdex)" 'com.example.Cart.<init> 1'
}

@test "a file that holds no usable dex is explained" {
    need zip
    printf 'cdex001\0' >compact && printf 'vdex021\0cdex001\0' >cache && printf 'vdex027\0' >bare
    printf '\177ELF' >odex && echo text >text && head -c 500 "$JAVA/cart.dex" >short
    zip -q classes.jar text && head -c 100 classes.jar >broken.apk
    cp "$JAVA/cart.dex" classes.dex && zip -q boastful.apk classes.dex
    # The highest byte of the expanded size, in the entry's header and in the directory.
    for offset in 25 $(($(grep -aboP 'PK\x01\x02' boastful.apk | cut -d : -f 1) + 27)); do
        printf '\077' | dd of=boastful.apk bs=1 seek="$offset" conv=notrunc
    done
    while read -r file reason; do
        run -3 tracemill report "$JAVA/addresses.folded" --dex "$file"
        contains "$output" "$file: $reason"
    done <<'END'
compact this is compact dex
cache this is ART's or Dalvik's cache of an app, and it holds compact dex
bare this is ART's or Dalvik's cache of an app, and it holds no dex
odex this is an ELF file
text this is not a dex
/dev/zero this is not a dex
boastful.apk classes.dex: the archive is damaged
short the dex file is cut short: it has 500 of its 800 bytes
classes.jar the archive has no classes.dex
broken.apk the archive is cut off or damaged
absent No such file
END
}

@test "a perf map names bare addresses, and the tiers view splits them" {
    same "$(stacks "$JAVA/addresses.folded" --jit-map "$JAVA/perf-4242.map")" 'main;0x7f0000004040 1
main;Interpreter;com.example.Cart.add 7
main;JS:draw /app/main.js:3:14 2'
    same "$(query '.rows[] | "\(.function)\(.signature) \(.tier) \(.self) \(.total)"' "$JAVA/addresses.folded" \
        --jit-map "$JAVA/perf-4242.map" --view tiers --raw)" 'com.example.Cart.add(I)I jit 7 7
JS:*draw /app/main.js:3:14 jit 2 2
Interpreter interpreted 0 7'
    run -2 tracemill report "$JAVA/addresses.folded" --view tiers
    contains "$output" 'does not tell how its methods ran'
}

@test "every method in OpenJDK's perf map is found" {
    need java
    java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -Xcomp -XX:TieredStopAtLevel=1 -version 2>/dev/null &
    wait $! || skip 'this Java writes no perf map'
    mv "/tmp/perf-$!.map" .
    grep -F '(' perf-*.map | grep -F ' java.' >methods
    [ "$(wc -l <methods)" -gt 20 ]
    while read -r start size _; do
        printf '0x%x 1\n' $((start + size - 1))
    done <methods >input
    same "$(stacks input --jit-map perf-*.map)" \
        "$(sed 's/(.*//; s/.* //' methods | sort | uniq -c | awk '{ print $2, $1 }' | sort)"
}

@test "node's jitdump agrees with its perf map, and gives lines" {
    need node
    printf '\n\nfunction fib(n) {\n  return n < 2 ? n : fib(n - 1) + fib(n - 2)\n}\nfib(30)\n' >fib.js
    node --perf-prof --perf-basic-prof fib.js &
    wait $!
    mv "/tmp/perf-$!.map" .
    [ -f "jit-$!.dump" ] || mv "/tmp/jit-$!.dump" .
    read -r start size name < <(grep -F ':*fib ' perf-*.map)
    seq $((16#${start#0x})) 4 $((16#${start#0x} + 16#$size - 1)) | xargs printf '0x%x 1\n' >input
    same "$(stacks input --raw --jit-map jit-*.dump)" "$name $(wc -l <input)"
    same "$(query '.rows[] | select(.line) | "\(.file):\(.line)"' input --view lines --jit-map jit-*.dump | sort)" \
        "$(pwd -P)/fib.js:3
$(pwd -P)/fib.js:4"
}

@test "a mapping restores folded stacks, and leaves an ambiguous name so" {
    # shellcheck disable=SC2016 # the dollars are Java's
    same "$(stacks "$JAVA/obfuscated.folded" --mapping "$JAVA/mapping.txt")" 'main;com.example.Store.clear 3
main;com.example.Store.lambda$load$0;com.example.util.Codec.encode 2
main;com.example.Store.load|save 5'
    same "$(note_codes "$JAVA/obfuscated.folded" --mapping "$JAVA/mapping.txt")" mapping-ambiguous
}

@test "an outline's cost goes to its caller, if it has one" {
    printf 'e.a;f.a 3\ne.a 2\nf.a 1\n' >input
    # shellcheck disable=SC2016 # the dollars are Java's
    same "$(stacks input --mapping "$JAVA/mapping.txt")" 'com.example.Till$$ExternalSyntheticOutline0.m 1
com.example.Till.pay 5'
}

@test "a mapping restores the names and signatures of a method trace" {
    local old new
    IFS=$'\t' read -r _ old method _ < <(grep -am 1 $'^0x.*\t(.*L.*;' "$DATA/dalvik/orders.trace")
    printf 'com.example.Real -> %s:\njava.lang.Text -> java.lang.String:\n' "${old//\//.}" >mapping.txt
    old=$(query '.rows[] | "\(.function)\(.signature) \(.total)"' "$DATA/dalvik/orders.trace" |
        sed "s|^${old//\//.}\\.|com.example.Real.|; s|L$old;|Lcom/example/Real;|g; s|\\(java.lang.\\)String\\([.;]\\)|\\1Text\\2|g")
    new=$(query '.rows[] | "\(.function)\(.signature) \(.total)"' "$DATA/dalvik/orders.trace" --mapping mapping.txt)
    contains "$new" "com.example.Real.$method"
    same "$(sort <<<"$new")" "$(sort <<<"$old")"
}

@test "a map or mapping that is damaged, unused or something else says so" {
    echo 'main 1' >input
    { cat "$JAVA/mapping.txt"; echo '    1:1:void cu'; } >mapping.txt
    { cat "$JAVA/perf-4242.map"; echo '7f00'; } >perf.map
    same "$(note_codes input --mapping mapping.txt --jit-map perf.map)" \
        'jit-map-damaged jit-map-matches-nothing mapping-damaged mapping-matches-nothing'
    run -3 tracemill report input --mapping perf.map
    contains "$output" 'perf.map: this is not an R8 or ProGuard mapping'
    run -3 tracemill report input --jit-map mapping.txt
    contains "$output" 'mapping.txt: this is neither a jitdump file nor a perf map'
}

@test "R8's own mappings name their methods" {
    need_corpus
    printf 'a.a 1\nb.a 2\n' >input
    # shellcheck disable=SC2016 # the dollars are Java's
    same "$(stacks input --mapping "$CORPUS/ci/r8-2.0-mapping-inlines.txt")" '$r8$backportedMethods$utility$Objects$2$equals.equals 1
$r8$twr$utility.$closeResource 2'
    mapping=$CORPUS/ci/r8-4.0-mapping-lambdas.txt
    class=$(awk '/:$/ { class = $3 } /-> onMenuItemClick$/ { print class; exit }' "$mapping")
    echo "${class%:}.onMenuItemClick 1" >input
    # shellcheck disable=SC2016
    same "$(stacks input --mapping "$mapping")" 'io.sentry.samples.instrumentation.ui.EditActivity.onCreate$lambda$1 1'
}
