"""Which tumours are malignant, and whose diabetes advances most? Both tables come with scikit-learn."""

import polars as pl
from sklearn.datasets import load_breast_cancer, load_diabetes

from islands import FuzzySubgroupMiner

cancer = load_breast_cancer()
tumours = pl.DataFrame(cancer.data, list(cancer.feature_names), orient="row")
miner = FuzzySubgroupMiner(random_state=0).fit(
    tumours, pl.Series("tumour", cancer.target_names[cancer.target])
)
for rule, degrees in zip(miner.front_, miner.transform(tumours).T, strict=True):
    print(f"{rule.words} [{(degrees > 0.5).sum()} rows]")

diabetes = load_diabetes(scaled=False)
patients = pl.DataFrame(diabetes.data, diabetes.feature_names, orient="row")
miner = FuzzySubgroupMiner(random_state=0).fit(patients, pl.Series("progression", diabetes.target))
for rule, mean in miner.rules_.select("rule", "mean").iter_rows():
    print(f"{rule} [mean {mean:.0f}, against {diabetes.target.mean():.0f} in all]")
