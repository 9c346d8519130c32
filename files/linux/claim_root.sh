# Usage: ROOT RECORD new|replace [ROOT...]. Writes the root's record of its owner, and lists further roots for the probe.
set -eu
umask 022
record=$1/lib/owner.json
mkdir -p "$1/lib"
# Machines that share the folder can get here together, and a link is made for only one of them.
draft=$(mktemp "$record.XXXXXX")
trap 'rm -f "$draft"' EXIT
printf '%s\n' "$2" | cat >"$draft" # unlike the shell, cat says that the disk is full
chmod 644 "$draft"
if [ "$3" = replace ] || { [ -e "$record" ] && ! grep -q '"site"' "$record"; }; then
    mv -f "$draft" "$record"
elif ! ln "$draft" "$record" 2>/dev/null; then
    if [ -e "$record" ]; then echo @taken; exit; fi
    mv "$draft" "$record" # the file system has no links
fi

shift 3
if [ "$(id -u)" = 0 ]; then list=/var/lib/labrig/roots; else list=$HOME/.labrig-roots; fi
for root; do
    mkdir -p "${list%/*}"
    grep -qsxF "$root" "$list" || printf '%s\n' "$root" >>"$list"
done
