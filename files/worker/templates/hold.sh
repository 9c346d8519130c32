_labrig_hold() {
    for _labrig_fd in 7 6 5 4 3 8 9; do
        if [ -r "$1" ] && [ ! -e "/proc/self/fd/$_labrig_fd" ]; then
            eval "exec $_labrig_fd<\"\$1\"";
            flock -sn "$_labrig_fd" || :;
            _labrig_release="$_labrig_release [ ! /proc/self/fd/$_labrig_fd -ef \"\$_labrig_held$_labrig_fd\" ] ||";
            _labrig_release="$_labrig_release exec $_labrig_fd<&-; unset _labrig_held$_labrig_fd;";
            eval "_labrig_held$_labrig_fd=\$1";
            break;
        fi;
    done;
    unset _labrig_fd;
};
_labrig_release=;
