"""The clustering methods, one to a file. The estimators are exported at the top level of the package."""
