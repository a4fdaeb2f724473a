"""Do onnxruntime and sentence-transformers give the same vectors? Needs the extra installed.

python -m benchmarks.runtimes
"""

import json
import sys

from benchmarks.relevance_cases import DECISIONS, TUNED_ON
from handoff_tui.recall.embeddings import DEFAULT_MODEL, Embedder, library_runtime, onnx_runtime

AGREEMENT = 0.995  # ours has 8-bit weights


def main():
    sentences = [" ".join(row) for row in DECISIONS + TUNED_ON]
    long = [" ".join(sentences[:count]) for count in (5, 10, 15, 20, 60)]
    texts = [*sentences, *long, "", "café 数据库 🙂", "def f(x):\n\treturn x.user_id"]
    ours, theirs = (
        Embedder(DEFAULT_MODEL, runtime(DEFAULT_MODEL, local_only=False)).embed(texts)
        for runtime in (onnx_runtime, library_runtime)
    )
    least = float((ours * theirs).sum(axis=1).min())
    print(json.dumps({"texts": len(texts), "least cosine": round(least, 7)}))
    sys.exit(least < AGREEMENT)


if __name__ == "__main__":
    main()
