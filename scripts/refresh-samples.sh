#!/bin/sh
# Usage: scripts/refresh-samples.sh PAGE
# Prints a page of the manual with its sample outputs made anew. In a block fenced as
# "shell-session", each line that starts with "$ " is run, and its standard output follows it.
# Run it at the top of the source tree, with the programs on PATH.
exec awk '
    /^```/ { is_sample = $0 == "```shell-session"; print; next }
    !is_sample { print }
    is_sample && /^\$ / {
        print
        command = "{ " substr($0, 3) "; } 2>/dev/null"
        while ((command | getline line) > 0)
            print line
        close(command)
    }' "$1"
