#include "convert.h"

#include <cstring>

namespace ridgecv {
namespace {

bool matches(Index size, Index wanted) { return wanted == kAnySize || size == wanted; }

const int* integers_of(SEXP x, Index size) {
  expect((TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) && Rf_xlength(x) == size);
  return INTEGER_RO(x);
}

const double* reals_of(SEXP x, Index size) {
  expect(TYPEOF(x) == REALSXP && Rf_xlength(x) == size);
  return REAL_RO(x);
}

void append_sparse_columns(SEXP matrix, Data& data) {
  static constexpr int kNoRow = 0;  // An empty column still needs pointers that say "sparse".
  static constexpr double kNoValue = 0;
  const auto slot = [&](const char* name) { return Rf_getAttrib(matrix, Rf_install(name)); };
  const Index count = Rf_xlength(slot("p")) - 1;
  const int* starts = integers_of(slot("p"), count + 1);
  expect(count >= 0 && starts[0] == 0 && std::is_sorted(starts, starts + count + 1));
  const Index entries = starts[count];
  const int* rows = entries > 0 ? integers_of(slot("i"), entries) : &kNoRow;
  const double* values = entries > 0 ? reals_of(slot("x"), entries) : &kNoValue;
  for (Index j = 0; j < count; ++j) {
    const int* first = rows + starts[j];
    const int* end = rows + starts[j + 1];
    expect(first == end || (*first >= 0 && end[-1] < data.rows &&
                            std::adjacent_find(first, end, std::greater_equal<>()) == end));
    data.columns.push_back({values + starts[j], nullptr, 0, first, end - first});
  }
}

void append_levels(SEXP block, Index levels, Data& data) {
  const int* codes = integers_of(block, data.rows);
  expect(std::all_of(codes, codes + data.rows, [&](int code) {
    return code == kMissingInteger || (code >= 0 && code <= levels);
  }));
  data.categoricals.push_back({codes, data.width(), levels});
  for (int level = 1; level <= levels; ++level) data.columns.push_back({nullptr, codes, level});
}

void append_columns(SEXP block, Data& data) {
  if (Rf_isS4(block) != 0) return append_sparse_columns(block, data);
  const Index levels = Rf_xlength(Rf_getAttrib(block, R_LevelsSymbol));
  if (levels > 0) return append_levels(block, levels, data);
  const Index count = Rf_isMatrix(block) ? Rf_ncols(block) : 1;
  for (Index j = 0; j < count; ++j) {
    if (TYPEOF(block) == REALSXP) {
      data.columns.push_back({reals_of(block, data.rows * count) + j * data.rows});
    } else {
      data.columns.push_back({nullptr, integers_of(block, data.rows * count) + j * data.rows});
    }
  }
}

}  // namespace

SEXP field(const Rcpp::List& list, const char* name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (Index k = 0; k < Rf_xlength(names); ++k) {
    if (std::strcmp(CHAR(STRING_ELT(names, k)), name) == 0) return VECTOR_ELT(list, k);
  }
  return R_NilValue;
}

Eigen::Map<Matrix> as_matrix(SEXP x, Index rows, Index columns) {
  expect(TYPEOF(x) == REALSXP && matches(Rf_nrows(x), rows) && matches(Rf_ncols(x), columns));
  return {REAL(x), Rf_nrows(x), Rf_ncols(x)};
}

Eigen::Map<Vector> as_vector(SEXP x, Index size) {
  expect(TYPEOF(x) == REALSXP && matches(Rf_xlength(x), size));
  return {REAL(x), Rf_xlength(x)};
}

std::vector<int> from_zero(const Rcpp::IntegerVector& positions, Index most) {
  std::vector<int> shifted(positions.begin(), positions.end());
  for (int& position : shifted) {
    expect(position >= 1 && position <= most);
    --position;
  }
  return shifted;
}

Rcpp::NumericVector to_r(const Vector& x) {
  Rcpp::NumericVector out = new_vector(x.size());
  as_vector(out) = x;
  return out;
}

Rcpp::NumericMatrix to_r(const Matrix& x) {
  Rcpp::NumericMatrix out = new_matrix(x.rows(), x.cols());
  as_matrix(out) = x;
  return out;
}

Data as_data(const Rcpp::List& design) {
  Data data;
  data.rows = Rcpp::as<int>(design["rows"]);
  expect(data.rows >= 0);
  const Rcpp::List blocks = design["blocks"];
  for (SEXP block : blocks) append_columns(block, data);
  data.predictors = data.width();
  data.units = Vector::Ones(data.width());
  return data;
}

Data as_training_data(const Rcpp::List& rows) {
  Data data = as_data(rows["design"]);
  SEXP y = rows["y"];
  expect(Rf_isS4(y) == 0 && Rf_isNull(Rf_getAttrib(y, R_LevelsSymbol)));
  append_columns(y, data);
  expect(data.responses() > 0);
  data.units = Vector::Ones(data.width());
  if (SEXP weights = rows["weights"]; !Rf_isNull(weights) && data.rows > 0) {
    data.weights = reals_of(weights, data.rows);
    const auto all = Vector::Map(data.weights, data.rows).array();
    expect((all >= 0 && all < kInfinity).all() && (all > 0).any());
  }
  return data;
}

}  // namespace ridgecv
