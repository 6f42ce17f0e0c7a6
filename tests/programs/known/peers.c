/* Three ranks send by every route. Each notes what it moves, by the ranks of the whole job, and
 * prints those sums as "FROM TO MESSAGES BYTES". */
#include "../burn.h"
#include "mpi_start.h"

enum { RANKS = 3, ROOM = 4096 };

static int rank;
static long messages[RANKS][RANKS], bytes[RANKS][RANKS];
static char out[ROOM], in[ROOM];

static void note(int from, int to, int size)
{
    messages[from][to]++;
    bytes[from][to] += size;
}

/* No two calls of the run move the same amount, so that no two mistakes cancel. */
static int next_size(void)
{
    static int calls;
    return 8 * (RANKS * ++calls + rank);
}

/* To the next rank of the communicator, which is `to` in the whole job. */
static void send_by_every_call(MPI_Comm ring, int to)
{
    typedef int blocking(const void *, int, MPI_Datatype, int, int, MPI_Comm);
    typedef int with_request(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    blocking *const plain[] = {MPI_Send, MPI_Bsend, MPI_Ssend, MPI_Rsend};
    with_request *const immediate[] = {MPI_Isend, MPI_Ibsend, MPI_Issend, MPI_Irsend};
    with_request *const persistent[] = {MPI_Send_init, MPI_Bsend_init, MPI_Ssend_init,
                                        MPI_Rsend_init};
    static char room[4][ROOM];
    int own;
    MPI_Comm_rank(ring, &own);
    int next = (own + 1) % RANKS, last = (own + RANKS - 1) % RANKS;
    for (int mode = 0; mode < 4; mode++) {
        MPI_Request requests[6];
        for (int i = 0; i < 4; i++)
            MPI_Irecv(room[i], ROOM, MPI_BYTE, last, 0, ring, &requests[i]);
        MPI_Barrier(ring);
        int size = next_size();
        plain[mode](out, size / 8, MPI_DOUBLE, next, 0, ring);
        note(rank, to, size);
        immediate[mode](out, size = next_size(), MPI_BYTE, next, 0, ring, &requests[4]);
        note(rank, to, size);
        persistent[mode](out, size = next_size(), MPI_BYTE, next, 0, ring, &requests[5]);
        MPI_Start(&requests[5]);
        MPI_Wait(&requests[5], MPI_STATUS_IGNORE);
        MPI_Startall(1, &requests[5]);
        note(rank, to, size);
        note(rank, to, size);
        MPI_Waitall(6, requests, (MPI_Status[6]){0});
        MPI_Request_free(&requests[5]);
    }
    int size = next_size();
    MPI_Sendrecv(out, size, MPI_BYTE, next, 0, in, ROOM, MPI_BYTE, last, 0, ring,
                 MPI_STATUS_IGNORE);
    note(rank, to, size);
    MPI_Sendrecv_replace(in, 3, MPI_BYTE, next, 0, last, 0, ring, MPI_STATUS_IGNORE);
    note(rank, to, 3);
    MPI_Send(out, 5, MPI_BYTE, MPI_PROC_NULL, 0, ring);
}

static void reach_into_window(MPI_Comm ring, int target)
{
    int own, size;
    long old[2];
    char *base;
    MPI_Win window;
    MPI_Comm_rank(ring, &own);
    int next = (own + 1) % RANKS;
    MPI_Win_allocate(4L * ROOM, 1, MPI_INFO_NULL, ring, &base, &window);
    MPI_Win_fence(0, window);
    size = next_size();
    MPI_Put(out, size, MPI_BYTE, next, 0, size, MPI_BYTE, window);
    note(rank, target, size);
    size = next_size();
    MPI_Get(in, size, MPI_BYTE, next, ROOM, size, MPI_BYTE, window);
    note(target, rank, size);
    MPI_Accumulate(out, 3, MPI_INT, next, 2L * ROOM, 3, MPI_INT, MPI_SUM, window);
    note(rank, target, 12);
    MPI_Fetch_and_op(out, &old[0], MPI_LONG, next, 3L * ROOM, MPI_SUM, window);
    note(target, rank, 8);
    MPI_Get_accumulate(out, 1, MPI_INT, &old[1], 1, MPI_INT, next, 3L * ROOM + 8, 1, MPI_INT,
                       MPI_SUM, window);
    note(target, rank, 4);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* Rank 0 is one side, and the others are the other in reverse. */
static void cross_bridge(void)
{
    MPI_Comm side, bridge;
    MPI_Comm_split(world, rank > 0, -rank, &side);
    MPI_Intercomm_create(side, 0, world, rank ? 0 : 2, 1, &bridge);
    if (rank != 1) {
        int size = next_size();
        MPI_Sendrecv(out, size, MPI_BYTE, 0, 0, in, ROOM, MPI_BYTE, 0, 0, bridge,
                     MPI_STATUS_IGNORE);
        note(rank, 2 - rank, size);
    }
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&side);
}

static int free_inner(MPI_Comm outer, int key, void *inner, void *unused)
{
    (void)outer, (void)key, (void)unused;
    return MPI_Comm_free(inner);
}

/* The rings run both ways, and each is likely to get the handle of the one before. Every other is
 * freed inside another call, as PETSc's are. */
static void go_round(int turn)
{
    int key, step = turn % 2 ? 1 : RANKS - 1;
    MPI_Comm ring, outer;
    MPI_Comm_dup(world, &outer);
    MPI_Comm_split(world, 0, turn % 2 ? rank : -rank, &ring);
    send_by_every_call(ring, (rank + step) % RANKS);
    reach_into_window(ring, (rank + step) % RANKS);
    if (turn % 2) {
        MPI_Comm_free(&ring);
    } else {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
        MPI_Comm_set_attr(outer, key, &ring);
        MPI_Comm_free_keyval(&key);
    }
    MPI_Comm_free(&outer);
}

int main(void)
{
    static char buffer[16 * ROOM];
    start_mpi();
    MPI_Comm_rank(world, &rank);
    MPI_Buffer_attach(buffer, sizeof buffer);
    send_by_every_call(world, (rank + 1) % RANKS);
    for (int turn = 0; turn < 3; turn++)
        go_round(turn);
    cross_bridge();
    MPI_Sendrecv(out, 7, MPI_BYTE, rank, 0, in, 7, MPI_BYTE, rank, 0, world, MPI_STATUS_IGNORE);
    note(rank, rank, 7);
    MPI_Buffer_detach(&(void *){0}, &(int){0});
    for (int from = 0; from < RANKS; from++)
        for (int to = 0; to < RANKS; to++)
            if (messages[from][to])
                printf("%d %d %ld %ld\n", from, to, messages[from][to], bytes[from][to]);
    fflush(stdout);
    end_mpi();
    return 0;
}
