// One training set's fits along the penalties. The path is smooth in the logarithm of the penalty,
// so a few fits give the others such good starting points that most need only be checked.
#pragma once

#include <map>

#include "core/families/newton.h"

namespace ridgecv {

class Path {
 public:
  explicit Path(const Likelihood& likelihood) : likelihood_(likelihood) {}

  const Likelihood& likelihood() const { return likelihood_; }
  // The fits live as long as the path.
  std::vector<const Iterate*> at(const Vector& lambda);

  // Without the intercepts. It is an estimate if no Hessian is affordable.
  double df(const Iterate& at) const;
  // For falling penalties. Where that would be slow, it is interpolated and `estimated` is set.
  Vector df(const std::vector<const Iterate*>& fits, bool& estimated) const;

 private:
  Vector start(double shift) const;
  void solve(const std::vector<double>& shifts);
  void solve_within_bounds(const std::vector<double>& shifts);
  double estimate_df(const Iterate& at) const;

  const Likelihood& likelihood_;
  std::map<double, Iterate> fits_;
};

}  // namespace ridgecv
