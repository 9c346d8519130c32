# Usage: VERB [PACKAGE...]. dpkg and rpm are used directly, since they never remove more than they are given.
#   list       every package that is on the host, if only with its configuration
#   present    the packages for this processor that have more than their configuration on the host
#   candidates `NAME PACKAGE` for each package in a repository that has or provides one of these names
#   preview    `added NAME` (apt only) and `lost NAME`, for what installing these would do
#   ready      the packages that dpkg has configured
#   forecast   what apt would install for these
#   losses     what apt would remove for these
#   resolves   `yes` if apt can install these, or has them, if only through packages that provide them
#   offered    `NAME VERSION` for each version of these that is installed or in a repository
#   builder    the id of the CodeReady Builder repository, if dnf has it and it is off
#   dnf        the first line of `dnf --version`
#   claimed    `held NAME` and `chosen NAME`, for the packages that apt has marked so
#   removable  those of these that can go together, without breaking one that stays
#   remove     removes these, and leaves their configuration and data
#   purge      deletes the configuration of these, which `remove` has removed
#   running    `NAME PID USER` for each of these that a process has loaded a file of, labrig's own accounts apart
#   owners     `NAME FILE` for the package that has each of these files
#   mend       completes what an interrupted dpkg has left, if anything
#   begin      notes that these are about to be added, and prints them with those of an install that never ended
#   end        takes that note away
set -euf
export LC_ALL=C DEBIAN_FRONTEND=noninteractive PATH="$PATH:/usr/sbin:/sbin"

dpkg_list() { dpkg-query -W -f '${db:Status-Status} ${binary:Package}\n' | awk '$1 != "not-installed" { print $2 }'; }

dpkg_present() {
    dpkg-query -W -f '${db:Status-Status} ${Architecture} ${binary:Package}\n' | awk -v native="$(dpkg --print-architecture)" \
        '$1 != "not-installed" && $1 != "config-files" && ($2 == native || $2 == "all") { print $3 }'
}

# Without the option, apt takes a name that it does not know for a regular expression.
EXACT_NAMES=-oAPT::Cmd::Pattern-Only=true

dpkg_candidates() {
    for name; do
        apt-cache $EXACT_NAMES showpkg "$name" 2>/dev/null | awk -v name="$name" '
            $1 == "Package:" { is_own = $2 == name } /^[A-Z][A-Za-z ]*: *$/ { part = $0; next }
            is_own && part ~ /^Versions/ && /^[0-9]/ { print name, name }
            is_own && part ~ /^Reverse Provides/ && NF && $1 !~ /:/ { print name, $1 }'
    done
}

dpkg_preview() {
    simulated=$(apt-get --simulate $EXACT_NAMES install --no-install-recommends "$@") || { echo "$simulated"; return 1; }
    echo "$simulated" | awk '/^Inst / { print "added", $2 } /^Remv / { print "lost", $2 }'
}

dpkg_ready() { dpkg-query -W -f '${db:Status-Status} ${Package}\n' | awk '$1 == "installed" { print $2 }'; }

dpkg_forecast() { apt-get --simulate install --no-install-recommends --allow-downgrades "$@" | awk '/^Inst / { print $2 }'; }

dpkg_losses() { apt-get --simulate install --no-install-recommends --allow-downgrades "$@" | awk '/^Remv / { print $2 }'; }

dpkg_resolves() { if apt-get --simulate install --no-install-recommends "$@" >/dev/null 2>&1; then echo yes; fi; }

# apt takes a name that it does not know for a pattern, so the answer's own name is checked.
dpkg_offered() {
    for name; do
        apt-cache show "$name" 2>/dev/null |
            awk -v name="$name" '$1 == "Package:" { own = $2 } $1 == "Version:" && own == name { print name, $2 }'
    done
}

dpkg_claimed() {
    apt-mark showhold | sed 's/^/held /'
    apt-mark showmanual | sed 's/^/chosen /'
}

dpkg_unblocked() { dpkg --no-act --abort-after=99999 --purge "$@" 2>/dev/null | awk '/^Would remove or purge / { print $5 }'; }

dpkg_files() { dpkg-query --listfiles "$1"; }

dpkg_owners() { dpkg-query --search "$@" 2>/dev/null | sed 's/: / /'; }

dpkg_remove() { dpkg --remove "$@"; }

dpkg_purge() { dpkg --purge "$@"; }

# A package that was half unpacked, or whose dependencies never came, is beyond dpkg, and apt sees to it.
dpkg_mend() {
    [ -n "$(ls /var/lib/dpkg/updates; dpkg --audit)" ] || return 0
    dpkg --force-confold --configure --pending || true
    broken=$(dpkg-query -W -f '${db:Status-Eflag} ${binary:Package}\n' | awk '$1 == "reinstreq" { print $2 }')
    apt-get --yes --fix-broken --no-remove --no-install-recommends -oDpkg::Options::=--force-confold install --reinstall $broken
}

# Every key that rpm has imported is a package of the same name.
RPM_NAME='%{NAME}%|ARCH?{.%{ARCH}}:{-%{VERSION}-%{RELEASE}}|\n'

rpm_list() { rpm -qa --qf "$RPM_NAME"; }

rpm_present() { rpm_list | sed '/\.i686$/d'; }

rpm_candidates() {
    builder=$(rpm_builder)
    for name; do
        packages=$(dnf --assumeyes --quiet ${builder:+"--enablerepo=$builder"} repoquery --qf '%{name}\n' --whatprovides "$name")
        for package in $packages; do echo "$name $package"; done
    done
}

# dnf has no option that forbids replacing an obsolete package, so its table is read. dnf 5 also says `replacing` of
# a package's own older version.
rpm_preview() {
    builder=$(rpm_builder)
    dnf --assumeno ${builder:+"--enablerepo=$builder"} --setopt=install_weak_deps=False install --allowerasing "$@" 2>/dev/null |
        awk '/^[^ ]/ { is_removal = /^Removing/ && !/unused/; next }
            $1 == "replacing" { sub(/\.(noarch|x86_64|aarch64|i686)$/, "", $2); lost[$2]; next }
            /^ [^ ]/ { if (is_removal) lost[$1]; else stays[$1] }
            END { for (name in lost) if (!(name in stays)) print "lost", name }'
}

rpm_offered() {
    rpm -q --qf '%{NAME} %{VERSION}\n' "$@" | grep -v ' is not installed$' || true
    # dnf 5 excludes the other versions of a locked package, among them the one that is to replace it.
    [ ! -e /etc/dnf/versionlock.toml ] || set -- --setopt='disable_excludes=*' "$@"
    dnf --assumeyes --quiet repoquery --qf '%{name} %{version}\n' "$@"
}

rpm_builder() {
    dnf --quiet repolist --disabled |
        awk '$1 ~ /^(crb|ol[0-9]+_codeready_builder|codeready-builder-for-rhel-[0-9]+-(x86_64|aarch64|rhui)-rpms)$/ { print $1; exit }'
}

rpm_dnf() { dnf --version | sed -n 1p; }

rpm_claimed() { :; }

rpm_unblocked() {
    objections=$(rpm --erase --test --allmatches "$@" 2>&1) && { printf '%s\n' "$@"; return; }
    # A requirement can be an expression in brackets, so each of its words is tried.
    wanted=$(echo "$objections" | sed -n 's/ is needed by .*//p' | tr -s ' \t' '\n' | sed 's/^(*//; /(/!s/)*$//; s/))*$/)/')
    needed=$(rpm -q --qf "$RPM_NAME" --whatprovides $wanted 2>/dev/null) || true
    others=$(printf '%s\n' "$@" | grep -vxF "$needed") || true
    [ "$(echo "$others" | wc -w)" = $# ] || echo "$others" # an objection that names none of them holds back all
}

rpm_files() { rpm --query --list "$1"; }

rpm_owners() { for file; do rpm --query --file --qf "%{NAME} $file\n" "$file" 2>/dev/null || true; done; }

rpm_remove() { rpm --erase --allmatches "$@"; }

rpm_purge() { :; }

# A package that has to stay can need others in its turn.
removable() {
    while [ $# -gt 0 ]; do
        asked=$#
        set -- $("${manager}_unblocked" "$@")
        [ $# -lt $asked ] || { printf '%s\n' "$@"; return; }
    done
}

# A package can list a file under /lib that the kernel names under /usr/lib.
running() {
    {
        find /proc -maxdepth 1 -name '[0-9]*' ! -name $$ -printf '%f %u\n' 2>/dev/null | while read -r pid user; do
            case $user in labrig | labrig-*) continue ;; esac
            timeout 10 awk -v by="$pid $user" '$6 ~ /^\// { print "loaded", $6, by }' "/proc/$pid/maps" 2>/dev/null || true
        done
        for package; do "${manager}_files" "$package" | sed "s|^|listed $package |"; done
    } | awk '$1 == "loaded" { sub("^/usr", "", $2); by[$2] = $3 " " $4; next }
        { sub("^/usr", "", $3) } $3 in by && !seen[$2]++ { print $2, by[$3] }'
}

UNFINISHED=/var/lib/labrig/installing

begin() {
    umask 022
    mkdir -p "${UNFINISHED%/*}"
    printf '%s\n' "$@" >>$UNFINISHED
    cat $UNFINISHED
}

end() { rm -f $UNFINISHED; }

main() {
    if [ -s /var/lib/dpkg/status ]; then manager=dpkg; else manager=rpm; fi
    verb=$1
    shift
    case $verb in removable | running | begin | end) "$verb" "$@" ;; *) "${manager}_$verb" "$@" ;; esac
}

main "$@" </dev/null
