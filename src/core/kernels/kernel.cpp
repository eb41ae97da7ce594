#include "core/kernels/kernel.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

using CalledValues = std::map<const BasicKernel*, Matrix>;

// Kernel values between one block of rows and one other row at a time.
class BlockEvaluator {
 public:
  BlockEvaluator(const Matrix& x, Index first, Index count, const CalledValues& called)
      : called_(called),
        first_(first),
        count_(count),
        x_(Matrix::Zero(padded(count), x.cols())),
        factor_(x_.rows()),
        term_(x_.rows()) {
    x_.topRows(count) = x.middleRows(first, count);
  }

  void evaluate(const Kernel& kernel, const double* z, Index column, double* out) {
    const simd::Routines& fast = simd::active();
    std::fill_n(out, count_, 0.0);
    for (const KernelTerm& term : kernel.terms) {
      term_.setOnes();
      for (const BasicKernel& basic : term.factors) {
        if (basic.formula) {
          apply(*basic.formula, basic.unit, z);
        } else {
          factor_.head(count_) = called_.at(&basic).col(column).segment(first_, count_);
        }
        fast.multiply_entries(term_.data(), factor_.data(), 1, term_.data(), count_);
      }
      fast.add_scaled(term_.data(), term.coefficient, out, count_);
    }
  }

 private:
  // Distances come from differences: x'x - 2x'z + z'z would cancel for close rows.
  void apply(const KernelFormula& formula, double unit, const double* z) {
    const auto pair_rows = simd::active().pair_rows;
    if (unit == 1) {
      pair_rows(View(x_).block(), z, formula.pairing, factor_.data());
    } else {
      const Matrix x = unit * x_;
      const Vector other = unit * Eigen::Map<const Vector>(z, x_.cols());
      pair_rows(View(x).block(), other.data(), formula.pairing, factor_.data());
    }
    formula.fast(factor_.data(), factor_.size());
  }

  const CalledValues& called_;
  Index first_;
  Index count_;
  Matrix x_;
  Vector factor_;
  Vector term_;
};

Extended pair_entries(simd::Pairing pairing, double x, double z) {
  if (pairing == simd::Pairing::kProduct) return Extended(x) * z;
  const Extended distance = two_sum(std::max(x, z), -std::min(x, z));
  return pairing == simd::Pairing::kSquaredDistance ? distance * distance : distance;
}

}  // namespace

bool Kernel::calls_back() const {
  for (const KernelTerm& term : terms) {
    for (const BasicKernel& basic : term.factors) {
      if (!basic.formula) return true;
    }
  }
  return false;
}

Vector multiply_polynomials(const Vector& a, const Vector& b) {
  Vector coefficients = Vector::Zero(a.size() + b.size() - 1);
  for (Index k = 0; k < b.size(); ++k) coefficients.segment(k, a.size()) += b[k] * a;
  return coefficients;
}

Vector Kernel::polynomial() const {
  Vector sum;
  for (const KernelTerm& term : terms) {
    Vector own = Vector::Constant(1, term.coefficient);
    for (const BasicKernel& basic : term.factors) {
      if (!basic.formula || basic.formula->polynomial.size() == 0) return {};
      own = multiply_polynomials(own, basic.formula->polynomial);
    }
    if (own.size() > sum.size()) own.swap(sum);
    sum.head(own.size()) += own;
  }
  return sum;
}

void Kernel::evaluate(const Matrix& x, const Matrix& z, Output out, Part part) const {
  if (out.size() == 0) return;
  CalledValues called;
  for (const KernelTerm& term : terms) {
    for (const BasicKernel& basic : term.factors) {
      if (!basic.formula) called[&basic] = basic.callback(x, z);
    }
  }
  const Matrix z_transposed = z.transpose();
  const Index block = x.cols() > 256 ? 64 : 256;
  parallel_chunks(x.rows(), block, product_of(out.size(), 3 * x.cols() + 40),
                  [&](Index at, Index n) {
                    BlockEvaluator evaluator(x, at, n, called);
                    for (Index j = 0; j < (part == Part::kLower ? at + n : z.rows()); ++j) {
                      evaluator.evaluate(*this, z_transposed.col(j).data(), j, &out(at, j));
                    }
                  });
}

Extended Kernel::value(const Matrix& x, Index i, const Matrix& z, Index j) const {
  Extended sum;
  for (const KernelTerm& term : terms) {
    Extended own = term.coefficient;
    for (const BasicKernel& basic : term.factors) {
      const KernelFormula& formula = basic.formula.value();
      Extended paired;
      for (Index k = 0; k < x.cols(); ++k) {
        paired = paired + pair_entries(formula.pairing, basic.unit * x(i, k), basic.unit * z(j, k));
      }
      own = own * formula.precise(paired);
    }
    sum = sum + own;
  }
  return sum;
}

}  // namespace ridgecv
