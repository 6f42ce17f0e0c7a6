#pragma once

/* Such as "SIGTERM"; NULL for a signal that has only a number. */
const char *signal_name(int number);
