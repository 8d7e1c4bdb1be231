#pragma once

// Eigen's matrices in Krylith, and Krylith's solvers in Eigen's shape. Needs Eigen 3.4, so krylith.hpp leaves it out.

#include "krylith/eigen/matrices.hpp"
#include "krylith/eigen/solvers.hpp"
