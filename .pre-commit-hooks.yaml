- id: rigidlint
  name: rigidlint
  description: Audit the physics of 3D assets.
  language: python
  entry: rigidlint check
  # Whole folders, since a changed layer is audited through its root. The cache keeps this quick.
  args: [.]
  pass_filenames: false
  files: (?i)\.(usd[acz]?|x3d\w*|gz|wr[lz]|urdf|mjcf|xml|json|x?html?|stl|obj|dae|toml)$
