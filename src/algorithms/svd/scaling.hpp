#pragma once

#include "algorithms/eigen/generalized_eigen.hpp"
#include "algorithms/householder/rhs_headroom.hpp"
