"""The subcommands of `affetto`. They import what they need when run, so `--help` is quick."""
