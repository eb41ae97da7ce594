#include "examples.h"

#include <random>

namespace driver {
namespace {

// The standard fixes this generator's output, but not that of its distributions.
Matrix uniform(Index rows, Index columns) {
  static std::mt19937_64 generator;
  Matrix values(rows, columns);
  for (Index i = 0; i < values.size(); ++i) values(i) = to_double(generator() >> 11) * 0x1p-53;
  return values;
}

Example plain(const char* name, Index rows, Index columns) {
  Example example;
  example.name = name;
  example.x = uniform(rows, columns);
  example.y = uniform(rows, 2);
  for (Index i = 0; i < example.y.size(); ++i) example.y(i) += example.x(i);
  example.weights = uniform(rows, 1).array() + 0.5;
  example.lambda = Eigen::Vector3d(1, 0.1, 0.001);
  return example;
}

Example with_factor(Example example, int levels) {
  example.levels = levels;
  for (Index i = 0; i < example.x.rows(); ++i) {
    example.codes.push_back(1 + static_cast<int>(uniform(1, 1)(0) * levels));
  }
  return example;
}

Example moments() {
  Example example = with_factor(plain("moments", 6000, 40), 12);
  example.x.col(3).array() += 1e9;
  example.lambda = Vector();
  return example;
}

// In plain doubles, cross-products of these powers keep no digit.
Example powers(const char* name, Index rows) {
  Example example = plain(name, rows, 30);
  for (Index j = 1; j < 11; ++j) {
    example.x.col(j) = example.x.col(j - 1).cwiseProduct(example.x.col(0));
  }
  example.lambda = Eigen::Vector3d(1e-3, 1e-12, 0);
  example.needs_stable_route = true;
  example.digits = 10;
  return example;
}

BasicKernel basic(const char* name, KernelParameters parameters) {
  parameters["unit"] = 1;
  return {kernel_formula(name, parameters), 1, {}};
}

Example kernel(const char* name, Index rows) {
  Example example = plain(name, rows, 5);
  const BasicKernel quadratic = basic("poly", {{"scale", 0.1}, {"offset", 1}, {"degree", 2}});
  example.kernel.terms = {{1, {basic("rbf", {{"gamma", 0.2}})}},
                          {0.5, {basic("laplace", {{"gamma", 0.1}}), quadratic}}};
  return example;
}

// So smooth a kernel needs extended precision at these penalties.
Example precise_kernel() {
  Example example = plain("precise kernel", 150, 2);
  example.kernel = {{{1, {basic("rbf", {{"gamma", 0.05}})}}}, true};
  example.lambda = Eigen::Vector2d(1e-10, 1e-16);
  example.digits = 7;
  return example;
}

Example landmarks() {
  Example example = kernel("landmarks", 2000);
  for (int row = 0; row < 80; ++row) example.landmarks.push_back(row);
  return example;
}

Example iterative() {
  Example example = with_factor(plain("iterative", 20000, 3), 2500);
  example.iterative = true;
  example.digits = 8;
  return example;
}

}  // namespace

Problem Example::problem() const {
  Problem problem;
  Data& data = problem.data;
  data.rows = x.rows();
  data.weights = weights.data();
  for (Index j = 0; j < x.cols(); ++j) data.columns.push_back({&x(0, j)});
  if (levels > 0) data.categoricals.push_back({codes.data(), data.width(), levels});
  for (int level = 1; level <= levels; ++level) {
    data.columns.push_back({nullptr, codes.data(), level});
  }
  data.predictors = data.width();
  for (Index j = 0; j < y.cols(); ++j) data.columns.push_back({&y(0, j)});
  data.units = Vector::Ones(data.width());
  problem.penalty_factor = Vector::Ones(data.predictors);
  problem.standardize.assign(data.predictors, true);
  if (!kernel.terms.empty()) problem.kernel = &kernel;
  problem.iterative = iterative;
  return problem;
}

std::vector<Example> examples() {
  return {moments(),
          powers("stable", 5000),
          plain("dual", 150, 1200),
          kernel("kernel", 300),
          landmarks(),
          iterative()};
}

}  // namespace driver
