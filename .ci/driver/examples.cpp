#include "examples.h"

#include <array>
#include <random>

namespace driver {
namespace {

struct Shape {
  Index rows;
  Index columns;
};

// The standard fixes this generator's output, but not that of its distributions.
Matrix uniform(Index rows, Index columns) {
  static std::mt19937_64 generator;
  Matrix values(rows, columns);
  for (Index i = 0; i < values.size(); ++i) values(i) = to_double(generator() >> 11) * 0x1p-53;
  return values;
}

Example plain(Shape shape) {
  Example example;
  example.x = uniform(shape.rows, shape.columns);
  example.y = uniform(shape.rows, 2);
  for (Index i = 0; i < example.y.size(); ++i) example.y(i) += example.x(i);
  example.weights = uniform(shape.rows, 1).array() + 0.5;
  example.lambda = Eigen::Vector3d(1, 0.1, 0.001);
  return example;
}

Example with_factor(Example example, Index levels) {
  example.levels = static_cast<int>(levels);
  for (Index i = 0; i < example.x.rows(); ++i) {
    example.codes.push_back(1 + static_cast<int>(uniform(1, 1)(0) * example.levels));
  }
  return example;
}

Example searched(Shape shape) {
  Example example = with_factor(plain(shape), 4);
  example.x.col(3).array() += 1e9;
  example.lambda = Vector();
  return example;
}

// In plain doubles, cross-products of these powers keep no digit.
Example powers(Shape shape) {
  Example example = plain(shape);
  for (Index j = 1; j < 11; ++j) {
    example.x.col(j) = example.x.col(j - 1).cwiseProduct(example.x.col(0));
  }
  example.lambda = Eigen::Vector3d(1e-3, 1e-12, 0);
  example.digits = 10;
  return example;
}

// Too ill-conditioned to trust at the least penalty, but not to refine.
Example near_copy(Shape shape) {
  Example example = plain(shape);
  example.x.col(4) = example.x.col(5) + 1e-3 * example.x.col(4);
  example.lambda = Eigen::Vector2d(1e-3, 1e-9);
  example.digits = 9;
  return example;
}

// The folds are solved by Lanczos, and all rows by Cholesky or a full reduction.
Example one_penalty(Shape shape) {
  Example example = plain(shape);
  example.y = example.y.col(0).eval();
  example.lambda = Vector::Constant(1, 10);
  example.digits = 11;
  return example;
}

// One column in large units drowns the others in the rows' inner products.
Example uneven_units(Shape shape) {
  Example example = plain(shape);
  example.x.col(0) *= 1e9;
  example.standardize = false;
  example.digits = 10;
  return example;
}

Example large_factor(Shape shape) {
  Example example = with_factor(plain({shape.rows, 2}), shape.columns);
  example.digits = 8;
  return example;
}

// Levels as uneven as words, and unscaled, which takes the preconditioner.
Example uneven_levels(Shape shape) {
  Example example = large_factor(shape);
  for (Index i = 0; i < shape.rows; ++i)
    example.codes[i] = 1 + (example.codes[i] - 1) / (1 << i % 12);
  example.standardize = false;
  example.lambda = Vector::NullaryExpr(shape.rows > 1000 ? 30 : 2, [](Index k) {
    return std::ldexp(1.0, -4 - static_cast<int>(k / 2)) * to_double(3 - k % 2);
  });
  return example;
}

// Numbers in their own units beside even levels, which makes them a border.
Example huge_columns(Shape shape) {
  Example example = large_factor(shape);
  example.x *= 1e4;
  example.y = example.y.col(0).eval();
  example.standardize = false;
  return example;
}

BasicKernel basic(const char* name, const KernelParameters& parameters) {
  return {kernel_formula(name, parameters), 1, {}};
}

Example mixed_kernel(Shape shape) {
  Example example = plain(shape);
  const BasicKernel quadratic = basic("poly", {{"scale", 0.1}, {"offset", 1}, {"degree", 2}});
  example.kernel = Kernel{{{1, {basic("rbf", {{"gamma", 0.2}})}},
                           {0.5, {basic("laplace", {{"gamma", 0.1}}), quadratic}}}};
  return example;
}

Example cubic_kernel(Shape shape) {
  Example example = plain(shape);
  example.kernel = Kernel{{{1, {basic("poly", {{"scale", 0.1}, {"offset", 1}, {"degree", 3}})}}}};
  example.digits = 10;
  return example;
}

// So smooth a kernel needs extended precision at these penalties.
Example smooth_kernel(Shape shape) {
  Example example = plain(shape);
  example.kernel = Kernel{{{1, {basic("rbf", {{"gamma", 0.05}})}}}};
  example.lambda = Eigen::Vector2d(1e-10, 1e-16);
  example.digits = 7;
  return example;
}

Example with_landmarks(Example example) {
  example.landmarks.resize(example.x.rows() / 5);
  std::iota(example.landmarks.begin(), example.landmarks.end(), 0);
  return example;
}

Example landmarks(Shape shape) { return with_landmarks(mixed_kernel(shape)); }
Example smooth_landmarks(Shape shape) { return with_landmarks(smooth_kernel(shape)); }

Example for_families(Example example) {
  example.for_families = true;
  example.lambda = Eigen::Vector3d(1, 0.3, 0.1);
  example.digits = 7;
  return example;
}

Example classes(Shape shape) { return for_families(plain(shape)); }
Example sparse_classes(Shape shape) { return for_families(large_factor(shape)); }

Example with_bounds(Example example) {
  example.bounded = true;
  example.digits = std::min(example.digits, 9.0);
  return example;
}

Example bounded(Shape shape) { return with_bounds(plain(shape)); }
Example bounded_powers(Shape shape) { return with_bounds(powers(shape)); }

Example bounded_classes(Shape shape) {
  Example example = with_bounds(classes(shape));
  example.lambda = Vector::Constant(1, 0.3);  // Each Newton step allocates as much as a whole fit.
  return example;
}

struct Recipe {
  const char* name;
  const char* route;
  Example (*make)(Shape);
  std::array<Shape, 3> shapes;  // By size.
};

const Recipe kRecipes[] = {
    {"search", "cross-products", searched, {{{60, 4}, {6000, 40}, {4000, 800}}}},
    {"near copy", "cross-products", near_copy, {{{200, 112}, {1000, 200}, {1600, 1000}}}},
    {"one penalty", "cross-products", one_penalty, {{{264, 192}, {400, 200}, {1200, 600}}}},
    {"powers", "QR", powers, {{{60, 11}, {5000, 30}, {2000, 400}}}},
    {"wide", "dual", plain, {{{16, 30}, {280, 600}, {1000, 3000}}}},
    {"uneven units", "QR", uneven_units, {{{12, 20}, {60, 300}, {300, 2000}}}},
    {"large factor", "iteration", large_factor, {{{120, 30}, {20000, 2500}, {100000, 30000}}}},
    {"uneven levels", "iteration", uneven_levels, {{{120, 30}, {20000, 2500}, {60000, 10000}}}},
    {"huge columns", "iteration", huge_columns, {{{120, 30}, {20000, 2500}, {60000, 10000}}}},
    {"mixed kernel", "kernel matrix", mixed_kernel, {{{20, 3}, {300, 5}, {1000, 5}}}},
    {"cubic kernel", "kernel features", cubic_kernel, {{{30, 2}, {500, 4}, {3000, 10}}}},
    {"smooth kernel", "kernel features", smooth_kernel, {{{20, 2}, {150, 2}, {600, 4}}}},
    {"landmarks", "landmarks", landmarks, {{{40, 3}, {600, 5}, {3000, 5}}}},
    {"smooth landmarks", "precise landmarks", smooth_landmarks, {{{160, 2}, {400, 2}, {2000, 4}}}},
    {"classes", "cross-products", classes, {{{30, 2}, {3000, 20}, {8000, 300}}}},
    {"sparse classes", "iteration", sparse_classes, {{{120, 30}, {6000, 600}, {40000, 5000}}}},
    {"bounds", "cross-products", bounded, {{{30, 4}, {1000, 220}, {2000, 800}}}},
    {"bounded powers", "QR", bounded_powers, {{{40, 11}, {1000, 30}, {2000, 300}}}},
    {"wide bounds", "dual", bounded, {{{5, 6}, {100, 300}, {600, 1500}}}},
    {"bounded classes", "cross-products", bounded_classes, {{{30, 2}, {2000, 20}, {4000, 200}}}},
};

}  // namespace

Specification Example::specification() const {
  Specification model;
  Data& data = model.data;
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
  model.objective.penalty_factor = Vector::Ones(data.predictors);
  model.objective.standardize.assign(data.predictors, standardize);
  if (bounded) {
    model.objective.box = {
        Vector::Constant(data.predictors, -0.01), Vector::Constant(data.predictors, 0.8), {}};
  }
  model.kernel = kernel;
  model.landmarks = landmarks;
  model.limits.least_iterated_size = 20;
  model.limits.has_memory = has_memory;
  return model;
}

std::vector<Example> examples(Size size) {
  std::vector<Example> all;
  for (const Recipe& recipe : kRecipes) {
    Example& example = all.emplace_back(recipe.make(recipe.shapes.at(size)));
    example.name = recipe.name;
    example.route = recipe.route;
  }
  return all;
}

}  // namespace driver
