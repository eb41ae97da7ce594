#include "core/data/scan.h"

#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <type_traits>

#include "core/data/accumulators.h"
#include "core/data/origins.h"
#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

// Packs a chunk of rows with each group's rows together. It reads the columns in their own order,
// so that folds dealt at random cost no more than consecutive ones.
class ChunkPacker {
 public:
  // `origins` has one row per packed column and one column per group.
  ChunkPacker(const Data& data, const Indices& columns, const Matrix& origins, Index capacity,
              bool weigh)
      : data_(data),
        weigh_(weigh && data.weights != nullptr),
        columns_(columns),
        // An odd depth puts the panels in different cache sets.
        panels_(1 + size_of(columns), capacity | 1),
        origins_(Matrix::Zero(kPanel * origins.cols(), panels_.count())),
        units_(Vector::Zero(panels_.count() * kPanel)),
        starts_(origins.cols() + 1),
        slots_(capacity),
        sorted_(capacity),
        consecutive_(capacity),
        root_weights_(Vector::Ones(capacity)) {
    std::iota(consecutive_.begin(), consecutive_.end(), 0);
    for (Index g = 0; g < origins.cols(); ++g) {
      origins_(g * kPanel, 0) = -1;  // The ones are 0 * x + 1.
      for (Index a = 1; a <= size_of(columns); ++a) {
        origins_(g * kPanel + a % kPanel, a / kPanel) = origins(a - 1, g);
      }
    }
    for (Index a = 0; a < size_of(columns); ++a) units_[1 + a] = data.units[columns[a]];
  }

  void pack(RowSpan rows, const int* groups) {
    sort_by_group(rows, groups);
    if (weigh_) root_weights_.head(rows.size) = data_.weights_of(rows).cwiseSqrt();
    const RowReader reader(data_, rows);
    reader.generated();
    parallel_for(panels_.count(), product_of(32, rows.size, panels_.width()),
                 [&](Index p) { pack_panel(p, reader, rows, groups); });
  }

  PackedRun run_of(Index group) const {
    const Index first = starts_[group];
    return {&panels_, first, {sorted_.data() + first, starts_[group + 1] - first}};
  }

 private:
  void sort_by_group(RowSpan rows, const int* groups) {
    std::fill(starts_.begin(), starts_.end(), 0);
    for (Index i = 0; i < rows.size; ++i) slots_[i] = starts_[groups[i] + 1]++;
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index i = 0; i < rows.size; ++i) {
      slots_[i] += starts_[groups[i]];
      sorted_[slots_[i]] = rows[i];
    }
  }

  // The ones and the padding borrow a neighbour's values, and multiply them by 0.
  Index column_at(Index position) const {
    return columns_[std::clamp<Index>(position - 1, 0, size_of(columns_) - 1)];
  }

  void pack_panel(Index p, const RowReader& reader, RowSpan rows, const int* groups) {
    std::array<const double*, kPanel> sources{};
    for (Index j = 0; j < kPanel; ++j) {
      const Column& column = data_.columns[column_at(p * kPanel + j)];
      if (column.dense_reals()) sources[j] = column.reals;
    }
    Eigen::Matrix<double, kPanel, 1> units = units_.segment<kPanel>(p * kPanel);
    const int* positions = rows.rows;
    Matrix converted;
    if (std::count(sources.begin(), sources.end(), nullptr) > 0) {
      converted.resize(rows.size, kPanel);
      for (Index j = 0; j < kPanel; ++j) {
        reader.read(column_at(p * kPanel + j), 0, 0, converted.col(j).data());
        sources[j] = converted.col(j).data();
        if (units[j] != 0) units[j] = 1;
      }
      positions = consecutive_.data();
    }
    simd::active().pack_rows({sources.data(), units.data(), positions, slots_.data(), groups,
                              origins_.col(p).data(), root_weights_.data(), rows.size,
                              panels_.panel(p)});
  }

  const Data& data_;
  bool weigh_;
  const Indices& columns_;
  Panels panels_;
  Matrix origins_;  // One column per panel.
  Vector units_;
  std::vector<int> starts_;
  std::vector<int> slots_;
  Rows sorted_;
  Rows consecutive_;
  Vector root_weights_;
};

// Moves any origin that lay so far from its mean that three digits cancelled.
template <class Summary>
bool improve_origins(const std::vector<Summary>& summaries, const Indices& columns,
                     Matrix& origins) {
  bool moved = false;
  for (Index g = 0; g < origins.cols(); ++g) {
    for (Index a = 0; a < origins.rows(); ++a) {
      const double mean = summaries[g].mean.high[columns[a]];
      if (kLeastVarianceShare * std::pow(mean - origins(a, g), 2) >
          summaries[g].variance(columns[a])) {
        origins(a, g) = mean;
        moved = true;
      }
    }
  }
  return moved;
}

template <class Summary>
class Scan {
  using Accumulator =
      std::conditional_t<std::is_same_v<Summary, Moments>, MomentAccumulator, ExtendedAccumulator>;
  using Stripe = std::vector<std::optional<Accumulator>>;  // By group; empty until it has a row.

 public:
  Scan(const Data& data, const GroupedRows& grouped)
      : data_(data), grouped_(grouped), columns_(packed_columns(data)) {}

  std::vector<Summary> run() const {
    Matrix origins = sample_origins(data_, columns_, grouped_);
    if constexpr (std::is_same_v<Summary, ExtendedMoments>) {
      keep_exact_origins(data_, columns_, grouped_, origins);
    }
    std::vector<Summary> summaries = run_with(origins);
    if (improve_origins(summaries, columns_, origins)) summaries = run_with(origins);
    for (const int group : grouped_.groups) ++summaries[group].count;
    return summaries;
  }

 private:
  Index rows() const { return size_of(grouped_.rows); }
  Index packed_width() const { return padded(1 + size_of(columns_)); }

  double flops(Index rows) const {
    const double width = to_double(packed_width()) + 4 * data_.sparse->entries_per_row();
    return product_of(rows, width, width + 64);
  }

  // Threads take whole stripes of rows if each stripe's totals are small beside its data, and
  // otherwise share each chunk.
  Index stripe_count() const {
    const double totals = product_of(grouped_.count, data_.width() + 8, data_.predictors + 8);
    const double affordable = product_of(rows(), data_.width() + 8) / (20 * totals);
    if (affordable < 4 || flops(rows()) < kNegligibleWork) return 1;
    return Index{1} << std::min(5, std::ilogb(affordable));
  }

  // Long runs for each group, in a chunk that stays in cache.
  Index chunk_rows(bool shared) const {
    const Index least_bytes = shared ? 4 << 20 : 1 << 18;
    const Index row_bytes = packed_width() * 8;
    const Index wanted = grouped_.count * (packed_width() > 256 ? 256 : 128);
    return std::max<Index>(
        64, std::clamp(wanted, least_bytes / row_bytes, (Index{24} << 20) / row_bytes));
  }

  std::vector<Summary> run_with(const Matrix& origins) const {
    Progress progress(0.95);
    std::vector<Stripe> stripes(stripe_count());
    const Index step = ceil_div(rows(), size_of(stripes));
    parallel_chunks(rows(), step, flops(rows()), [&](Index first, Index count) {
      stripes[first / step] = scan_stripe(first, count, origins, progress);
    });
    std::vector<Summary> summaries(grouped_.count);
    const double work =
        product_of(16, grouped_.count, stripes.size(), data_.width(), data_.width());
    parallel_for(grouped_.count, work,
                 [&](Index g) { summaries[g] = take_total(stripes, g).finish(origins.col(g)); });
    return summaries;
  }

  Stripe scan_stripe(Index first, Index count, const Matrix& origins, Progress& progress) const {
    const Index chunk = ceil_div(count, ceil_div(count, chunk_rows(count == rows())));
    const RowSpan all = RowSpan(grouped_.rows).slice(first, count);
    ChunkPacker packer(data_, columns_, origins, chunk, Accumulator::kWantsWeightedRows);
    Stripe stripe(grouped_.count);
    for (Index done = 0; done < count; done += chunk) {
      progress.advance(to_double(std::min(chunk, count - done)) / to_double(rows()));
      packer.pack(all.slice(done, chunk), &grouped_.groups[first + done]);
      add_chunk(packer, stripe, flops(chunk));
    }
    return stripe;
  }

  void add_chunk(const ChunkPacker& packer, Stripe& stripe, double work) const {
    Indices present;
    Indices fresh;
    for (Index g = 0; g < grouped_.count; ++g) {
      if (packer.run_of(g).rows.size == 0) continue;
      present.push_back(g);
      if (!stripe[g]) fresh.push_back(g);
    }
    parallel_for(size_of(fresh), work, [&](Index k) { stripe[fresh[k]].emplace(data_, columns_); });
    const Index pieces = stripe[present[0]]->pieces();
    parallel_for(size_of(present) * pieces, work, [&](Index task) {
      const Index g = present[task / pieces];
      stripe[g]->add(packer.run_of(g), task % pieces);
    });
  }

  static Accumulator take_total(std::vector<Stripe>& stripes, Index group) {
    std::optional<Accumulator> total;
    for (Stripe& stripe : stripes) {
      if (stripe.empty() || !stripe[group]) continue;
      if (total) {
        total->absorb(*stripe[group]);
      } else {
        total = std::move(stripe[group]);
      }
    }
    return std::move(total).value();
  }

  const Data& data_;
  const GroupedRows& grouped_;
  Indices columns_;
};

}  // namespace

template <class Summary>
std::vector<Summary> summarise(const Data& data, const GroupedRows& grouped) {
  return Scan<Summary>(data, grouped).run();
}

template std::vector<Moments> summarise(const Data&, const GroupedRows&);
template std::vector<ExtendedMoments> summarise(const Data&, const GroupedRows&);

}  // namespace ridgecv
