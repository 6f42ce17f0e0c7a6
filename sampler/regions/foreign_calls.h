/* The calls of other tools' runtimes that the sampler reads in passing. Each row has the symbol,
 * what a call to it does, and how the call names its region. */
#pragma once

/* clang-format off */
#define FORTRAN_SPELLINGS(X, name, ...) \
    X(name, __VA_ARGS__) X(name##_, __VA_ARGS__) X(name##__, __VA_ARGS__)
#define FORTRAN_PAIR(X, prefix, naming) \
    FORTRAN_SPELLINGS(X, prefix##_start, BEGIN, naming) FORTRAN_SPELLINGS(X, prefix##_stop, END, naming)

/* libprun defines these as doing nothing, so that a program links without that runtime. */
#define FOREIGN_CALLS_WITH_STAND_INS(X) \
    X(Tau_start, BEGIN, C_TEXT) \
    X(Tau_stop, END, C_TEXT) \
    X(Tau_enable_instrumentation, SWITCH_ON, NO_NAME) \
    X(Tau_disable_instrumentation, SWITCH_OFF, NO_NAME) \
    FORTRAN_PAIR(X, tau, FORTRAN_TEXT) \
    FORTRAN_SPELLINGS(X, tau_enable_instrumentation, SWITCH_ON, NO_NAME) \
    FORTRAN_SPELLINGS(X, tau_disable_instrumentation, SWITCH_OFF, NO_NAME) \
    X(perfflow_weave_before, BEGIN, PERFFLOW_FUNCTION) \
    X(perfflow_weave_after, END, PERFFLOW_FUNCTION)

/* With the rest of what TAU's timer and phase macros expand to. */
#define FOREIGN_CALLS(X) \
    FOREIGN_CALLS_WITH_STAND_INS(X) \
    X(Tau_start_timer, BEGIN, TIMER) X(Tau_stop_timer, END, TIMER) \
    X(Tau_lite_start_timer, BEGIN, TIMER) X(Tau_lite_stop_timer, END, TIMER) \
    X(Tau_pure_start, BEGIN, C_TEXT) X(Tau_pure_stop, END, C_TEXT) \
    X(Tau_pure_start_task, BEGIN, C_TEXT) X(Tau_pure_stop_task, END, C_TEXT) \
    X(Tau_static_phase_start, BEGIN, C_TEXT) X(Tau_static_phase_stop, END, C_TEXT) \
    X(Tau_dynamic_start, BEGIN, C_TEXT) X(Tau_dynamic_stop, END, C_TEXT) \
    X(Tau_global_stop, END, NO_NAME) X(Tau_stop_current_timer, END, NO_NAME) \
    FORTRAN_PAIR(X, tau_profile, FORTRAN_TIMER) \
    FORTRAN_PAIR(X, tau_phase, FORTRAN_TIMER) \
    FORTRAN_PAIR(X, tau_pure, FORTRAN_TEXT) \
    FORTRAN_PAIR(X, tau_static_phase, FORTRAN_TEXT) \
    FORTRAN_PAIR(X, tau_static_timer, FORTRAN_TEXT) \
    FORTRAN_PAIR(X, tau_dynamic_phase, FORTRAN_TEXT_AFTER_ITERATION) \
    FORTRAN_PAIR(X, tau_dynamic_timer, FORTRAN_TEXT_AFTER_ITERATION)
/* clang-format on */
