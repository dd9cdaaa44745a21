"""The words for each code of `Finding`. Each module has a `WORDING`; see `reports.wording`."""
