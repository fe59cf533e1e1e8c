# Usage: awk -f check-includes.awk Makefile.am LOCAL.MK... SOURCE...
#
# Each folder's local.mk has a line "# May include: ...". A file may include only headers of its own
# folder and of those, also by way of other headers. A folder may name only folders that come
# before it in Makefile.am, so includes point one way.

function folder_of(path, parts) {
    split(path, parts, "/")
    return parts[1] == "src" ? parts[2] : parts[1]
}

function complain(message) {
    print message
    failed = 1
}

# Follows the includes of `file`, which `origin` has reached by way of the headers in `way`.
function follow(origin, file, way, i, header) {
    for (i = 1; i <= include_count[file]; i++) {
        header = included[file, i]
        if (visited_from[header] == origin)
            continue
        visited_from[header] = origin
        if (folder_of(header) == folder_of(origin) || (folder_of(origin), folder_of(header)) in allowed)
            follow(origin, header, way " " header)
        else
            complain(origin ": may not include " header (way ? ", by way of" way : ""))
    }
}

FILENAME == "Makefile.am" && $1 == "include" { rank[folder_of($2)] = FNR }

FILENAME ~ /local\.mk$/ && /^# May include:/ {
    for (i = 4; i <= NF; i++) {
        allowed[folder_of(FILENAME), $i]
        if ($i != "nothing" && !($i in rank && rank[$i] < rank[folder_of(FILENAME)]))
            complain(FILENAME ": " $i " does not come before it in Makefile.am")
    }
}

FILENAME ~ /\.[ch]$/ && /^#include "[a-z]+\// {
    split($0, quoted, "\"")
    included[FILENAME, ++include_count[FILENAME]] = (quoted[2] ~ /^formats\// ? "" : "src/") quoted[2]
    if (include_count[FILENAME] == 1)
        sources[++source_count] = FILENAME
}

END {
    for (n = 1; n <= source_count; n++)
        follow(sources[n], sources[n], "")
    exit failed
}
