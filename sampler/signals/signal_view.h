/* The program's view of signals, where it must differ from the kernel's.
 *
 * The sample signal is really unblocked and really ours, and the alternate stack is really the
 * sampler's. What the program asked for is kept here, shown back to it, and honoured when one of
 * its own signals arrives. All of this can run in signal handlers. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* Installs the handler, and takes over what the program has set up so far. */
void signal_view_start(void);

/* The program's actions for the sample signal, and for signals that it wants on its alternate
 * stack; beside counters, for all. The kernel has arch_relay_signal() in their place. */
extern struct sigaction program_actions[NSIG];

bool action_is_function(const struct sigaction *action);
/* What to give the kernel for `action`, which is remembered if it has to be relayed. */
struct sigaction action_for_kernel(int number, const struct sigaction *action);
/* Relays an action that was installed in another way, if it has to be. */
void action_take_over(int number);
/* Turns what the kernel reported into what the program would have got. */
void action_for_program(int number, const struct sigaction *remembered, struct sigaction *action);

/* Around any call that reads, changes or passes on the mask: first really block the sample signal
 * if the program believes so, then unblock it again and remember. */
void mask_make_real(void);
void mask_make_virtual(void);
void mask_start_thread(bool inherits_block);
/* Whether the program believes the sample signal blocked, given the real mask. */
bool mask_is_virtually_blocked(uint64_t real_mask);

/* rt_sigprocmask, on the kernel's 64 bits. Returns the old mask. */
uint64_t mask_change(int how, uint64_t bits);
uint64_t mask_bits(const sigset_t *set);
/* Those that are blocked and pending, without the sample signal. */
uint64_t pending_signals(void);
