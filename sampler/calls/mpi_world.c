#include "sampler/calls/mpi_world.h"

#include <stdatomic.h>

#include "base/table.h"

enum { MOST_SESSIONS = 64 };

static struct session {
    _Atomic long handle; /* 0 while the slot is free */
    _Atomic long world_group;
    const struct mpi_abi *_Atomic abi;
} sessions[MOST_SESSIONS];

static bool has_world(const struct mpi_abi *abi)
{
    int has_begun = 0, has_ended = 1;
    abi->mpi->Initialized(&has_begun);
    abi->mpi->Finalized(&has_ended);
    return has_begun && !has_ended;
}

bool mpi_is_running(const struct mpi_abi *abi)
{
    if (has_world(abi))
        return true;
    TABLE_EACH (slot, sessions)
        if (slot->abi == abi)
            return true;
    return false;
}

void mpi_add_session(const struct mpi_abi *abi, long session)
{
    TABLE_EACH (slot, sessions) {
        long free = 0, group = 0;
        if (!atomic_compare_exchange_strong(&slot->handle, &free, session))
            continue;
        if (abi->mpi->Group_from_session_pset &&
            abi->mpi->Group_from_session_pset(session, "mpi://WORLD", &group) == 0)
            slot->world_group = group;
        slot->abi = abi;
        return;
    }
}

void mpi_remove_session(const struct mpi_abi *abi, long session)
{
    TABLE_EACH (slot, sessions)
        if (session && slot->handle == session && slot->abi == abi) {
            slot->abi = NULL;
            mpi_free_group(abi, atomic_exchange(&slot->world_group, 0));
            slot->handle = 0;
        }
}

bool mpi_is_world(const struct mpi_abi *abi, long communicator)
{
    return has_world(abi) && mpi_handle(abi, communicator) == mpi_world(abi);
}

long mpi_group_of_peers(const struct mpi_abi *abi, long communicator)
{
    long group = 0;
    int is_inter = 0;
    if (mpi_is_world(abi, communicator))
        return 0;
    abi->mpi->Comm_test_inter(communicator, &is_inter);
    (is_inter ? abi->mpi->Comm_remote_group : abi->mpi->Comm_group)(communicator, &group);
    return group;
}

static long world_group_of_a_session(const struct mpi_abi *abi)
{
    TABLE_EACH (slot, sessions) {
        long group = slot->world_group;
        if (group && slot->abi == abi)
            return group;
    }
    return 0;
}

int mpi_world_rank(const struct mpi_abi *abi, long group, int rank)
{
    if (!group || rank < 0)
        return rank;
    long own = 0;
    int size = 0, translated = -1;
    if (has_world(abi))
        abi->mpi->Comm_group(mpi_world(abi), &own);
    long all = own ? own : world_group_of_a_session(abi);
    if (all && abi->mpi->Group_size(group, &size) == 0 && rank < size)
        abi->mpi->Group_translate_ranks(group, 1, &rank, all, &translated);
    mpi_free_group(abi, own);
    return translated;
}

void mpi_free_group(const struct mpi_abi *abi, long group)
{
    if (group)
        abi->mpi->Group_free(&group);
}
