/* Reads a seccomp filter that the program is about to install. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>

/* Whether the sampler can go on under it. True also for one that the kernel cannot read. */
bool filter_spares_sampler(const struct sock_fprog *filter);
