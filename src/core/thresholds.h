// Every threshold that decides a route, an accuracy or a search, with its reason. Block sizes that
// only fit a loop to the cache stand beside that loop.
#pragma once

#include "core/types.h"

namespace ridgecv {

// ---- The range of doubles ----

// Values between these can be squared, and squared again. Other columns are rescaled.
inline constexpr double kLeastSafeValue = 1e-40;
inline constexpr double kMostSafeValue = 1e40;
// The squares of smaller values underflow.
inline constexpr double kLeastSquarable = 1e-145;
// The solvers square a kernel's values, and then scale them.
inline constexpr double kLeastKernelValue = 1e-120;
inline constexpr double kMostKernelValue = 1e140;
// Penalties stay where a few more factors of ten cannot overflow or underflow.
inline constexpr double kLeastPenalty = 1e-305;
inline constexpr double kMostPenalty = 1e305;
// What extended precision may leave of a number that should cancel.
inline constexpr double kExtendedNoise = 1e-28;

// ---- Condition numbers. A Gram matrix keeps about 15 - log10(condition number) digits. ----

// Nine digits, with no refinement.
inline constexpr double kTrustedCondition = 1e6;
// Coefficients are what users read, and dividing by 1 - leverage costs a digit, so both take care
// sooner.
inline constexpr double kStrictCondition = 1e5;
// A kernel's predictions are better conditioned than its dual weights, and keep eight digits.
inline constexpr double kKernelCondition = 1e8;
// df has eight digits here, with no refinement.
inline constexpr double kDfCondition = 1e10;
// Six digits: the limit for a given kernel matrix, which has no formula to go back to.
inline constexpr double kLastResortCondition = 1e10;
// QR keeps 15 - log10(condition number) / 2 digits, so past this it has under ten.
inline constexpr double kQrCondition = 1e10;
// Each step of refinement still gains two or three digits,
inline constexpr double kRefinableCondition = 1e13;
// or four, where a step costs a kernel matrix.
inline constexpr double kRefinableKernelCondition = 1e11;
// Two digits: enough to see that a penalty cannot win.
inline constexpr double kRoughCondition = 1e13;
// No decision depends on a smaller condition number, so none is measured.
inline constexpr double kHarmlessCondition = 1e4;
// Past this ratio of variances, a Gram solver's errors swamp the small columns' coefficients.
inline constexpr double kMostGrading = 1e12;
// Of the unpenalised columns themselves, and not their Gram matrix, on the dual route.
inline constexpr double kFreeColumnsCondition = 1e3;
// Cholesky's df is a difference, which cancels once the penalty is this many times the data.
inline constexpr double kMostCholeskyPenalty = 1e3;

// ---- Rounding noise ----

// Of an eigenvalue, relative to the largest.
inline constexpr double kEigenvalueNoise = 32 * kEpsilon;
// A kernel matrix stored with four or more digits has no eigenvalue below minus this share.
inline constexpr double kIndefiniteShare = 1e-4;
// A remainder of a column's square that Cholesky passes over, for the data to confirm as a null.
inline constexpr double kDependentShare = 1e-11;
// A remainder that shrinks this much in one step of QR has just lost its last real part.
inline constexpr double kSuspiciousDrop = 1e-3;
// In extended precision, squares about a mean are 0 if under this share of those about the origin.
inline constexpr double kConstantShare = 1e-27;
// A structural null vector's energy, relative to that of its terms.
inline constexpr double kNullEnergy = 1e-14;
// A null vector of which less is new would bring its rounding errors along, magnified.
inline constexpr double kLeastNewShare = 0.03;
// Deflation's eigenvalue must stand clear of the noise that cancellation left in the matrix.
inline constexpr double kLeastDeflationShare = 1e-3;
// A sum keeps its digits while it is at least this share of the terms that cancel in it.
inline constexpr double kLeastErrorShare = 1e-5;
// Uncentred sums lose three digits if a variance is under this share of the squared mean.
inline constexpr double kLeastVarianceShare = 1e-3;
// Partial fractions divide by the gap between two eigenvalues, so it must be this share of them.
inline constexpr double kCloseEigenvalues = 1e-4;
// Rounded features of a kernel leave about seven digits at a penalty of this share of its values.
inline constexpr double kLeastFeatureShare = 1e-18;
// A smaller remainder of a point's monomials has under eight digits above the extended noise,
inline constexpr double kLeastMonomialShare = 1e8 * kExtendedNoise;
// and stays out of the fit's digits at a penalty of this many times its square.
inline constexpr double kBlurredMargin = 1e4;

// ---- Refinement and iteration ----

// Each is far more than convergence takes.
inline constexpr int kMostRefinements = 8;
inline constexpr int kMostSweeps = 60;
// With plain residuals, a step that is a share s of the solution leaves an error of s squared.
inline constexpr double kSettledPlain = 1e-7;
// With extended ones, the step after one this small would be under the last bit.
inline constexpr double kSettledExtended = 1e-11;
// Polishing in extended precision is free below this many rows times columns times solutions.
inline constexpr double kCheapPolish = 3e5;
// With more rows for each column, one extended scan beats going back to them in every fold.
inline constexpr Index kMostRowsToRevisit = 50;
// Lanczos on a stored matrix stands in for a direct solve, so it goes as far.
inline constexpr double kLanczosError = 1e-12;
// A residual under this share of the right-hand side changes no bit of the solution.
inline constexpr double kRoundingOfRhs = 1e-17;
// What iteration on sparse data proves of its relative error.
inline constexpr double kProvenError = 1e-8;
// Enough for a correction that is itself tiny, or for an estimate of df from this many probes.
inline constexpr double kLooseError = 1e-2;
inline constexpr Index kProbes = 2;
// The best penalty is near a typical column's variance times columns / rows times noise / signal.
// Two decades under that, for a signal of twice the noise, is usually as far as a search must go.
inline constexpr double kCheapShiftShare = 5e-3;
// If Lanczos needs more steps than this on the diagonal alone, a preconditioner pays. With
// one, so many steps are enough for an estimate.
inline constexpr Index kMostUnevenSteps = 100;
// More training sets in one Lanczos loop would only hold more bases.
inline constexpr Index kMostIteratedTogether = 12;
// Summing the Gram matrix of factors costs each row the square of its entries. It repays that up to
// so many, and while it stores no more than this multiple of what the rows do.
inline constexpr double kMostEntriesToSum = 64;
inline constexpr double kMostSummedShare = 2;
// Columns of this many times the typical variance are eliminated first, up to so many of them.
inline constexpr double kHugeVariance = 1e6;
inline constexpr Index kMostHugeColumns = 100;
// Iteration gives up when its basis has this many vectors, or kMostKeptBytes.
inline constexpr Index kMostSteps = 10000;

// ---- Sizes at which another method is faster, as measured ----

inline constexpr Index kLeastCholeskySize = 96;
inline constexpr Index kLeastLanczosSize = 192;
// Below this QR is cheap enough, and it keeps a digit or two more than refinement.
inline constexpr Index kLeastRefinedSize = 112;
// From here on, eigenvectors speed up Jacobi's sweeps, or the errors of so many responses.
inline constexpr Index kLeastPreconditionedSize = 160;
inline constexpr Index kManyResponses = 4;
// Cutting the rows into cells costs cells times splits.
inline constexpr Index kMostSplitsInLayout = 256;
// A column is visited by its entries if at most this share of its rows hold one. Products cost by
// the pair of entries, and iteration and prediction by the entry.
inline constexpr double kSparseShare = 0.1;
inline constexpr double kSparseShareToIterate = 0.9;
inline constexpr double kSparseShareToPredict = 0.5;
// Sparse data with more rows and columns than this are solved by iteration,
inline constexpr Index kLeastIteratedSize = 2000;
// if at most this share of their entries is stored,
inline constexpr double kMostIteratedDensity = 0.125;
// and never directly if they have more than this, which would take many minutes.
inline constexpr Index kMostSparseDirectSize = 10000;
// A polynomial kernel is solved on its monomials if they are a quarter of the rows, within these.
inline constexpr double kAlwaysFewMonomials = 100;
inline constexpr double kMostFewMonomials = 2000;
// Past this, features come from the kernel's values and not from its monomials.
inline constexpr double kMostMonomials = 4096;
// Higher powers of even a centred column are so alike that rounding blurs their differences.
inline constexpr Index kMostPlainDegree = 6;
// Work of fewer operations takes milliseconds, so accuracy is never traded for it.
inline constexpr double kNegligibleWork = 1e7;
// Less work repays neither a new thread nor, under the second, a hand-over to one.
inline constexpr double kFlopsToStartThreads = 4e6;
inline constexpr double kFlopsToManage = 1e5;
// The numbers that the last cache can be counted on to hold.
inline constexpr double kCachedEntries = 1e6;

// ---- Memory, in bytes ----

// Asking the system about less would take longer than using it.
inline constexpr double kNegligibleBytes = 1e8;
// No machine has more, though some systems would promise it.
inline constexpr double kImpossibleBytes = 1e15;
// The most to spend on what only saves time: summaries of blocks of rows, or a Krylov basis.
inline constexpr double kMostKeptBytes = 1e9;
// What a new thread needs beyond its stack.
inline constexpr double kRoomForThread = 64e6;

// ---- Leave-one-out ----

// Dividing by a smaller 1 - leverage would cost over four digits,
inline constexpr double kLeastSlack = 1e-4;
// or over one, where the leverages already have few.
inline constexpr double kLeastDoubtfulSlack = 0.1;
// A row's share of the null space that is only rounding.
inline constexpr double kNullShareNoise = 1e-20;
// A row with a smaller share of all leverage lives on entries that are small beside their rounding.
inline constexpr double kLeastLeverageShare = 1e-10;
// GCV is 0 / 0 when a smaller share of the degrees of freedom is left.
inline constexpr double kLeastSpareDf = 1e-9;

// ---- Classes and counts ----

// What Newton's method bounds a fit's relative error by: eight digits, with some to spare.
inline constexpr double kNewtonError = 4e-9;
// Enough for one held-out row of an approximate leave-one-out.
inline constexpr double kRefitError = 1e-3;
// Slopes that move the linear predictor by less than this have no digits of their own.
inline constexpr double kLeastSignal = 1e-5;
// A step must gain this share of what its slope promises (Armijo's condition),
inline constexpr double kLeastGain = 1e-4;
// unless the objective moves by under this share of itself, which may be rounding.
inline constexpr double kObjectiveNoise = 1e-10;
// It may then end on a rising slope of this share of the first, where a parabola would have gained.
inline constexpr double kMostOvershoot = 0.8;
// A step that fails is cut to where its slope should vanish, but neither to nothing nor by nothing.
inline constexpr double kLeastKeptStep = 0.1;
inline constexpr double kMostKeptStep = 0.9;
// A step that moves the linear predictors further changes the curvature, so what it and earlier
// steps tell of the Hessian would mislead.
inline constexpr double kLongestSecant = 0.3;
// A variance under this share of its mean square has too few digits to give a curvature.
inline constexpr double kLeastSecantSpread = 1e-8;
// More pairs of steps and gradients save no further passes over the rows.
inline constexpr Index kRememberedSteps = 8;
// Ordinary fits need fewer steps than this, and so no Hessian.
inline constexpr Index kOrdinarySteps = 30;
// Several classes have no Hessian past this size, since it would take minutes and gigabytes.
inline constexpr Index kMostJointHessianSize = 5000;
// One Hessian serves the penalties within this factor of its own.
inline constexpr double kHessianReach = 4;
// It gets so many steps, even where a new one would cost less.
inline constexpr Index kLeastHessianSteps = 3;
// Each moves the linear predictor of separated rows by 1 or more, and exp(-750) is 0.
inline constexpr int kMostHessians = 750;
// After so many Hessians, steps that still fail to halve an error this small are rounding noise.
inline constexpr int kPatientHessians = 2;
inline constexpr double kStalledError = 1e-5;
// A row with less than this share of the first curvature is fitted perfectly, as by separation.
inline constexpr double kSeparatedCurvature = 1e-9;
// Where no Hessian is affordable, an unpenalised direction is taken to have this share of the mean
// curvature.
inline constexpr double kAssumedCurvature = 1e-3;
// A path bends between the least and the greatest eigenvalue of the Hessian. Rows differ in their
// curvature, so the mean gives those only to within such factors.
inline constexpr double kFlattestShare = 0.5;
inline constexpr double kStiffestMultiple = 4;
// A round of fits improves the next round's starting points by about this factor, so more digits
// would be of no use to them yet.
inline constexpr double kRoundGain = 1e-2;
// A path that so many fits do not predict has corners, and more rounds would gain little.
inline constexpr Index kMostRoundFits = 64;
// Interpolation uses up to so many fits, and fewer if it would magnify their errors by more.
inline constexpr Index kMostNodes = 32;
inline constexpr double kMostMagnification = 30;
// With no Hessian each small penalty takes many steps of its own, so a search first stops this much
// sooner than for least squares, and goes on only while the error falls.
inline constexpr double kDearerIteration = 10;
// So many entries stay in cache, so storing a training set beats reading it at each step.
inline constexpr double kMostStoredEntries = 2e6;
// Under this many operations every df is exact. Others are interpolated, to 1% by a test at half.
inline constexpr double kCheapDfWork = 2e9;
inline constexpr double kDfInterpolationError = 0.005;
// Leave-one-out refits rows until the doubt in the rest is this share of the deviance.
inline constexpr double kLeaveOneOutDoubt = 0.01;
// Classes are told apart once the held-out deviance is this share of the intercept's.
inline constexpr double kSeparatedDeviance = 1e-3;

// ---- Bounds on the coefficients ----

// The pull on a held column has no sure sign under this share of the terms in it,
inline constexpr double kPullNoise = 1e-11;
// or under this many times the pull that the solver left on the other columns.
inline constexpr double kPullMargin = 4;
// A column that moves by a smaller share of the slopes when it is let go may as well stay.
inline constexpr double kMoveNoise = 1e-10;
// Block pivoting may cycle, so it ends after so many steps that leave no fewer columns wrong.
inline constexpr int kMostStalledPivots = 3;
// Between penalties further apart than this factor, block pivoting often stalls.
inline constexpr double kWidestBoundedStep = 5;
// A Newton step that moves no linear predictor further lowers the objective.
inline constexpr double kSureDrift = 0.5;
// The error after a step is about the step times that move, so this leaves a digit to spare.
inline constexpr double kProximalError = kNewtonError / 10;
// A row that is fitted very badly gets more curvature, so that its working response stays finite.
inline constexpr double kMostWorkingResidual = 1e8;

// ---- Penalty groups and REML ----

// A penalty of this many times its columns' trace leaves them a df of 1e-6, and counts as infinite.
inline constexpr double kInfinitePenaltyShare = 1e6;
// With a smaller share of the trace, Cholesky could take a penalised column for a dependent one.
inline constexpr double kLeastPenaltyShare = 1e-10;
// REML's penalty is the noise over the signal of all rows together, so it is often that small.
inline constexpr double kLeastRemlPenaltyShare = 1e-15;
// At those penalties, a smaller 1 - leverage is a row that the unpenalised columns fit alone.
inline constexpr double kSlackNoise = 1e-13;
// A descent ends when a step promises less than this share of the error: far under its standard
// error, or for REML enough for six digits of the variances.
inline constexpr double kGroupTolerance = 1e-7;
inline constexpr double kRemlTolerance = 1e-12;
// A step on the deviance costs a Newton fit of every split, so that descent ends sooner.
inline constexpr double kGroupDevianceTolerance = 1e-5;
// In the logarithm of a penalty. A quadratic says little about the error further away.
inline constexpr double kLongestDescentStep = 3;
// An update of the Hessian keeps this share of the curvature along its step (Powell, 1978).
inline constexpr double kLeastKeptCurvature = 0.2;
// A step that must be cut more often is lost in rounding.
inline constexpr int kMostBacktracks = 8;
// A safeguard: BFGS needs a few steps for each group.
inline constexpr int kMostDescentSteps = 1000;
// Of a log-determinant that is interpolated between penalties.
inline constexpr double kDeterminantError = 1e-8;
// Each group's penalty is then within a small factor of REML's, or sooner if none moves by a share
// of more than the second.
inline constexpr int kFixedPointSteps = 4;
inline constexpr double kLeastGuessStep = 0.01;

// ---- The default search ----

inline constexpr Index kGridSize = 100;
// The curve is thinned if it has more values, but keeps every response's best.
inline constexpr Index kMostGridSize = 130;
// How close df comes to each end of its range, before the errors ask for more.
inline constexpr double kDfMargin = 0.009;
// In decades. With this step, valleys of ordinary curvature need no second look.
inline constexpr double kWidestStep = 0.125;
// In decades, where errors are only estimated.
inline constexpr double kRoughStep = 0.25;
// The promise is 0.5% of the least error. The rest allows for the error of the bounds.
inline constexpr double kSearchTolerance = 0.004;
// An end of the curve is open while the error could still fall by this share beyond it.
inline constexpr double kEndTolerance = 0.001;
// In decades. Further on, the penalty changes only the last bits of a fit.
inline constexpr double kLongestTail = 12;
// Each round narrows a valley fourfold. Only errors that are rounding noise use them all.
inline constexpr int kMostSearchRounds = 8;
// A fold has fewer rows, so its least exact penalty may be this many times that of all rows.
inline constexpr double kFoldMargin = 4;
// Raw columns can make a matrix so large that its rounding hides penalties as ordinary as this.
inline constexpr double kOrdinaryPenalty = 1e-8;
// Directions whose eigenvalue is under this many times the least estimated penalty count as unseen.
inline constexpr double kUnseenMargin = 100;

}  // namespace ridgecv
