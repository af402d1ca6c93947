from cofio_cli.main import main

main()
