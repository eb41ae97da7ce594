#include "convert.h"

namespace ridgecv {
namespace {

using Rcpp::Named;

// The lower trapezoid, column after column.
Rcpp::NumericVector pack_lower(const Matrix& m) {
  Rcpp::NumericVector packed = new_vector(m.size() - m.cols() * (m.cols() - 1) / 2);
  double* out = packed.begin();
  for (Index j = 0; j < m.cols(); ++j) out = std::copy_n(&m(j, j), m.rows() - j, out);
  return packed;
}

Matrix unpack_lower(const Rcpp::List& list, const char* name, Index rows, Index columns) {
  const double* packed = as_vector(list[name], rows * columns - columns * (columns - 1) / 2).data();
  Matrix m(rows, columns);
  for (Index j = 0; j < columns; packed += rows - j, ++j) std::copy_n(packed, rows - j, &m(j, j));
  return m;
}

}  // namespace

Moments as_moments(const Rcpp::List& list, Index width, Index predictors) {
  const double count = list["count"];
  Moments moments;
  moments.weight = list["weight"];
  expect(count >= 1 && count < 1e18 && moments.weight > 0);
  moments.count = static_cast<Index>(count);
  moments.mean = {as_vector(list["mean"], width), as_vector(list["mean_low"], width)};
  moments.squares = as_vector(list["squares"], width);
  moments.products = unpack_lower(list, "products", width, predictors);
  return moments;
}

ExtendedMoments as_extended_moments(const Rcpp::List& list, Index width, Index predictors) {
  ExtendedMoments moments;
  static_cast<Moments&>(moments) = as_moments(list, width, predictors);
  moments.weight_low = list["weight_low"];
  moments.squares_low = as_vector(list["squares_low"], width);
  moments.products_low = unpack_lower(list, "products_low", width, predictors);
  return moments;
}

Rcpp::List to_r(const Moments& moments) {
  return Rcpp::List::create(
      Named("count") = to_double(moments.count), Named("weight") = moments.weight,
      Named("mean") = to_r(moments.mean.high), Named("mean_low") = to_r(moments.mean.low),
      Named("squares") = to_r(moments.squares), Named("products") = pack_lower(moments.products));
}

Rcpp::List to_r(const ExtendedMoments& moments) {
  Rcpp::List list = to_r(static_cast<const Moments&>(moments));
  list.push_back(moments.weight_low, "weight_low");
  list.push_back(to_r(moments.squares_low), "squares_low");
  list.push_back(pack_lower(moments.products_low), "products_low");
  return list;
}

}  // namespace ridgecv
