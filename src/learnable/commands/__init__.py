"""One module for each subcommand of `learnable`."""
