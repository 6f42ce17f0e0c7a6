/* CrayPat's region API, for C and C++. Link with -lprun. Without prun, the calls do nothing. */
#ifndef PRUN_PAT_API_H
#define PRUN_PAT_API_H

#define PAT_API_FAIL 0
#define PAT_API_OK 1

#define PAT_STATE_OFF 0
#define PAT_STATE_ON 1
#define PAT_STATE_QUERY 2

#ifdef __cplusplus
extern "C" {
#endif

/* Switches recording for the whole process if the main thread calls it, and else for the calling
 * thread. Returns the state from before the call. */
int PAT_record(int state);

/* The rest return PAT_API_OK, or PAT_API_FAIL for a missing label or an end without a begin. */
int PAT_region_begin(int id, const char *label);
int PAT_region_end(int id);

int PAT_region_push(const char *label);
int PAT_region_pop(const char *label);

/* Returns when the profile so far is in its file, whose size goes to `bytes` unless that is NULL.
 */
int PAT_flush_buffer(unsigned long *bytes);

#ifdef __cplusplus
}
#endif

#endif
