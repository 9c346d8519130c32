#!/bin/bash
# Usage: FOLDER IMAGE PORT [systemd-nspawn arguments]
# Runs one disposable host until standard input closes, as it does however the tests end.
set -u
folder=$1 image=$2 port=$3
shift 3
name=labrig-test-$port

groups=()
for hierarchy in /sys/fs/cgroup/systemd /sys/fs/cgroup/unified /sys/fs/cgroup; do
    # Without a control group of its own, each host would see the others' processes as its own.
    [ -e "$hierarchy/cgroup.procs" ] && mkdir -p "$hierarchy/$name" && groups+=("$hierarchy/$name")
done

# From version 258, systemd starts only on cgroup v2, which a machine that uses v1 does not offer unless asked.
if [ "$(chroot "$image" systemctl --version | awk '{ print $2; exit }')" -ge 258 ]; then
    export SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1
fi

mkdir -p "$folder"/{upper,work,root}
# This script has a mount namespace of its own, so the mount cannot outlive it.
# Without `volatile`, each sync in a host would wait for all that the other tests have written to the disk.
mount -t overlay overlay -o "volatile,lowerdir=$image,upperdir=$folder/upper,workdir=$folder/work" "$folder/root" || exit
# Without this line each sudo asks the name server, and waits for five seconds whenever a query is lost.
echo "127.0.1.1 $(cat "$folder/root/etc/hostname") $name" >>"$folder/root/etc/hosts"
printf 'ListenAddress 127.0.0.1:%s\nLogLevel VERBOSE\n' "$port" >"$folder/root/etc/ssh/sshd_config.d/test.conf"

(
    for group in "${groups[@]}"; do echo $BASHPID >"$group/cgroup.procs"; done
    status=133
    while [ $status = 133 ] && [ ! -e "$folder/stopping" ]; do # 133: the host asked to reboot
        systemd-nspawn --quiet --boot --directory "$folder/root" --machine "$name" --register=no --keep-unit \
            --resolv-conf=copy-host --console=pipe --kill-signal=SIGKILL "$@" </dev/null >>"$folder/log" 2>&1 &
        echo $! >"$folder/pid"
        wait $!
        status=$?
    done
) &

cat >/dev/null
touch "$folder/stopping"
kill "$(cat "$folder/pid")" || cat "$folder/log"
wait
umount "$folder/root"
rm -rf --one-file-system "$folder"
find "${groups[@]}" -depth -type d -delete
