// Two functions whose short symbols stand for names of gigabytes, as expression templates make.
#include "../burn.h"

#ifndef DEPTH
#define DEPTH 4
#endif

template <class Left, class Right> struct Sum {
};

template <class Leaf, int depth> struct Tree {
    using Half = typename Tree<Leaf, depth - 1>::Whole;
    using Whole = Sum<Half, Half>;
};

template <class Leaf> struct Tree<Leaf, 0> {
    using Whole = Leaf;
};

template <class Expression> NOINLINE void evaluate(Expression *)
{
    BURN(0.05);
}

int main()
{
    evaluate(static_cast<Tree<int, DEPTH>::Whole *>(nullptr));
    evaluate(static_cast<Tree<long, DEPTH>::Whole *>(nullptr));
    return 0;
}
