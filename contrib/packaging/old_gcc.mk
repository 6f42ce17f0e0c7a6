# These take a local variable for main(), and overlook that members left out are zero.
ifneq ($(filter 7 8 9 10,$(firstword $(subst ., ,$(shell $(CC) -dumpversion 2>/dev/null)))),)
WARNINGS += -Wno-main -Wno-missing-field-initializers -Wno-missing-braces
endif
