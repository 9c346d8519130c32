# Usage: UV VERSION FOLDER. Has uv download an interpreter, with its headers, into FOLDER and nowhere else.
set -eu
umask 022
cd /
# uv's name for "trust the system's certificates" changed between releases.
UV_SYSTEM_CERTS=1 UV_NATIVE_TLS=1 "$1" python install --no-bin --no-cache --install-dir "$3" "$2"
# The list of what labrig made, for `labrig remove`.
for python in "$3/cpython-$2"[.-]*; do
    [ -L "$python" ] || [ -e "$python/.labrig-files" ] ||
        { find "$python" -mindepth 1 -name __pycache__ -prune -o -printf '%P\n'; echo .labrig-files; } >"$python/.labrig-files"
done
chmod -R go-w "$3" # uv leaves its lock writable by all
