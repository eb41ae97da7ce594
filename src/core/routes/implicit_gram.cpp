#include "core/routes/implicit_gram.h"

#include "core/data/combination.h"
#include "core/data/sparse_columns.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

using simd::kTogether;

// Each result is the same whatever shares its pass: the rows of other sets add exact zeros.
class JointProducts {
 public:
  JointProducts(const Data& data, std::vector<std::shared_ptr<const ImplicitGram>> grams)
      : data_(data),
        sparse_(*data.sparse),
        grams_(std::move(grams)),
        width_(sparse_.filled() + size_of(sparse_.dense_columns())),
        uncentred_(Mean::zero(data.width())),
        rows_(data.present_rows()),
        block_(rows_per_block(size_of(sparse_.dense_columns()))),
        flops_(product_of(8, rows_.size(), row_cost(data) + 8)) {
    // Each stripe has a table of its own, which must cost little beside its rows.
    const Index stripes = flops_ > product_of(8 * 8 * 256, width_) ? 8 : 2;
    stripe_ = block_ * ceil_div(size_of(rows_), block_ * stripes);
  }

  void operator()(const std::vector<Multiplication>& jobs) const {
    const Index stripes = ceil_div(size_of(rows_), stripe_);
    const Index passes = ceil_div(size_of(jobs), kTogether);
    std::vector<Matrix>& tables = gram_of(jobs[0]).tables;
    tables.resize(std::max(size_of(tables), passes * stripes));
    parallel_for(passes * stripes, flops_ * to_double(passes), [&](Index task) {
      const Index first = task / stripes * kTogether;
      pass(&jobs[first], std::min(kTogether, size_of(jobs) - first),
           RowSpan(rows_).slice(task % stripes * stripe_, stripe_), tables[task]);
    });
    parallel_for(size_of(jobs), product_of(100, jobs.size(), stripes, width_), [&](Index k) {
      collect(jobs[k], &tables[k / kTogether * stripes], stripes, kTogether + k % kTogether);
    });
  }

 private:
  const ImplicitGram& gram_of(const Multiplication& job) const { return *grams_[job.matrix]; }

  // Those that some job needs, as positions among the dense.
  Indices wanted_dense(const Multiplication* jobs, Index count) const {
    Indices ignorers(sparse_.dense_columns().size());
    for (const Multiplication* job = jobs; job < jobs + count; ++job) {
      for (const Index k : job->ignored != nullptr ? *job->ignored : Indices()) {
        const Index place = gram_of(*job).columns[k].place;
        if (place >= sparse_.filled()) ++ignorers[place - sparse_.filled()];
      }
    }
    Indices wanted;
    for (Index k = 0; k < size_of(ignorers); ++k) {
      if (ignorers[k] < count) wanted.push_back(k);
    }
    return wanted;
  }

  // The table's last column holds the offsets and the totals.
  void set_slopes(const Multiplication& job, Index lane, Matrix& table) const {
    const double* x = job.x->data();
    double offset = 0;
    for (const ImplicitGram::Scaled& column : gram_of(job).columns) {
      offset -= column.mean * (table(lane, column.place) = *x++ * column.multiplier);
    }
    table(lane, width_) = offset;
  }

  void pass(const Multiplication* jobs, Index count, RowSpan rows, Matrix& table) const {
    table.setZero(kPanel, width_ + 1);
    for (Index lane = 0; lane < count; ++lane) set_slopes(jobs[lane], lane, table);
    const Indices wanted = wanted_dense(jobs, count);
    Indices dense;
    Matrix centres = Matrix::Zero(kPanel, size_of(wanted));
    Matrix dense_table(kPanel, size_of(wanted));
    for (const Index k : wanted) {
      for (Index lane = 0; lane < count; ++lane) {
        centres(lane, size_of(dense)) = gram_of(jobs[lane]).dense_centres(0, k);
        centres(kTogether + lane, size_of(dense)) = gram_of(jobs[lane]).dense_centres(1, k);
      }
      dense_table.col(size_of(dense)) = table.col(sparse_.filled() + k);
      dense.push_back(sparse_.dense_columns()[k]);
    }
    simd::GramPass pass{{},
                        {},
                        centres.data(),
                        {},
                        &table(0, width_),
                        table.data(),
                        dense_table.data(),
                        &table(kTogether, width_)};
    for (Index lane = 0; lane < kTogether; ++lane)
      pass.shares[lane] = gram_of(jobs[std::min(lane, count - 1)]).shares.data();
    add_rows(pass, rows, dense);
    for (Index k = 0; k < size_of(wanted); ++k)
      table.col(sparse_.filled() + wanted[k]) = dense_table.col(k);
  }

  void add_rows(simd::GramPass& pass, RowSpan rows, const Indices& dense) const {
    Matrix values(block_, size_of(dense));
    const auto is_used = [&](int row) {
      return std::any_of(pass.shares, pass.shares + kTogether,
                         [&](auto own) { return own[row] > 0; });
    };
    for (Index first = 0; first < rows.size; first += block_) {
      const RowSpan block = rows.slice(first, block_);
      if (std::none_of(block.rows, block.rows + block.size, is_used)) continue;
      if (!dense.empty()) RowReader(data_, block).read(dense, uncentred_, values);
      pass.sparse = sparse_.view(block);
      pass.dense = View(values).block();
      simd::active().add_gram_products(pass);
    }
  }

  void collect(const Multiplication& job, const Matrix* tables, Index stripes, Index row) const {
    const ImplicitGram& gram = gram_of(job);
    const Index size = size_of(gram.columns);
    const Vector& x = *job.x;
    Vector& y = *job.y;
    y.tail(y.size() - size).setZero();
    const auto sum_at = [&](Index place) {
      double sum = 0;
      for (Index s = 0; s < stripes; ++s) sum += tables[s].data()[place * kPanel + row];
      return sum;
    };
    const double total = sum_at(width_);
    for (Index k = 0; k < size; ++k) {
      const ImplicitGram::Scaled& column = gram.columns[k];
      y[k] = (sum_at(column.place) - total * column.mean) * column.multiplier;
    }
    add_product(y.head(size), -1, gram.overlap, product(gram.regression, x.head(size)));
    for (const auto& [first, entries, eigenvalue] : gram.nulls) {
      const double along = simd::active().dot(entries.data(), &x[first], entries.size());
      simd::active().add_scaled(entries.data(), eigenvalue * along, &y[first], entries.size());
    }
  }

  const Data& data_;
  const SparseColumns& sparse_;
  std::vector<std::shared_ptr<const ImplicitGram>> grams_;
  Index width_;
  Mean uncentred_;
  Rows rows_;
  Index block_;
  double flops_;
  Index stripe_;
};

}  // namespace

ImplicitGram::ImplicitGram(const Data& data, const DualRows& rows, const Scaling& scaling)
    : shares(Vector::Zero(data.rows)),
      dense_centres(2, size_of(data.sparse->dense_columns())),
      overlap(size_of(scaling.penalised), 0),
      regression(0, size_of(scaling.penalised)) {
  for (Index i = 0; i < rows.trained(); ++i) shares[rows.rows[i]] = rows.shares[i];
  const SparseColumns& sparse = *data.sparse;
  Indices places(data.predictors);
  for (Index p = 0; p < sparse.filled(); ++p) places[sparse.columns()[p]] = p;
  for (Index k = 0; k < dense_centres.cols(); ++k) {
    const Index j = sparse.dense_columns()[k];
    places[j] = sparse.filled() + k;
    dense_centres(0, k) = scaling.centre.high[j];
    dense_centres(1, k) = scaling.centre.low[j];
  }
  columns.reserve(scaling.penalised.size());
  for (const Index j : scaling.penalised) {
    const double mean = places[j] < sparse.filled() ? scaling.centre.high[j] : 0;
    columns.push_back({places[j], 1 / scaling.divisor[j], mean});
  }
}

Multiplier joint_multiplier(const Data& data,
                            std::vector<std::shared_ptr<const ImplicitGram>> grams) {
  return [products = std::make_shared<const JointProducts>(data, std::move(grams))](
             const std::vector<Multiplication>& jobs) { (*products)(jobs); };
}

}  // namespace ridgecv
