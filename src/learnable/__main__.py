from learnable.cli import main

main()
