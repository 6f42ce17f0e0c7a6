/* The calls of other tools' runtimes that the sampler reads in passing. libprun defines each as
 * doing nothing, so that a program links without that runtime. */
#pragma once

/* clang-format off */
#define TAU_FORTRAN_CALLS(X, suffix) \
    X(tau_start##suffix, TAU_FORTRAN_START) \
    X(tau_stop##suffix, TAU_FORTRAN_STOP) \
    X(tau_enable_instrumentation##suffix, SWITCH_ON) \
    X(tau_disable_instrumentation##suffix, SWITCH_OFF)

/* The symbol, and what a call to it means. */
#define FOREIGN_CALLS(X) \
    X(Tau_start, TAU_START) \
    X(Tau_stop, TAU_STOP) \
    X(Tau_enable_instrumentation, SWITCH_ON) \
    X(Tau_disable_instrumentation, SWITCH_OFF) \
    TAU_FORTRAN_CALLS(X, ) TAU_FORTRAN_CALLS(X, _) TAU_FORTRAN_CALLS(X, __) \
    X(perfflow_weave_before, PERFFLOW_BEFORE) \
    X(perfflow_weave_after, PERFFLOW_AFTER)
/* clang-format on */
