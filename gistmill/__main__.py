from gistmill.cli import main

main()
