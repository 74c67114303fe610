from amscluster.cli.main import main

main()
