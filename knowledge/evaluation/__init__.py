"""Quality on labelled data: measures, cross-validation, the paper's variants and reports."""
