from crowdscribe.cli.main import main

main()
