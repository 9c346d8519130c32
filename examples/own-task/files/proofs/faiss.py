"""Proves that an index of the site's kind finds the neighbours that NumPy finds in double precision."""

import faiss
import numpy as np

from proofs.harness import check, options

WIDTH = 16
MOST_MISSED = 0.05

random = np.random.default_rng(0)
points, queries = (random.standard_normal((count, WIDTH), dtype=np.float32) for count in (2000, 100))
nearest = np.linalg.norm(queries[:, None].astype(np.float64) - points, axis=2).argmin(axis=1)

with check("nearest neighbours", "float32") as result:
    index = faiss.index_factory(WIDTH, options()["index"])
    index.train(points)
    index.add(points)
    found = index.search(queries, 1)[1][:, 0]
    result.kernel = type(index).__name__
    result.expect_error_below(float(np.mean(found != nearest)), MOST_MISSED)
