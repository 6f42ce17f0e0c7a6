/* ASan loses track of a program that switches stacks, so the sanitized ones keep their first. */

void __wrap_call_on_large_stack(void (*function)(void));

void __wrap_call_on_large_stack(void (*function)(void))
{
    function();
}
