# Usage: VERB MARK PATH... For kernels and modules. A file counts only if it has the mark, and is no link.
#   list    prints each such file
#   remove  deletes each such file. A path that ends in a slash is a folder, which goes only if it is empty
set -eu
verb=$1 mark=$2
shift 2
for path; do
    case $path in
    */) [ "$verb" = list ] || rmdir -- "${path%/}" 2>/dev/null || true ;;
    *)
        [ -f "$path" ] && [ ! -L "$path" ] && grep -qsF -- "$mark" "$path" || continue
        if [ "$verb" = list ]; then printf '%s\n' "$path"; else rm -- "$path"; fi
        ;;
    esac
done </dev/null
