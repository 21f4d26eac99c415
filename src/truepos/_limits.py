"""The stated limits. Input past one is refused at once; docs/limits.md lists them."""

MAX_CLASSES = 1_000_000
MAX_SLICES = 10_000
MAX_RESAMPLES = 1_000_000
# A dense matrix is made only on request, and only up to this many classes (800 MB).
MAX_DENSE_CLASSES = 10_000
MAX_LINE_BYTES = 16 * 2**20
