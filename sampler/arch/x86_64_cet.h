/* For assembly: marks the object and its entry points for -fcf-protection, which gcc 7 lacks. */
#pragma once

#ifdef __CET__
#include <cet.h>
#else
#define _CET_ENDBR
#endif
