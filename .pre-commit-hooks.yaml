- id: rigidlint
  name: rigidlint
  description: Audit the physics of 3D assets.
  language: python
  additional_dependencies: [".[robots]"]
  entry: rigidlint check
  # Whole folders, since a changed layer is audited through its root. The cache keeps this quick.
  args: [.]
  pass_filenames: false
  # pre-commit matches only files that still exist, and deleting a layer breaks an asset too.
  always_run: true
