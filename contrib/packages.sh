#!/bin/sh
# packages.sh verify CC [FLAGS...]   names the packages whose headers the compiler does not find
# packages.sh install PURPOSE...     installs those of packages.txt that are missing, with apt; without
#                                    root, does as `conda`
# packages.sh conda PURPOSE...       installs those of conda-packages.txt into CONDA_FOLDER
set -eu

list=$(dirname "$0")/packages.txt
conda_list=$(dirname "$0")/conda-packages.txt
: "${CONDA_FOLDER:=$PWD/build/conda}"
conda=$(command -v micromamba || command -v mamba || command -v conda || true)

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

# packages_for FILE PURPOSE...
packages_for() {
    file=$1
    shift
    awk -v wanted=" $* " 'NF && index(wanted, " " $1 " ") { print $2 }' "$file"
}

install_with_conda() {
    platform=linux-$(uname -m | sed s/x86_64/64/)
    missing=
    for package in $(packages_for "$conda_list" "$@" | sed "s/PLATFORM/$platform/"); do
        ls "$CONDA_FOLDER/conda-meta/${package%%[<=>]*}"-[0-9]*.json >/dev/null 2>&1 ||
            missing="$missing $package"
    done
    [ -z "$missing" ] && return
    if [ -z "$conda" ]; then
        echo "These come from conda-forge:$missing" >&2
        echo "Put micromamba, mamba or conda on the PATH. None of them needs root." >&2
        exit 1
    fi
    echo "Installing from conda-forge into $CONDA_FOLDER:$missing"
    if [ -d "$CONDA_FOLDER/conda-meta" ]; then verb=install; else verb=create; fi
    # shellcheck disable=SC2086 # one word for each package
    "$conda" $verb -q -y -p "$CONDA_FOLDER" --override-channels -c conda-forge $missing || {
        echo "$conda could not install them. Run it by hand, without -q, to see why." >&2
        exit 1
    }
    # libiconv comes along with elfutils, and its header would hide libc's.
    rm -f "$CONDA_FOLDER/include/iconv.h"
}

install() {
    missing=
    for package in $(packages_for "$list" "$@"); do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -z "$missing" ] && return
    apt=$(command -v apt-get || true)
    if [ -n "$conda" ] && { [ -z "$apt" ] || { [ "$(id -u)" != 0 ] && ! sudo -n true 2>/dev/null; }; }; then
        install_with_conda "$@"
    elif [ -n "$apt" ] && { [ "$(id -u)" = 0 ] || command -v sudo >/dev/null; }; then
        echo "Installing:$missing"
        as_root apt-get update -q
        # shellcheck disable=SC2086 # one word for each package
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $missing
    else
        echo "Nothing is installed: that takes apt and root, or micromamba, mamba or conda." >&2
        echo "$list names what is needed for '$*'." >&2
    fi
}

action=$1
shift
case $action in
verify) verify "$@" ;;
install) install "$@" ;;
conda) install_with_conda "$@" ;;
*)
    echo "usage: $0 verify CC [FLAGS...] | install PURPOSE... | conda PURPOSE..." >&2
    exit 2
    ;;
esac
