"""Result folders, and the files that are exported from them."""

_RESTORE = "Run the command that made it again, which restores it."

WORDING = {
    "result_file_exists": "{path} exists already, and is never overwritten. Name another folder.",
    "result_model_damaged": "{path} is damaged or missing. " + _RESTORE,
    "result_model_of_another": "{path} is another result's model. " + _RESTORE,
    "folder_unwritable": "Cannot write in {path}: {reason}. "
    "Name a folder you can write to with {--out}.",
    "folder_missing": "There is no folder {path}. Name one that antsift wrote a result in.",
    "folder_run_unfinished": "The last run in {path} has not finished, so its newest result may be "
    "outdated. Run that command again to finish it, or name the earlier result itself: {earlier}",
    "folder_without_result": "{path} holds no finished result. "
    "Run antsift select or antsift rules first.",
    "folder_of_several_tables": "{path} holds results for {tables} tables. "
    "Name one, such as {example}.",
    "export_exists": "{path} exists already, and is never overwritten. Name another {--out}.",
    "export_wrong_suffix": "This result cannot be written as {name}. Use .antsift or {suffix}.",
    "export_needs_onnx": "An .onnx file needs onnx. Install antsift with its [onnx] extra.",
}
