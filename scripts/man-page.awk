# Makes lowdown's troff fit a terminal. lowdown gives all columns of a table one narrow width, and
# sets code in a font that terminals lack, with hyphens that cannot be pasted into a shell.

BEGIN {
    NARROW_COLUMNS = 48 # what a table's narrow columns share, of a line's 78
    print "'\\\" t"
}

function measure(line,    words, count) {
    gsub(/\\f(\(..|.)|\\&/, "", line)
    gsub(/\\(\(..|.)/, "x", line)
    if (length(line) > longest_cell[column])
        longest_cell[column] = length(line)
    for (count = split(line, words, " "); count > 0; count--)
        if (length(words[count]) > longest_word[column])
            longest_word[column] = length(words[count])
}

# The widest column takes what the others leave.
function print_format(format,    keys, count, i, widest, width) {
    count = split(format, keys, " ")
    widest = 1
    for (i = 2; i <= count; i++)
        if (longest_cell[i] > longest_cell[widest])
            widest = i
    for (i = 1; i <= count; i++) {
        width = int(NARROW_COLUMNS / count)
        if (width > longest_cell[i])
            width = longest_cell[i]
        if (width < longest_word[i])
            width = longest_word[i]
        printf "%s%s%s", keys[i], i == widest ? "x" : "w(" width "n)", i < count ? " " : "\n"
    }
}

function print_table(    i) {
    sub(/ expand/, "", table[2])
    print table[1] "\n" table[2]
    print_format(table[3])
    for (i = 4; i <= line_count; i++)
        print table[i]
    print ".sp"
}

/^\.TH / { $0 = ".ds AD l\n.nr HY 0\n" $0 "\n.ad l\n.nh" }
/^\.EX/ { $0 = ".RS 4\n" $0 }
/^\.EE/ { $0 = $0 "\n.RE" }
!/^\./ {
    gsub(/\\f(C|\(CR)/, "\\fB")
    gsub(/\\?-/, "\\-")
}

/^\.TS/ {
    is_in_table = 1
    line_count = column = 0
    split("", longest_cell)
    split("", longest_word)
}
!is_in_table { print; next }
{ table[++line_count] = $0 }
/^T\{/ { column = 1; next }
/^T\}/ { column++; next }
/^\.TE/ { print_table(); is_in_table = 0 }
{ measure($0) }
