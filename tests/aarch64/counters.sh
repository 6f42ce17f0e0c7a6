#!/bin/sh
# counters.sh FOLDER
# Prepares in FOLDER the machine that tests/whole/counters.py boots.
set -eu
# shellcheck source=tests/aarch64/cross.sh
. "$(dirname "$0")/cross.sh"

use_folder "$1"
unpack_once busybox-static
cross_make -s -j"$(nproc)" CFLAGS='-O1 -Werror' all
for program in counted prompt_overflows; do
    $cross_cc -O1 -g -D_GNU_SOURCE -pthread -Iinclude -o "$root/usr/bin/$program" \
        "tests/aarch64/$program.c" -L"$root/prun/build/lib" -Wl,-rpath,/prun/build/lib -lprun
done
$cross_cc -O1 -g -D_GNU_SOURCE -static -o "$root/usr/bin/counted-static" -DWITHOUT_REGIONS \
    tests/aarch64/counted.c
pack_root tests/aarch64/serve.sh ! -name '*.a' ! -path './usr/include/*' ! -path '*/perl*' \
    ! -path './prun/build/obj/*'
