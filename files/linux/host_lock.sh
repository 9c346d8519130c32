# Holds the host's lock for a run. The first line of standard input names the holder, and the rest are heartbeats.
# The lock is the kernel's, and goes with this process: when its input ends, or has been silent for too long.
silent_seconds=90

# Whoever can open a file can lock it, so it is where no other account can make it or read it.
umask 077
if [ "$(id -u)" = 0 ]; then file=/run/labrig.lock; else file=$HOME/.labrig-$(uname -n).lock; fi
command -v flock >/dev/null || { echo 'the host lacks flock; install the util-linux package'; exit 1; }
read -r holder || exit

# A holder deletes the file as it leaves, and a lock on a deleted file keeps nobody out.
until [ /dev/fd/9 -ef "$file" ]; do
    exec 9>>"$file"
    flock -w 3 9 || { printf '@@labrig-lock busy %s\n' "$(cat /dev/fd/9)"; exit; }
done
trap 'rm -f "$file"' EXIT
printf '%s\n' "$holder" >"$file"
echo '@@labrig-lock taken'
while [ -n "$(exec 9>&-; timeout $silent_seconds head -n 1)" ]; do :; done
