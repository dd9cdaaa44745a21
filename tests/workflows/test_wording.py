import pytest

from antsift.reports.rewriting import for_python


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Add --max-rows 500.", "Add max_rows=500."),
        ("Try --metric roc_auc, or --no-header.", "Try metric='roc_auc', or no_header=True."),
        ("Add --keep 'net pay'.", "Add keep='net pay'."),
        ("--order omits 'high'.", "order= omits 'high'."),
        ("The column '--keep it' is empty.", "The column '--keep it' is empty."),
        ("Run antsift apply --order x, with --unknown y.", None),
    ],
)
def test_flags_become_parameters_and_all_else_stays(said, expected):
    options = {"max_rows", "metric", "keep", "order"}
    assert for_python(said, options, {"no_header"}) == (expected or said)
