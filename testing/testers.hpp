// The testers' entry points. Each takes the precision's letter and main's arguments.
#pragma once

namespace tephra::tester {

using EntryPoint = int(char precision, int argc, char** argv);

#pragma GCC visibility push(default)
EntryPoint geqrf, geqrf_gpu, geqrf_mgpu;
EntryPoint getrf, getrf_gpu, getrf_mgpu;
EntryPoint potrf, potrf_gpu, potrf_mgpu;
#pragma GCC visibility pop

}  // namespace tephra::tester
