/* Loops of many kinds, which the tests build for any CPU and never run. It needs no header. */
#define PLAIN _Pragma("clang loop vectorize(disable) unroll(disable)")

void triad(double *restrict a, const double *restrict b, double factor, long length)
{
    for (long i = 0; i < length; i++) /* triad */
        a[i] += factor * b[i];
}

void quotient(float *restrict a, const float *restrict b, long length)
{
    for (long i = 0; i < length; i++) /* quotient */
        a[i] /= b[i];
}

void recurrence(double *a, long length)
{
    for (long i = 1; i < length; i++) /* recurrence */
        a[i] += 0.5 * a[i - 1];
}

void indirect(double *restrict a, const double *restrict b, const long *restrict index, long length)
{
#pragma clang loop vectorize(enable)
    for (long i = 0; i < length; i++) /* indirect */
        a[i] += b[index[i]];
}

void integers(int *restrict a, const int *restrict b, long length)
{
    for (long i = 0; i < length; i++) /* integers */
        a[i] += b[i];
}

static inline void smooth_row(double *row, long length)
{
    PLAIN for (long j = 1; j < length; j++) /* inlined */
        row[j] *= row[j - 1];
}

void caller(double **rows, long length)
{
    PLAIN for (long i = 0; i < length; i++) /* caller */
        smooth_row(rows[i], length);
}

void nest(double ***cube, long length)
{
    PLAIN for (long i = 0; i < length; i++)     /* outer */
        PLAIN for (long j = 0; j < length; j++) /* middle */
        PLAIN for (long k = 1; k < length; k++) /* inner */
        cube[i][j][k] *= cube[i][j][k - 1];
}

double step_a(double), step_b(double), step_c(double), step_d(double);

/* All its cases are reached through a table. */
double interpret(const unsigned char *code, double value)
{
    for (;; code++) { /* interpret */
        switch (*code) {
        case 0:
            return value;
        case 1:
            value = step_a(value);
            break;
        case 2:
            value = step_b(value);
            break;
        case 3:
            value = step_c(value);
            break;
        case 4:
            value = step_d(value);
            break;
        case 5:
            value = 1 / value;
            break;
        }
    }
}
