#include "sampler/calls/mpi_files.h"

#include <fcntl.h>

#include "base/table.h"
#include "sampler/calls/files.h"

enum { MOST_OPEN_FILES = 1024, OPENED_NAME = 1, OPENED_HANDLE = 4 };

/* An MPI_File is a pointer in every ABI. */
static struct open_file {
    _Atomic long handle; /* 0 while the entry is free */
    uint32_t file;
} open_files[MOST_OPEN_FILES];
static _Atomic unsigned used;

static struct open_file *find(long handle)
{
    for (unsigned i = 0; handle && i < used; i++)
        if (open_files[i].handle == handle)
            return &open_files[i];
    return NULL;
}

static void add(long handle, uint32_t file)
{
    struct open_file *entry = find(handle);
    for (unsigned i = 0; !entry && i < MOST_OPEN_FILES; i++)
        if (atomic_compare_exchange_strong(&open_files[i].handle, &(long){0}, handle)) {
            entry = &open_files[i];
            for (unsigned known = used; known <= i;)
                atomic_compare_exchange_weak(&used, &known, i + 1);
        }
    if (entry)
        entry->file = file;
}

uint32_t mpi_file_before_call(const struct mpi_call *call)
{
    long first = call->arguments[0];
    if (call->id == CALL_MPI_File_open || call->id == CALL_MPI_File_delete || !first)
        return 0;
    bool closes = call->id == CALL_MPI_File_close;
    struct open_file *entry = find(closes ? *(const long *)first : first);
    uint32_t file = entry ? entry->file : 0;
    if (entry && closes)
        entry->handle = 0;
    return file;
}

/* ROMIO takes a prefix such as "ufs:" for the kind of file system. */
static uint32_t file_of_name(const char *name)
{
    uint32_t file = file_of_existing_path(name);
    const char *colon = strchr(name, ':');
    return file || !colon ? file : file_of_existing_path(colon + 1);
}

uint32_t mpi_file_after_call(const struct mpi_call *call, uint32_t file)
{
    const long *a = call->arguments;
    if (call->id == CALL_MPI_File_delete)
        return file_of_path(AT_FDCWD, (const char *)a[0]);
    if (call->id != CALL_MPI_File_open || !a[OPENED_NAME] || !a[OPENED_HANDLE])
        return file;
    file = file_of_name((const char *)a[OPENED_NAME]);
    add(*(const long *)a[OPENED_HANDLE], file);
    return file;
}
