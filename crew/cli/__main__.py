from crew.cli.main import main

main()
