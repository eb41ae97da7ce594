#include "core/routes/kernel.h"

#include <map>

#include "core/parallel.h"

namespace ridgecv {
namespace {

using CustomValues = std::map<const BasicKernel*, Matrix>;

// Kernel values between one block of rows and one other row at a time.
class BlockEvaluator {
 public:
  BlockEvaluator(const Matrix& x, Index first, Index count, const CustomValues& custom)
      : custom_(custom),
        first_(first),
        count_(count),
        x_(Matrix::Zero(padded(count), x.cols())),
        factor_(x_.rows()),
        term_(x_.rows()) {
    x_.topRows(count) = x.middleRows(first, count);
  }

  void evaluate(const Kernel& kernel, const double* z, Index column, double* out) {
    std::fill_n(out, count_, 0.0);
    for (const KernelTerm& term : kernel.terms) {
      term_.setOnes();
      for (const BasicKernel& basic : term.factors) multiply_by(basic, z, column);
      simd::active().add_scaled(term_.data(), term.coefficient, out, count_);
    }
  }

 private:
  void multiply_by(const BasicKernel& basic, const double* z, Index column) {
    const simd::Routines& fast = simd::active();
    double* values = factor_.data();
    if (basic.kind == BasicKernel::kCustom) {
      factor_.head(count_) = custom_.at(&basic).col(column).segment(first_, count_);
    } else if (basic.kind == BasicKernel::kPolynomial) {
      fast.pair_rows(View(x_).block(), z, simd::Pairing::kProduct, values);
      fast.centre(values, count_, basic.scale, -basic.offset, 0, values);
    } else {
      // Distances come from differences: x'x - 2x'z + z'z would cancel for close rows.
      const bool squared = basic.kind == BasicKernel::kGaussian;
      fast.pair_rows(View(x_).block(), z,
                     squared ? simd::Pairing::kSquaredDistance : simd::Pairing::kAbsoluteDistance,
                     values);
      fast.decay(values, basic.scale, factor_.size());
    }
    for (int power = 0; power < basic.degree; ++power) {
      fast.multiply_entries(term_.data(), values, 1, term_.data(), count_);
    }
  }

  const CustomValues& custom_;
  Index first_;
  Index count_;
  Matrix x_;
  Vector factor_;
  Vector term_;
};

}  // namespace

bool Kernel::calls_back() const {
  for (const KernelTerm& term : terms) {
    for (const BasicKernel& basic : term.factors) {
      if (basic.kind == BasicKernel::kCustom) return true;
    }
  }
  return false;
}

void Kernel::evaluate(const Matrix& x, const Matrix& z, Output out, Part part) const {
  if (out.size() == 0) return;
  CustomValues custom;
  for (const KernelTerm& term : terms) {
    for (const BasicKernel& basic : term.factors) {
      if (basic.kind == BasicKernel::kCustom) custom[&basic] = basic.custom(x, z);
    }
  }
  const Matrix z_transposed = z.transpose();
  const Index block = x.cols() > 256 ? 64 : 256;
  parallel_chunks(x.rows(), block, volume(out.size(), 3 * x.cols() + 40), [&](Index at, Index n) {
    BlockEvaluator evaluator(x, at, n, custom);
    for (Index j = 0; j < (part == Part::kLower ? at + n : z.rows()); ++j) {
      evaluator.evaluate(*this, z_transposed.col(j).data(), j, &out(at, j));
    }
  });
}

}  // namespace ridgecv
