/* The region calls of Intel Trace Collector's API. Link with -lprun. Without prun, they do nothing.
 * Those that return a number return VT_OK, or an error below 0. */
#ifndef PRUN_VT_H
#define PRUN_VT_H

#define VT_OK 0
#define VT_ERR_BADARG (-1)
#define VT_ERR_NOMEMORY (-2)

#define VT_NOCLASS 0
#define VT_NOSCL 0

#ifdef __cplusplus
extern "C" {
#endif

int VT_initialize(int *argc, char ***argv);
int VT_finalize(void);

/* Classes are accepted, and not shown. */
int VT_classdef(const char *name, int *class_handle);
int VT_funcdef(const char *name, int class_handle, int *handle);

int VT_begin(int handle);
/* 0 ends the innermost one. */
int VT_end(int handle);
int VT_enter(int handle, int source_location);
int VT_leave(int source_location);

void VT_traceon(void);
void VT_traceoff(void);

#ifdef __cplusplus
}
#endif

#endif
