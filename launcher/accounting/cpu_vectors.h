#pragma once

/* The width of the widest floating-point vectors that this CPU has and the kernel allows. */
unsigned cpu_vector_bits(void);
