"""Times LogisticRegressionCV for bench/families.R, and prints the seconds."""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

folder = Path(sys.argv[1])
x, y, fold, lambdas = (np.fromfile(folder / name) for name in ("x", "y", "fold", "lambda"))
is_sparse = (folder / "i").exists()
if is_sparse:
    rows, columns = (np.fromfile(folder / name).astype(np.int32) - 1 for name in "ij")
    given = csr_array((x, (rows, columns)))
else:
    given = np.ascontiguousarray(x.reshape(-1, len(y)).T)
scaled = StandardScaler(with_mean=not is_sparse).fit_transform(given)

warnings.simplefilter("ignore", FutureWarning)
model = LogisticRegressionCV(
    Cs=1 / (np.sum(fold != 1) * lambdas),
    cv=PredefinedSplit(fold),
    scoring="neg_log_loss",
    n_jobs=-1 if scaled.size > 10_000 else 1,
)
start = time.perf_counter()
model.fit(scaled, y.astype(int))
print(time.perf_counter() - start)
