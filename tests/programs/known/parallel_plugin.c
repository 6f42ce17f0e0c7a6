/* A library that brings an OpenMP runtime along, and opens seven parallel regions. They have one
 * thread, so that the runtime can be unloaded. */
void enter(double seconds);

void enter(double seconds)
{
    static volatile double last;
    for (int i = 0; i < 7; i++) {
#pragma omp parallel num_threads(1)
        last = seconds;
    }
    (void)last;
}
