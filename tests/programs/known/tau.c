/* With LIBRARY, a stand-in for TAU, whose functions call each other as TAU's do. Else what
 * TAU's macros expand to. */
#include <stdio.h>

struct timer {
    const char *name;
};

const char *Tau_profile_get_name(const struct timer *timer);
void Tau_start_timer(const struct timer *timer, int phase, int thread);
void Tau_stop_timer(const struct timer *timer, int thread);
void Tau_lite_start_timer(const struct timer *timer, int phase);
void Tau_lite_stop_timer(const struct timer *timer);
void Tau_dynamic_start(const char *name, int phase);
void Tau_dynamic_stop(const char *name, int phase);
void Tau_global_stop(void);
void Tau_init(void);
void tau_profile_start_(const struct timer *const *timer);
void tau_profile_stop_(const struct timer *const *timer);
void tau_dynamic_timer_start_(const int *iteration, const char *name, int length);
void tau_dynamic_timer_stop_(const int *iteration, const char *name, int length);

#ifdef LIBRARY
const char *Tau_profile_get_name(const struct timer *timer)
{
    return timer->name;
}
void Tau_start_timer(const struct timer *timer, int phase, int thread)
{
    printf("(%s %d %d", timer->name, phase, thread);
}
void Tau_stop_timer(const struct timer *timer, int thread)
{
    printf(" %s %d)", timer->name, thread);
}
void Tau_lite_start_timer(const struct timer *timer, int phase)
{
    Tau_start_timer(timer, phase, 0);
}
void Tau_lite_stop_timer(const struct timer *timer)
{
    Tau_stop_timer(timer, 0);
}
void Tau_dynamic_start(const char *name, int phase)
{
    Tau_start_timer(&(struct timer){name}, phase, 0);
}
void Tau_dynamic_stop(const char *name, int phase)
{
    Tau_stop_timer(&(struct timer){name}, phase);
}
void Tau_global_stop(void)
{
    Tau_stop_timer(&(struct timer){"innermost"}, 0);
}
void Tau_init(void)
{
    Tau_start_timer(&(struct timer){".TAU application"}, 0, 0);
}
void tau_profile_start_(const struct timer *const *timer)
{
    Tau_lite_start_timer(*timer, 0);
}
void tau_profile_stop_(const struct timer *const *timer)
{
    Tau_lite_stop_timer(*timer);
}
void tau_dynamic_timer_start_(const int *iteration, const char *name, int length)
{
    Tau_dynamic_start(name, *iteration + length);
}
void tau_dynamic_timer_stop_(const int *iteration, const char *name, int length)
{
    Tau_dynamic_stop(name, *iteration + length);
}
#else
int main(void)
{
    const struct timer scoped = {"scoped"}, global = {"global"},
                       *fortran = &(struct timer){"fortran"};
    Tau_init();
    for (int i = 0; i < 3; i++) {
        Tau_lite_start_timer(&scoped, 0);
        Tau_start_timer(&global, 0, 0);
        Tau_dynamic_start("dynamic", 0);
        Tau_dynamic_stop("dynamic", 0);
        Tau_global_stop();
        tau_profile_start_(&fortran);
        tau_dynamic_timer_start_(&i, "step  ", 6);
        tau_dynamic_timer_stop_(&i, "step", 4);
        tau_profile_stop_(&fortran);
        Tau_lite_stop_timer(&scoped);
    }
    return 0;
}
#endif
