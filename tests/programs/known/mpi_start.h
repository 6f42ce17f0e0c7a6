/* Starts MPI in the way that the variable START names: "thread", "session", or else MPI_Init. */
#pragma once

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static MPI_Comm world;

static inline int starts_by(const char *way)
{
    const char *start = getenv("START");
    return start && strcmp(start, way) == 0;
}

#ifdef MPI_SESSION_NULL
static MPI_Session session;

/* Another session begins first and ends first, so that the program's own is not the only one. */
static inline void begin_session(void)
{
    MPI_Session other;
    MPI_Group all;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &other);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &world);
    MPI_Group_free(&all);
    MPI_Session_finalize(&other);
}

static inline void end_session(void)
{
    MPI_Comm_free(&world);
    MPI_Session_finalize(&session);
}
#else
#define begin_session abort
#define end_session abort
#endif

static inline void start_mpi(void)
{
    int level;
    world = MPI_COMM_WORLD;
    if (starts_by("session"))
        begin_session();
    else if (starts_by("thread"))
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(NULL, NULL);
}

static inline void end_mpi(void)
{
    if (starts_by("session"))
        end_session();
    else
        MPI_Finalize();
}
