"""Times scikit-learn for bench/peer-side.R. Prints its version, the seconds, then its answer."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import sklearn
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, PredefinedSplit

folder, job = Path(sys.argv[1]), sys.argv[2]
checked_lambda, gamma = float(sys.argv[3]), float(sys.argv[4])
fold, lambdas = np.fromfile(folder / "fold"), np.fromfile(folder / "lambda")
n = len(fold)
x, y = (np.ascontiguousarray(np.fromfile(folder / name).reshape(-1, n).T) for name in "xy")
y = y.squeeze()
first_y = y.reshape(n, -1)[:, 0]


def best_seconds(run: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 200 and (sum(times) < 0.5 or (len(times) < 3 and sum(times) < 1.5)):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def kernel_fit() -> KernelRidge:
    return KernelRidge(alpha=n * checked_lambda, kernel="rbf", gamma=gamma).fit(x, y)


def kernel_search() -> GridSearchCV:
    """One kernel matrix serves every fold and penalty."""
    grid = {"alpha": 0.9 * n * lambdas}
    search = GridSearchCV(KernelRidge(kernel="precomputed"), grid, cv=PredefinedSplit(fold))
    return search.fit(rbf_kernel(x, gamma=gamma), y)


def leave_one_out(features: np.ndarray) -> RidgeCV:
    return RidgeCV(alphas=(n - 1) * lambdas, alpha_per_target=y.ndim > 1).fit(features, y)


jobs: dict[str, Callable[[], object]] = {
    "fit": lambda: Ridge(alpha=n * checked_lambda).fit(x, y),
    "loo": lambda: leave_one_out(x),
    "kernel fit": kernel_fit,
    "kernel 10-fold": kernel_search,
    "landmarks": lambda: leave_one_out(Nystroem(gamma=gamma, n_components=1000).fit_transform(x)),
}
print(sklearn.__version__, best_seconds(jobs[job]), sep="\n")
if job.startswith("kernel"):
    print(*kernel_fit().predict(x), sep="\n")
elif job != "landmarks":
    model = RidgeCV(alphas=[n * checked_lambda]) if job == "loo" else Ridge(n * checked_lambda)
    print(*model.fit(x, first_y).coef_, sep="\n")
