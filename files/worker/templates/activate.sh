# Written by labrig. Source this file to put the live generations on PATH, until `deactivate`.
command -v deactivate >/dev/null 2>&1 && deactivate
_labrig_root=@ROOT@
_labrig_path=$PATH
_labrig_set=_labrig_set

# The shell and its children keep a lock on each generation, on a free descriptor, so that it is not pruned.
#HOLD
deactivate() {
    PATH=$_labrig_path
    eval "$_labrig_release unset $_labrig_set _labrig_path _labrig_release"
    unset -f deactivate
}

for _labrig_slot in #SLOTS; do
    read -r _labrig_live <"$_labrig_root"/live/@ENVIRONMENT@/"$_labrig_slot" || continue
    _labrig_live=$_labrig_root/generations/$_labrig_live
    . "$_labrig_live/enter.sh" || continue
    _labrig_hold "$_labrig_live/hold"
    PATH=$_labrig_live/bin:$PATH
    if [ -f "$_labrig_live/pyvenv.cfg" ]; then
        export VIRTUAL_ENV="$_labrig_live"
        _labrig_set="$_labrig_set VIRTUAL_ENV"
    fi
done
export PATH
unset _labrig_root _labrig_slot _labrig_live
unset -f _labrig_hold
