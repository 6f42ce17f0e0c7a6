/* What a sampler cannot measure, and the warning that the launcher then gives. The sampler itself
 * never prints. */
#pragma once

#define NOTICES(X)                                                                                 \
    X(LATE_RUNTIME, "-g counts no calls to an MPI or OpenMP library that a preloaded program "     \
                    "built with -pg loads later; put that library in LD_PRELOAD")                  \
    X(LATE_ANNOTATIONS,                                                                            \
      "the regions of an annotation library that a preloaded program built with -pg loads "        \
      "later are not recorded; put that library in LD_PRELOAD")                                    \
    X(TASK_ORIGINS, "OpenMP tasks were made on more call paths than prun has room for, so some "   \
                    "hang under the code that ran them and not under the code that made them")     \
    X(RESTRICTED, "the program forbade itself system calls or the clock (seccomp, prctl), so its " \
                  "threads were not sampled from then on; turn its sandbox off to see that time")  \
    X(LOCKED_MEMORY,                                                                               \
      "the program's mlockall failed, perhaps because of the memory that prun adds; "              \
      "raise ulimit -l by 2 MB")                                                                   \
    X(CALL_STACKS_FULL, "some calls of -g have their site but no whole stack, since their stacks " \
                        "filled a quarter of the sample table; raise --memory")                    \
    X(CALLS_FULL,                                                                                  \
      "-g met more than 98,000 combinations of thread, stack and file in a rank; later "           \
      "ones are counted by their site, and past 131,000 under [unknown place]")                    \
    X(FILES_FULL,                                                                                  \
      "-g io met more than 1 MB of file names in a rank; later files are [unknown file]")          \
    X(MAPPED_FILES,                                                                                \
      "the program maps files into memory, and -g io does not count what it reads or "             \
      "writes that way; that time is kernel or blocked time of the code that touches them")        \
    X(INLINED_STDIO,                                                                               \
      "the program has getc_unlocked or putc_unlocked inlined, so -g io counts one "               \
      "byte for each buffer that they move, under __uflow and __overflow")                         \
    X(NAMES_FULL,                                                                                  \
      "a rank ran more than 65,000 lines of Python or of generated code, or their names "          \
      "passed 2 MB; later ones are [table full]")                                                  \
    X(UNKNOWN_PYTHON, "the stacks have no Python functions: prun does not know this interpreter; " \
                      "it reads CPython 3.9 to 3.15")                                              \
    X(HEAP_BLOCKS, "-g heap could not follow all of the live blocks, so the peak reads too low")   \
    X(CODE_SPACES,                                                                                 \
      "over 8,192 processes of a rank ran generated code; the later ones' has no names")           \
    X(BINDINGS_FULL,                                                                               \
      "-g misses the calls to some libraries: the program has loaded more than 8,192 "             \
      "functions to wrap")                                                                         \
    X(PERSISTENT_REQUESTS,                                                                         \
      "the bytes of some persistent MPI requests are not counted: a rank held "                    \
      "more than about 14,000 at once")                                                            \
    X(PRELOADED_DLMOPEN, "the program uses dlmopen, and with --inject preload -g counts no calls " \
                         "of the libraries that it loads that way; --inject audit does")           \
    X(NO_CUPTI, "time on the GPU is not measured: libcupti.so of CUDA 12 or 13 was not found; "    \
                "set PRUN_CUPTI to its folder")                                                    \
    X(UNKNOWN_CUPTI, "time on the GPU is not measured: prun knows the driver and the CUPTI of "    \
                     "CUDA 12 and 13 only; set PRUN_CUPTI to the folder of such a libcupti.so")    \
    X(CUPTI_REFUSES,                                                                               \
      "time on the GPU is not measured: CUPTI did not start; if this host has a GPU, set "         \
      "PRUN_CUPTI to the folder of a libcupti.so that suits it and its driver")                    \
    X(GPU_TAKEN, "time on the GPU is not measured: the program or another tool profiles it, and "  \
                 "there is room for only one")                                                     \
    X(GPU_GIVEN_UP, "time on the GPU is measured only until the program began to profile it "      \
                    "itself, since there is room for only one")                                    \
    X(UNKNOWN_MPI, "prun does not know this MPI's ABI, so its calls have counts and times, but "   \
                   "no bytes, messages or --mpi-sync")

#define NOTICE_NAME(name, text) NOTICE_##name,
enum notice { NOTICES(NOTICE_NAME) NOTICE_COUNT };
