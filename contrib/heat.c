/* The example behind `make demo`: heat spreading through a plate, with a checkpoint now and then.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 600, STEPS = 2000, STEPS_PER_CHECKPOINT = 400 };

static double plate[SIZE][SIZE], next[SIZE][SIZE];

static void heat_edge(int step)
{
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < 12; column++)
            plate[row][column] = 100 * fabs(sin(0.01 * (step + row * column)));
}

static void diffuse(void)
{
    for (int row = 1; row < SIZE - 1; row++)
        for (int column = 1; column < SIZE - 1; column++)
            next[row][column] = 0.25 * (plate[row - 1][column] + plate[row + 1][column] +
                                        plate[row][column - 1] + plate[row][column + 1]);
}

static double largest_change(void)
{
    double largest = 0;
    for (int row = 1; row < SIZE - 1; row++)
        for (int column = 12; column < SIZE - 1; column++) {
            double change = fabs(next[row][column] - plate[row][column]);
            largest = change > largest ? change : largest;
        }
    return largest;
}

static void checkpoint(void)
{
    FILE *file = tmpfile();
    if (!file)
        return;
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            fprintf(file, "%g\n", plate[row][column]);
    fclose(file);
}

int main(void)
{
    double change = 0;
    for (int step = 1; step <= STEPS; step++) {
        heat_edge(step);
        diffuse();
        change = largest_change();
        memcpy(plate, next, sizeof plate);
        if (step % STEPS_PER_CHECKPOINT == 0)
            checkpoint();
    }
    printf("largest change after %d steps: %g\n", STEPS, change);
    return 0;
}
