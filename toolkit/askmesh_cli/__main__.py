from askmesh_cli.main import main

main()
