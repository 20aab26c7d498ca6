"""Draw front-and-model.png from scikit-learn's copy of the Wisconsin breast cancer table.

python docs/images/make.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
import polars as pl
from sklearn.datasets import load_breast_cancer

from islands import FuzzyClassifier


def main() -> None:
    table = load_breast_cancer()
    X = pl.DataFrame(table.data, schema=table.feature_names.tolist())
    y = pl.Series("tumour", table.target_names[table.target])
    classifier = FuzzyClassifier(random_state=0, max_conditions=20).fit(X, y)
    figure = plt.figure(figsize=(13, 4.2), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[1, 2.1], wspace=0.04)
    ax = classifier.front_.plot(left.subplots())
    ax.set_title("The front", loc="left", weight="bold")
    small = [model for model in classifier.front_ if model.n_conditions <= 3][-1]
    small.plot(X, right)
    figure.savefig(Path(__file__).with_name("front-and-model.png"), dpi=110)
    print(small)


if __name__ == "__main__":
    main()
