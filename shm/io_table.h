/* The functions of libc that -g io counts. Arguments are numbered from 0. */
#pragma once

/* clang-format off */
/* Symbol, the name shown, what names its file, the argument that does, and how its bytes are
 * found. `read` comes first. */
#define IO_CALLS(X) \
    X(read, read, FD, 0, RESULT) \
    X(readv, readv, FD, 0, RESULT) \
    X(pread, pread, FD, 0, RESULT) \
    X(preadv, preadv, FD, 0, RESULT) \
    X(write, write, FD, 0, RESULT) \
    X(writev, writev, FD, 0, RESULT) \
    X(pwrite, pwrite, FD, 0, RESULT) \
    X(pwritev, pwritev, FD, 0, RESULT) \
    X(pread64, pread, FD, 0, RESULT) \
    X(pwrite64, pwrite, FD, 0, RESULT) \
    X(preadv64, preadv, FD, 0, RESULT) \
    X(pwritev64, pwritev, FD, 0, RESULT) \
    X(__read_chk, read, FD, 0, RESULT) \
    X(__pread_chk, pread, FD, 0, RESULT) \
    X(__pread64_chk, pread, FD, 0, RESULT) \
    X(sendfile, sendfile, FD, 0, RESULT) \
    X(sendfile64, sendfile, FD, 0, RESULT) \
    X(copy_file_range, copy_file_range, FD, 2, RESULT) \
    X(lseek, lseek, FD, 0, NONE) \
    X(lseek64, lseek, FD, 0, NONE) \
    X(fsync, fsync, FD, 0, NONE) \
    X(fdatasync, fdatasync, FD, 0, NONE) \
    X(ftruncate, ftruncate, FD, 0, NONE) \
    X(ftruncate64, ftruncate, FD, 0, NONE) \
    X(__read, read, FD, 0, RESULT) \
    X(__write, write, FD, 0, RESULT) \
    X(__pread64, pread, FD, 0, RESULT) \
    X(__pwrite64, pwrite, FD, 0, RESULT) \
    X(preadv2, preadv, FD, 0, RESULT) \
    X(preadv64v2, preadv, FD, 0, RESULT) \
    X(pwritev2, pwritev, FD, 0, RESULT) \
    X(pwritev64v2, pwritev, FD, 0, RESULT) \
    X(send, send, FD, 0, RESULT) \
    X(__send, send, FD, 0, RESULT) \
    X(sendto, sendto, FD, 0, RESULT) \
    X(sendmsg, sendmsg, FD, 0, RESULT) \
    X(recv, recv, FD, 0, RESULT) \
    X(__recv_chk, recv, FD, 0, RESULT) \
    X(recvfrom, recvfrom, FD, 0, RESULT) \
    X(__recvfrom_chk, recvfrom, FD, 0, RESULT) \
    X(recvmsg, recvmsg, FD, 0, RESULT) \
    X(vmsplice, vmsplice, FD, 0, RESULT) \
    X(splice, splice, FD, 2, RESULT) \
    X(tee, tee, FD, 1, RESULT) \
    X(vdprintf, vdprintf, FD, 0, PRINTED) \
    X(__vdprintf_chk, vdprintf, FD, 0, PRINTED) \
    X(__lseek, lseek, FD, 0, NONE) \
    X(syncfs, syncfs, FD, 0, NONE) \
    X(sync_file_range, sync_file_range, FD, 0, NONE) \
    X(readahead, readahead, FD, 0, NONE) \
    X(flock, flock, FD, 0, NONE) \
    X(fcntl, fcntl, FD, 0, NONE) \
    X(fcntl64, fcntl, FD, 0, NONE) \
    X(sendmmsg, sendmmsg, FD, 0, NONE) \
    X(recvmmsg, recvmmsg, FD, 0, NONE) \
    X(getdirentries, getdirentries, FD, 0, NONE) \
    X(getdirentries64, getdirentries, FD, 0, NONE) \
    X(fchmod, fchmod, FD, 0, NONE) \
    X(fchown, fchown, FD, 0, NONE) \
    X(futimens, futimens, FD, 0, NONE) \
    X(futimes, futimes, FD, 0, NONE) \
    X(getdents64, getdents64, FD, 0, NONE) \
    X(fgetxattr, fgetxattr, FD, 0, NONE) \
    X(fsetxattr, fsetxattr, FD, 0, NONE) \
    X(flistxattr, flistxattr, FD, 0, NONE) \
    X(fremovexattr, fremovexattr, FD, 0, NONE) \
    X(fstat, fstat, FD, 0, NONE) \
    X(fstat64, fstat, FD, 0, NONE) \
    X(fstatfs, fstatfs, FD, 0, NONE) \
    X(fstatfs64, fstatfs, FD, 0, NONE) \
    X(fstatvfs, fstatvfs, FD, 0, NONE) \
    X(fstatvfs64, fstatvfs, FD, 0, NONE) \
    X(fallocate, fallocate, FD, 0, NONE) \
    X(fallocate64, fallocate, FD, 0, NONE) \
    X(posix_fallocate, posix_fallocate, FD, 0, NONE) \
    X(posix_fallocate64, posix_fallocate, FD, 0, NONE) \
    X(posix_fadvise, posix_fadvise, FD, 0, NONE) \
    X(posix_fadvise64, posix_fadvise, FD, 0, NONE) \
    X(lockf, lockf, FD, 0, NONE) \
    X(lockf64, lockf, FD, 0, NONE) \
    X(__fxstat, fstat, FD, 1, NONE) \
    X(__fxstat64, fstat, FD, 1, NONE) \
    X(aio_read, aio_read, REQUEST, 0, REQUESTED) \
    X(aio_read64, aio_read, REQUEST, 0, REQUESTED) \
    X(aio_write, aio_write, REQUEST, 0, REQUESTED) \
    X(aio_write64, aio_write, REQUEST, 0, REQUESTED) \
    X(aio_fsync, aio_fsync, REQUEST, 1, NONE) \
    X(aio_fsync64, aio_fsync, REQUEST, 1, NONE) \
    X(aio_suspend, aio_suspend, NONE, 0, NONE) \
    X(aio_suspend64, aio_suspend, NONE, 0, NONE) \
    X(lio_listio, lio_listio, NONE, 0, NONE) \
    X(lio_listio64, lio_listio, NONE, 0, NONE) \
    X(sync, sync, NONE, 0, NONE) \
    X(msync, msync, NONE, 0, NONE) \
    X(fcloseall, fcloseall, NONE, 0, NONE) \
    X(open, open, NEW_FD, 0, NONE) \
    X(open64, open, NEW_FD, 0, NONE) \
    X(__open_2, open, NEW_FD, 0, NONE) \
    X(__open64_2, open, NEW_FD, 0, NONE) \
    X(openat, openat, NEW_FD, 0, NONE) \
    X(openat64, openat, NEW_FD, 0, NONE) \
    X(creat, creat, NEW_FD, 0, NONE) \
    X(creat64, creat, NEW_FD, 0, NONE) \
    X(__open, open, NEW_FD, 0, NONE) \
    X(__open64, open, NEW_FD, 0, NONE) \
    X(__openat_2, openat, NEW_FD, 0, NONE) \
    X(__openat64_2, openat, NEW_FD, 0, NONE) \
    X(shm_open, shm_open, NEW_FD, 0, NONE) \
    X(memfd_create, memfd_create, NEW_FD, 0, NONE) \
    X(open_by_handle_at, open_by_handle_at, NEW_FD, 0, NONE) \
    X(mkstemp, mkstemp, NEW_FD, 0, NONE) \
    X(mkstemp64, mkstemp, NEW_FD, 0, NONE) \
    X(mkostemp, mkostemp, NEW_FD, 0, NONE) \
    X(mkostemp64, mkostemp, NEW_FD, 0, NONE) \
    X(mkstemps, mkstemps, NEW_FD, 0, NONE) \
    X(mkstemps64, mkstemps, NEW_FD, 0, NONE) \
    X(mkostemps, mkostemps, NEW_FD, 0, NONE) \
    X(mkostemps64, mkostemps, NEW_FD, 0, NONE) \
    X(close, close, CLOSED_FD, 0, NONE) \
    X(dup2, dup2, CLOSED_FD, 1, NONE) \
    X(dup3, dup3, CLOSED_FD, 1, NONE) \
    X(__close, close, CLOSED_FD, 0, NONE) \
    X(mq_close, mq_close, CLOSED_FD, 0, NONE) \
    X(__dup2, dup2, CLOSED_FD, 1, NONE) \
    X(closefrom, closefrom, CLOSED_FDS, 0, NONE) \
    X(close_range, close_range, CLOSED_FDS, 0, NONE) \
    X(login_tty, login_tty, CLOSED_FDS, 0, NONE) \
    X(access, access, PATH, 0, NONE) \
    X(euidaccess, euidaccess, PATH, 0, NONE) \
    X(eaccess, euidaccess, PATH, 0, NONE) \
    X(unlink, unlink, PATH, 0, NONE) \
    X(remove, remove, PATH, 0, NONE) \
    X(rename, rename, PATH, 0, NONE) \
    X(mkdir, mkdir, PATH, 0, NONE) \
    X(rmdir, rmdir, PATH, 0, NONE) \
    X(chmod, chmod, PATH, 0, NONE) \
    X(lchmod, lchmod, PATH, 0, NONE) \
    X(mkfifo, mkfifo, PATH, 0, NONE) \
    X(mknod, mknod, PATH, 0, NONE) \
    X(chown, chown, PATH, 0, NONE) \
    X(lchown, lchown, PATH, 0, NONE) \
    X(utime, utime, PATH, 0, NONE) \
    X(utimes, utimes, PATH, 0, NONE) \
    X(readlink, readlink, PATH, 0, NONE) \
    X(__readlink_chk, readlink, PATH, 0, NONE) \
    X(getxattr, getxattr, PATH, 0, NONE) \
    X(lgetxattr, lgetxattr, PATH, 0, NONE) \
    X(setxattr, setxattr, PATH, 0, NONE) \
    X(lsetxattr, lsetxattr, PATH, 0, NONE) \
    X(listxattr, listxattr, PATH, 0, NONE) \
    X(llistxattr, llistxattr, PATH, 0, NONE) \
    X(removexattr, removexattr, PATH, 0, NONE) \
    X(lremovexattr, lremovexattr, PATH, 0, NONE) \
    X(stat, stat, PATH, 0, NONE) \
    X(stat64, stat, PATH, 0, NONE) \
    X(lstat, lstat, PATH, 0, NONE) \
    X(lstat64, lstat, PATH, 0, NONE) \
    X(statfs, statfs, PATH, 0, NONE) \
    X(statfs64, statfs, PATH, 0, NONE) \
    X(statvfs, statvfs, PATH, 0, NONE) \
    X(statvfs64, statvfs, PATH, 0, NONE) \
    X(truncate, truncate, PATH, 0, NONE) \
    X(truncate64, truncate, PATH, 0, NONE) \
    X(scandir, scandir, PATH, 0, NONE) \
    X(scandir64, scandir, PATH, 0, NONE) \
    X(link, link, PATH, 1, NONE) \
    X(symlink, symlink, PATH, 1, NONE) \
    X(__xstat, stat, PATH, 1, NONE) \
    X(__xstat64, stat, PATH, 1, NONE) \
    X(__lxstat, lstat, PATH, 1, NONE) \
    X(__lxstat64, lstat, PATH, 1, NONE) \
    X(statx, statx, PATH_AT, 0, NONE) \
    X(faccessat, faccessat, PATH_AT, 0, NONE) \
    X(unlinkat, unlinkat, PATH_AT, 0, NONE) \
    X(renameat, renameat, PATH_AT, 0, NONE) \
    X(renameat2, renameat2, PATH_AT, 0, NONE) \
    X(mkdirat, mkdirat, PATH_AT, 0, NONE) \
    X(mkfifoat, mkfifoat, PATH_AT, 0, NONE) \
    X(mknodat, mknodat, PATH_AT, 0, NONE) \
    X(scandirat, scandirat, PATH_AT, 0, NONE) \
    X(scandirat64, scandirat, PATH_AT, 0, NONE) \
    X(fchmodat, fchmodat, PATH_AT, 0, NONE) \
    X(fchownat, fchownat, PATH_AT, 0, NONE) \
    X(utimensat, utimensat, PATH_AT, 0, NONE) \
    X(readlinkat, readlinkat, PATH_AT, 0, NONE) \
    X(__readlinkat_chk, readlinkat, PATH_AT, 0, NONE) \
    X(fstatat, fstatat, PATH_AT, 0, NONE) \
    X(fstatat64, fstatat, PATH_AT, 0, NONE) \
    X(symlinkat, symlinkat, PATH_AT, 1, NONE) \
    X(__fxstatat, fstatat, PATH_AT, 1, NONE) \
    X(__fxstatat64, fstatat, PATH_AT, 1, NONE) \
    X(linkat, linkat, PATH_AT, 2, NONE) \
    X(opendir, opendir, NEW_FOLDER, 0, NONE) \
    X(readdir, readdir, FOLDER, 0, NONE) \
    X(readdir64, readdir, FOLDER, 0, NONE) \
    X(readdir_r, readdir, FOLDER, 0, NONE) \
    X(readdir64_r, readdir, FOLDER, 0, NONE) \
    X(closedir, closedir, CLOSED_FOLDER, 0, NONE) \
    X(fopen, fopen, NEW_STREAM, 0, NONE) \
    X(fopen64, fopen, NEW_STREAM, 0, NONE) \
    X(tmpfile, tmpfile, NEW_STREAM, 0, NONE) \
    X(tmpfile64, tmpfile, NEW_STREAM, 0, NONE) \
    X(popen, popen, NEW_STREAM, 0, NONE) \
    X(freopen, freopen, CLOSED_STREAM, 2, NONE) \
    X(freopen64, freopen, CLOSED_STREAM, 2, NONE) \
    X(fclose, fclose, CLOSED_STREAM, 0, NONE) \
    X(pclose, pclose, CLOSED_STREAM, 0, NONE) \
    X(endmntent, endmntent, CLOSED_STREAM, 0, NONE) \
    X(fread, fread, STREAM, 3, ITEMS) \
    X(fwrite, fwrite, STREAM, 3, ITEMS) \
    X(fread_unlocked, fread_unlocked, STREAM, 3, ITEMS) \
    X(fwrite_unlocked, fwrite_unlocked, STREAM, 3, ITEMS) \
    X(__fread_chk, fread, STREAM, 4, CHECKED_ITEMS) \
    X(fgets, fgets, STREAM, 2, LINE) \
    X(__fgets_chk, fgets, STREAM, 3, LINE) \
    X(getline, getline, STREAM, 2, RESULT) \
    X(getdelim, getdelim, STREAM, 3, RESULT) \
    X(__getdelim, getdelim, STREAM, 3, RESULT) \
    X(fputs, fputs, STREAM, 1, TEXT) \
    X(fputc, fputc, STREAM, 1, CHARACTER) \
    X(putc, putc, STREAM, 1, CHARACTER) \
    X(fgetc, fgetc, STREAM, 0, CHARACTER) \
    X(getc, getc, STREAM, 0, CHARACTER) \
    X(fflush, fflush, STREAM, 0, NONE) \
    X(fseek, fseek, STREAM, 0, NONE) \
    X(fseeko, fseeko, STREAM, 0, NONE) \
    X(fseeko64, fseeko, STREAM, 0, NONE) \
    X(vfprintf, vfprintf, STREAM, 0, PRINTED) \
    X(__vfprintf_chk, vfprintf, STREAM, 0, PRINTED) \
    X(__fread_unlocked_chk, fread_unlocked, STREAM, 4, CHECKED_ITEMS) \
    X(fgets_unlocked, fgets_unlocked, STREAM, 2, LINE) \
    X(__fgets_unlocked_chk, fgets_unlocked, STREAM, 3, LINE) \
    X(fputs_unlocked, fputs_unlocked, STREAM, 1, TEXT) \
    X(_IO_getc, getc, STREAM, 0, CHARACTER) \
    X(fgetc_unlocked, fgetc_unlocked, STREAM, 0, CHARACTER) \
    X(getc_unlocked, getc_unlocked, STREAM, 0, CHARACTER) \
    X(fgetwc, fgetwc, STREAM, 0, CHARACTER) \
    X(getwc, getwc, STREAM, 0, CHARACTER) \
    X(fgetwc_unlocked, fgetwc_unlocked, STREAM, 0, CHARACTER) \
    X(getwc_unlocked, getwc_unlocked, STREAM, 0, CHARACTER) \
    X(_IO_putc, putc, STREAM, 1, CHARACTER) \
    X(fputc_unlocked, fputc_unlocked, STREAM, 1, CHARACTER) \
    X(putc_unlocked, putc_unlocked, STREAM, 1, CHARACTER) \
    X(fputwc, fputwc, STREAM, 1, CHARACTER) \
    X(putwc, putwc, STREAM, 1, CHARACTER) \
    X(fputwc_unlocked, fputwc_unlocked, STREAM, 1, CHARACTER) \
    X(putwc_unlocked, putwc_unlocked, STREAM, 1, CHARACTER) \
    X(__uflow, __uflow, STREAM, 0, LAST_INLINED) \
    X(__overflow, __overflow, STREAM, 0, LAST_INLINED) \
    X(ungetc, ungetc, STREAM, 1, PUSHED_BACK) \
    X(ungetwc, ungetwc, STREAM, 1, PUSHED_BACK) \
    X(fgetws, fgetws, STREAM, 2, WIDE_LINE) \
    X(fgetws_unlocked, fgetws_unlocked, STREAM, 2, WIDE_LINE) \
    X(__fgetws_chk, fgetws, STREAM, 3, WIDE_LINE) \
    X(__fgetws_unlocked_chk, fgetws_unlocked, STREAM, 3, WIDE_LINE) \
    X(fputws, fputws, STREAM, 1, WIDE_TEXT) \
    X(fputws_unlocked, fputws_unlocked, STREAM, 1, WIDE_TEXT) \
    X(vfwprintf, vfwprintf, STREAM, 0, PRINTED) \
    X(__vfwprintf_chk, vfwprintf, STREAM, 0, PRINTED) \
    X(fflush_unlocked, fflush_unlocked, STREAM, 0, NONE) \
    X(rewind, rewind, STREAM, 0, NONE) \
    X(fsetpos, fsetpos, STREAM, 0, NONE) \
    X(fsetpos64, fsetpos, STREAM, 0, NONE) \
    X(vfscanf, vfscanf, STREAM, 0, SCANNED) \
    X(__vfscanf, vfscanf, STREAM, 0, SCANNED) \
    X(__isoc99_vfscanf, vfscanf, STREAM, 0, SCANNED) \
    X(__isoc23_vfscanf, vfscanf, STREAM, 0, SCANNED) \
    X(vfwscanf, vfwscanf, STREAM, 0, NONE) \
    X(__isoc99_vfwscanf, vfwscanf, STREAM, 0, NONE) \
    X(__isoc23_vfwscanf, vfwscanf, STREAM, 0, NONE) \
    X(getchar, getchar, STDIN, 0, CHARACTER) \
    X(getchar_unlocked, getchar_unlocked, STDIN, 0, CHARACTER) \
    X(getwchar, getwchar, STDIN, 0, CHARACTER) \
    X(getwchar_unlocked, getwchar_unlocked, STDIN, 0, CHARACTER) \
    X(vscanf, vscanf, STDIN, 0, SCANNED) \
    X(__isoc99_vscanf, vscanf, STDIN, 0, SCANNED) \
    X(__isoc23_vscanf, vscanf, STDIN, 0, SCANNED) \
    X(vwscanf, vwscanf, STDIN, 0, NONE) \
    X(__isoc99_vwscanf, vwscanf, STDIN, 0, NONE) \
    X(__isoc23_vwscanf, vwscanf, STDIN, 0, NONE) \
    X(puts, puts, STDOUT, 0, TEXT_LINE) \
    X(putchar, putchar, STDOUT, 0, CHARACTER) \
    X(vprintf, vprintf, STDOUT, 0, PRINTED) \
    X(__vprintf_chk, vprintf, STDOUT, 0, PRINTED) \
    X(putchar_unlocked, putchar_unlocked, STDOUT, 0, CHARACTER) \
    X(putwchar, putwchar, STDOUT, 0, CHARACTER) \
    X(putwchar_unlocked, putwchar_unlocked, STDOUT, 0, CHARACTER) \
    X(vwprintf, vwprintf, STDOUT, 0, PRINTED) \
    X(__vwprintf_chk, vwprintf, STDOUT, 0, PRINTED) \
    X(perror, perror, STDERR, 0, NONE)

/* The same, then the twin that takes a va_list, and the number of arguments before that. */
#define VARIADIC_IO_CALLS(X) \
    X(fprintf, fprintf, STREAM, 0, PRINTED, vfprintf, 2) \
    X(__fprintf_chk, fprintf, STREAM, 0, PRINTED, __vfprintf_chk, 3) \
    X(printf, printf, STDOUT, 0, PRINTED, vprintf, 1) \
    X(__printf_chk, printf, STDOUT, 0, PRINTED, __vprintf_chk, 2) \
    X(dprintf, dprintf, FD, 0, PRINTED, vdprintf, 2) \
    X(__dprintf_chk, dprintf, FD, 0, PRINTED, __vdprintf_chk, 3) \
    X(fwprintf, fwprintf, STREAM, 0, PRINTED, vfwprintf, 2) \
    X(__fwprintf_chk, fwprintf, STREAM, 0, PRINTED, __vfwprintf_chk, 3) \
    X(wprintf, wprintf, STDOUT, 0, PRINTED, vwprintf, 1) \
    X(__wprintf_chk, wprintf, STDOUT, 0, PRINTED, __vwprintf_chk, 2) \
    X(fscanf, fscanf, STREAM, 0, SCANNED, vfscanf, 2) \
    X(__isoc99_fscanf, fscanf, STREAM, 0, SCANNED, __isoc99_vfscanf, 2) \
    X(__isoc23_fscanf, fscanf, STREAM, 0, SCANNED, __isoc23_vfscanf, 2) \
    X(scanf, scanf, STDIN, 0, SCANNED, vscanf, 1) \
    X(__isoc99_scanf, scanf, STDIN, 0, SCANNED, __isoc99_vscanf, 1) \
    X(__isoc23_scanf, scanf, STDIN, 0, SCANNED, __isoc23_vscanf, 1) \
    X(fwscanf, fwscanf, STREAM, 0, NONE, vfwscanf, 2) \
    X(__isoc99_fwscanf, fwscanf, STREAM, 0, NONE, __isoc99_vfwscanf, 2) \
    X(__isoc23_fwscanf, fwscanf, STREAM, 0, NONE, __isoc23_vfwscanf, 2) \
    X(wscanf, wscanf, STDIN, 0, NONE, vwscanf, 1) \
    X(__isoc99_wscanf, wscanf, STDIN, 0, NONE, __isoc99_vwscanf, 1) \
    X(__isoc23_wscanf, wscanf, STDIN, 0, NONE, __isoc23_vwscanf, 1)
/* clang-format on */
