// The testers' entry points. Each takes the precision's letter and main's arguments.
#pragma once

namespace tephra::tester {

[[gnu::visibility("default")]] int geqrf_gpu(char precision, int argc, char** argv);
[[gnu::visibility("default")]] int getrf_gpu(char precision, int argc, char** argv);
[[gnu::visibility("default")]] int potrf_gpu(char precision, int argc, char** argv);

}  // namespace tephra::tester
