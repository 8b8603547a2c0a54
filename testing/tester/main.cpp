#include "tester/program.hpp"

int main(int argc, char** argv) { return tephra::tester::run_program({argv, argv + argc}); }
