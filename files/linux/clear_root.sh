# Usage: ROOT PATH... Deletes these paths of the root, in order. One that ends in a slash goes only if it is empty,
# and so does the root itself. It follows no link, and enters no other file system.
set -eu

end_with_descendants() {
    kill -STOP "$1" 2>/dev/null || return 0
    for child in $(cat /proc/"$1"/task/*/children 2>/dev/null); do end_with_descendants "$child"; done
    kill -KILL "$1" 2>/dev/null || true
}

# They would go on writing in the root. Only a forced removal finds any.
stop_jobs() {
    # Any user chooses what a link of theirs says, so it is compared and never parsed.
    for link in $(find /proc -maxdepth 3 -path '/proc/[0-9]*/fd/*' -lname '*/jobs/*/lock' 2>/dev/null); do
        case $(readlink "$link") in "$PWD"/jobs/*/lock) link=${link#/proc/} && end_with_descendants "${link%%/*}" ;; esac
    done
}

# rm's own check misses a folder that is bound from elsewhere on the same file system.
has_mount() { findmnt --list --noheadings --output TARGET | sed 's|$|/|' | grep -qF "$PWD/$1/"; }

# From the list of roots that the probe looks at.
unlist() {
    if [ "$(id -u)" = 0 ]; then list=/var/lib/labrig/roots; else list=$HOME/.labrig-roots; fi
    [ -f "$list" ] || return 0
    if others=$(grep -vxF "$1" "$list"); then printf '%s\n' "$others" >"$list"; else rm "$list"; fi
    [ "$(id -u)" != 0 ] || rmdir --ignore-fail-on-non-empty /var/lib/labrig
}

fail() { echo "Error: $*" >&2; exit 1; }

main() {
    root=$1
    shift
    cd -P "$root"
    stop_jobs
    for path; do
        name=${path%/}
        [ -e "$name" ] || [ -L "$name" ] || continue
        parent=$(dirname "$PWD/$name")
        [ "$(realpath "$parent")" = "$parent" ] || fail "$parent has become a link, so labrig will not delete through it"
        if [ "$name" != "$path" ]; then
            rmdir "./$name" 2>/dev/null || true
        elif has_mount "$name"; then
            fail "something is mounted in $PWD/$name; unmount it and try again"
        else
            # An ordinary account cannot empty a folder that a build has made read-only.
            [ "$(id -u)" = 0 ] || find "./$name" -xdev -type d ! -perm -u=rwx -exec chmod u+rwx {} \;
            rm -rf --one-file-system "./$name"
        fi
    done
    [ -e lib/owner.json ] || unlist "$root"
    cd /
    rmdir "$root" 2>/dev/null || true
}

main "$@" </dev/null
