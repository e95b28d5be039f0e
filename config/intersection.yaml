# An example for `config:=` and `--config`. A setting that is left out keeps its default.
# docs/settings.md lists them all.
device: auto
fusion:
  merge_probability: 0.9
