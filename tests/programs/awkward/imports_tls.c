/* Linked into a program, this makes a library's thread-local storage static. */
extern _Thread_local char counters[];

int first_counter(void);

int first_counter(void)
{
    return counters[0];
}
