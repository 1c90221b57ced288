// heddle-cc comes here if its own clang has no omp.h, but another has. Searching that one's folder
// instead would mix the two compilers' other headers.
#include __HEDDLE_OPENMP_HEADER__
