# Usage: ROOT FOLDER... Prints what a removal must know, as lines of KIND VALUE. It changes nothing and follows no link.
export LC_ALL=C
newline='
'
LIST=.labrig-files

entries() { find "$@" -name "*$newline*" -prune -o -type d -printf 'folder %p\n' -o -printf 'leaf %p\n' | sed 's| \./| |'; }

is_locked() { [ -f "$1" ] && { flock --nonblock --conflict-exit-code 75 "$1" true; [ $? = 75 ]; }; }

# Usage: FOLDER TEST... Python's bytecode belongs to its sources.
names_in() {
    (cd "$1" && shift && find . -mindepth 1 -name "*$newline*" -prune -printf '%h/?\n' -o \
        ! -name __pycache__ ! -path '*/__pycache__/*.pyc' "$@" -print) | sed 's|^\./||'
}

# What the folder's list lacks. A generation from before the lists has only the change time of its record to go by.
unlisted() {
    if [ -f "$1/$LIST" ]; then
        names_in "$1" | grep -vxFf "$1/$LIST"
    elif [ -f "$1/generation.json" ]; then
        names_in "$1" ! -type d -newercc generation.json
    fi
}

# Each outermost stranger, and all that lies beside it or beside a folder above it.
strangers() {
    found=$(unlisted "$1" | awk 'last == "" || index($0, last "/") != 1 { print; last = $0 }')
    [ -n "$found" ] || return
    printf '%s\n' "$found" | while IFS= read -r name; do printf 'stranger %s\n' "$1/$name"; done
    printf '%s\n' "$found" | awk '{ while (sub("/[^/]*$", "")) if (!seen[$0]++) print }' | while IFS= read -r name; do
        entries "./$1/$name" -mindepth 1 -maxdepth 1
    done
}

in_use() {
    for hold in generations/*/*/hold; do is_locked "$hold" && echo "in-use ${hold%/*}"; done
    for record in generations/*/*/generation.json; do
        # The name comes on standard input, or grep would find it in its own command line.
        printf '%s\n' "$PWD/${record%/*}/" |
            timeout 30 grep -qsFf - /proc/[0-9]*/maps /proc/[0-9]*/cmdline /proc/[0-9]*/environ && echo "in-use ${record%/*}"
    done
    find /proc -maxdepth 2 -name exe -printf '%l\n' | while IFS= read -r program; do
        case $program in "$PWD"/*) echo "program ${program#"$PWD"/}" ;; esac
    done
}

root() {
    entries . -mindepth 1 -maxdepth 1
    for folder; do entries "./$folder" -mindepth 1 -maxdepth 3; done
    for folder in generations/*/* python/* toolkits/*/venv logs wheelhouse; do [ -L "$folder" ] || strangers "$folder"; done
    for list in live/*/.launchers; do sha256sum -c "$list" | sed -n 's/^\(.*\): OK$/known \1/p'; done
    for pointer in live/*/*; do
        read -r name <"$pointer" && case $name in "${pointer#live/}"-[0-9]*) echo "known $pointer" ;; esac
    done
    for lock in jobs/*/lock; do is_locked "$lock" && echo "running ${lock%/*}"; done
    in_use
}

# Users' own virtual environments, each after its interpreter. A personal environment has a hold instead.
environments() {
    {
        timeout 30 find "$HOME" "$1" /home /root /opt /srv /data /scratch -maxdepth 7 \( -name site-packages -o \
            -name node_modules -o -name .git -o -name "*$newline*" -o -path "$1/generations" -o -path "$1/toolkits" -o \
            -path "$1/cache" -o -path "$1/work/*-????????????????" \) -prune -o -name pyvenv.cfg -printf '%h\n'
        [ $? != 124 ] || echo unfinished
    } | sort -u | while IFS= read -r folder; do
        if [ "$folder" = unfinished ]; then
            echo "venv $(realpath /usr/bin/python3)|that a longer search might find"
        elif [ ! -e "$folder/labrig-env.json" ]; then
            printf 'venv %s\n' "$(realpath "$folder/bin/python" | head -n 1)|$folder"
        fi
    done
}

main() {
    sed 's/^/record /' /var/lib/labrig/added
    environments "$1"
    cd -P "$1" && shift && root "$@"
    echo end
}

# One byte that is not UTF-8 would make pyinfra drop the rest of the output.
utf8() { if command -v iconv >/dev/null; then iconv -c -f UTF-8 -t UTF-8; else cat; fi; }

main "$@" </dev/null 2>/dev/null | utf8
exit 0
