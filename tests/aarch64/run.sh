#!/bin/sh
# run.sh FOLDER [PYTEST ARGUMENTS...]
# Cross-builds prun in FOLDER, and runs the tests in an emulated machine.
set -eu
# shellcheck source=tests/aarch64/cross.sh
. "$(dirname "$0")/cross.sh"

use_folder "$1"
shift
unpack_once libopen-trace-format2-dev bash dash coreutils mount procps strace make g++ check \
    python3-pytest
cross_make CFLAGS='-O2 -g -mbranch-protection=standard' all "$root/prun/build/tests/unit"

cp -R tests "$root/prun"
printf '%s\n' "$@" >"$root/prun/arguments"
pack_root tests/aarch64/init.sh

# With return-address signing, and vectors so long that a signal's frame outgrows its ucontext_t.
qemu-system-aarch64 -machine virt -cpu max,pauth-impdef=on -smp 2 -m 4G -nic none -nographic \
    -no-reboot -kernel "$folder/kernel" -initrd "$folder/initrd" \
    -append 'quiet panic=-1 sysctl.abi.sve_default_vector_length=256' </dev/null | tee "$folder/log"
grep -q '^All passed' "$folder/log"
