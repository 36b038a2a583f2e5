from rigidlint.cli import main

main()
