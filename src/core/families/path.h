// One training set's fits along the penalties. The path is smooth, so a few fits give the others
// such good starting points that most need only be checked.
#pragma once

#include <map>

#include "core/families/newton.h"

namespace ridgecv {

class Path {
 public:
  explicit Path(const Likelihood& likelihood) : likelihood_(likelihood) {}

  const Likelihood& likelihood() const { return likelihood_; }
  // Starts from the fits to similar rows, where it can. They must cover every penalty asked for.
  void follow(const Path& guide);
  // The fits live as long as the path.
  std::vector<const Iterate*> at(const Vector& lambda);

  // Without the intercepts. It is an estimate if no Hessian is affordable.
  double df(const Iterate& at) const;
  // For falling penalties. Where that would be slow, it is interpolated and `estimated` is set.
  Vector df(const std::vector<const Iterate*>& fits, bool& estimated) const;

 private:
  // These take falling shifts.
  void solve(std::vector<double> shifts);
  std::vector<double> take_nodes(std::vector<double>& shifts) const;
  std::vector<Iterate> starts_for(const std::vector<double>& shifts) const;
  void add(std::vector<Iterate> starts, Newton& newton);

  void set_bends();
  double position(double shift) const;
  double estimate_df(const Iterate& at) const;

  const Likelihood& likelihood_;
  std::map<double, Iterate> fits_;
  std::map<double, Vector> guide_;
  double guide_curvature_ = kInfinity;
  // The shifts between which the path bends.
  double flattest_ = 1;
  double stiffest_ = 1;
};

}  // namespace ridgecv
