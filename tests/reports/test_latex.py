import numpy as np
import pandas as pd

from antsift.reports.latex import latex_table


def test_text_stays_text_and_numbers_are_rounded():
    frame = pd.DataFrame({"a_b": [r"\input{x} & 5%", "[1]"], "score": [0.12345, np.nan]})
    lines = latex_table(frame, "50% & more").splitlines()
    assert r"\caption{50\% \& more}" in lines
    assert r"\begin{tabular}{lr}" in lines
    assert lines[-7:-3] == [
        r"a\_b & score \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} \& 5\% & 0.123 \\",
        r"{[}1] & -- \\",
    ]
