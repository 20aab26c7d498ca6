"""Known methods as baselines, on the wine table that comes with scikit-learn."""

from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

from islands import FuzzyClassifier

X, y = load_wine(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
for method in ("chi", "slave", "farc-hd"):
    classifier = FuzzyClassifier(method=method, random_state=0).fit(X_train, y_train)
    print(
        f"{method}: {classifier.model_.n_rules} rules, test accuracy {classifier.score(X_test, y_test):.3f}"
    )
print(classifier.model_)
