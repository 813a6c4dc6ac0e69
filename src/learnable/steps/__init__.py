"""One module for each rule: read the job's inputs, call the package, write its outputs."""
