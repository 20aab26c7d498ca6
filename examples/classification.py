"""Learn a front of very small classifiers from the Wisconsin breast cancer table that scikit-learn bundles."""

import polars as pl
from sklearn.datasets import load_breast_cancer

from islands import FuzzyClassifier

table = load_breast_cancer()
X = pl.DataFrame(table.data, schema=table.feature_names.tolist())
y = pl.Series("tumour", table.target_names[table.target])

classifier = FuzzyClassifier(max_conditions=4, random_state=0).fit(X, y)
print(classifier.front_, classifier.model_, sep="\n\n")
