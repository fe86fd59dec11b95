"""Writes tumour_scores.csv. Needs scikit-learn.

Data: Breast Cancer Wisconsin (Diagnostic), by W. Wolberg,
O. Mangasarian, N. Street and W. Street. Licence: CC BY 4.0.
"""

import csv

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

data = load_breast_cancer()
x = data.data[:, :2]  # mean radius and mean texture
y = data.target_names[data.target]  # words: scikit-learn's 1 is benign


def split(rows, share):
    options = {"stratify": y[rows], "random_state": 0}
    return train_test_split(rows, test_size=share, **options)


train, rest = split(range(len(y)), 0.6)
validation, test = split(rest, 0.5)
parts = {"train": train, "validation": validation, "test": test}

model = LogisticRegression().fit(x[train], y[train])
scores = model.predict_proba(x)[:, list(model.classes_).index("malignant")]

with open("tumour_scores.csv", "w", newline="") as file:
    out = csv.writer(file, lineterminator="\n")
    out.writerow(["id", "split", "diagnosis", "score"])
    for name, rows in parts.items():
        for row in sorted(rows):
            out.writerow([row, name, y[row], f"{scores[row]:.3f}"])
