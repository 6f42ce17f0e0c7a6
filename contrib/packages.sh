#!/bin/sh
# packages.sh verify CC [FLAGS...]   names the packages whose headers the compiler does not find
# packages.sh install PURPOSE...     installs those of packages.txt that are missing, with apt
set -eu

list=$(dirname "$0")/packages.txt

verify() {
    missing=
    while read -r purpose package header; do
        if [ "$purpose" = build ] && [ -n "$header" ] &&
            ! echo "#include <$header>" | "$@" -E -x c - >/dev/null 2>&1; then
            missing="$missing $package"
        fi
    done <"$list"
    [ -z "$missing" ] && return
    echo "prun cannot be built without these packages (Debian's names):$missing" >&2
    echo "Install them, or run 'make demo', which does. For another prefix, set CPPFLAGS and LDFLAGS." >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install() {
    if ! command -v apt-get >/dev/null; then
        echo "This machine has no apt: install what $list names for '$*' yourself." >&2
        return
    fi
    missing=
    while read -r purpose package _; do
        case " $* " in
        *" $purpose "*)
            dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
                missing="$missing $package"
            ;;
        esac
    done <"$list"
    [ -z "$missing" ] && return
    echo "Installing:$missing"
    as_root apt-get update -q
    # shellcheck disable=SC2086 # one word for each package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $missing
}

action=$1
shift
case $action in
verify) verify "$@" ;;
install) install "$@" ;;
*)
    echo "usage: $0 verify CC [FLAGS...] | install PURPOSE..." >&2
    exit 2
    ;;
esac
