/* Rank 0 waits for rank 1 in every way. In the scene NAME, rank 1 loses its time in before_NAME(),
 * and both then do the same work. Each prints when it came, as "NAME RANK SECONDS". */
#include <mpi.h>
#include <unistd.h>

#include "../burn.h"

enum { LARGE = 1 << 20 };

static int rank, number;
static char large[LARGE];
static MPI_Request request;

DEFINE_BURNER(work_of_both)

#define WORLD MPI_COMM_WORLD
#define SEND() MPI_Send(&number, 1, MPI_INT, 0, 0, WORLD)
#define RECEIVE() MPI_Recv(&number, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE)
#define POST() MPI_Irecv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request)
#define WAIT() MPI_Wait(&request, MPI_STATUS_IGNORE)
#define RECEIVE_LARGE() MPI_Recv(large, LARGE, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE)
#define EXCHANGE() \
    MPI_Sendrecv_replace(&number, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE)
#define SUM() MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_MAX, WORLD)
#define BROADCAST() MPI_Bcast(&number, 1, MPI_INT, 1, WORLD)
#define FENCE() (MPI_Ibarrier(WORLD, &request), WAIT())

#define SCENE(name, delay, early, late)            \
    static NOINLINE void before_##name(void)       \
    {                                              \
        delay;                                     \
        __asm__ volatile("# " #name);              \
    }                                              \
    static NOINLINE void name(void)                \
    {                                              \
        MPI_Barrier(WORLD);                        \
        if (rank)                                  \
            before_##name();                       \
        work_of_both(0.02);                        \
        double came = seconds_on(CLOCK_MONOTONIC); \
        if (rank) {                                \
            late;                                  \
            KEEP_FRAME();                          \
        } else {                                   \
            early;                                 \
        }                                          \
        printf("%s %d %f\n", #name, rank, came);   \
    }

SCENE(receive, BURN(0.06), RECEIVE(), SEND())
SCENE(sleeper, usleep(60000), RECEIVE(), SEND())
SCENE(wait_any, BURN(0.06), POST(); MPI_Waitany(1, &request, &(int){0}, MPI_STATUS_IGNORE), SEND())
SCENE(persistent, BURN(0.06), MPI_Recv_init(&number, 1, MPI_INT, 1, 0, WORLD, &request);
      MPI_Start(&request); WAIT(); MPI_Request_free(&request), SEND())
SCENE(probe, BURN(0.06), MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE); RECEIVE(), SEND())
SCENE(polling, BURN(0.06), POST();
      for (int done = 0; !done; usleep(100)) MPI_Test(&request, &done, MPI_STATUS_IGNORE), SEND())
SCENE(exchange, BURN(0.06), EXCHANGE(), EXCHANGE())
SCENE(large_send, BURN(0.06), MPI_Send(large, LARGE, MPI_BYTE, 1, 0, WORLD), RECEIVE_LARGE())
SCENE(large_isend, BURN(0.06), MPI_Isend(large, LARGE, MPI_BYTE, 1, 0, WORLD, &request);
      WAIT(), RECEIVE_LARGE())
SCENE(sum, BURN(0.06), SUM(), SUM())
SCENE(broadcast, BURN(0.06), BROADCAST(), BROADCAST())
SCENE(fence, BURN(0.06), FENCE(), FENCE())
/* The message is buffered, so nobody waits. */
SCENE(small_send, BURN(0.06), MPI_Send(&number, 1, MPI_INT, 1, 0, WORLD),
      MPI_Recv(&number, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE))

static void scenes(char **arguments)
{
    void (*const all[])(void) = {receive,   sleeper,  wait_any,   persistent,  probe,
                                 polling,   exchange, large_send, large_isend, sum,
                                 broadcast, fence,    small_send};
    (void)arguments;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        all[i]();
    MPI_Finalize();
}

DEFINE_BURNER(refine)

/* Sick ranks take turns at refining, too fast for epochs to show it. Well ones refine together. */
static void turns(char **arguments)
{
    int is_sick = __builtin_strcmp(arguments[2], "sick") == 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (int step = 0; step < 120; step++) {
        if (step % 2 == (is_sick ? rank : 0))
            refine(0.008);
        work_of_both(0.002);
        EXCHANGE();
    }
    MPI_Finalize();
}

RUN_CASES(CASE(scenes), CASE(turns))
