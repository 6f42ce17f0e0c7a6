#!/bin/sh
# bundle.sh CONDA_FOLDER TREE FILE...
# Copies the libraries of CONDA_FOLDER that these files of the installed TREE need, directly or not,
# into TREE/lib/prun/conda, and their licences into TREE/share/doc/prun/licenses.
set -eu
umask 022

conda=$1 tree=$2
shift 2
libraries=$tree/lib/prun/conda
licenses=$tree/share/doc/prun/licenses
patchelf=$conda/bin/patchelf
bundled=' '

needed_from_conda() {
    for name in $("$patchelf" --print-needed "$1"); do
        if [ -e "$conda/lib/$name" ]; then echo "$name"; fi
    done
}

field_of() {
    sed -n "s/^ *\"$2\": \"\(.*\)\",\{0,1\}\$/\1/p" "$1" | head -n 1
}

license_texts_of() {
    echo "$(field_of "$1" extracted_package_dir)/info/licenses"
}

copy_license() {
    record=$(grep -lF "\"lib/$1\"" "$conda"/conda-meta/*.json | head -n 1)
    package=$(basename "$record" .json)
    mkdir -p "$licenses/$package"
    # A package has the texts beside its recipe, or installs them.
    texts=$(license_texts_of "$record")
    if [ -d "$texts" ]; then cp -R "$texts/." "$licenses/$package"; fi
    sed -n 's|^ *"\(share/licenses/[^"]*\)",\{0,1\}$|\1|p' "$record" | while read -r text; do
        cp "$conda/$text" "$licenses/$package"
    done
    if [ -z "$(ls "$licenses/$package")" ]; then
        echo "The licence of $package is gone from conda's cache. Delete $conda and try again." >&2
        exit 1
    fi
    license=$(field_of "$record" license)
    echo "$1 is from conda-forge's $package, under $license." >>"$licenses/README"
    # The LGPL and GCC's exception only amend the GPL, whose text their packages leave out.
    case $license in
    *GPL-3*) cp "$(license_texts_of "$conda"/conda-meta/patchelf-*.json)/COPYING" "$licenses/GPL-3" ;;
    esac
}

# DT_RPATH comes before LD_LIBRARY_PATH, where a user's modules may have put other versions. A file
# that needs nothing gets none, since the loader would also search it for what that file loads.
point_at_libraries() {
    if [ -z "$(needed_from_conda "$1")" ]; then
        "$patchelf" --remove-rpath "$1"
    else
        way=$(realpath --relative-to="$(dirname "$1")" "$libraries")
        "$patchelf" --force-rpath --set-rpath "\$ORIGIN/${way%.}" "$1"
    fi
}

bundle_needs_of() {
    for name in $(needed_from_conda "$1"); do
        case $bundled in *" $name "*) continue ;; esac
        bundled="$bundled$name "
        install "$conda/lib/$name" "$libraries/$name"
        "${STRIP:-strip}" --strip-unneeded "$libraries/$name"
        copy_license "$name"
        bundle_needs_of "$libraries/$name"
    done
    point_at_libraries "$1"
}

rm -rf "$licenses"
mkdir -p "$libraries" "$licenses"
for file in "$@"; do
    if [ ! -L "$tree/$file" ] && [ "$(head -c 4 "$tree/$file" | tail -c 3)" = ELF ]; then
        bundle_needs_of "$tree/$file"
    fi
done
chmod -R a+rX,go-w "$licenses"
