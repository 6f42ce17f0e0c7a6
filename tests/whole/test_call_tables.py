"""Holds what -g wraps against the real headers and export lists. Each function that it leaves out
is listed here with the reason, so one that a new libc or MPI brings fails a test."""

import re
from pathlib import Path

import pytest

from harness import PRUN, build, need, run

pytestmark = pytest.mark.side_by_side

IO_HEADERS = "stdio.h unistd.h fcntl.h dirent.h aio.h sys/stat.h sys/uio.h sys/sendfile.h sys/file.h sys/xattr.h sys/statvfs.h sys/statfs.h"
IO_LEFT_OUT = {
    "work on memory": r"\w*(asprintf|s[nw]?printf|sw?scanf|obstack_v?printf|alphasort|versionsort|memstream)\w* fmemopen fopencookie swab __fdelt\w+",
    "ask or set the state of a stream, a folder or a request": r"""(clearerr|feof|ferror|fileno)(_unlocked)? f(try|un)?lockfile (fgetpos|ftello?)(64)?
        set(buf|buffer|linebuf|vbuf) fwide dirfd (rewind|seek|tell)dir aio_(cancel|error|init|return)(64)? isatty f?pathconf""",
    "make a descriptor or a stream, whose file is named at its first use": r"dup pipe2? fdopen fdopendir",
    "only make a name": r"tempnam tmpnam(_r)? name_to_handle_at ctermid cuserid (__)?ttyname\w* ttyslot",
    "are obsolete": r"getw putw getpass",
    "wait, and move no data": r"p?select pause u?sleep",
    "concern the process and not a file": r"""_Fork v?fork _exit f?exec\w+ daemon u?alarm s?brk nice acct profil revoke vhangup syscall umask
        f?chdir chroot (__)?get(cwd|wd)\w* get_current_dir_name (__)?(confstr|sysconf)\w* (__)?(get|set)(e|re|res|p)?[ugs]id (tc)?[gs]etpgrp getp?pid gettid
        (__)?[gs]et(domainname|host(id|name)|login|groups)\w* \w+usershell getdtablesize getentropy getopt getpagesize group_member
        process_vm_(read|write)v""",
}

HEAP_LEFT_OUT = {
    "allocate nothing": r"mallinfo2? mallopt malloc_(info|stats|trim|usable_size|[gs]et_state) __libc_(mallinfo|mallopt|freeres|alloca_cutoff)",
    "are private to glibc": r"__libc_(alloc_buffer_\w+|allocate_\w+|reallocarray)",
}

MPI_LEFT_OUT = {
    "convert handles and statuses": r"\w+_(c2f|f2c|f082c|c2f08|f082f|f2f08|toint|fromint)",
    "belong to the tools' interface": r"T_\w+ Pcontrol",
    "describe datatypes, which Type_commit then builds": r"""Type_(?!commit)\w+ Get_(address|count|elements(_x)?) Address Aint_\w+
        Pack(_external)?_size Register_datarep""",
    "keep attributes, names and hints": r"""\w+_keyval Keyval_\w+ \w+_attr Attr_\w+ \w+_[gs]et_name Info_\w+ \w+_get_info Session_set_info""",
    "deal with errors": r"\w*[Ee]rrhandler\w* (Add|Remove)_error_\w+ Error_\w+",
    "work on local objects": r"""Group_\w+ Op_\w+ Status_\w+ Grequest_\w+ Test_cancelled (Buffer_attach|\w+_attach_buffer)
        Comm_(compare|group|remote_\w+|test_inter|get_parent) Win_(get_group|shared_query) Session_get_\w+""",
    "ask about a topology": r"Cart_(coords|get|map|rank|shift) Cartdim_get Dims_create Graph_(get|map|neighbors\w*) Graphdims_get Dist_graph_neighbors\w* Topo_test",
    "ask about an open file, and not the file system": r"File_get_(amode|atomicity|byte_offset|group|position|type_extent|view)",
    "ask about the library": r"""Initialized Finalized Is_thread_main Query_thread Get_(library_version|processor_name|version|hw_resource_info)
        Wtime Wtick Abi_\w+""",
    "are callbacks, or Fortran's helpers": r"[A-Z0-9_]+",
}


def exports(library):
    need("nm")
    rows = [line.split() for line in run("nm", "-D", "--defined-only", library).stdout.splitlines()]
    return {name.split("@")[0] for _, kind, name in rows if kind in "TW" and (name.count("@") != 1)}


def library_of(program, name):
    (path,) = [line.split()[2] for line in run("ldd", program).stdout.splitlines() if re.match(rf"\s*{name}", line)]
    return path


def declared_in(headers):
    Path("all.c").write_text("".join(f"#include <{header}>\n" for header in headers.split()))
    need("gcc")
    assert run("gcc", "-O2", "-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2", "-fsyntax-only", "-aux-info", "declared", "all.c").returncode == 0
    return set(re.findall(r"(\w+) \((?!\*)", Path("declared").read_text()))


def unexplained(library, names, group, left_out, prefix=""):
    result = run(PRUN, "-q", "-g", group, "-o", "e", build("known/where_defined.c"), library, input="\n".join(names))
    wrapped = set(result.stdout.split())
    assert result.returncode == 0 and wrapped
    excused = re.compile(prefix + "(" + "|".join(pattern for patterns in left_out.values() for pattern in patterns.split()) + ")(_c)?")
    return sorted(name for name in names - wrapped if not excused.fullmatch(name))


def libc():
    return library_of(build("known/where_defined.c"), "libc.so")


def test_libcs_io():
    names = exports(libc())
    forms = {name for name in names if re.fullmatch(r"(__isoc\d+_|__)?v?f?w?(scanf|printf)(_chk)?|(__)?f?(get|put)w(c|s|char)(_unlocked)?(_chk)?", name)}
    sockets = {name for name in names if re.fullmatch(r"(__)?(send|recv)(to|from|m?msg)?(_chk)?", name)} - {"__recv", "__sendmmsg"}
    assert unexplained(libc(), names & declared_in(IO_HEADERS) | forms | sockets, "io", IO_LEFT_OUT) == []


def test_libcs_allocation():
    names = exports(libc())
    allocators = {name for name in names if re.fullmatch(r"(__libc_)?(\w?alloc|re?alloc\w*|mall\w+|\w*memalign|pvalloc|aligned_alloc|c?free(_\w*sized)?)", name)}
    assert unexplained(libc(), allocators | names & declared_in("malloc.h") - declared_in("stdio.h"), "heap", HEAP_LEFT_OUT) == []


def test_operators_new_and_delete():
    """An allocator with all the operators that the C++ runtime has."""
    names = {name for name in exports(library_of(build("known/operators.cpp", "-std=c++17"), r"libstdc\+\+")) if re.match("_Z(n[wa]|d[la])", name)}
    assert len(names) >= 20
    Path("operators.c").write_text("".join(f"void {name}(void) {{}}\n" for name in names))
    assert run("gcc", "-shared", "-fPIC", "operators.c", "-o", "liboperators.so").returncode == 0
    assert unexplained("./liboperators.so", names, "heap", {}) == []


def check_mpi_table(library):
    names = {name for name in exports(library) if re.match("P?MPI_", name)}
    assert len(names) > 700 and unexplained(library, names, "mpi", MPI_LEFT_OUT, prefix="P?MPI_") == []


@pytest.mark.parametrize("family", ["mpich", "openmpi"])
def test_mpi(family):
    check_mpi_table(library_of(build("known/ranks.c", compiler=f"mpicc.{family}"), r"libmpi(ch)?\.so"))
