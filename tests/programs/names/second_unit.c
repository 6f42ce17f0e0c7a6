/* Linked before split.c, so that its unit is not the first in any table. */
#include "../burn.h"

DEFINE_BURNER(never_called)
