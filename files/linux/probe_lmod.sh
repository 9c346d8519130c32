# The part of the probe that finds Lmod, and its folder for the machine's own modules.

# Debian's and Ubuntu's Lmod list their folders in a file. Fedora's and EPEL's search /etc/modulefiles.
lmod() {
    [ -e /usr/share/lmod/lmod/libexec/lmod ] || [ -e "${LMOD_CMD-}" ] || ls /etc/profile.d | grep -qiE '(^|[_-])lmod' || return
    [ -e /usr/share/lmod/lmod/libexec/lmod ] || [ ! -e /etc/lmod/modulespath ] || return # all that a removal has left
    section lmod
    if list=$(cat /etc/lmod/.modulespath || cat /etc/lmod/modulespath); then
        echo "$list" | sed 's/#.*//' | tr -s ' \t' '\n' | sed 's|/*$||' | grep -m 1 -xE '/etc/(lmod/modules|modulefiles)'
    elif [ -e /usr/share/lmod/lmod/libexec/lmod ] && [ -d /etc/modulefiles ]; then
        echo /etc/modulefiles
    fi
}

